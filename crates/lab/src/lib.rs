//! The demo and the papers' experiments.
//!
//! The experiments run both protocols' own logic in this process. The demo runs it against real
//! server processes.
//!
//! ```
//! use tutelage_lab::committee::{Options, run};
//!
//! let options = Options {
//!     data: None,
//!     own_cases: 50,
//!     member_cases: 300,
//!     splits: 2,
//!     probe_splits: 0,
//!     queries: Vec::new(),
//!     seed: 0,
//! };
//! let study = run(options, &|_| {})?;
//! assert_eq!((study.parts[0].heading.as_str(), study.settings[0].as_str()), ("Table 1", "Car 50"));
//! # Ok::<(), tutelage_lab::LabError>(())
//! ```
#![warn(missing_docs)]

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
