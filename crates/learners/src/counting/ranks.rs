use rayon::prelude::*;
use table::{Column, Table};

use super::{Entropy, cut_between};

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
            examples: Vec::new(),
        }
    }

    fn of_numbers(numbers: &[f64]) -> Self {
        let known = (0..).zip(numbers).filter(|(_, number)| !number.is_nan());
        let mut order: Vec<(u64, u32)> =
            known.map(|(row, &number)| (ordered(number), row)).collect();
        order.sort_unstable_by_key(|&(key, _)| key);
        let values = || order.chunk_by(|a, b| a.0 == b.0);
        let examples: Vec<u32> = values().map(|equal| equal[0].1).collect();
        let levels = examples.len() as u32;
        let mut ranks = vec![levels; numbers.len()];
        for (rank, equal) in (0..).zip(values()) {
            equal
                .iter()
                .for_each(|&(_, row)| ranks[row as usize] = rank);
        }
        Self {
            ranks,
            levels,
            numeric: true,
            examples,
        }
    }
}

/// An integer that orders as the number does.
pub(crate) fn ordered(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    if number < 0.0 { !bits } else { bits | 1 << 63 }
}
