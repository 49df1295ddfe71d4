//! Choosing a scorecard's terms, and their values as a sparse matrix.

use std::collections::BTreeSet;

use table::{Column, Table, UNKNOWN};

use super::Feature;
use super::runs::runs;

/// With enough rows, a numeric column gets a slope for each quarter of its values.
const MAX_PIECES: usize = 4;
const ROWS_PER_PIECE: usize = 150;

/// A term before its points are known. Its values are divided by `scale`, so that one penalty
/// suits every column.
pub struct Input {
    pub column: usize,
    pub feature: Feature,
    pub scale: f64,
}

/// A non-zero value and its position. Position 0 is the constant 1, and input `i` is at `i + 1`.
pub type Entry = (u32, f32);

pub struct Design {
    pub inputs: Vec<Input>,
    entries: Vec<Entry>,
    /// Where each row's entries begin, and the last one's end.
    starts: Vec<usize>,
}

impl Design {
    pub fn new(table: &Table) -> Self {
        let inputs: Vec<Input> = (0..table.schema().len())
            .flat_map(|column| inputs_of(table, column))
            .collect();
        let runs = runs(inputs.iter().map(|input| (input.column, input.feature)));
        let (mut entries, mut starts) = (Vec::new(), vec![0]);
        for row in 0..table.rows() {
            entries.push((0, 1.0));
            for run in &runs {
                if let Some((input, value)) = run.applying(table, row) {
                    entries.push((input as u32 + 1, (value / inputs[input].scale) as f32));
                }
            }
            starts.push(entries.len());
        }
        Self {
            inputs,
            entries,
            starts,
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        self.starts
            .windows(2)
            .map(|span| &self.entries[span[0]..span[1]])
    }
}

fn inputs_of(table: &Table, column: usize) -> impl Iterator<Item = Input> {
    let values = table.column(column);
    let mut terms = match values {
        Column::Numbers(numbers) => stretches(numbers),
        Column::Codes(codes) => {
            let present: BTreeSet<u32> = codes
                .iter()
                .copied()
                .filter(|&code| code != UNKNOWN)
                .collect();
            present
                .into_iter()
                .map(|code| (Feature::Is(code), 1.0))
                .collect()
        }
    };
    if (0..table.rows()).any(|row| !values.is_known(row)) {
        terms.push((Feature::Unknown, 1.0));
    }
    terms.into_iter().map(move |(feature, scale)| Input {
        column,
        feature,
        scale,
    })
}

/// The terms of a numeric column, each with its scale. Holding the number within the bulk of its
/// values keeps one outlier from deciding a row.
fn stretches(numbers: &[f64]) -> Vec<(Feature, f64)> {
    let mut known: Vec<f64> = numbers
        .iter()
        .copied()
        .filter(|number| !number.is_nan())
        .collect();
    known.sort_unstable_by(f64::total_cmp);
    let Some(last) = known.len().checked_sub(1) else {
        return Vec::new();
    };
    let tail = known.len() / 50;
    let (mut low, mut high) = (known[tail], known[last - tail]);
    if low == high {
        (low, high) = (known[0], known[last]);
    }
    let pieces = (known.len() / ROWS_PER_PIECE).clamp(1, MAX_PIECES);
    let mut edges: Vec<f64> = (1..pieces)
        .map(|piece| known[last * piece / pieces].clamp(low, high))
        .collect();
    edges.insert(0, low);
    edges.push(high);
    edges.dedup();
    let piece = |pair: &[f64]| {
        let (low, high) = (pair[0], pair[1]);
        let centre = known[last / 2].clamp(low, high);
        let count = known.len() as f64;
        let offsets = || {
            known
                .iter()
                .map(|number| (number.clamp(low, high) - centre) / (high - low))
        };
        let mean = offsets().sum::<f64>() / count;
        let spread = (offsets().map(|offset| (offset - mean).powi(2)).sum::<f64>() / count).sqrt();
        // Two standard deviations put a number on a par with a yes-or-no term.
        let scale = 2.0 * spread * (high - low);
        let usable = scale.is_normal() && (f64::from(f32::MAX) / scale).is_finite();
        usable.then_some((Feature::Amount { low, high, centre }, scale))
    };
    edges.windows(2).filter_map(piece).collect()
}
