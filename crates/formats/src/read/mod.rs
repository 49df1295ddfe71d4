//! Reading a table from a file, whose contents tell its format.
//!
//! Every format is reduced to a stream of rows (`decoders`). From there on one path finds the
//! header and the footers (`layout`) and decides what each column holds (`values`), so the same
//! table gives the same result in every form. Text is streamed, at eight bytes a cell.

mod assemble;
mod class;
mod decoders;
mod echo;
mod error;
mod layout;
mod loaded;
mod note;
mod options;
mod parts;
mod plan;
mod row;
pub(crate) mod values;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use assemble::{Pass, Request};
use decoders::Input;
pub use echo::Echo;
pub use error::{Misfit, Problem, Purpose, ReadError, Stray};
pub use loaded::Loaded;
pub use note::{ColumnNote, Note, UnknownCells};
pub use options::{ColumnType, Encoding, ReadOptions, Target};
pub use table::conventions::{DateOrder, Decimal};

/// The most columns that a file may have.
pub const MAX_COLUMNS: usize = 50_000;
/// The most cells that a file may have: 8 GB of numbers.
pub const MAX_CELLS: u64 = 1_000_000_000;
/// The most classes that a file may have.
pub const MAX_CLASSES: usize = 2_000;
/// How many times its own size a file may unpack to, once that is past 64 MB.
pub const MAX_EXPANSION: u64 = 200;

/// Reads a file, or standard input if `path` is `-`.
pub fn from_path(path: &Path, options: &ReadOptions) -> Result<Loaded, ReadError> {
    if path == Path::new("-") {
        return name_result("standard input", read_stream(io::stdin(), options));
    }
    let read_file = || {
        let file = File::open(path)?;
        match file.metadata()?.is_file() {
            true => read(Input::File(&file), options),
            false => read_stream(file, options),
        }
    };
    name_result(&path.display().to_string(), read_file())
}

/// Reads a file's contents; `name` stands in messages.
pub fn from_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Loaded, ReadError> {
    name_result(name, read(Input::Bytes(bytes), options))
}

/// A pipe cannot be rewound, which every format needs.
fn read_stream(mut stream: impl Read, options: &ReadOptions) -> Result<Loaded, Problem> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    read(Input::Bytes(&bytes), options)
}

fn read(input: Input<'_>, options: &ReadOptions) -> Result<Loaded, Problem> {
    let mut request = Request {
        options,
        conventions: options.conventions(),
        most_unpacked: input.size()?.saturating_mul(MAX_EXPANSION).max(1 << 26),
        keep_spelling: Vec::new(),
    };
    loop {
        match decoders::read(input, &request)? {
            Pass::Done(loaded) => return Ok(*loaded),
            Pass::LostSpelling(columns) => request.keep_spelling.extend(columns),
        }
    }
}

fn name_result(name: &str, result: Result<Loaded, Problem>) -> Result<Loaded, ReadError> {
    let file = name.to_owned();
    match result {
        Ok(loaded) => Ok(Loaded { file, ..loaded }),
        Err(problem) => Err(ReadError { file, problem }),
    }
}
