//! Why a file gives no table. Rows are numbered as an editor or a spreadsheet shows them.

use std::fmt;

use super::{MAX_CELLS, MAX_CLASSES, MAX_COLUMNS};
use table::TableError;

/// A problem, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ReadError {
    pub file: String,
    pub problem: Problem,
}

/// What is wrong with a file, and how to put it right.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("this is {0}")]
    Unsupported(&'static str),
    #[error("cannot be read as {format} ({cause}); save or export it again")]
    Damaged { format: &'static str, cause: String },
    #[error("the file is empty; it needs a row of column names and then the data")]
    Empty,
    #[error("there are column names but no rows of data")]
    NoRows,
    #[error(
        "the table is past the limit of {MAX_COLUMNS} columns or {MAX_CELLS} cells; use a part of it"
    )]
    TooLarge,
    #[error("there is no sheet {name:?}; give --sheet one of {}", list(.sheets))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error("line {line}: {what}")]
    Arff { line: u64, what: String },
    #[error(
        "row {0} opens a quote that is never closed; close it, and double any quote inside a value"
    )]
    OpenQuote(u64),
    #[error(
        "row {0} looks like data, not column names; add the names, or give --header-row 0 to number \
         the columns, or --header-row {0} if these are the names"
    )]
    NoHeader(u64),
    #[error("row {0} is empty or past the end, so it cannot be the --header-row")]
    NoSuchHeader(u64),
    #[error(
        "row {row} has {found} cell{} but the header has {expected}; mend the row and quote values \
         that contain the separator, or give --delimiter or --header-row", if *.found == 1 { "" } else { "s" }
    )]
    Ragged {
        row: u64,
        found: usize,
        expected: usize,
    },
    #[error("{option} names {name:?}, but the columns are {}", list(.columns))]
    NoSuchColumn {
        option: &'static str,
        name: String,
        columns: Vec<String>,
    },
    #[error("no column holds the class; name it with --target")]
    NoClass,
    #[error("the class column {0:?} has no values; name the right one with --target")]
    EmptyClass(String),
    #[error(
        "the class column {column:?} looks like {what}: it has {distinct} different values in {rows} rows; \
         name the class with --target, or give --type {:?} if these are the classes",
        format!("{column}=category")
    )]
    UnlikelyClass {
        column: String,
        what: &'static str,
        distinct: usize,
        rows: usize,
    },
    #[error(
        "the class column {0:?} has more than {MAX_CLASSES} classes; merge some, or name another \
         with --target"
    )]
    TooManyClasses(String),
    #[error("no column is left to learn from{}", no_columns_fix(.0))]
    NoColumns(Vec<String>),
    #[error(
        "row {row}: {value:?} may have a decimal mark or a thousands separator; give --decimal point \
         or --decimal comma"
    )]
    AmbiguousNumber { row: u64, value: String },
    #[error(
        "row {row}, column {column:?}: {value:?} may have the day or the month first; give \
         --date-order day-first or --date-order month-first"
    )]
    AmbiguousDate {
        row: u64,
        column: String,
        value: String,
    },
    #[error(
        "{}; correct the file, or give --unknown VALUE to read a value as unknown, or --type \
         COLUMN=category",
        first_few(.0.iter().map(Stray::to_string), "; ")
    )]
    Strays(Vec<Stray>),
}

impl Problem {
    pub(super) fn damaged(format: &'static str, cause: impl fmt::Display) -> Self {
        Self::Damaged {
            format,
            cause: cause.to_string(),
        }
    }
}

/// A value that does not fit its column, where it first stands.
#[derive(Debug, Clone, PartialEq)]
pub struct Stray {
    pub row: u64,
    pub column: String,
    pub value: String,
    /// "a number" or "a date".
    pub wanted: &'static str,
}

impl fmt::Display for Stray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            row,
            column,
            value,
            wanted,
        } = self;
        let value: String = value.chars().take(60).collect();
        write!(f, "row {row}, column {column:?}: {value:?} is not {wanted}")
    }
}

fn no_columns_fix(set_aside: &[String]) -> String {
    match set_aside {
        [] => "; the file needs one beside the class (if it has more, give --delimiter)".into(),
        _ => format!(" once {} is set aside; use --keep", list(set_aside)),
    }
}

/// The first few of some names, quoted.
pub(super) fn list(names: &[String]) -> String {
    first_few(names.iter().map(|name| format!("{name:?}")), ", ")
}

fn first_few(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    const SHOWN: usize = 12;
    let more = items.len().saturating_sub(SHOWN);
    let more = (more > 0).then(|| format!("and {more} more"));
    let shown: Vec<String> = items.take(SHOWN).chain(more).collect();
    shown.join(separator)
}
