//! The learners.
//!
//! A [`Learner`] fits a [`Body`], which works on codes alone, so it takes only tables that are in
//! the schema that it was fitted to.

mod body;
pub mod c45;
pub mod chunks;
mod counting;
pub mod forest;
pub mod ib2;
pub mod indie;
mod learner;
pub mod lid;
mod malformed;
pub mod rules;
#[cfg(test)]
mod samples;
pub mod scorecard;
pub mod student;
pub mod svm;
pub mod tree;
pub mod voting;

pub use body::Body;
pub use learner::{FitError, Learner, UnknownLearner};
pub use malformed::Malformed;
