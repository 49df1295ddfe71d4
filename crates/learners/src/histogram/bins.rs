//! Columns cut into bins, so that finding a split takes one pass over the rows and no sort.

use std::ops::Range;

use rayon::prelude::*;
use table::{Column, Table};

use crate::rounding::{LEAST_ROWS, roundest_between, sorted_sample};
use crate::tree::{Split, Test, Unknowns};

/// The most bins for a column's known values. A bin's number is a byte, and 0 is for unknowns.
pub(crate) const MOST_BINS: usize = 254;
/// Each column of bins is padded to a multiple of this many rows, for loops on whole vectors.
pub(crate) const BLOCK: usize = 128;
/// This many numbers are looked up at once, so that the processor need not wait for each.
const SEARCHES: usize = 8;

/// A table with each value replaced by its bin, ready for any number of fits.
///
/// Bins are cut at round numbers and hold several rows each, so a model that is grown on them
/// holds no outlier, and no category of fewer than [`LEAST_ROWS`] rows.
#[derive(Debug, Clone)]
pub struct Binned {
    table: Table,
    pub(crate) edges: Vec<Edges>,
    pub(crate) columns: Vec<Vec<u8>>,
}

impl Binned {
    /// With about as many bins to a column as the square root of the number of rows, at least 32.
    pub fn new(table: &Table) -> Self {
        Self::with_bins(table, table.rows().isqrt().max(32))
    }

    /// With at most this many bins, up to 254, for each numeric column.
    pub fn with_bins(table: &Table, bins: usize) -> Self {
        let bins = bins.clamp(2, MOST_BINS);
        let edges = each_column(table, |_, column| Edges::of(column, bins));
        Self::along(edges, table)
    }

    /// Other rows in the same schema, put into these bins.
    pub(crate) fn for_rows(&self, table: &Table) -> Self {
        Self::along(self.edges.clone(), table)
    }

    fn along(edges: Vec<Edges>, table: &Table) -> Self {
        Self {
            columns: each_column(table, |at, column| edges[at].bins(column, 0..table.rows())),
            table: table.clone(),
            edges,
        }
    }

    /// The table that was binned.
    pub fn table(&self) -> &Table {
        &self.table
    }
}

fn each_column<T: Send>(table: &Table, work: impl Fn(usize, &Column) -> T + Sync) -> Vec<T> {
    let columns_per_task = 20_000 / (table.rows() + 1) + 1;
    let columns = (0..table.schema().len()).into_par_iter();
    let columns = columns.with_min_len(columns_per_task);
    columns.map(|at| work(at, table.column(at))).collect()
}

/// How one column's values map to bins. Both lists ascend.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Edges {
    /// A number's bin is 1 more than the count of thresholds below it.
    Thresholds(Vec<f64>),
    /// The categories of bins 1 and up. Any other shares bin 0 with unknown values.
    Categories(Vec<u32>),
}

/// The bins that take the first branch of a split.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum FirstBins {
    /// Numbers: from 0 or 1, to a last bin.
    Span(u8, u8),
    /// Categories, ascending, and never bin 0.
    Set(Vec<u8>),
}

impl FirstBins {
    /// The first and last bin of each unbroken run.
    pub fn spans(&self) -> Vec<(u8, u8)> {
        match self {
            Self::Span(low, high) => vec![(*low, *high)],
            Self::Set(bins) => {
                let runs = bins.chunk_by(|a, b| b - a == 1);
                runs.map(|run| (run[0], run[run.len() - 1])).collect()
            }
        }
    }
}

impl Edges {
    fn of(column: &Column, bins: usize) -> Self {
        match column {
            Column::Numbers(numbers) => Self::Thresholds(thresholds(&sorted_sample(numbers), bins)),
            Column::Codes(codes) => Self::Categories(common_categories(codes, MOST_BINS)),
        }
    }

    /// The number of bins, with that of unknown values.
    pub fn count(&self) -> usize {
        match self {
            Self::Thresholds(thresholds) => thresholds.len() + 2,
            Self::Categories(categories) => categories.len() + 1,
        }
    }

    /// The bin of each of some rows, padded to whole blocks.
    pub fn bins(&self, column: &Column, rows: Range<usize>) -> Vec<u8> {
        let mut bins = vec![0; rows.len().next_multiple_of(BLOCK)];
        match (self, column) {
            (Self::Thresholds(thresholds), Column::Numbers(numbers)) => {
                let (numbers, rest) = numbers[rows].as_chunks();
                let (whole, last) = bins.split_at_mut(numbers.len() * SEARCHES);
                for (bins, numbers) in whole.as_chunks_mut().0.iter_mut().zip(numbers) {
                    *bins = search::<SEARCHES>(thresholds, numbers);
                }
                for (bin, &number) in last.iter_mut().zip(rest) {
                    [*bin] = search(thresholds, &[number]);
                }
            }
            (Self::Categories(categories), Column::Codes(codes)) => {
                for (bin, code) in bins.iter_mut().zip(&codes[rows]) {
                    *bin = categories.binary_search(code).map_or(0, |at| at as u8 + 1);
                }
            }
            _ => {}
        }
        bins
    }

