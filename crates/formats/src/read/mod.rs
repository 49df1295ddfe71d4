//! Reading a table from CSV, TSV, xlsx, ARFF or Parquet.
//!
//! Every format is reduced to a stream of rows (`formats`). From there on one path finds the
//! header and the footers (`layout`), decides what each column holds (`values`) and sets
//! identifiers aside, so the same table gives the same result in every form. Text is
//! read in one pass at eight bytes a cell; the file itself is never held.

mod assemble;
mod class;
mod echo;
mod error;
mod formats;
mod layout;
mod loaded;
mod options;
mod plan;
mod row;
mod values;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

pub use echo::Echo;
pub use error::{Problem, ReadError, Stray};
pub use loaded::Loaded;
pub use options::{ColumnType, ReadOptions, Target};
pub use table::conventions::{DateOrder, Decimal};

/// The most columns that a file may have.
pub const MAX_COLUMNS: usize = 50_000;
/// The most cells that a file may have: 8 GB of numbers.
pub const MAX_CELLS: usize = 1_000_000_000;
/// The most classes that a file may have.
pub const MAX_CLASSES: usize = 2_000;

/// Reads a file, or standard input if `path` is `-`. The contents tell the format.
pub fn from_path(path: &Path, options: &ReadOptions) -> Result<Loaded, ReadError> {
    if path == Path::new("-") {
        return name_result("standard input", read_stream(io::stdin(), options));
    }
    let read = || {
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            formats::read(file, options)
        } else {
            read_stream(file, options)
        }
    };
    name_result(&path.display().to_string(), read())
}

/// Reads a file's contents; `name` stands in messages.
pub fn from_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Loaded, ReadError> {
    name_result(name, formats::read(Cursor::new(bytes), options))
}

/// A pipe cannot be rewound, which every format needs.
fn read_stream(mut stream: impl Read, options: &ReadOptions) -> Result<Loaded, Problem> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    formats::read(Cursor::new(bytes.as_slice()), options)
}

fn name_result(name: &str, result: Result<Loaded, Problem>) -> Result<Loaded, ReadError> {
    let file = name.to_owned();
    match result {
        Ok(loaded) => Ok(Loaded { file, ..loaded }),
        Err(problem) => Err(ReadError { file, problem }),
    }
}
