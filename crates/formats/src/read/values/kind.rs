//! Whether a column holds numbers, dates, times or categories.

use super::categories::{self, without_point_zero};
use super::number::LEVELS;
use super::reading::{Context, Reader, Reading, Resolved, cells_of};
use super::store::{Cells, Word};
use super::text::is_missing_number;
use super::{date, number, time};
use crate::read::plan::Planned;
use crate::read::{ColumnNote, ColumnType, DateOrder, Decimal, Misfit, Problem};
use table::Kind;

/// Words that are ordered in time.
enum Moments {
    /// With the day first, and with the month first.
    Dates([Reading; 2]),
    Times(Reading),
    Durations(Reading),
}

pub fn resolve(
    column: Cells,
    planned: &Planned,
    context: &Context<'_>,
) -> Result<Resolved, Problem> {
    let reader = Reader {
        column,
        planned,
        context,
        notes: Vec::new(),
    };
    match planned.wanted_type() {
        Some(ColumnType::Category) => Ok(reader.into_categories(None)),
        Some(ColumnType::Number) => reader.into_numbers(),
        Some(ColumnType::Date) => {
            let readings = reader.read_dates();
            reader.into_dates(readings)
        }
        Some(ColumnType::Time) => {
            let times = reader.read(|text| time::of_day(text).or_else(|| time::duration(text)));
            reader.finish(Kind::Time, &times)
        }
        None => reader.infer(),
    }
}

