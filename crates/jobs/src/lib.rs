//! Each job from end to end, from tables in memory and open sources.
//!
//! A front end reads its tables, opens its sources in a [`Session`], calls one function here, and
//! shows the result. Every function blocks, so none may be called from an asynchronous task.
//!
//! ```
//! use learners::Learner;
//! use table::progress::Silent;
//! use table::{Column, Dataset, Field, Labels, Names, Schema, Table};
//! use tutelage_jobs::{Classifier, Session, fit, predict};
//!
//! let ages = Column::Numbers((0..40).map(f64::from).collect());
//! let table = Table::new(Schema::new(vec![Field::numeric("age")])?, vec![ages], 40)?;
//! let codes = (0..40).map(|age| u32::from(age >= 18)).collect();
//! let classes = Names::from_iter(["minor", "adult"]);
//! let data = Dataset::new(table, "group", Labels { classes, codes })?;
//!
//! let tree = Classifier::from_model("tree", fit::fit(Learner::C45, &data, 0, &Silent)?);
//! let session = Session::new(Default::default());
//! let answers = predict::Predictor::new(&session, &tree)?.predict(data.table(), false, &Silent)?;
//! assert_eq!(predict::evaluate(data.labels(), &answers)?.accuracy(), 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

pub mod audit;
pub mod check;
pub mod committee;
mod error;
pub mod fit;
pub mod predict;
mod session;
mod state;
pub mod teaching;
mod trainee;

pub use error::JobError;
pub use session::{Classifier, Session};
pub use state::StateError;
pub use trainee::RemoteTrainee;
