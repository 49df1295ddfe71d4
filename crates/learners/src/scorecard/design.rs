//! Choosing a scorecard's terms, and their values as a sparse matrix.

use table::{Column, Table};

use super::Feature;
use super::runs::runs;
use crate::SoftTargets;
use crate::histogram::common_categories;
use crate::rounding::{LEAST_ROWS, round_near, sorted_sample};

/// A number gets one slope for each so many rows.
const ROWS_PER_PIECE: usize = 150;

/// A term before its points are known. Its values are divided by `scale`, so that one penalty
/// suits every column.
#[derive(Clone, Copy)]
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
    pub fn new(table: &Table, pieces: usize) -> Self {
        let inputs: Vec<Input> = (0..table.schema().len())
            .flat_map(|column| inputs_of(table, column, pieces))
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

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = &[Entry]> {
        self.starts
            .windows(2)
            .map(|span| &self.entries[span[0]..span[1]])
    }

    /// For each input, the weighted variance of what it adds to the classes' totals.
    pub fn importances(&self, targets: &SoftTargets, points: &[&[f32]]) -> Vec<f64> {
        let mut moments = vec![[0.0; 2]; self.inputs.len() + 1];
        for (row, entries) in self.rows().enumerate() {
            let weight = f64::from(targets.row(row).iter().sum::<f32>());
            for &(position, value) in entries {
                let [sum, squares] = &mut moments[position as usize];
                *sum += weight * f64::from(value);
                *squares += weight * f64::from(value * value);
            }
        }
        let total = moments[0][0].max(f64::MIN_POSITIVE);
        let importance = |([sum, squares], points): (&[f64; 2], &&[f32])| {
            (squares - sum * sum / total) * f64::from(points.iter().map(|p| p * p).sum::<f32>())
        };
        moments[1..].iter().zip(points).map(importance).collect()
    }

    /// Keeps the `count` most important inputs in their order, and gives the former positions.
    pub fn keep_best(&mut self, importances: &[f64], count: usize) -> Vec<usize> {
        let mut kept: Vec<usize> = (0..self.inputs.len()).collect();
        kept.sort_by(|&a, &b| importances[b].total_cmp(&importances[a]));
        kept.truncate(count);
        kept.sort_unstable();
        let mut moved_to = vec![None; self.inputs.len() + 1];
        moved_to[0] = Some(0);
        (1..)
            .zip(&kept)
            .for_each(|(position, input)| moved_to[input + 1] = Some(position));
        let (mut entries, mut starts) = (Vec::new(), vec![0]);
        for row in self.rows() {
            let moved = |&(position, value): &Entry| Some((moved_to[position as usize]?, value));
            entries.extend(row.iter().filter_map(moved));
            starts.push(entries.len());
        }
        let inputs = kept.iter().map(|&input| self.inputs[input]).collect();
        *self = Self {
            inputs,
            entries,
            starts,
        };
        [0].into_iter()
            .chain(kept.iter().map(|input| input + 1))
            .collect()
    }
}

fn inputs_of(table: &Table, column: usize, pieces: usize) -> impl Iterator<Item = Input> {
    let values = table.column(column);
    let mut terms = match values {
        Column::Numbers(numbers) => slopes(&sorted_sample(numbers), pieces),
        Column::Codes(codes) => {
            let categories = common_categories(codes, usize::MAX).into_iter();
            categories.map(|code| (Feature::Is(code), 1.0)).collect()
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
/// values keeps one outlier from deciding a row. Every bound is round, or is a common value.
fn slopes(known: &[f64], max_pieces: usize) -> Vec<(Feature, f64)> {
    let Some(last) = known.len().checked_sub(1) else {
        return Vec::new();
    };
    let reach = (known.len() / 100).max(1);
    let near = |position: usize| round_near(known, position, reach);
    let bounds = |tail: usize, reach| {
        let tail = tail.min(last / 3);
        [tail, last - tail].map(|position| round_near(known, position, reach))
    };
    let [low, high] = match bounds((known.len() / 50).max(LEAST_ROWS - 1), reach) {
        [low, high] if low < high => [low, high],
        _ => bounds(LEAST_ROWS - 1, 1),
    };
    if low >= high {
        return Vec::new();
    }
    let pieces = (known.len() / ROWS_PER_PIECE).clamp(1, max_pieces);
    let inner = (1..pieces).map(|piece| near(last * piece / pieces).clamp(low, high));
    let mut edges: Vec<f64> = [low].into_iter().chain(inner).chain([high]).collect();
    edges.dedup();
    let piece = |pair: &[f64]| {
        let (low, high) = (pair[0], pair[1]);
        let centre = near(last / 2).clamp(low, high);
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
