//! Whether a column holds numbers, dates or categories.

use super::store::{Cells, Store, Word};
use super::text::{is_missing_number, is_unknown};
use super::{categories, count_distinct, date, number};
use crate::read::plan::Planned;
use crate::read::{ColumnType, DateOrder, Decimal, Problem, ReadOptions, Stray};
use table::{Column, Kind};

/// The most different numbers that can still be levels, like the 2, 3 and 4 beside `5more`.
const LEVELS: usize = 20;

/// A finished column.
pub struct Resolved {
    pub kind: Kind,
    pub values: Column,
    /// What the user should know about how it was read. Servers log these, so they cite rows
    /// rather than values.
    pub remarks: Vec<String>,
}

pub fn resolve(
    store: Store,
    planned: &Planned,
    decimal: Decimal,
    options: &ReadOptions,
) -> Result<Resolved, Problem> {
    let column = store.finish();
    if planned.is_text() {
        return Ok(categories::read(
            column,
            planned,
            &options.unknown,
            Vec::new(),
        ));
    }
    let reader = Reader {
        column,
        planned,
        options,
    };
    let numbers = reader.numbers(decimal);
    let wanted = planned.stated.or(match planned.expected {
        Some(Kind::Date) => Some(ColumnType::Date),
        _ => None,
    });
    let (number_count, words) = (reader.count(&numbers), reader.misfits(&numbers));
    let word_count: usize = words.iter().map(|word| word.count).sum();
    if wanted == Some(ColumnType::Date)
        || wanted.is_none() && planned.expected.is_none() && word_count > number_count
    {
        let (days, dated, doubtful) = reader.dates();
        if wanted.is_some() || dated * 5 >= (word_count + number_count) * 4 {
            return doubtful.map_or_else(|| reader.finish(Kind::Date, &days), Err);
        }
    }
    // A model that wants numbers may have seen only the numbers among a column's levels.
    let may_be_categories = wanted.is_none() && (planned.expected.is_none() || !words.is_empty());
    match reader.as_categories(&numbers).filter(|_| may_be_categories) {
        Some(_)
            if planned.expected.is_some()
                && number_count == 0
                && !words.iter().all(|word| is_bound(&word.text)) =>
        {
            reader.finish(Kind::Numeric, &numbers)
        }
        Some(remark) => {
            let unusable = planned.expected.as_ref().and(words.first()).map(|word| {
                format!(
                    "the model takes numbers here, so words, as in row {}, count as unknown",
                    word.first_line
                )
            });
            let remarks = unusable.or(remark).into_iter().collect();
            Ok(categories::read(
                reader.column,
                planned,
                &options.unknown,
                remarks,
            ))
        }
        None => reader.finish(Kind::Numeric, &numbers),
    }
}

/// Tries readings of a column. A reading gives each of its words a value, or none.
struct Reader<'a> {
    column: Cells,
    planned: &'a Planned,
    options: &'a ReadOptions,
}

