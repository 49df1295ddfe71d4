//! Which rows below the header are data.

use std::ops::Range;

use super::Header;
use crate::read::row::{Origin, Row, Value};
use crate::read::values::is_number;
use crate::read::{Note, Problem};
use table::{Names, Schema};

const TOTALS: [&str; 10] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "average",
    "mean",
];

/// Passes on the rows of data. A row that may be a footer is held back, and counts as data only
/// if data follows it.
pub struct Body {
    columns: Range<usize>,
    /// How many cells a row must have; 0 where rows end at their last value.
    least_cells: usize,
    names: Vec<String>,
    all_data: bool,
    held: Vec<Row>,
    /// Set once a word for a total has turned out to be a category.
    totals_are_data: bool,
    /// The categories of the model that the rows are for, which are never totals.
    categories: Vec<Names>,
    /// Whether a row of data has filled each column. A total leaves such a column empty.
    in_use: Vec<bool>,
    last_line: u64,
    repeated_headers: usize,
}

impl Body {
    pub fn new(header: &Header, origin: &Origin, expected: Option<&Schema>) -> Self {
        let fields = expected.iter().flat_map(|schema| schema.fields());
        Self {
            columns: header.columns.clone(),
            least_cells: if matches!(origin, Origin::Sheet) {
                0
            } else {
                header.columns.end
            },
            names: header.names.clone(),
            all_data: matches!(origin, Origin::Declared(_)),
            held: Vec::new(),
            totals_are_data: false,
            categories: fields
                .filter_map(|field| field.categories().cloned())
                .collect(),
            in_use: vec![false; header.columns.end],
            last_line: u64::MAX,
            repeated_headers: 0,
        }
    }

    pub fn push(
        &mut self,
        row: &Row,
        take: &mut impl FnMut(&Row) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        if self.all_data {
            return take(row);
        }
        let Some(first) = row.filled().next() else {
            // Bare separators between rows of data are a row of unknown values.
            let empty_line = row.len() == 1 && !row.text.as_slice().is_empty();
            if row.len() >= self.columns.end && !empty_line {
                self.held.push(row.clone());
            }
            return Ok(());
        };
        if row.len() == 1 && self.least_cells > 1 && row.tidied(0).starts_with('#') {
            return Ok(());
        }
        if self.repeats_header(row) {
            self.repeated_headers += 1;
        } else if self.is_total(row, first) || self.is_remark(row, first) {
            self.held.push(row.clone());
        } else {
            for held in std::mem::take(&mut self.held) {
                self.accept(&held)?;
                take(&held)?;
            }
            self.accept(row)?;
            self.last_line = row.line;
            take(row)?;
        }
        Ok(())
    }

    pub fn finish(self, notes: &mut Vec<Note>) {
        if self.repeated_headers > 0 {
            notes.push(Note::RepeatedHeaders(self.repeated_headers));
        }
        let mut footers = self.held.iter().filter(|row| row.filled().next().is_some());
        if let Some(first) = footers.next() {
            notes.push(Note::Footer(first.line));
        }
    }

    fn repeats_header(&self, row: &Row) -> bool {
        let same = |(column, name): (usize, &String)| match row.value(column) {
            Value::Text(text) => text.trim_ascii() == name,
            Value::Number(_) | Value::Time(_) => false,
        };
        self.columns.clone().zip(&self.names).all(same)
    }

    fn accept(&mut self, row: &Row) -> Result<(), Problem> {
        self.totals_are_data |= row
            .filled()
            .next()
            .is_some_and(|first| total_word(row, first).is_some());
        for (column, in_use) in self.in_use.iter_mut().enumerate() {
            *in_use = *in_use || row.is_filled(column);
        }
        self.check_width(row)
    }

    fn is_total(&self, row: &Row, first: usize) -> bool {
        !self.totals_are_data
            && total_word(row, first).is_some_and(|word| {
                self.categories
                    .iter()
                    .all(|names| names.find(word).is_none())
            })
            && self
                .columns
                .clone()
                .any(|column| self.in_use[column] && !row.is_filled(column))
    }

    /// A lone text that is set apart from the table.
    fn is_remark(&self, row: &Row, first: usize) -> bool {
        let apart =
            row.len() == 1 && self.least_cells > 1 || row.line.saturating_sub(self.last_line) > 1;
        apart
            && self.columns.len() > 1
            && first <= self.columns.start
            && !is_number(&row.tidied(first))
            && row.filled().nth(1).is_none()
    }

    fn check_width(&self, row: &Row) -> Result<(), Problem> {
        let mut outside = (0..self.columns.start).chain(self.columns.end..row.len());
        if row.len() < self.least_cells || outside.any(|column| row.is_filled(column)) {
            return Err(Problem::Ragged {
                row: row.line,
                found: row.len(),
                expected: self.columns.end,
            });
        }
        Ok(())
    }
}

fn total_word(row: &Row, column: usize) -> Option<&str> {
    let Value::Text(text) = row.value(column) else {
        return None;
    };
    let word = text.trim_ascii().trim_end_matches(':');
    TOTALS
        .iter()
        .any(|total| total.eq_ignore_ascii_case(word))
        .then_some(word)
}
