//! Finds the rows that pass a conjunction, 64 at a time.
//!
//! Each column's values are dealt into a few bins, with a bit per row and bin. Bits rule out most
//! rows; the conditions themselves have the last word on the rest.

use std::sync::OnceLock;

use table::{Column, Table, UNKNOWN};

use super::{Check, Condition};
use crate::chunks::sift;

const BINS: usize = 32;
const SAMPLED_VALUES: usize = 8 * BINS;
const FEW_WORDS: usize = 64;

pub(crate) struct RowIndex {
    table: Table,
    columns: Vec<OnceLock<Bins>>,
}

struct Bins {
    /// A number's bin is the count of edges below it; a category's is its code modulo `BINS`.
    edges: Vec<f64>,
    /// For each bin, and one past the last, the words of the rows that lie in earlier bins.
    earlier: Vec<u64>,
}

/// Rows as the words of a bit set that are not zero, each with its position.
#[derive(Clone, Default)]
pub(crate) struct RowSet(Vec<(u32, u64)>);

impl RowSet {
    pub fn of(ascending: impl Iterator<Item = usize>) -> Self {
        let mut words: Vec<(u32, u64)> = Vec::new();
        for row in ascending {
            let (position, bit) = ((row / 64) as u32, 1 << (row % 64));
            match words.last_mut() {
                Some((last, bits)) if *last == position => *bits |= bit,
                _ => words.push((position, bit)),
            }
        }
        Self(words)
    }

    fn rows(self) -> impl Iterator<Item = usize> {
        self.0
            .into_iter()
            .flat_map(|(position, bits)| rows_in(position, bits))
    }
}

fn rows_in(position: u32, mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position as usize * 64 + bit)
    })
}

impl RowIndex {
    pub fn new(table: &Table) -> Self {
        Self {
            table: table.clone(),
            columns: table.columns().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The rows of `among` that pass every condition.
    pub fn matching<'a>(
        &'a self,
        among: &RowSet,
        conditions: &'a [Condition],
    ) -> impl Iterator<Item = usize> + use<'a> {
        let mut likely = among.clone();
        for condition in conditions {
            self.narrow(&mut likely, condition);
        }
        let holds = move |row: usize| conditions.iter().all(|c| c.holds(&self.table, row));
        likely.rows().filter(move |&row| holds(row))
    }

    /// Removes most of the rows that fail `condition`, and none that pass it.
    pub fn narrow(&self, rows: &mut RowSet, condition: &Condition) {
        if rows.0.is_empty() || condition.or_unknown {
            return;
        }
        let build = || Bins::new(self.table.column(condition.column), self.table.rows());
        let bins = self.columns[condition.column].get_or_init(build);
        let (first, last) = match condition.check {
            Check::Is(category) => (category as usize % BINS, category as usize % BINS),
            Check::OneOf(_) => (0, BINS - 1),
            Check::AtMost(bound) => (0, bin_of(&bins.edges, bound)),
            Check::Above(bound) => (bin_of(&bins.edges, bound.next_up()), BINS - 1),
        };
        let words = self.table.rows().div_ceil(64);
        let before = |bin: usize| &bins.earlier[bin * words..][..words];
        let (below, through) = (before(first), before(last + 1));
        sift(&mut rows.0, |(position, bits)| {
            *bits &= through[*position as usize] & !below[*position as usize];
            *bits != 0
        });
        // A bound near the end of a column's range may rule out no whole bin, so in a small set the
        // rows of the bin that it cuts are tested at once.
        let cut = match condition.check {
            Check::AtMost(_) if rows.0.len() <= FEW_WORDS => last,
            Check::Above(_) if rows.0.len() <= FEW_WORDS => first,
            _ => return,
        };
        let (below, through) = (before(cut), before(cut + 1));
        sift(&mut rows.0, |(position, bits)| {
            let doubtful = *bits & through[*position as usize] & !below[*position as usize];
            for row in rows_in(*position, doubtful) {
                *bits ^= u64::from(!condition.holds(&self.table, row)) << (row % 64);
            }
            *bits != 0
        });
    }
}

fn bin_of(edges: &[f64], number: f64) -> usize {
    edges.partition_point(|&edge| edge < number)
}

impl Bins {
    fn new(column: &Column, rows: usize) -> Self {
        let words = rows.div_ceil(64);
        let mut earlier = vec![0; (BINS + 1) * words];
        let mut mark =
            |row: usize, bin: usize| earlier[(bin + 1) * words + row / 64] |= 1 << (row % 64);
        let mut edges = Vec::new();
        match column {
            Column::Codes(codes) => (0..rows)
                .filter(|&row| codes[row] != UNKNOWN)
                .for_each(|row| mark(row, codes[row] as usize % BINS)),
            Column::Numbers(numbers) => {
                edges = quantiles(numbers);
                (0..rows)
                    .filter(|&row| !numbers[row].is_nan())
                    .for_each(|row| mark(row, bin_of(&edges, numbers[row])));
            }
        }
        for word in words..earlier.len() {
            earlier[word] |= earlier[word - words];
        }
        Self { edges, earlier }
    }
}

/// Fewer than `BINS` edges, spread over the distinct values of a sample.
fn quantiles(numbers: &[f64]) -> Vec<f64> {
    let sample = numbers.iter().step_by(numbers.len() / SAMPLED_VALUES + 1);
    let mut values: Vec<f64> = sample.copied().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let step = values.len().div_ceil(BINS - 1).max(1);
    values.into_iter().step_by(step).collect()
}
