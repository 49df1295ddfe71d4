//! What the caller knows about a file.

use table::conventions::{DateOrder, Decimal};
use table::{Conventions, Names, Schema};

/// Which column holds the class.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Target {
    /// The last column that has a name.
    #[default]
    Last,
    /// The column of this name.
    Named(String),
    /// The file has no class.
    Absent,
    /// The column of this name if there is one; otherwise the file has no class.
    IfPresent(String),
    /// The column of this name if there is one; otherwise the last.
    NamedOrLast(String),
}

/// What a column is to be read as.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnType {
    /// Numbers, even where they look like codes.
    Number,
    /// Names as they are spelled, `NA` among them.
    Category,
    /// Dates, even where they are a spreadsheet's day numbers.
    Date,
    /// Times of day.
    Time,
}

/// A text encoding.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl Encoding {
    /// The encoding of a name that browsers know, such as `windows-1252`, `latin1` or `utf-16le`.
    pub fn named(name: &str) -> Option<Self> {
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).map(Self)
    }
}

/// How to read a file. The default suits a table whose last column is the class; whatever is
/// `None` is worked out from the file.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// Which column holds the class.
    pub target: Target,
    /// Columns to use even though they look like identifiers or free text.
    pub keep: Vec<String>,
    /// Columns to leave out.
    pub drop: Vec<String>,
    /// Pairs of a name in the file and its replacement. The other options use the new names.
    pub rename: Vec<(String, String)>,
    /// Columns and what they hold.
    pub retype: Vec<(String, ColumnType)>,
    /// Values that mean "unknown", besides the usual ones.
    pub unknown: Vec<String>,
    /// The character between cells.
    pub delimiter: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The order of day and month.
    pub date_order: Option<DateOrder>,
    /// The encoding of a text file that has no byte-order mark.
    pub encoding: Option<Encoding>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The row of column names, counted from 1; 0 if there is none.
    pub header_row: Option<u64>,
    /// How many rows between the column names and the data to skip.
    pub skip_rows: Option<u16>,
    /// The columns of the model that the rows are for. Only these are read, each as the model's
    /// kind, and none is set aside.
    pub expect: Option<Schema>,
    /// That model's classes. A usual marker that is among them, such as `NA`, is a class.
    pub expect_classes: Names,
    /// How that model's own table was read.
    pub remembered: Conventions,
    /// Whether the rows are for a model that was fitted on what `pandas.read_csv` gives. Text then
    /// keeps its exact spelling, dates and amounts such as `12%` are text, `0117` is a number,
    /// and among text only pandas' markers are unknown.
    pub verbatim: bool,
    /// Whether to keep the rows as they were written, for [`super::Loaded::echo`].
    pub echo: bool,
}

impl ReadOptions {
    /// What these options state and what they remember, together.
    pub(super) fn conventions(&self) -> Conventions {
        let mut unknown = [&self.unknown[..], &self.remembered.unknown].concat();
        unknown.sort_unstable();
        unknown.dedup();
        Conventions {
            unknown,
            decimal: self.decimal.or(self.remembered.decimal),
            date_order: self.date_order.or(self.remembered.date_order),
        }
    }
}
