//! The demo and the papers' experiments.
//!
//! The experiments run both protocols' own logic in this process. The demo runs it against real
//! server processes.

pub mod ablation;
pub mod committee;
pub mod demo;
mod domains;
mod error;
mod parties;
pub mod sites;
mod study;
pub mod teaching;

pub use error::LabError;
pub use study::{Figure, Measure, Part, Study};
