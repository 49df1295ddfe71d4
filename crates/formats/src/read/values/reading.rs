//! Trying one way of reading a column's words, and converting the column once it fits.

use super::categories::without_point_zero;
use super::store::{Cells, Word};
use super::text::{is_missing_number, is_unknown};
use super::{date, number};
use crate::read::plan::Planned;
use crate::read::{ColumnNote, Decimal, Misfit, Problem, ReadOptions, Stray};
use table::{Column, Conventions, Kind};

/// What holds for every column of a file.
pub struct Context<'a> {
    pub options: &'a ReadOptions,
    pub conventions: &'a Conventions,
    pub decimal: Decimal,
    pub is_sheet: bool,
    /// Whether the file stores any number as one, so that storing others as text was a choice.
    pub types_numbers: bool,
}

impl Context<'_> {
    /// Whether the user, now or for the model's own table, said that this text means "unknown".
    pub fn is_own_marker(&self, text: &str) -> bool {
        let same = |marker: &String| without_point_zero(marker) == without_point_zero(text);
        self.conventions.unknown.iter().any(same)
    }
}

/// A finished column.
pub struct Resolved {
    pub kind: Kind,
    pub values: Column,
    pub notes: Vec<ColumnNote>,
    /// What was read as unknown, and in how many cells.
    pub markers: Vec<(String, usize)>,
    /// Whether it holds dates or times as text, which only look like identifiers.
    pub passes_screen: bool,
}

/// One way of reading a column: a value for each of its words, or none.
pub type Reading = Vec<Option<f64>>;

/// Tries readings of a column.
pub struct Reader<'a> {
    pub column: Cells,
    pub planned: &'a Planned,
    pub context: &'a Context<'a>,
    pub notes: Vec<ColumnNote>,
}

impl Reader<'_> {
    pub fn read(&self, value: impl Fn(&str) -> Option<f64>) -> Reading {
        let of_word =
            |word: &Word| value(&word.text).filter(|_| !self.context.is_own_marker(&word.text));
        self.column.words.iter().map(of_word).collect()
    }

    /// The words that a reading gives a value, with that value.
    pub fn known<'a>(&'a self, reading: &'a Reading) -> impl Iterator<Item = (&'a Word, f64)> {
        let words = self.column.words.iter().zip(reading);
        words.filter_map(|(word, value)| Some((word, (*value)?)))
    }

    /// The words that a reading gives no value, and that are no markers.
    pub fn unread<'a>(&'a self, reading: &'a Reading) -> impl Iterator<Item = &'a Word> {
        let is_marker =
            |word: &Word| is_unknown(&word.text) || self.context.is_own_marker(&word.text);
        let words = self.column.words.iter().zip(reading);
        words.filter_map(move |(word, value)| (value.is_none() && !is_marker(word)).then_some(word))
    }

    /// The words that a reading can neither read nor take as missing.
    pub fn misfits<'a>(&'a self, reading: &'a Reading) -> Vec<&'a Word> {
        let misfits = self
            .unread(reading)
            .filter(|word| !is_missing_number(&word.text));
        misfits.collect()
    }

    /// How many cells are numbers.
    pub fn count(&self, numbers: &Reading) -> usize {
        let stored = self.column.cells.len() - cells_of(&self.column.words);
        stored + cells_of(self.known(numbers).map(|(word, _)| word))
    }

    pub fn stray(&self, row: u64, value: &str, misfit: Misfit) -> Stray {
        Stray {
            row,
            column: self.planned.name.clone(),
            value: value.to_owned(),
            misfit,
        }
    }

    /// What a number stands for in a column of this kind.
    fn number_as(&self, kind: &Kind, number: f64) -> Option<f64> {
        match kind {
            // Only the user can say that numbers are dates.
            Kind::Date => date::from_number(number).filter(|_| self.planned.stated.is_some()),
            Kind::Time => (0.0..1.0).contains(&number).then_some(number),
            _ => Some(number),
        }
    }

    /// Refuses whatever does not fit the kind, and converts the rest.
    pub fn finish(mut self, kind: Kind, reading: &Reading) -> Result<Resolved, Problem> {
        let markers = self.context.conventions.unknown_numbers();
        let (word_misfit, number_misfit) = match kind {
            Kind::Date => (Misfit::NotADate, Misfit::NumberAmongDates),
            Kind::Time => (Misfit::NotATime, Misfit::NotATime),
            _ => (Misfit::NotANumber, Misfit::NotANumber),
        };
        let (mut reading, mut strays) = (reading.clone(), Vec::new());
        if kind != Kind::Numeric {
            // A number counts the same whether or not its spelling was kept.
            for (word, value) in self.column.words.iter().zip(&mut reading) {
                let number = number::bare(&word.text, self.context.decimal);
                let number = number.filter(|number| !markers.contains(number));
                *value = value.or_else(|| self.number_as(&kind, number?));
            }
            let misfits = |number: &f64| {
                !markers.contains(number) && self.number_as(&kind, *number).is_none()
            };
            let line = self.column.first_number_line;
            let number = self.column.numbers().find(misfits);
            strays
                .extend(number.map(|number| self.stray(line, &number.to_string(), number_misfit)));
        }
        strays.extend(self.misfits(&reading).into_iter().map(|word| {
            let misfit = if number::is_number(&word.text) {
                number_misfit
            } else {
                word_misfit
            };
            self.stray(word.first_line, &word.text, misfit)
        }));
        if !strays.is_empty() {
            return Err(Problem::Strays(strays));
        }
        let may_be_dates = kind == Kind::Numeric
            && self.planned.wanted_type().is_none()
            && self.planned.name.to_lowercase().contains("date")
            && self.column.has_numbers()
            && self
                .column
                .numbers()
                .all(|number| date::from_number(number).is_some());
        self.notes
            .extend(may_be_dates.then_some(ColumnNote::DayNumbers));
        Ok(self.convert(kind, &reading))
    }

    pub fn convert(mut self, kind: Kind, reading: &Reading) -> Resolved {
        let own = self.context.conventions.unknown_numbers();
        let is_own = |value: &f64| kind == Kind::Numeric && own.contains(value);
        // Adding zero turns -0 into 0, as some formats do anyway.
        let usable = |value: &Option<f64>| {
            value
                .filter(|value| !is_own(value))
                .map(|value| value + 0.0)
        };
        let reading: Reading = reading.iter().map(usable).collect();
        let is_marker = |(word, value): &(&Word, &Option<f64>)| {
            value.is_none()
                && (is_missing_number(&word.text)
                    || self.context.is_own_marker(&word.text)
                    || number::is_number(&word.text))
        };
        let words = self.column.words.iter().zip(&reading).filter(is_marker);
        let mut markers: Vec<_> = words
            .map(|(word, _)| (word.text.clone(), word.count))
            .collect();
        for marker in &own {
            let cells = self
                .column
                .numbers()
                .filter(|number| number == marker)
                .count();
            markers.push((marker.to_string(), cells));
        }
        let column = std::mem::take(&mut self.column);
        let value = |number: f64| match own.contains(&number) {
            true => f64::NAN,
            false => self
                .number_as(&kind, number)
                .map_or(f64::NAN, |value| value + 0.0),
        };
        Resolved {
            values: Column::Numbers(column.into_numbers(value, &reading)),
            kind,
            notes: self.notes,
            markers,
            passes_screen: false,
        }
    }
}

pub fn cells_of<'a>(words: impl IntoIterator<Item = &'a Word>) -> usize {
    words.into_iter().map(|word| word.count).sum()
}
