//! The radial basis kernel over mixed columns.
//!
//! Numbers are standardised, and an unknown one stands at the mean. Categories count as indicator
//! columns would: two different ones are a squared distance of 2 apart, and each is 1 from unknown.

use table::{Column, Table, UNKNOWN};

/// Standardised numbers are held within this, far beyond where the kernel is zero.
const HUGE: f64 = 1e15;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    pub mean: f64,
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
        pulp::Arch::new().dispatch(Similarities(self, other, row, values));
    }
}

struct Similarities<'a>(&'a Points, &'a Points, usize, &'a mut [f32]);

impl pulp::WithSimd for Similarities<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        similarities(self.0, self.1, self.2, self.3);
    }
}

/// No operation is fused or reordered, so every processor gets the same values.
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

/// `exp(-x)` for `x >= 0`, in a form that vectorises and does not vary with the maths library.
#[inline(always)]
fn decay(x: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    let exponent = -(if x < 80.0 { x } else { 80.0 }) * std::f32::consts::LOG2_E;
    let rounded = exponent + ROUNDER;
    let rest = (exponent - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let factors = [
        1.0 / 720.0,
        1.0 / 120.0,
        1.0 / 24.0,
        1.0 / 6.0,
        0.5,
        1.0,
        1.0,
    ];
    let series = factors.iter().fold(0.0, |sum, factor| sum * rest + factor);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    #[test]
    fn decay_is_the_exponential() {
        for step in 0..2000 {
            let x = step as f32 / 100.0;
            assert!((super::decay(x) / (-x).exp() - 1.0).abs() < 3e-6, "{x}");
        }
        assert!(super::decay(f32::INFINITY) < 1e-30);
    }
}
