//! Measuring what a recipient could find out. These are tests, not proofs: a better test may find more.

mod answers;
mod membership;
mod nearness;

use serde::Serialize;

pub use answers::{AnswerGap, Gap, answer_gap};
pub use membership::{Finding, Membership, Split, Test};

/// A figure with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// The lower and upper ends of its interval.
    pub interval: (f64, f64),
}
