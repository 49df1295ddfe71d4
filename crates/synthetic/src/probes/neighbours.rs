//! Each row's nearest neighbours, by rank distance on numbers and mismatches on categories.
//!
//! A column shrinks to one byte, since probes need close rows rather than the very closest.

use rayon::prelude::*;
use table::Table;

use super::margin::Margin;

/// Bytes compared at once; rows are padded to whole blocks.
const BLOCK: usize = 16;
/// What a differing category costs, where the two ends of a numeric column are 255 apart.
const MISMATCH: u32 = 128;
/// A row of another class counts as this many times further away.
const OTHER_CLASS: u32 = 2;

/// For each row, itself and then its `count` nearest others. The earlier row wins a tie.
pub fn nearest(
    table: &Table,
    margins: &[Margin],
    classes: Option<&[u32]>,
    count: usize,
) -> Vec<Vec<u32>> {
    let (mut ranks, mut categories) = (Vec::new(), Vec::new());
    for margin in margins {
        let rows = 0..table.rows();
        match margin {
            Margin::Categories { codes, .. } => {
                categories.push(codes.iter().map(|&code| code as u8).collect())
            }
            Margin::Numbers(column) => {
                let byte = |rank: f64| {
                    if rank.is_nan() {
                        128
                    } else {
                        (rank * 255.0) as u8
                    }
                };
                ranks.push(rows.map(|row| byte(column.rank(row))).collect());
            }
        }
    }
    let (ranks, categories) = (
        Bytes::by_row(&ranks, table.rows()),
        Bytes::by_row(&categories, table.rows()),
    );
    let neighbourhood = |row: usize| {
        let mut closest: Vec<(u32, u32)> = Vec::with_capacity(count + 1);
        for candidate in (0..table.rows()).filter(|&candidate| candidate != row) {
            let apart = ranks.sum(row, candidate, |a, b| u32::from(a.abs_diff(b)))
                + MISMATCH * categories.sum(row, candidate, |a, b| u32::from(a != b));
            let same_class = classes.is_none_or(|classes| classes[row] == classes[candidate]);
            let apart = apart.saturating_mul(if same_class { 1 } else { OTHER_CLASS });
            if closest.len() < count || closest.last().is_some_and(|last| apart < last.0) {
                let place = closest.partition_point(|near| near.0 <= apart);
                closest.insert(place, (apart, candidate as u32));
                closest.truncate(count);
            }
        }
        std::iter::once(row as u32)
            .chain(closest.into_iter().map(|near| near.1))
            .collect()
    };
    (0..table.rows())
        .into_par_iter()
        .map(neighbourhood)
        .collect()
}

struct Bytes {
    blocks: Vec<[u8; BLOCK]>,
    width: usize,
}

impl Bytes {
    fn by_row(columns: &[Vec<u8>], rows: usize) -> Self {
        let width = columns.len().div_ceil(BLOCK);
        let mut blocks = vec![[0; BLOCK]; width * rows];
        for (column, bytes) in columns.iter().enumerate() {
            for (row, &byte) in bytes.iter().enumerate() {
                blocks[row * width + column / BLOCK][column % BLOCK] = byte;
            }
        }
        Self { blocks, width }
    }

    fn sum(&self, a: usize, b: usize, cost: impl Fn(u8, u8) -> u32) -> u32 {
        let row = |row: usize| &self.blocks[row * self.width..][..self.width];
        let block = |(a, b): (&[u8; BLOCK], &[u8; BLOCK])| -> u32 {
            a.iter().zip(b).map(|(&a, &b)| cost(a, b)).sum()
        };
        row(a).iter().zip(row(b)).map(block).sum()
    }
}
