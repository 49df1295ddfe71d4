//! Reading tables from CSV, workbooks, ARFF and Parquet, and writing them as CSV.
//!
//! The reader keeps what a file says. A column is numeric only if reading it so loses nothing, a
//! declared type holds, and a file that could mean two things is refused with a typed
//! [`read::Problem`]. Whatever is skipped or assumed comes back as a [`read::Note`].
//!
//! ```
//! use table::Cell;
//! use tutelage_formats::read::{self, ReadOptions};
//!
//! let file = "ward;weight;outcome\n0117;71,5;home\n117;NA;admitted\n";
//! let loaded = read::from_bytes("cases.csv", file.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(loaded.target(), Some("outcome"));
//! assert_eq!(loaded.table().cell(0, 0), Cell::Category("0117"));
//! assert_eq!(loaded.table().cell(0, 1), Cell::Number(71.5));
//! assert_eq!(loaded.unknown_cells[0].marker, "NA");
//! # Ok::<(), read::ReadError>(())
//! ```

#![warn(missing_docs)]

pub mod read;
pub mod write;
