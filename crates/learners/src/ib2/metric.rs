use table::{Column, Table, UNKNOWN};

/// Each column's lowest and highest number, or `None` where it has no numbers.
pub fn ranges(table: &Table) -> Vec<Option<(f64, f64)>> {
    let range = |column: &Column| {
        let Column::Numbers(numbers) = column else {
            return None;
        };
        let widen = |(low, high): (f64, f64), &number: &f64| (low.min(number), high.max(number));
        let (low, high) = numbers
            .iter()
            .fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        (low <= high).then_some((low, high))
    };
    table.columns().map(range).collect()
}

/// The distance of Aha's instance-based learners.
///
/// Numbers differ by their share of the column's range, and categories by 0 or 1. An unknown value
/// is as far away as it could be.
#[derive(Debug, Clone, PartialEq)]
pub struct Metric {
    pub(super) ranges: Vec<Option<(f64, f64)>>,
}

impl Metric {
    /// With these lowest and highest numbers, by column.
    pub fn new(ranges: Vec<Option<(f64, f64)>>) -> Self {
        Self { ranges }
    }

    /// With the ranges of a table's own rows.
    pub fn of(table: &Table) -> Self {
        Self::new(ranges(table))
    }

    /// Each numeric column's lowest and highest number.
    pub fn ranges(&self) -> &[Option<(f64, f64)>] {
        &self.ranges
    }

    /// Both tables are in one schema.
    pub fn distance(&self, a: &Table, a_row: usize, b: &Table, b_row: usize) -> f64 {
        self.squared(a, a_row, b, b_row).sqrt()
    }

    pub(super) fn squared(&self, a: &Table, a_row: usize, b: &Table, b_row: usize) -> f64 {
        let difference = |(column, pair): (usize, (&Column, &Column))| match pair {
            (Column::Numbers(a), Column::Numbers(b)) => {
                difference(self.scaled(column, a[a_row]), self.scaled(column, b[b_row]))
            }
            (Column::Codes(a), Column::Codes(b)) => {
                f64::from(a[a_row] != b[b_row] || a[a_row] == UNKNOWN)
            }
            _ => 1.0,
        };
        let differences = a.columns().zip(b.columns()).enumerate().map(difference);
        differences.fold(0.0, |sum, difference| sum + difference * difference)
    }

    /// 0 at the bottom of the range and 1 at the top, or 0 throughout an empty range.
    #[inline]
    pub(super) fn scaled(&self, column: usize, number: f64) -> f64 {
        match self.ranges[column] {
            // Halves cannot overflow when subtracted.
            Some((low, high)) if low / 2.0 < high / 2.0 => {
                (number / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)
            }
            _ => number * 0.0,
        }
    }
}

/// How far apart two scaled numbers are, either of which may be unknown.
#[inline(always)]
pub(super) fn difference(a: f64, b: f64) -> f64 {
    let farthest_from = |known: f64| if known > 0.5 { known } else { 1.0 - known };
    match (a.is_nan(), b.is_nan()) {
        (false, false) => a - b,
        (false, true) => farthest_from(a),
        (true, false) => farthest_from(b),
        (true, true) => 1.0,
    }
}
