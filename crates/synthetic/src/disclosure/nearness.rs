//! Distances in ranks. A number shrinks to one byte, since the test needs no finer measure.

use rayon::prelude::*;
use table::{Column, Table};

/// Bytes compared at once; rows are padded to whole blocks.
const BLOCK: usize = 16;
/// What a differing category costs, where the ends of a numeric column are 255 apart.
const MISMATCH: u32 = 128;
/// The neighbours whose distances are kept.
pub const NEIGHBOURS: usize = 10;

/// A column's known numbers in rising order; none for a categorical column.
pub fn sorted_numbers(column: &Column) -> Vec<f64> {
    let Column::Numbers(numbers) = column else {
        return Vec::new();
    };
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|it| !it.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// The mid-rank of `value` among `sorted`, from 0 to 1. An unknown value is at 0.5.
pub fn rank(sorted: &[f64], value: f64) -> f64 {
    if value.is_nan() || sorted.is_empty() {
        return 0.5;
    }
    let below = sorted.partition_point(|&other| other < value);
    let through = sorted.partition_point(|&other| other <= value);
    (below + through) as f64 / (2 * sorted.len()) as f64
}

/// Rows as bytes: first their ranks, then their categories.
pub struct Points {
    blocks: Vec<[u8; BLOCK]>,
    ranks: usize,
    width: usize,
}

impl Points {
    /// `scales` holds, for each column, the numbers among which its ranks are taken.
    pub fn new(table: &Table, scales: &[Vec<f64>]) -> Self {
        let numeric = table
            .columns()
            .filter(|it| matches!(it, Column::Numbers(_)))
            .count();
        let ranks = numeric.div_ceil(BLOCK);
        let width = (ranks + (scales.len() - numeric).div_ceil(BLOCK)).max(1);
        let mut blocks = vec![[0; BLOCK]; width * table.rows()];
        let mut next = [0, ranks * BLOCK];
        for (column, scale) in table.columns().zip(scales) {
            let place = &mut next[usize::from(matches!(column, Column::Codes(_)))];
            for (row, blocks) in blocks.chunks_exact_mut(width).enumerate() {
                blocks[*place / BLOCK][*place % BLOCK] = match column {
                    Column::Numbers(numbers) => (rank(scale, numbers[row]) * 255.0) as u8,
                    Column::Codes(codes) => codes[row] as u8,
                };
            }
            *place += 1;
        }
        Self {
            blocks,
            ranks,
            width,
        }
    }

    /// For each of these points, the distances to its nearest `others`, rising. It passes over the
    /// other at the position that `skip` gives.
    pub fn nearest(
        &self,
        others: &Self,
        skip: impl Fn(usize) -> Option<usize> + Sync,
    ) -> Vec<Vec<u32>> {
        let of_point = |(at, point): (usize, &[[u8; BLOCK]])| {
            let (mut nearest, skipped) = (Vec::with_capacity(NEIGHBOURS + 1), skip(at));
            for (position, other) in others.blocks.chunks_exact(self.width).enumerate() {
                let apart = self.distance(point, other);
                if nearest.get(NEIGHBOURS - 1).is_none_or(|&last| apart < last)
                    && Some(position) != skipped
                {
                    nearest.insert(nearest.partition_point(|&near| near <= apart), apart);
                    nearest.truncate(NEIGHBOURS);
                }
            }
            nearest
        };
        self.blocks
            .par_chunks_exact(self.width)
            .enumerate()
            .map(of_point)
            .collect()
    }

    #[inline(always)]
    fn distance(&self, a: &[[u8; BLOCK]], b: &[[u8; BLOCK]]) -> u32 {
        let (a, b) = (a.split_at(self.ranks), b.split_at(self.ranks));
        sum(a.0, b.0, u8::abs_diff) + MISMATCH * sum(a.1, b.1, |a, b| u8::from(a != b))
    }
}

/// A sum for each lane lets the compiler use vectors. None overflows below a million columns.
#[inline(always)]
fn sum(a: &[[u8; BLOCK]], b: &[[u8; BLOCK]], cost: impl Fn(u8, u8) -> u8) -> u32 {
    let mut sums = [0_u32; BLOCK];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..BLOCK {
            sums[lane] = sums[lane].wrapping_add(cost(a[lane], b[lane]).into());
        }
    }
    sums.into_iter().fold(0, u32::wrapping_add)
}
