//! What every format is reduced to.

use csv::StringRecord;

use super::values::clean;
use super::{ColumnType, Problem};

/// Fills in the next row, or says that there is none.
pub type NextRow<'a> = &'a mut dyn FnMut(&mut Row) -> Result<bool, Problem>;

/// Where rows come from, which tells how much is left to work out.
pub enum Origin {
    /// Text with this separator. The header is among the rows.
    Delimited(u8),
    /// The header is among the rows, and a row ends at its last value.
    Sheet,
    /// The format names its columns, and may type them. Every row is data.
    Declared(Vec<(String, Option<ColumnType>)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value<'a> {
    Text(&'a str),
    /// A number that the format stores as one, and that has no spelling to interpret.
    Number(f64),
}

#[derive(Clone, Default)]
pub struct Row {
    /// The row's number as an editor or a spreadsheet shows it.
    pub line: u64,
    pub text: StringRecord,
    /// NaN or missing where the cell is text.
    numbers: Vec<f64>,
}

impl Row {
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.numbers.clear();
    }

    pub fn push_text(&mut self, text: &str) {
        self.text.push_field(text);
    }

    pub fn push_number(&mut self, number: f64) {
        if !number.is_finite() {
            return self.push_text(if number.is_nan() { "" } else { "inf" });
        }
        self.numbers.resize(self.len(), f64::NAN);
        self.numbers.push(number);
        self.push_text("");
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Empty text past the end of the row.
    #[inline]
    pub fn value(&self, column: usize) -> Value<'_> {
        match self.numbers.get(column) {
            Some(number) if !number.is_nan() => Value::Number(*number),
            _ => {
                let text = self.text.get(column).unwrap_or_default();
                Value::Text(text.strip_suffix('\r').unwrap_or(text))
            }
        }
    }

    /// A cell as tidy text. Too slow for every cell of a file.
    pub fn spelled(&self, column: usize) -> String {
        match self.value(column) {
            Value::Text(text) => clean(text),
            Value::Number(number) => number.to_string(),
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
