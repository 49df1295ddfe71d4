//! Sending a table in batches that start small and grow.
//!
//! A server that hangs then fails one short deadline, while a slow one shows its pace and earns
//! longer ones. The sizes do not depend on that pace, so a rerun makes the same requests and is
//! not charged again.

use std::ops::Range;
use std::time::Duration;

const FIRST_ROWS: usize = 64;
const GROWTH: usize = 8;
/// How many times slower than over its last batch a server may become.
const SLOWDOWN_ALLOWED: f64 = 3.0;

pub(crate) struct Batcher {
    left: Range<usize>,
    size: usize,
    most: usize,
    per_row: Duration,
}

impl Batcher {
    pub fn new(rows: usize, most: usize) -> Self {
        Self {
            left: 0..rows,
            size: FIRST_ROWS,
            most: most.max(1),
            per_row: Duration::ZERO,
        }
    }

    /// The rows to send next. The caller may send just the first of them.
    pub fn upcoming(&self) -> Option<Range<usize>> {
        let end = (self.left.end).min(self.left.start + self.size.min(self.most));
        (!self.left.is_empty()).then_some(self.left.start..end)
    }

    /// What a call about `rows` rows may take beyond the usual timeout.
    pub fn extra_time(&self, rows: usize) -> Duration {
        self.per_row.mul_f64(rows as f64 * SLOWDOWN_ALLOWED)
    }

    pub fn answered(&mut self, rows: usize, took: Duration) {
        self.left.start += rows;
        (self.size, self.per_row) = (rows * GROWTH, took / rows.max(1) as u32);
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
        let mut batcher = Batcher::new(2000, 1000);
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
