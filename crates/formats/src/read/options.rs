//! What the caller knows about a file.

use table::conventions::{DateOrder, Decimal};
use table::{Conventions, Names, Schema};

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
    /// That model's classes. A usual marker that is among them, such as `NA`, is a class.
    pub expect_classes: Names,
    /// How that model's own table was read.
    pub remembered: Conventions,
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