    /// A split of bins, in the column's own values.
    pub fn split(&self, column: usize, first: &FirstBins) -> Split {
        let (test, unknowns) = match (self, first) {
            (Self::Thresholds(thresholds), &FirstBins::Span(low, high)) => {
                let threshold = thresholds.get(usize::from(high) - 1).unwrap_or(&f64::MAX);
                (Test::AtMost(*threshold), low.into())
            }
            (Self::Categories(categories), FirstBins::Set(bins)) => {
                let category = |&bin: &u8| categories[usize::from(bin) - 1];
                (Test::OneOf(bins.iter().map(category).collect()), 1)
            }
            _ => (Test::OneOf(Vec::new()), 1),
        };
        Split {
            column,
            test,
            unknowns: Unknowns::Branch(unknowns),
        }
    }

    /// The reverse of [`Edges::split`], for a split whose threshold or categories are among these.
    pub fn first_bins(&self, split: &Split) -> FirstBins {
        match (self, &split.test) {
            (Self::Thresholds(thresholds), Test::AtMost(bound)) => FirstBins::Span(
                u8::from(split.unknowns != Unknowns::Branch(0)),
                thresholds.partition_point(|threshold| threshold < bound) as u8 + 1,
            ),
            (Self::Categories(categories), Test::OneOf(set)) => {
                let listed = (1..=u8::MAX)
                    .zip(categories)
                    .filter(|(_, c)| set.contains(c));
                FirstBins::Set(listed.map(|(bin, _)| bin).collect())
            }
            _ => FirstBins::Set(Vec::new()),
        }
    }
}

/// The bins of some numbers, by binary searches that run side by side and never branch.
#[inline(always)]
fn search<const N: usize>(thresholds: &[f64], numbers: &[f64; N]) -> [u8; N] {
    let (mut below, mut left) = ([0; N], thresholds.len() + 1);
    while left > 1 {
        let half = left / 2;
        let probes = &thresholds[half - 1..];
        for (below, &number) in below.iter_mut().zip(numbers) {
            *below =
                std::hint::select_unpredictable(probes[*below] < number, *below + half, *below);
        }
        left -= half;
    }
    std::array::from_fn(|at| below[at] as u8 + u8::from(!numbers[at].is_nan()))
}

/// Round thresholds that cut `sorted` into at most `bins` parts of about equal size.
fn thresholds(sorted: &[f64], bins: usize) -> Vec<f64> {
    let run_of = |position: usize| {
        let value = sorted[position];
        sorted.partition_point(|&x| x < value)..sorted.partition_point(|&x| x <= value)
    };
    let has_few_values = sorted.chunk_by(|a, b| a == b).nth(bins).is_none();
    let last_cut = sorted.len().saturating_sub(LEAST_ROWS);
    let (mut thresholds, mut start) = (Vec::new(), 0);
    while thresholds.len() + 1 < bins {
        // The rows that are left share the bins that are left, so a common value costs only one.
        let share = (sorted.len() - start) / (bins - thresholds.len());
        let size = if has_few_values { 0 } else { share }.max(LEAST_ROWS);
        if start + size > last_cut {
            break;
        }
        let run = run_of(start + size);
        let fits_before = run.start >= start + LEAST_ROWS.max(size / 2);
        let cut = if fits_before { run.start } else { run.end };
        if cut > last_cut {
            break;
        }
        // A cut a few rows away does about as well and may be rounder, except by a common value.
        let by_common_value = run_of(cut - 1).len().max(run_of(cut).len()) >= size;
        let room = (cut - start - LEAST_ROWS).min(last_cut - cut).min(size / 2);
        let reach = if by_common_value { 0 } else { room };
        let threshold = roundest_between(sorted[cut - 1 - reach], sorted[cut + reach]);
        thresholds.push(threshold);
        start = sorted.partition_point(|&number| number <= threshold);
    }
    thresholds
}

/// The `most` commonest categories among those of at least [`LEAST_ROWS`] rows, in code order.
pub(crate) fn common_categories(codes: &[u32], most: usize) -> Vec<u32> {
    let known = || codes.iter().filter(|&&code| code != table::UNKNOWN);
    let mut counts = vec![0; known().max().map_or(0, |&highest| highest as usize + 1)];
    known().for_each(|&code| counts[code as usize] += 1);
    let mut kept: Vec<u32> = (0..counts.len() as u32).collect();
    kept.retain(|&code| counts[code as usize] >= LEAST_ROWS);
    kept.sort_by_key(|&code| std::cmp::Reverse(counts[code as usize]));
    kept.truncate(most);
    kept.sort_unstable();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_are_round_and_no_outlier_decides_one() {
        let mut numbers: Vec<f64> = (1..1000).map(|n| f64::from(n).sqrt() + 0.001_234).collect();
        numbers.push(9e9);
        let cuts = thresholds(&numbers, 8);
        assert_eq!(cuts.len(), 7);
        assert!(cuts.is_sorted() && cuts.iter().all(|cut| cut.fract() == 0.0 && *cut < 32.0));
    }

    #[test]
    fn few_values_get_a_bin_each_unless_they_are_rare() {
        let numbers = [[0.0; 50].as_slice(), &[1.0; 3], &[2.0; 20], &[7.0; 2]].concat();
        assert_eq!(thresholds(&numbers, 32), [0.0, 1.0]);
        assert_eq!(common_categories(&[2, 0, 2, 1, 0, 2, 0, 2], 9), [0, 2]);
    }
}