impl Reader<'_> {
    fn is_marked_unknown(&self, word: &Word) -> bool {
        self.options.unknown.contains(&word.text)
    }

    fn known<'a>(&'a self, reading: &'a [Option<f64>]) -> impl Iterator<Item = &'a Word> {
        self.column
            .words
            .iter()
            .zip(reading)
            .filter_map(|(word, value)| value.map(|_| word))
    }

    fn unread<'a>(&'a self, reading: &'a [Option<f64>]) -> impl Iterator<Item = &'a Word> {
        let words = self.column.words.iter().zip(reading);
        words
            .filter(|(word, value)| {
                value.is_none() && !is_unknown(&word.text) && !self.is_marked_unknown(word)
            })
            .map(|(word, _)| word)
    }

    /// The words that a reading can neither read nor take as missing.
    fn misfits<'a>(&'a self, reading: &'a [Option<f64>]) -> Vec<&'a Word> {
        self.unread(reading)
            .filter(|word| !is_missing_number(&word.text))
            .collect()
    }

    /// How many cells are numbers.
    fn count(&self, numbers: &[Option<f64>]) -> usize {
        let words: usize = self.column.words.iter().map(|word| word.count).sum();
        self.column.cells.len() - words + self.known(numbers).map(|word| word.count).sum::<usize>()
    }

    /// Reads numbers under the file's decimal mark, unless this column plainly has the other.
    fn numbers(&self, decimal: Decimal) -> Vec<Option<f64>> {
        let read = |decimal| -> Vec<Option<f64>> {
            let value = |word: &Word| {
                number::dressed(&word.text, decimal).filter(|_| !self.is_marked_unknown(word))
            };
            self.column.words.iter().map(value).collect()
        };
        let usual = read(decimal);
        let misfits = self.misfits(&usual);
        let has_fractions = || {
            self.column
                .plain_numbers()
                .any(|number| number.fract() != 0.0)
        };
        if self.options.decimal.is_some()
            || !misfits
                .iter()
                .any(|word| word.text.contains(['.', ',']) && number::is_number(&word.text))
            || has_fractions()
        {
            return usual;
        }
        let other = read(if decimal == Decimal::Point {
            Decimal::Comma
        } else {
            Decimal::Point
        });
        if self.misfits(&other).len() < misfits.len() {
            other
        } else {
            usual
        }
    }

    /// Reads dates in the order that fits more of them, and objects if both fit and disagree.
    /// The count is of the cells that are dates in either order.
    fn dates(&self) -> (Vec<Option<f64>>, usize, Option<Problem>) {
        let read = |word: &Word| {
            if self.is_marked_unknown(word) {
                [None; 2]
            } else {
                date::readings(&word.text)
            }
        };
        let (day_first, month_first): (Vec<_>, Vec<_>) = self
            .column
            .words
            .iter()
            .map(|word| read(word).into())
            .unzip();
        let [days, months] =
            [&day_first, &month_first].map(|reading| reading.iter().flatten().count());
        let either: Vec<_> = day_first
            .iter()
            .zip(&month_first)
            .map(|(a, b)| a.or(*b))
            .collect();
        let (reading, doubt) = match self.options.date_order {
            Some(DateOrder::DayFirst) => (day_first, None),
            Some(DateOrder::MonthFirst) => (month_first, None),
            None if months > days => (month_first, None),
            None if months == days && self.options.remembered.date_order.is_some() => {
                match self.options.remembered.date_order {
                    Some(DateOrder::MonthFirst) => (month_first, None),
                    _ => (day_first, None),
                }
            }
            None => {
                let differs = (0..day_first.len())
                    .find(|&word| days == months && day_first[word] != month_first[word]);
                let doubt = differs.map(|word| Problem::AmbiguousDate {
                    row: self.column.words[word].first_line,
                    column: self.planned.name.clone(),
                    value: self.column.words[word].text.clone(),
                });
                (day_first, doubt)
            }
        };
        let dated = self.known(&either).map(|word| word.count).sum();
        (
            reading,
            dated,
            doubt.or_else(|| self.doubtful_century(&either)),
        )
    }

    fn doubtful_century(&self, days: &[Option<f64>]) -> Option<Problem> {
        let mut words = self.column.words.iter().zip(days);
        let (word, _) = words.find(|(word, day)| {
            day.is_some_and(|day| date::may_be_a_century_off(&word.text, day))
        })?;
        self.planned.stated.is_none().then(|| Problem::Strays(vec![Stray {
            row: word.first_line,
            column: self.planned.name.clone(),
            value: word.text.clone(),
            wanted: "a date of a certain century (--type COLUMN=date reads years 00 to 68 as 20xx)",
        }]))
    }

    /// Whether the column's words are categories rather than slips among numbers; if they are,
    /// with a remark when it was a close call.
    fn as_categories(&self, numbers: &[Option<f64>]) -> Option<Option<String>> {
        let number_count = self.count(numbers);
        // Beside a few levels, "none" is one more.
        let is_word = |word: &&Word| {
            number_count == 0
                || !is_missing_number(&word.text)
                || word.text.eq_ignore_ascii_case("none")
        };
        let words: Vec<&Word> = self.unread(numbers).filter(is_word).collect();
        let first = words.first()?;
        let word_count: usize = words.iter().map(|word| word.count).sum();
        let share = word_count as f64 / (word_count + number_count) as f64;
        let values = || {
            self.column
                .plain_numbers()
                .chain(numbers.iter().flatten().copied())
        };
        let levels = count_distinct(values(), LEVELS + 1);
        let few = levels <= LEVELS;
        let counts = few && values().all(|number| number.fract() == 0.0);
        if few && share > 0.5 || counts && words.iter().all(|word| is_bound(&word.text)) {
            return Some(None);
        }
        let recurring = few
            && levels * 2 <= number_count
            && words.iter().any(|word| word.count > 1)
            && share >= 0.05;
        let codes = words.len() >= 10 && share >= 0.1;
        (recurring || codes).then(|| {
            Some(format!(
                "read as categories, since it has words among its numbers, as in row {}",
                first.first_line
            ))
        })
    }

    fn may_be_day_numbers(&self) -> bool {
        let mut numbers = self.column.plain_numbers().peekable();
        self.planned.stated.is_none()
            && self.planned.name.to_lowercase().contains("date")
            && numbers.peek().is_some()
            && numbers.all(|number| date::from_number(number).is_some())
    }

    fn finish(self, kind: Kind, reading: &[Option<f64>]) -> Result<Resolved, Problem> {
        let wanted = if kind == Kind::Date {
            "a date"
        } else {
            "a number"
        };
        let stray = |row, value| Stray {
            row,
            column: self.planned.name.clone(),
            value,
            wanted,
        };
        let misfits = self.misfits(reading).into_iter();
        let mut strays: Vec<Stray> = misfits
            .map(|word| stray(word.first_line, word.text.clone()))
            .collect();
        let markers: Vec<f64> = self
            .options
            .unknown
            .iter()
            .filter_map(|marker| marker.parse().ok())
            .collect();
        // Only the user can say that numbers are dates.
        let as_date = |number| date::from_number(number).filter(|_| self.planned.stated.is_some());
        if kind == Kind::Date {
            let mut numbers = self.column.plain_numbers();
            let number =
                numbers.find(|&number| !markers.contains(&number) && as_date(number).is_none());
            strays.extend(number.map(|number| Stray {
                wanted: "a date (--type COLUMN=date reads a spreadsheet's day numbers)",
                ..stray(self.column.first_number_line, number.to_string())
            }));
        }
        if !strays.is_empty() {
            return Err(Problem::Strays(strays));
        }
        let remark = |word: &Word| {
            format!(
                "{:?} counts as unknown, first in row {}",
                word.text, word.first_line
            )
        };
        let mut remarks: Vec<String> = self.unread(reading).map(remark).collect();
        if kind == Kind::Numeric && self.may_be_day_numbers() {
            remarks.push("read as numbers; if they are dates, give --type COLUMN=date".into());
        }
        let value = |number: f64| match kind {
            _ if markers.contains(&number) => f64::NAN,
            Kind::Date => as_date(number).unwrap_or(f64::NAN),
            // Adding zero turns -0 into 0, as some formats do anyway.
            _ => number + 0.0,
        };
        let numbers = self.column.into_numbers(value, reading);
        Ok(Resolved {
            kind,
            values: Column::Numbers(numbers),
            remarks,
        })
    }
}

/// Whether a word extends a scale of counts: `5more`, `more`, `10+`, `<2`, `3-5`.
fn is_bound(word: &str) -> bool {
    const BOUNDS: [&str; 16] = [
        "+", "<", ">", "<=", ">=", "≤", "≥", "-", "to", "more", "less", "plus", "ormore", "orless",
        "over", "under",
    ];
    let rest: String = word
        .chars()
        .filter(|letter| !letter.is_ascii_digit() && !matches!(letter, ' ' | '_'))
        .collect();
    BOUNDS.iter().any(|bound| bound.eq_ignore_ascii_case(&rest))
}
