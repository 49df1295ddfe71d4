//! Summaries of a table, rows drawn from them, and measuring disclosure.
//!
//! Questions and examples must look like real rows without telling of any one. So a table is
//! first reduced to a [`Summary`], in which every number rests on many rows, and synthetic rows
//! are drawn from that alone. The price is realism: a small or wide table gets a coarse summary.
//! [`disclosure`] measures what such rows, or a model's answers, still give away.
//!
//! ```
//! use table::{Column, Field, Schema, Table};
//! use tutelage_synthetic::{Summary, private_random};
//!
//! let mut ages: Vec<f64> = (0..200).map(|row| f64::from(30 + row % 40)).collect();
//! ages[0] = 117.0;
//! let table = Table::new(Schema::new(vec![Field::numeric("age")])?, vec![Column::Numbers(ages)], 200)?;
//!
//! let rows = Summary::of(&table).draw(1_000, &mut private_random(&table, 0, 0));
//! let Column::Numbers(drawn) = rows.column(0) else { unreachable!() };
//! assert!(drawn.iter().all(|age| age.fract() == 0.0 && *age < 100.0));
//! # Ok::<(), table::TableError>(())
//! ```

#![warn(missing_docs)]

mod digest;
pub mod disclosure;
mod normal;
mod summary;

pub use digest::{Seen, private_random};
pub use summary::{Stored, StoredError, Summary};

/// A category or value is rare, and is left out of a summary, if fewer rows than this have it.
pub const MANY: usize = 5;
