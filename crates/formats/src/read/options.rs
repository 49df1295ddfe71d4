//! What the caller knows about a file.

use table::Schema;

/// Which column holds the class.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Target {
    #[default]
    Last,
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
    Number,
    Category,
    Date,
}

/// The decimal mark. The other of the two may group thousands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

/// How to read `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// How to read a file. The default suits a table whose last column is the class; whatever is
/// `None` is worked out from the file.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub target: Target,
    /// Columns to use even though they look like identifiers or free text.
    pub keep: Vec<String>,
    pub drop: Vec<String>,
    /// Pairs of a name in the file and its replacement. The other options use the new names.
    pub rename: Vec<(String, String)>,
    pub retype: Vec<(String, ColumnType)>,
    /// Values that mean "unknown", besides the usual ones.
    pub unknown: Vec<String>,
    pub delimiter: Option<u8>,
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub sheet: Option<String>,
    /// The row of column names, counted from 1; 0 if there is none.
    pub header_row: Option<u64>,
    /// The columns of the model that the rows are for. Only these are read, each as the model's
    /// kind, and none is set aside.
    pub expect: Option<Schema>,
    /// Whether to keep the rows as they were written, for [`super::Loaded::echo`].
    pub echo: bool,
}
