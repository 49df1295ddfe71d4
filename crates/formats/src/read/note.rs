//! What the reader skipped or assumed. Servers log these, so they cite rows rather than values.

use std::fmt;

use serde::Serialize;

use super::error::first_few;
use table::screen::SetAside;

/// Something that the user should know about how a file was read. It displays as a sentence
/// without its full stop, so that a front end can add the option that changes it.
#[derive(Debug, Clone, PartialEq)]
pub enum Note {
    /// The text is not UTF-8, and was read in this encoding.
    Encoding(&'static str),
    /// Of several sheets, this one was read.
    Sheet(String),
    /// The column names stand in this row, below other things.
    HeaderRow(u64),
    /// The header is one cell short, as R writes it.
    RowNames,
    /// This row holds units.
    Units(u64),
    /// The column names stand again this many times.
    RepeatedHeaders(usize),
    /// Totals or remarks begin in this row.
    Footer(u64),
    /// The decimal mark is in doubt, and was taken from the model's own table.
    DecimalAsRemembered,
    /// The last column, which was taken as the class, has one value.
    OneClass(String),
    /// The first of these columns was taken as the class, though the second is named like one.
    LikelierClass(String, String),
    /// The first number of rows, out of the second, have no class.
    RowsWithoutClass(usize, usize),
    /// A column failed the identifier screen.
    SetAside(SetAside),
    /// These cells were read as unknown.
    UnknownCells(Vec<UnknownCells>),
    /// Something about the column of this name.
    Column(String, ColumnNote),
}

/// Something that the user should know about one column.
#[derive(Debug, Clone, PartialEq)]
pub enum ColumnNote {
    /// It holds lists, and was skipped.
    Lists,
    /// It has no value in any row.
    Empty,
    /// The same in a workbook, where formulas that were never calculated have no value.
    EmptyInWorkbook,
    /// It holds lengths of time.
    Durations,
    /// Its numerals are codes, since numbers would lose the spelling of this row's.
    Codes(u64),
    /// The file stores its numerals as text.
    StoredAsText,
    /// Its numbers have a unit, first in this row.
    WithUnits(u64),
    /// It has words among its numbers, first in this row.
    WordsAmongNumbers(u64),
    /// The model takes numbers, so its words are unknown, first in this row.
    WordsAsUnknown(u64),
    /// Its numbers may be a spreadsheet's dates.
    DayNumbers,
    /// It could be read in two ways, and was read as the model's own table was.
    AsRemembered,
    /// `NA` stands among other two-letter codes.
    NaIsACode,
    /// Spellings that differ only in letter case were joined.
    CasesJoined,
    /// The values of these two rows may be one, mistyped.
    NearTwins(u64, u64),
}

/// The cells that one marker made unknown.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct UnknownCells {
    /// Such as `NA`. Empty cells are not counted.
    pub marker: String,
    /// How many cells hold it.
    pub cells: usize,
    /// The columns that they are in.
    pub columns: Vec<String>,
    /// The first of those that holds categories, where a usual marker could be a real value.
    #[serde(skip)]
    pub among_categories: Option<String>,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Encoding(name) => write!(f, "The text is not UTF-8, and was read as {name}"),
            Self::Sheet(name) => write!(f, "Read the sheet {name:?}"),
            Self::HeaderRow(row) => {
                write!(
                    f,
                    "Took row {row} as the column names and skipped what is above it"
                )
            }
            Self::RowNames => {
                f.write_str("The header is one cell short, so the first column counts as row names")
            }
            Self::Units(row) => write!(f, "Skipped row {row}, which holds units"),
            Self::RepeatedHeaders(count) => {
                write!(
                    f,
                    "Skipped the column names where they stand again ({count} in all)"
                )
            }
            Self::Footer(row) => {
                write!(
                    f,
                    "Skipped the totals or remarks below the table, from row {row}"
                )
            }
            Self::DecimalAsRemembered => f.write_str(
                "The decimal mark is in doubt, and was taken from the model's own table",
            ),
            Self::OneClass(column) => {
                write!(
                    f,
                    "Every row has the same class in the last column, {column:?}"
                )
            }
            Self::LikelierClass(class, other) => {
                write!(f, "The class is the last column, {class:?}, not {other:?}")
            }
            Self::RowsWithoutClass(count, all) => write!(f, "Rows with no class: {count} of {all}"),
            Self::SetAside(SetAside { column, reason }) => {
                write!(f, "Set aside the column {column:?} ({reason})")
            }
            Self::UnknownCells(markers) => {
                let counts = first_few(markers.iter().map(UnknownCells::to_string), ", ");
                write!(f, "Cells read as unknown: {counts}")
            }
            Self::Column(name, note) => write!(f, "Column {name:?}: {note}"),
        }
    }
}

impl fmt::Display for ColumnNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SINCE: &str = "read as categories, since";
        match self {
            Self::Lists => f.write_str("skipped, since it holds lists"),
            Self::Empty => f.write_str("it is empty or unknown in every row"),
            Self::EmptyInWorkbook => f.write_str(
                "it is empty or unknown in every row; if it holds formulas, open the workbook and \
                 save it, which stores their values",
            ),
            Self::Durations => f.write_str("its lengths of time are read in days"),
            Self::Codes(row) => write!(f, "{SINCE} numbers would lose digits, as in row {row}"),
            Self::StoredAsText => write!(f, "{SINCE} the file stores its numbers as text"),
            Self::WithUnits(row) => write!(
                f,
                "{SINCE} its numbers have a unit or a suffix, as in row {row}; write plain numbers \
                 to have them compared by size"
            ),
            Self::WordsAmongNumbers(row) => {
                write!(f, "{SINCE} it has words among its numbers, as in row {row}")
            }
            Self::WordsAsUnknown(row) => write!(
                f,
                "the model takes numbers here, so words, as in row {row}, count as unknown"
            ),
            Self::DayNumbers => f.write_str("read as numbers, though they may be dates"),
            Self::AsRemembered => f.write_str(
                "its decimal mark or order of day and month is in doubt, and was taken from the \
                 model's own table",
            ),
            Self::NaIsACode => f.write_str("NA is kept like the other two-letter codes"),
            Self::CasesJoined => f.write_str("words that differ only in letter case count as one"),
            Self::NearTwins(first, second) => write!(
                f,
                "the values in rows {first} and {second} differ only in case, letter width or a \
                 full stop, and count as different; correct the file if they are one"
            ),
        }
    }
}

impl fmt::Display for UnknownCells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (marker, cells) = (&self.marker, self.cells);
        match self.columns.as_slice() {
            [only] => write!(f, "{marker:?} ({cells}, in {only:?})"),
            several => write!(f, "{marker:?} ({cells}, in {} columns)", several.len()),
        }
    }
}
