//! Sending a table in batches that start small and grow.
//!
//! A server that hangs then fails one short deadline, while a slow one shows its pace and earns
//! longer ones.

use std::ops::Range;
use std::time::Duration;

/// How many times slower than over its last batch a server may become.
const SLOWDOWN_ALLOWED: f64 = 3.0;

/// How large the next batch may be, and how long the last one took.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pace {
    size: usize,
    growth: usize,
    per_row: Duration,
}

impl Pace {
    /// A start from which the sizes follow from the table alone. A server with a budget then sees
    /// the same requests in a rerun, whatever was asked before, and does not charge for them again.
    pub const REPEATABLE: Self = Self {
        size: 64,
        growth: 8,
        per_row: Duration::ZERO,
    };
    /// A start that saves round trips, for a pace that is kept from one table to the next.
    pub const QUICK: Self = Self {
        growth: 32,
        ..Self::REPEATABLE
    };
}

pub(crate) struct Batcher {
    left: Range<usize>,
    most: usize,
    pub pace: Pace,
}

impl Batcher {
    pub fn new(rows: usize, most: usize, pace: Pace) -> Self {
        Self {
            left: 0..rows,
            most: most.max(1),
            pace,
        }
    }

    /// The rows to send next. The caller may send just the first of them.
    pub fn upcoming(&self) -> Option<Range<usize>> {
        let end = (self.left.end).min(self.left.start + self.pace.size.min(self.most));
        (!self.left.is_empty()).then_some(self.left.start..end)
    }

    /// What a call about `rows` rows may take beyond the usual timeout.
    pub fn extra_time(&self, rows: usize) -> Duration {
        self.pace.per_row.mul_f64(rows as f64 * SLOWDOWN_ALLOWED)
    }

    pub fn answered(&mut self, rows: usize, took: Duration) {
        self.left.start += rows;
        self.pace.size = rows * self.pace.growth;
        self.pace.per_row = took / rows.max(1) as u32;
    }

    /// Keeps every later batch well under the size of one that the server refused.
    pub fn refused(&mut self, rows: usize) {
        self.most = rows.div_ceil(4);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_grow_to_the_limit_and_shrink_after_a_refusal() {
        let mut batcher = Batcher::new(2000, 1000, Pace::REPEATABLE);
        let mut sent = Vec::new();
        while let Some(rows) = batcher.upcoming() {
            match rows.len() {
                1000 => batcher.refused(1000),
                count => batcher.answered(count, Duration::from_millis(count as u64)),
            }
            sent.push(rows.len());
        }
        assert_eq!(sent, [64, 512, 1000, 250, 250, 250, 250, 250, 174]);
        assert_eq!(batcher.extra_time(10), Duration::from_millis(30));
    }
}