impl Reader<'_> {
    fn infer(mut self) -> Result<Resolved, Problem> {
        let verbatim = self.context.options.verbatim;
        let numbers = match verbatim {
            true => self.read(|text| number::bare(text, self.context.decimal)),
            false => self.read_numbers(self.context.decimal),
        };
        let (number_count, word_count) = (self.count(&numbers), cells_of(self.misfits(&numbers)));
        let cells = word_count + number_count;
        match (word_count > number_count)
            .then(|| self.as_moments(cells))
            .flatten()
        {
            Some(_) if verbatim => {
                let text = self.into_categories(None);
                return Ok(Resolved {
                    passes_screen: true,
                    ..text
                });
            }
            Some(Moments::Dates(readings)) => return self.into_dates(readings),
            Some(Moments::Times(times)) => return self.finish(Kind::Time, &times),
            Some(Moments::Durations(days)) => {
                self.notes.push(ColumnNote::Durations);
                return self.finish(Kind::Numeric, &days);
            }
            None => {}
        }
        if self.planned.is_declared_text
            && self.column.words.iter().any(|word| !word.text.is_empty())
        {
            let note = (word_count == 0 && number_count > 0).then_some(ColumnNote::StoredAsText);
            return Ok(self.into_categories(note));
        }
        let numbers = match verbatim {
            true => numbers,
            false => self.settle_decimal(numbers)?,
        };
        if let Some(note) = self.are_codes(&numbers).filter(|_| !verbatim) {
            let is_plain = self.misfits(&numbers).is_empty();
            return Ok(self.into_categories(is_plain.then_some(note)));
        }
        match self.as_categories(&numbers) {
            Some(note) => {
                let note = self.have_units(&numbers).filter(|_| !verbatim).or(note);
                Ok(self.into_categories(note))
            }
            None => self.finish(Kind::Numeric, &numbers),
        }
    }

    /// The reading, if any, that fits four in five of the `cells` that are not unknown.
    fn as_moments(&self, cells: usize) -> Option<Moments> {
        let either = |first: &Reading, second: &Reading| -> Reading {
            first.iter().zip(second).map(|(a, b)| a.or(*b)).collect()
        };
        let fits = |reading: &Reading| {
            cells_of(self.known(reading).map(|(word, _)| word)) * 5 >= cells * 4
        };
        let dates = self.read_dates();
        if fits(&either(&dates[0], &dates[1])) {
            return Some(Moments::Dates(dates));
        }
        let times = self.read(time::of_day);
        let days = either(&self.read(time::duration), &times);
        fits(&days).then(
            || match self.known(&days).count() == self.known(&times).count() {
                true => Moments::Times(times),
                false => Moments::Durations(days),
            },
        )
    }

    fn into_categories(self, note: Option<ColumnNote>) -> Resolved {
        categories::read(self.column, self.planned, self.context, note)
    }

    /// For a column that the user, the format or a model says is numbers.
    fn into_numbers(mut self) -> Result<Resolved, Problem> {
        let mut numbers = self.settle_decimal(self.read_numbers(self.context.decimal))?;
        if self.known(&numbers).next().is_none()
            && (self.context.is_sheet || !self.column.has_numbers())
        {
            // A time of day travels as a number, and a length of time is one.
            numbers = self.read(|text| time::duration(text).or_else(|| time::of_day(text)));
        }
        // A model may have seen only the numbers among a column's levels.
        let words = self.misfits(&numbers);
        let are_levels = self.planned.stated.is_none()
            && self.as_categories(&numbers).is_some()
            && (self.count(&numbers) > 0 || words.iter().all(|word| is_bound(&word.text)));
        match words
            .first()
            .filter(|_| are_levels)
            .map(|word| word.first_line)
        {
            Some(line) => {
                self.notes.push(ColumnNote::WordsAsUnknown(line));
                Ok(self.convert(Kind::Numeric, &numbers))
            }
            None => self.finish(Kind::Numeric, &numbers),
        }
    }

    fn read_numbers(&self, decimal: Decimal) -> Reading {
        self.read(|text| number::bare(text, decimal).or_else(|| number::dressed(text, decimal)))
    }

    /// Keeps the reading under the file's decimal mark, unless this column plainly has the other.
    fn settle_decimal(&mut self, usual: Reading) -> Result<Reading, Problem> {
        let misfits = self.misfits(&usual);
        let others = || misfits.iter().filter(|word| number::is_number(&word.text));
        let Some(first) = others().next() else {
            return Ok(usual);
        };
        let is_fraction = |number: f64| number.fract() != 0.0;
        let is_plain = |word: &Word| number::bare(&word.text, self.context.decimal).is_some();
        let has_fractions = self.column.numbers().any(is_fraction)
            || self
                .known(&usual)
                .any(|(word, value)| is_fraction(value) && is_plain(word));
        let decimal = match self.context.decimal {
            _ if has_fractions || self.context.options.decimal.is_some() => return Ok(usual),
            Decimal::Point => Decimal::Comma,
            Decimal::Comma => Decimal::Point,
        };
        let other = self.read_numbers(decimal);
        let left = self.misfits(&other).len();
        let may_be_lists = self.planned.wanted_type().is_none()
            && others().all(|word| number::may_be_a_list(&word.text));
        match (may_be_lists, left) {
            (true, 0) if self.context.conventions.decimal == Some(decimal) => {
                self.notes.push(ColumnNote::AsRemembered);
                Ok(other)
            }
            (true, 0) => Err(Problem::NumberOrList {
                row: first.first_line,
                column: self.planned.name.clone(),
                value: first.text.clone(),
            }),
            (false, _) if left < misfits.len() => Ok(other),
            _ => Ok(usual),
        }
    }

    /// Whether the column's numerals are codes, of which numbers would lose something.
    fn are_codes(&self, numbers: &Reading) -> Option<ColumnNote> {
        let numerals = || self.known(numbers);
        let (first, _) = numerals().next()?;
        let is_bare = |word: &Word| number::bare(&word.text, self.context.decimal).is_some();
        if !numerals().all(|(word, _)| is_bare(word)) {
            return None;
        }
        // Months and hours are padded to two digits.
        let is_lossy = |(word, value): &(&Word, f64)| {
            word.text.len() > 2 && number::loses_digits(&word.text, *value)
        };
        // Once, a second spelling is a slip of the hand.
        let recurring = numerals().filter(|(word, _)| word.count > 1);
        let twin = || number::first_twin(recurring.map(|(word, value)| (&*word.text, value, word)));
        if let Some(word) = numerals()
            .find(is_lossy)
            .map(|(word, _)| word)
            .or_else(twin)
        {
            return Some(ColumnNote::Codes(word.first_line));
        }
        if self.column.has_numbers() {
            return None;
        }
        if numerals().all(|(word, _)| number::is_exponent_code(&word.text)) {
            return Some(ColumnNote::Codes(first.first_line));
        }
        // A workbook types cells, not columns, and many an export stores measurements as text.
        let is_text = || {
            let values = number::count_distinct(numerals().map(|(_, value)| value), usize::MAX);
            let spellings: foldhash::HashSet<&str> = numerals()
                .map(|(word, _)| without_point_zero(&word.text))
                .collect();
            spellings.len() > values
                || self.context.types_numbers && values * 2 <= self.count(numbers)
        };
        (self.context.is_sheet && is_text()).then_some(ColumnNote::StoredAsText)
    }

    /// Whether the column's words are categories rather than slips among numbers; if they are,
    /// with a note when it was a close call.
    fn as_categories(&self, numbers: &Reading) -> Option<Option<ColumnNote>> {
        let number_count = self.count(numbers);
        // Beside a few levels, "none" is one more.
        let is_word = |word: &&Word| {
            number_count == 0
                || !is_missing_number(&word.text)
                || word.text.eq_ignore_ascii_case("none")
        };
        let words: Vec<&Word> = self.unread(numbers).filter(is_word).collect();
        let first = words.first()?;
        let word_count = cells_of(words.iter().copied());
        let share = word_count as f64 / (word_count + number_count) as f64;
        let values = || {
            self.column
                .numbers()
                .chain(numbers.iter().flatten().copied())
        };
        let levels = number::count_distinct(values(), LEVELS + 1);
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
        (recurring || codes).then_some(Some(ColumnNote::WordsAmongNumbers(first.first_line)))
    }

    /// Whether the words are many different numbers in a few units, such as `12 kg` or `56.7M`.
    fn have_units(&self, numbers: &Reading) -> Option<ColumnNote> {
        let words = self.misfits(numbers);
        let units = words.iter().map(|word| number::unit_of(&word.text));
        let units: foldhash::HashSet<_> = units.collect::<Option<_>>()?;
        let first = words
            .first()
            .filter(|_| words.len() >= 10 && units.len() <= 4)?;
        Some(ColumnNote::WithUnits(first.first_line))
    }

    /// With the day first, and with the month first.
    fn read_dates(&self) -> [Reading; 2] {
        let of_word = |word: &Word| match self.context.is_own_marker(&word.text) {
            true => (None, None),
            false => date::readings(&word.text).into(),
        };
        let both: (Reading, Reading) = self.column.words.iter().map(of_word).unzip();
        both.into()
    }

    /// Takes the order that fits more of the dates, and objects if both fit and disagree.
    fn into_dates(mut self, [day_first, month_first]: [Reading; 2]) -> Result<Resolved, Problem> {
        let [days, months] = [&day_first, &month_first].map(|dates| self.known(dates).count());
        let doubt = (0..day_first.len())
            .find(|&word| days == months && day_first[word] != month_first[word]);
        let order = match (
            self.context.options.date_order,
            doubt,
            self.context.conventions.date_order,
        ) {
            (Some(stated), _, _) => stated,
            (None, None, _) if months > days => DateOrder::MonthFirst,
            (None, None, _) => DateOrder::DayFirst,
            (None, Some(_), Some(remembered)) => {
                self.notes.push(ColumnNote::AsRemembered);
                remembered
            }
            (None, Some(word), None) => {
                return Err(Problem::AmbiguousDate {
                    row: self.column.words[word].first_line,
                    column: self.planned.name.clone(),
                    value: self.column.words[word].text.clone(),
                });
            }
        };
        let dates = match order {
            DateOrder::DayFirst => day_first,
            DateOrder::MonthFirst => month_first,
        };
        let is_doubtful = |&(word, day): &(&Word, f64)| date::may_be_a_century_off(&word.text, day);
        let doubtful = self
            .known(&dates)
            .find(is_doubtful)
            .filter(|_| self.planned.stated.is_none());
        if let Some((word, _)) = doubtful {
            let stray = self.stray(word.first_line, &word.text, Misfit::DoubtfulCentury);
            return Err(Problem::Strays(vec![stray]));
        }
        self.finish(Kind::Date, &dates)
    }
}

/// Whether a word extends a scale of counts: `5more`, `more`, `10+`, `<2`, `3-5`.
fn is_bound(word: &str) -> bool {
    const BOUNDS: &str = "+ < > <= >= ≤ ≥ - to more less plus ormore orless over under";
    let is_mark = |letter: &char| !letter.is_ascii_digit() && !matches!(letter, ' ' | '_');
    let rest: String = word.chars().filter(is_mark).collect();
    BOUNDS
        .split(' ')
        .any(|bound| bound.eq_ignore_ascii_case(&rest))
}
