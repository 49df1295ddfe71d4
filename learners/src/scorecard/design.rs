//! Choosing a scorecard's terms, and their values as a sparse matrix.

use table::{Column, Table, UNKNOWN};

use super::Feature;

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

pub struct Design {
    pub inputs: Vec<Input>,
    /// Each row's non-zero values as (position, value). Position 0 is the constant 1, and input
    /// `i` is at position `i + 1`.
    pub rows: Vec<Vec<(u32, f32)>>,
}

impl Design {
    pub fn new(table: &Table) -> Self {
        let first_row = || {
            let mut row = Vec::with_capacity(table.schema().len() + 1);
            row.push((0, 1.0));
            row
        };
        let mut design = Self {
            inputs: Vec::new(),
            rows: (0..table.rows()).map(|_| first_row()).collect(),
        };
        for (column, values) in table.columns().enumerate() {
            match values {
                Column::Codes(codes) => design.add_categories(column, codes),
                Column::Numbers(numbers) => {
                    for (feature, scale) in stretches(numbers) {
                        design.add(
                            Input {
                                column,
                                feature,
                                scale,
                            },
                            values,
                        );
                    }
                }
            }
            if (0..table.rows()).any(|row| !values.is_known(row)) {
                design.add(
                    Input {
                        column,
                        feature: Feature::Unknown,
                        scale: 1.0,
                    },
                    values,
                );
            }
        }
        design
    }

    fn add(&mut self, input: Input, values: &Column) {
        let position = self.inputs.len() as u32 + 1;
        for (row, entries) in self.rows.iter_mut().enumerate() {
            let value = input.feature.value(values, row) / input.scale;
            if value != 0.0 {
                entries.push((position, value as f32));
            }
        }
        self.inputs.push(input);
    }

    /// One term for each category that occurs, in a single pass however many there are.
    fn add_categories(&mut self, column: usize, codes: &[u32]) {
        let mut present: Vec<u32> = codes
            .iter()
            .copied()
            .filter(|&code| code != UNKNOWN)
            .collect();
        present.sort_unstable();
        present.dedup();
        let first = self.inputs.len() + 1;
        for (code, entries) in codes.iter().zip(&mut self.rows) {
            if let Ok(offset) = present.binary_search(code) {
                entries.push(((first + offset) as u32, 1.0));
            }
        }
        self.inputs
            .extend(present.into_iter().map(|category| Input {
                column,
                feature: Feature::Is(category),
                scale: 1.0,
            }));
    }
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
