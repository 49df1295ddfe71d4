use rayon::prelude::*;
use table::{Column, Table};

use super::sorter::radix_sort;
use super::{Entropy, cut_between};
use crate::chunks::sift;

/// Tables with fewer cells are ranked on the caller's thread.
const PARALLEL_CELLS: usize = 20_000;

/// A table with each value replaced by its position among its column's distinct values.
#[derive(Debug)]
pub(crate) struct Ranked {
    pub table: Table,
    pub columns: Vec<RankedColumn>,
    pub entropy: Entropy,
}

#[derive(Debug)]
pub(crate) struct RankedColumn {
    /// By row. A category's rank is its code, and an unknown value's is `levels`.
    pub ranks: Vec<u32>,
    pub levels: u32,
    pub numeric: bool,
    /// A rank that most of the column has, like the zeros of sparse data.
    pub dominant: Option<u32>,
    /// A row for each rank of a numeric column: half the size of the values themselves.
    examples: Vec<u32>,
}

impl Ranked {
    pub fn new(table: &Table) -> Self {
        let fields = table.schema().fields();
        let rank = |column: usize| match table.column(column) {
            Column::Numbers(numbers) => RankedColumn::of_numbers(numbers),
            Column::Codes(codes) => {
                let categories = fields[column].categories().map_or(0, |names| names.len());
                RankedColumn::of_codes(codes, categories as u32)
            }
        };
        let columns = if table.rows() * fields.len() < PARALLEL_CELLS {
            (0..fields.len()).map(rank).collect()
        } else {
            (0..fields.len()).into_par_iter().map(rank).collect()
        };
        Self {
            table: table.clone(),
            columns,
            entropy: Entropy::up_to(table.rows()),
        }
    }

    /// The number that has this rank in a numeric column.
    pub fn value(&self, column: usize, rank: u32) -> f64 {
        match self.table.column(column) {
            Column::Numbers(numbers) => {
                numbers[self.columns[column].examples[rank as usize] as usize]
            }
            Column::Codes(_) => f64::NAN,
        }
    }

    /// The threshold halfway between two ranks.
    pub fn cut(&self, column: usize, (low, high): (u32, u32)) -> f64 {
        cut_between(self.value(column, low), self.value(column, high))
    }
}

impl RankedColumn {
    fn of_codes(codes: &[u32], levels: u32) -> Self {
        Self {
            ranks: codes.iter().map(|&code| code.min(levels)).collect(),
            levels,
            numeric: false,
            dominant: None,
            examples: Vec::new(),
        }
    }

    fn of_numbers(numbers: &[f64]) -> Self {
        let common = majority(numbers);
        // Sorting on the high half of each number's bits nearly always settles the order. One row
        // stands for all that have the common value.
        let mut order: Vec<(u32, u32)> = (0..)
            .zip(numbers)
            .map(|(row, &number)| (ordered_high_bits(number), row))
            .collect();
        let common_value = common.map_or(f64::NAN, |row| numbers[row]);
        sift(&mut order, |&mut (_, row)| {
            let number = numbers[row as usize];
            !number.is_nan() & (number != common_value)
        });
        order.extend(common.map(|row| (ordered_high_bits(common_value), row as u32)));
        radix_sort(&mut order, &mut Vec::new(), u32::MAX, |entry| entry.0);
        let value = |entry: &(u32, u32)| numbers[entry.1 as usize];
        let mut ranks = vec![u32::MAX; numbers.len()];
        let mut examples = Vec::new();
        for close in order.chunk_by_mut(|a, b| a.0 == b.0) {
            close.sort_unstable_by(|a, b| value(a).total_cmp(&value(b)));
            for equal in close.chunk_by(|a, b| value(a) == value(b)) {
                for &(_, row) in equal {
                    ranks[row as usize] = examples.len() as u32;
                }
                examples.push(equal[0].1);
            }
        }
        let (levels, dominant) = (examples.len() as u32, common.map(|row| ranks[row]));
        let common_rank = dominant.unwrap_or(levels);
        for (rank, &number) in ranks.iter_mut().zip(numbers) {
            *rank = if number == common_value {
                common_rank
            } else {
                levels.min(*rank)
            };
        }
        examples.shrink_to_fit();
        Self {
            ranks,
            levels,
            numeric: true,
            dominant,
            examples,
        }
    }
}

/// A row with a value that most rows seem to have. It decides only how the work is done.
fn majority(numbers: &[f64]) -> Option<usize> {
    let sample = (0..numbers.len()).step_by(numbers.len() / 32 + 1);
    let is_common = |&row: &usize| {
        let equal = sample
            .clone()
            .filter(|&other| numbers[other] == numbers[row]);
        2 * equal.count() > sample.len()
    };
    sample.clone().take(8).find(is_common)
}

/// The high half of an integer that orders as the number does.
fn ordered_high_bits(number: f64) -> u32 {
    let bits = ((number + 0.0).to_bits() >> 32) as u32;
    if number < 0.0 { !bits } else { bits | 1 << 31 }
}
