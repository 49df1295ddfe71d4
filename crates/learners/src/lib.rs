//! The learners.
//!
//! A [`Learner`] fits a [`Body`], which gives class probabilities. A body works on codes alone, so
//! it takes only tables that are in the schema that it was fitted to. [`boosted`], [`distilled`],
//! [`scorecard`] and [`points`] also learn from [`SoftTargets`], which is what distillation needs.
//!
//! ```
//! use table::{Column, Dataset, Field, Labels, Names, Schema, Table};
//! use tutelage_learners::Learner;
//!
//! let ages = Column::Numbers((0..100).map(f64::from).collect());
//! let table = Table::new(Schema::new(vec![Field::numeric("age")])?, vec![ages], 100)?;
//! let classes = Names::from_iter(["young", "old"]);
//! let codes = (0..100).map(|age| u32::from(age > 60)).collect();
//! let data = Dataset::new(table, "group", Labels { classes, codes })?;
//!
//! let body = Learner::default().fit(&data, 0)?;
//! let probabilities = body.probabilities(data.table(), 2);
//! assert!(probabilities.row(20)[1] < 0.1 && probabilities.row(90)[1] > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod body;
pub mod boosted;
pub mod c45;
pub mod chunks;
mod counting;
pub mod distilled;
pub mod forest;
mod histogram;
pub mod ib2;
pub mod indie;
mod lbfgs;
mod learner;
pub mod lid;
mod malformed;
pub mod points;
mod rounding;
pub mod rules;
#[cfg(test)]
mod samples;
pub mod scorecard;
pub mod self_distilled;
pub mod svm;
mod targets;
pub mod tree;
mod vector;
pub mod voting;

pub use body::Body;
pub use histogram::Binned;
pub use learner::{FitError, Learner, Memorisation, UnknownLearner};
pub use malformed::Malformed;
pub use rounding::LEAST_ROWS;
pub use targets::SoftTargets;

/// `slope` times each class's score, plus its intercept if it has one.
fn recalibrated(scores: &[f64], slope: f64, intercepts: &[f64]) -> Vec<f64> {
    let intercepts = intercepts.iter().chain(std::iter::repeat(&0.0));
    scores
        .iter()
        .zip(intercepts)
        .map(|(score, intercept)| slope * score + intercept)
        .collect()
}
