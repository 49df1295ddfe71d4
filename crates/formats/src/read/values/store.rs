//! A column's cells, kept until all have been seen and its kind can be told.

use foldhash::HashMap;

use super::{clean, number};
use crate::read::Decimal;
use crate::read::row::Value;

/// Any cell that is not a plain number.
pub struct Word {
    pub text: String,
    pub count: usize,
    pub first_line: u64,
}

/// Each cell is a plain number, or a NaN whose payload is the position of a word. So a column of
/// numbers is already in its final form, and every word is interpreted only once.
pub struct Store {
    /// `None` if numbers are to keep their spelling.
    decimal: Option<Decimal>,
    cells: Vec<f64>,
    words: Vec<Word>,
    positions: HashMap<Box<str>, u32>,
    first_number_line: u64,
}

/// A column with all its cells.
pub struct Cells {
    pub cells: Vec<f64>,
    pub words: Vec<Word>,
    pub first_number_line: u64,
}

impl Store {
    pub fn new(decimal: Option<Decimal>) -> Self {
        Self {
            decimal,
            cells: Vec::new(),
            words: Vec::new(),
            positions: HashMap::default(),
            first_number_line: u64::MAX,
        }
    }

    #[inline]
    pub fn push(&mut self, value: Value<'_>, line: u64) {
        let cell = match (value, self.decimal) {
            (Value::Number(number), Some(_)) => number,
            (Value::Number(number), None) => self.word(&number.to_string(), line),
            (Value::Text(text), Some(decimal)) => {
                number::plain(text, decimal).unwrap_or_else(|| self.word(text, line))
            }
            (Value::Text(text), None) => self.word(text, line),
        };
        if line < self.first_number_line && !cell.is_nan() {
            self.first_number_line = line;
        }
        self.cells.push(cell);
    }

    fn word(&mut self, text: &str, line: u64) -> f64 {
        let position = self.positions.get(text).copied().unwrap_or_else(|| {
            let position = self.words.len() as u32;
            self.positions.insert(text.into(), position);
            self.words.push(Word {
                text: String::new(),
                count: 0,
                first_line: line,
            });
            position
        });
        self.words[position as usize].count += 1;
        f64::from_bits(f64::NAN.to_bits() | u64::from(position))
    }

    pub fn finish(mut self) -> Cells {
        for (text, position) in self.positions {
            self.words[position as usize].text = clean(&text);
        }
        Cells {
            cells: self.cells,
            words: self.words,
            first_number_line: self.first_number_line,
        }
    }
}

/// The position of the word that a cell holds, unless it holds a number.
pub fn word_in(cell: f64) -> Option<usize> {
    cell.is_nan().then(|| cell.to_bits() as u32 as usize)
}

impl Cells {
    pub fn plain_numbers(&self) -> impl Iterator<Item = f64> {
        self.cells.iter().copied().filter(|cell| !cell.is_nan())
    }

    /// The cells as numbers, given what a plain number stands for and each word's value.
    pub fn into_numbers(mut self, plain: impl Fn(f64) -> f64, words: &[Option<f64>]) -> Vec<f64> {
        for cell in &mut self.cells {
            *cell =
                word_in(*cell).map_or_else(|| plain(*cell), |word| words[word].unwrap_or(f64::NAN));
        }
        self.cells.shrink_to_fit();
        self.cells
    }
}
