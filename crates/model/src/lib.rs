//! The model that every job ends in: its file, its decision rule, its wording and its exports.
//!
//! A [`Model`] gives class probabilities, and a [`DecisionRule`] turns them into labels. It meets
//! any table by column and category names. People read it through its [`outline`]; databases and
//! Python programs run it through an [`export`].
//!
//! ```
//! use learners::Learner;
//! use table::{Column, Dataset, Field, Labels, Names, Schema, Table};
//! use tutelage_model::{DecisionRule, Model};
//!
//! // Nobody up to 59 relapses, and one in three of the others does.
//! let ages = Column::Numbers((0..600).map(|row| f64::from(20 + row / 10)).collect());
//! let table = Table::new(Schema::new(vec![Field::numeric("age")])?, vec![ages], 600)?;
//! let codes = (0..600).map(|row| u32::from(row >= 400 && row % 3 == 0)).collect();
//! let classes = Names::from_iter(["no", "yes"]);
//! let data = Dataset::new(table, "relapse", Labels { classes, codes })?;
//!
//! let model = Model::fit(Learner::Scorecard, &data, 0)?;
//! let aged_70 = data.table().take(&[500]);
//! assert_eq!(model.predict(&aged_70).name(0), Some("no"));
//! let model = model.with_rule(&DecisionRule::Balanced)?;
//! assert_eq!(model.predict(&aged_70).name(0), Some("yes"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod atomic;
mod decision;
mod explain;
pub mod export;
mod file;
mod fit;
mod model;
pub mod outline;
mod rare;
mod recall;
mod source;
mod stored;
mod summary;
pub mod wording;

pub use atomic::{Files, FilesError, WriteError, check_writable, write_atomically};
pub use decision::{Decision, DecisionRule, RuleError};
pub use file::LoadError;
pub use model::Model;
pub use rare::without_rare_categories;
pub use recall::RecallCurves;
