//! Drawing one column's values. A value travels as an `f64`: a number, or a category's code.

use rand::RngExt;
use table::random::Random;
use table::{Column, Table, UNKNOWN};

/// A number that this many rows share identifies none of them, and may be sent as it is.
const COMMON: usize = 3;

pub enum Margin {
    Categories { codes: Vec<u32>, count: usize },
    Numbers(Ranks),
}

/// A numeric column as ranks from 0 to 1. Perturbing the rank rather than the number suits any
/// scale or skew, and leaves the column's distribution as it was.
pub struct Ranks {
    /// The ranks that each row's value covers; NaN where it is unknown.
    spans: Vec<(f64, f64)>,
    /// (rank, value) in rising order, with straight lines between.
    knots: Vec<(f64, f64)>,
    whole_numbers: bool,
    /// The furthest that a rank is shifted.
    noise: f64,
}

impl Margin {
    pub fn of_each_column(table: &Table) -> Vec<Self> {
        let of_column = |(column, field): (&Column, &table::Field)| match column {
            Column::Numbers(numbers) => Self::Numbers(Ranks::new(numbers)),
            Column::Codes(codes) => Self::Categories {
                codes: codes.clone(),
                count: field.categories().map_or(0, |names| names.len()),
            },
        };
        table
            .columns()
            .zip(table.schema().fields())
            .map(of_column)
            .collect()
    }

    /// A row's category, or a number close to its own.
    pub fn near(&self, row: usize, random: &mut Random) -> f64 {
        match self {
            Self::Categories { codes, .. } => f64::from(codes[row]),
            Self::Numbers(ranks) => {
                let (low, high) = ranks.spans[row];
                let within = low + (high - low) * random.random::<f64>();
                let shift = ranks.noise * (random.random::<f64>() - random.random::<f64>());
                // Reflecting at the ends avoids a pile of probes on the lowest and highest values.
                ranks.value_at(1.0 - (1.0 - (within + shift).abs()).abs())
            }
        }
    }

    /// Any of the schema's categories, also those that no row has, or a number of any rank.
    pub fn anywhere(&self, random: &mut Random) -> f64 {
        match self {
            Self::Categories { count: 0, .. } => f64::from(UNKNOWN),
            Self::Categories { count, .. } => random.random_range(0..*count) as f64,
            Self::Numbers(ranks) => ranks.value_at(random.random()),
        }
    }
}

impl Ranks {
    pub fn new(numbers: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..numbers.len())
            .filter(|&row| !numbers[row].is_nan())
            .collect();
        order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        let known = order.len() as f64;
        let mut spans = vec![(f64::NAN, f64::NAN); numbers.len()];
        let (mut knots, mut before) = (Vec::new(), 0);
        for tied in order.chunk_by(|&a, &b| numbers[a] == numbers[b]) {
            let (low, high) = (before as f64 / known, (before + tied.len()) as f64 / known);
            let value = numbers[tied[0]];
            if tied.len() >= COMMON {
                knots.extend([(low + 0.5 / known, value), (high - 0.5 / known, value)]);
            } else {
                knots.push((low.midpoint(high), value));
            }
            tied.iter().for_each(|&row| spans[row] = (low, high));
            before += tied.len();
        }
        Self {
            spans,
            whole_numbers: knots.iter().all(|(_, value)| value.fract() == 0.0),
            knots,
            noise: 0.5 / known.max(1.0).sqrt(),
        }
    }

    /// The middle of the ranks that a row's value covers; NaN where it is unknown.
    pub fn rank(&self, row: usize) -> f64 {
        self.spans[row].0.midpoint(self.spans[row].1)
    }

    pub fn value_at(&self, rank: f64) -> f64 {
        if self.knots.len() < 2 || rank.is_nan() {
            let only = self.knots.first().filter(|_| !rank.is_nan());
            return only.map_or(f64::NAN, |knot| knot.1);
        }
        let next = self
            .knots
            .partition_point(|knot| knot.0 < rank)
            .clamp(1, self.knots.len() - 1);
        let ((from, low), (to, high)) = (self.knots[next - 1], self.knots[next]);
        // Beyond the outer knots the line folds back, so the extremes are never sent exactly.
        let along = 1.0 - (1.0 - ((rank - from) / (to - from)).abs()).abs();
        let value = if low == high {
            low
        } else {
            low * (1.0 - along) + high * along
        };
        if self.whole_numbers {
            value.round()
        } else {
            value
        }
    }
}

pub fn push(column: &mut Column, value: f64) {
    match column {
        Column::Numbers(numbers) => numbers.push(value),
        Column::Codes(codes) => codes.push(value as u32),
    }
}

/// What [`Column::key`] would give for `value` in this column.
pub fn key(column: &Column, value: f64) -> u64 {
    match column {
        Column::Numbers(_) if value.is_nan() => u64::MAX,
        Column::Numbers(_) => (value + 0.0).to_bits(),
        Column::Codes(_) => value as u64,
    }
}
