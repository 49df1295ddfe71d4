//! Why a file gives no table. Rows are numbered as an editor or a spreadsheet shows them.

use std::fmt;

use super::{MAX_CELLS, MAX_CLASSES, MAX_COLUMNS, MAX_EXPANSION};
use table::TableError;

/// A problem, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ReadError {
    /// The file's name as messages give it.
    pub file: String,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a file. A front end adds the option that puts it right.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("this is {0}, which cannot be read; save the table as CSV, xlsx, ARFF or Parquet")]
    Unsupported(&'static str),
    #[error("this is {0} archive; unpack it first")]
    Archive(&'static str),
    #[error("this is neither text nor a workbook nor Parquet; save the table as one of those")]
    NotText,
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
    #[error(
        "the file unpacks to more than the limit of {MAX_EXPANSION} times its size; save the table \
         as plain CSV"
    )]
    TooPacked,
    #[error("there is no sheet {name:?}; the sheets are {}", list(.sheets))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error("line {line}: {what}")]
    Arff { line: u64, what: String },
    #[error(
        "row {0} opens a quote that is never closed; close it, and double any quote inside a value"
    )]
    OpenQuote(u64),
    #[error("row {0} looks like data, not column names")]
    NoHeader(u64),
    #[error("row {0} is empty or past the end, so it cannot hold the column names")]
    NoSuchHeader(u64),
    #[error(
        "{} like more of the header: nothing there stands again in its column",
        if *.rows == 1 { format!("row {} looks", .row) } else { format!("{} rows from row {} look", .rows, .row) }
    )]
    FurtherHeaders { row: u64, rows: usize },
    #[error(
        "row {row} has {found} cell{} but the header has {expected}; mend the row and quote values \
         that contain the separator", if *.found == 1 { "" } else { "s" }
    )]
    Ragged {
        row: u64,
        found: usize,
        expected: usize,
    },
    #[error("there is no column {name:?}; the columns are {}", list(.columns))]
    NoSuchColumn {
        purpose: Purpose,
        name: String,
        columns: Vec<String>,
    },
    #[error("no column holds the class")]
    NoClass,
    #[error("the class column {0:?} has no values")]
    EmptyClass(String),
    #[error(
        "the class column {column:?} looks like {what}: it has {distinct} different values in {rows} rows"
    )]
    UnlikelyClass {
        column: String,
        what: &'static str,
        distinct: usize,
        rows: usize,
    },
    #[error("the class column {0:?} has more than {MAX_CLASSES} classes; merge some")]
    TooManyClasses(String),
    #[error("no column is left to learn from{}", match .0.as_slice() {
        [] => "; the file needs one beside the class".into(),
        set_aside => format!(" once {} is set aside", list(set_aside)),
    })]
    NoColumns(Vec<String>),
    #[error("row {row}: {value:?} may have a decimal mark or a thousands separator")]
    AmbiguousNumber { row: u64, value: String },
    #[error("row {row}, column {column:?}: {value:?} may be a decimal number or a list of choices")]
    NumberOrList {
        row: u64,
        column: String,
        value: String,
    },
    #[error("row {row}, column {column:?}: {value:?} may have the day or the month first")]
    AmbiguousDate {
        row: u64,
        column: String,
        value: String,
    },
    #[error("{}", first_few(.0.iter().map(Stray::to_string), "; "))]
    Strays(Vec<Stray>),
}

impl Problem {
    pub(super) fn damaged(format: &'static str, cause: impl fmt::Display) -> Self {
        let cause = cause.to_string();
        Self::Damaged { format, cause }
    }
}

/// Which of the [`super::ReadOptions`] named a column.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "each is named after its option")]
pub enum Purpose {
    Target,
    Keep,
    Drop,
    Rename,
    Retype,
}

/// A value that does not fit its column, where it first stands.
#[derive(Debug, Clone, PartialEq)]
pub struct Stray {
    /// The first row that has it.
    pub row: u64,
    /// The column's name.
    pub column: String,
    /// The value as text.
    pub value: String,
    /// How it fails to fit.
    pub misfit: Misfit,
}

/// How a value fails to fit its column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Misfit {
    /// Text among numbers.
    NotANumber,
    /// Text among dates.
    NotADate,
    /// Text or a number among times of day.
    NotATime,
    /// A number among dates, which may be a spreadsheet's day number.
    NumberAmongDates,
    /// A two-digit year from 45 to 68.
    DoubtfulCentury,
}

impl fmt::Display for Stray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wanted = match self.misfit {
            Misfit::NotANumber => "a number",
            Misfit::NotADate | Misfit::NumberAmongDates => "a date",
            Misfit::NotATime => "a time of day",
            Misfit::DoubtfulCentury => "a date of a certain century",
        };
        let (row, column) = (self.row, &self.column);
        let value: String = self.value.chars().take(60).collect();
        write!(f, "row {row}, column {column:?}: {value:?} is not {wanted}")
    }
}

/// The first few of some names, quoted.
fn list(names: &[String]) -> String {
    first_few(names.iter().map(|name| format!("{name:?}")), ", ")
}

pub(super) fn first_few(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    const SHOWN: usize = 12;
    let more = items.len().saturating_sub(SHOWN);
    let more = (more > 0).then(|| format!("and {more} more"));
    let shown: Vec<String> = items.take(SHOWN).chain(more).collect();
    shown.join(separator)
}
