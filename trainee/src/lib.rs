//! Any learner behind the Trainee service.
