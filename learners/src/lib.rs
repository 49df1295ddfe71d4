//! The learners, voting theories, the probe sampler and the model file.

pub mod export;
pub mod probes;
pub mod scorecard;
pub mod student;
