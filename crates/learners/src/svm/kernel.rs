//! The radial basis kernel over mixed columns.
//!
//! Numbers are standardised, and an unknown one stands at the mean. Categories count as indicator
//! columns would: two different ones are a squared distance of 2 apart, and each is 1 from unknown.

use table::{Column, Table, UNKNOWN};

use crate::vector::{decay, widest};

/// Standardised numbers are held within this, far beyond where the kernel is zero.
const HUGE: f64 = 1e15;

/// How a numeric column is standardised.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    /// Its mean.
    pub mean: f64,
    /// Its standard deviation.
    pub deviation: f64,
}

impl Scale {
    /// `None` for categories, and for numbers that do not vary.
    pub(super) fn of(column: &Column) -> Option<Self> {
        let Column::Numbers(numbers) = column else {
            return None;
        };
        let known = || numbers.iter().filter(|number| !number.is_nan());
        // Dividing by the largest first keeps the squares from overflowing or vanishing.
        let unit = known().fold(0.0, |unit: f64, number| unit.max(number.abs()));
        let count = known().count() as f64;
        let mean = known().map(|number| number / unit).sum::<f64>() / count;
        let squares: f64 = known().map(|number| (number / unit - mean).powi(2)).sum();
        let deviation = (squares / count).sqrt() * unit;
        (deviation > 0.0).then_some(Self {
            mean: mean * unit,
            deviation,
        })
    }
}

/// Rows as the kernel takes them, column by column.
#[derive(Debug, Clone)]
pub(super) struct Points {
    rows: usize,
    numbers: Vec<Vec<f32>>,
    codes: Vec<Vec<u32>>,
    gamma: f32,
}

impl Points {
    pub fn new(table: &Table, scales: &[Option<Scale>], gamma: f64) -> Self {
        let (mut numbers, mut codes) = (Vec::new(), Vec::new());
        for (column, scale) in table.columns().zip(scales) {
            match (column, scale) {
                (Column::Codes(column), _) => codes.push(column.clone()),
                (Column::Numbers(column), Some(Scale { mean, deviation })) => {
                    let standard = |number: &f64| match (number - mean) / deviation {
                        unknown if unknown.is_nan() => 0.0,
                        known => known.clamp(-HUGE, HUGE) as f32,
                    };
                    numbers.push(column.iter().map(standard).collect());
                }
                (Column::Numbers(_), None) => {}
            }
        }
        Self {
            rows: table.rows(),
            numbers,
            codes,
            gamma: gamma as f32,
        }
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    /// Fills `values` with the kernel between each of these points and one of `other`.
    pub fn similarities(&self, other: &Points, row: usize, values: &mut [f32]) {
        widest(
            #[inline(always)]
            || similarities(self, other, row, values),
        );
    }
}

#[inline(always)]
fn similarities(points: &Points, other: &Points, row: usize, values: &mut [f32]) {
    values.fill(0.0);
    for (column, others) in points.numbers.iter().zip(&other.numbers) {
        let number = others[row];
        for (sum, value) in values.iter_mut().zip(column) {
            *sum += (value - number) * (value - number);
        }
    }
    for (column, others) in points.codes.iter().zip(&other.codes) {
        let code = others[row];
        let length = |code: u32| if code == UNKNOWN { 0.0 } else { 1.0 };
        for (sum, &value) in values.iter_mut().zip(column) {
            *sum += if value == code {
                0.0
            } else {
                length(value) + length(code)
            };
        }
    }
    for value in values {
        *value = decay(points.gamma * *value);
    }
}
