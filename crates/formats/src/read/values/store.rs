//! A column's cells, kept until all have been seen and its kind can be told.

use foldhash::HashMap;

use super::{clean, number};
use crate::read::Decimal;
use crate::read::row::Value;
use table::dates;

/// One spelling of a cell that is not stored as a number.
pub struct Word {
    /// As the file has it.
    pub raw: Box<str>,
    /// Without the differences that nobody can see.
    pub text: String,
    pub count: usize,
    pub first_line: u64,
}

/// What to do with text such as `250.10`.
#[derive(Clone, Copy)]
pub enum Numerals {
    /// Store its value, which is quick and small, but forgets the spelling.
    Parse(Decimal),
    /// Store it as a word.
    Spell,
}

/// Each cell is a number, or a NaN whose payload is the position of a word. So a column of numbers
/// is already in its final form, and every word is interpreted only once.
pub struct Store {
    numerals: Numerals,
    /// Whether a workbook's time of day is to stay the very number that the workbook holds.
    times_are_numbers: bool,
    positions: HashMap<Box<str>, u32>,
    column: Cells,
}

/// A column with all its cells.
#[derive(Default)]
pub struct Cells {
    pub cells: Vec<f64>,
    pub words: Vec<Word>,
    /// [`u64::MAX`] if every cell is a word.
    pub first_number_line: u64,
}

impl Store {
    pub fn new(numerals: Numerals, times_are_numbers: bool) -> Self {
        Self {
            numerals,
            times_are_numbers,
            positions: HashMap::default(),
            column: Cells {
                cells: Vec::new(),
                words: Vec::new(),
                first_number_line: u64::MAX,
            },
        }
    }

    #[inline]
    pub fn push(&mut self, value: Value<'_>, line: u64) {
        let cell = match (value, self.numerals) {
            (Value::Text(text), Numerals::Parse(decimal)) => {
                number::plain(text, decimal).unwrap_or_else(|| self.word(text, line))
            }
            (Value::Text(text), Numerals::Spell) => self.word(text, line),
            (Value::Time(time), _) if !self.times_are_numbers => {
                self.word(&dates::format_time(time), line)
            }
            (Value::Number(number) | Value::Time(number), _) => number,
        };
        if line < self.column.first_number_line && !cell.is_nan() {
            self.column.first_number_line = line;
        }
        self.column.cells.push(cell);
    }

    fn word(&mut self, text: &str, line: u64) -> f64 {
        let words = &mut self.column.words;
        let position = self.positions.get(text).copied().unwrap_or_else(|| {
            self.positions.insert(text.into(), words.len() as u32);
            words.push(Word {
                raw: Box::default(),
                text: String::new(),
                count: 0,
                first_line: line,
            });
            words.len() as u32 - 1
        });
        words[position as usize].count += 1;
        f64::from_bits(f64::NAN.to_bits() | u64::from(position))
    }

    /// Whether some numerals were stored without their spelling.
    pub fn has_lost_spelling(&self) -> bool {
        matches!(self.numerals, Numerals::Parse(_)) && self.column.has_numbers()
    }

    pub fn finish(mut self) -> Cells {
        for (raw, position) in self.positions {
            let word = &mut self.column.words[position as usize];
            (word.text, word.raw) = (clean(&raw), raw);
        }
        self.column
    }
}

/// The position of the word that a cell holds, unless it holds a number.
fn word_in(cell: f64) -> Option<usize> {
    cell.is_nan().then(|| cell.to_bits() as u32 as usize)
}

impl Cells {
    /// Whether any cell is stored as a number.
    pub fn has_numbers(&self) -> bool {
        self.first_number_line != u64::MAX
    }

    /// The cells that are stored as numbers.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.cells.iter().copied().filter(|cell| !cell.is_nan())
    }

    /// The cells as numbers, given what a stored number stands for and each word's value.
    pub fn into_numbers(mut self, stored: impl Fn(f64) -> f64, words: &[Option<f64>]) -> Vec<f64> {
        let of_word = |word: usize| words[word].unwrap_or(f64::NAN);
        for cell in &mut self.cells {
            *cell = word_in(*cell).map_or_else(|| stored(*cell), of_word);
        }
        self.cells.shrink_to_fit();
        self.cells
    }

    /// Every spelling, with one for each stored number, and each cell's position among them.
    pub fn into_words(self) -> (Vec<Word>, Vec<u32>) {
        let (mut words, mut positions) = (self.words, HashMap::default());
        let mut spell = |number: f64| {
            let position = *positions.entry(number.to_bits()).or_insert_with(|| {
                let text = (number + 0.0).to_string();
                words.push(Word {
                    raw: text.as_str().into(),
                    text,
                    count: 0,
                    first_line: self.first_number_line,
                });
                words.len() - 1
            });
            words[position].count += 1;
            position
        };
        let position = |&cell: &f64| word_in(cell).unwrap_or_else(|| spell(cell)) as u32;
        let cells = self.cells.iter().map(position).collect();
        (words, cells)
    }
}
