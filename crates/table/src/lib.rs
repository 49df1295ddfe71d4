//! Schemas, columnar tables, and matching by name.
//!
//! Each party reads its own file, so a category's code means nothing outside the table that
//! holds it. Whenever two tables meet, [`Table::align`] and [`Labels::align`] recode one into the
//! other's terms by name.
//!
//! ```
//! use tutelage_table::{Cell, Column, Field, Names, Schema, Table};
//!
//! let risks = |names: [&str; 2]| Field::categorical("risk", Names::from_iter(names));
//! let ours = Schema::new(vec![risks(["High", "Low"])])?;
//! let theirs = Schema::new(vec![risks(["low", "medium"])])?;
//! let rows = Table::new(ours, vec![Column::Codes(vec![1, 0])], 2)?.align(&theirs);
//! assert_eq!(rows.cell(0, 0), Cell::Category("low"));
//! assert_eq!(rows.cell(1, 0), Cell::Unknown);
//! # Ok::<(), tutelage_table::TableError>(())
//! ```

#![warn(missing_docs)]

mod align;
pub mod conventions;
mod dataset;
pub mod dates;
mod error;
pub mod holdout;
pub mod matching;
mod names;
mod probabilities;
pub mod progress;
pub mod random;
mod round;
mod schema;
pub mod score;
pub mod screen;
pub mod source;
pub mod split;
mod table;

pub use align::recode;
pub use conventions::Conventions;
pub use dataset::{Dataset, Labels};
pub use error::TableError;
pub use names::Names;
pub use probabilities::{Probabilities, argmax};
pub use round::roundest;
pub use schema::{Field, Kind, Schema};
pub use table::{Cell, Column, Table};

/// The code of an unknown category or class. An unknown number is NaN.
pub const UNKNOWN: u32 = u32::MAX;
