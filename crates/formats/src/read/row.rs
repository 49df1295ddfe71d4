//! What every format is reduced to.

use csv::StringRecord;

use super::values::clean;
use super::{ColumnType, Note, Problem};
use table::dates;

/// Fills in the next row, or says that there is none.
pub type NextRow<'a> = &'a mut dyn FnMut(&mut Row) -> Result<bool, Problem>;

/// A file as a stream of rows.
pub struct Rows<'a> {
    pub next: NextRow<'a>,
    pub origin: Origin,
    /// About how many there are, if that is known, so that too many can be refused at once.
    pub count: Option<u64>,
    pub notes: Vec<Note>,
}

/// Where rows come from, which tells how much is left to work out.
pub enum Origin {
    /// Text with this separator. The header is among the rows.
    Delimited(u8),
    /// The header is among the rows, and a row ends at its last value.
    Sheet,
    /// The format names its columns, and may type them. Every row is data.
    Declared(Vec<(String, Declared)>),
}

/// What a format says that a column holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    Nothing,
    /// Strings, which are neither numbers nor markers, but may spell dates.
    Text,
    As(ColumnType),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Text(&'a str),
    /// A number that the format stores as one.
    Number(f64),
    /// A time of day that the format stores as a fraction of the day.
    Time(f64),
}

#[derive(Clone, Default)]
pub struct Row {
    /// The row's number as an editor or a spreadsheet shows it.
    pub line: u64,
    /// Each cell's spelling; empty for a number that has none.
    pub text: StringRecord,
    /// `None` or missing where the cell is text.
    typed: Vec<Option<Value<'static>>>,
}

impl Row {
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.typed.clear();
    }

    pub fn push_text(&mut self, text: &str) {
        self.text.push_field(text);
    }

    pub fn push_number(&mut self, number: f64) {
        match number.is_finite() {
            true => self.push_typed(Value::Number(number), ""),
            false => self.push_text(if number.is_nan() { "" } else { "inf" }),
        }
    }

    pub fn push_truth(&mut self, truth: bool) {
        self.push_text(if truth { "True" } else { "False" });
    }

    pub fn push_time(&mut self, fraction: f64) {
        self.push_typed(Value::Time(fraction), &dates::format_time(fraction));
    }

    pub fn push_duration(&mut self, days: f64) {
        match days.is_finite() {
            true => self.push_typed(Value::Number(days), &super::values::format_duration(days)),
            false => self.push_text(""),
        }
    }

    fn push_typed(&mut self, value: Value<'static>, spelling: &str) {
        self.typed.resize(self.len(), None);
        self.typed.push(Some(value));
        self.push_text(spelling);
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Empty text past the end of the row.
    #[inline]
    pub fn value(&self, column: usize) -> Value<'_> {
        match self.typed.get(column) {
            Some(&Some(value)) => value,
            _ => Value::Text(self.spelling(column)),
        }
    }

    /// A cell as it was written; empty for a number that was not written as text.
    #[inline]
    pub fn spelling(&self, column: usize) -> &str {
        let text = self.text.get(column).unwrap_or_default();
        text.strip_suffix('\r').unwrap_or(text)
    }

    /// A cell as tidy text. Too slow for every cell of a file.
    pub fn tidied(&self, column: usize) -> String {
        match self.value(column) {
            Value::Number(number) => number.to_string(),
            _ => clean(self.spelling(column)),
        }
    }

    pub fn is_filled(&self, column: usize) -> bool {
        !matches!(self.value(column), Value::Text(text) if text.trim().is_empty())
    }

    /// The positions of the cells that hold something.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.len()).filter(|&column| self.is_filled(column))
    }
}
