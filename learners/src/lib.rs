//! The learners, voting theories, the probe sampler and the model file.
//!
//! A [`Learner`] fits a [`Model`], which meets other tables by name. The types inside a model's
//! [`Body`] work on codes alone, so they take only tables that are in the model's own schema.

mod atomic;
pub mod c45;
mod chunks;
mod counting;
pub mod export;
pub mod forest;
pub mod ib2;
pub mod indie;
mod learner;
pub mod lid;
mod malformed;
mod model;
pub mod probes;
pub mod rules;
#[cfg(test)]
mod samples;
pub mod scorecard;
pub mod student;
pub mod svm;
pub mod tree;
pub mod voting;
pub mod wording;

pub use atomic::{WriteError, check_writable, write_atomically};
pub use learner::{FitError, Learner, UnknownLearner};
pub use malformed::Malformed;
pub use model::{Body, LoadError, Model};
