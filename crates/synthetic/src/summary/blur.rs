//! How coarse and how noisy a summary is.
//!
//! When `m` figures are estimated from `n` rows, the best test of membership separates those rows
//! from strangers by `sqrt(m / n)` standard deviations. Noise with `r` times the figures' sampling
//! variance cuts that to `sqrt(m / (n (1 + r)))`. Each kind of figure gets the `r` that keeps this
//! within [`BUDGET`]. That bounds an average over rows; it is not differential privacy.

use rand::RngExt;
use table::Table;
use table::random::Random;

use crate::MANY;

/// The squared separation allowed to each kind of figure: an AUC of 0.57 for that best test.
const BUDGET: f64 = 0.06;

#[derive(Debug, Clone, Copy)]
pub struct Blur {
    /// So many rows count for nothing, at either end of a column and in each bin.
    pub few: usize,
    /// The fewest rows that a category or a point mass needs.
    pub many: usize,
    /// About how many rows the noise moves a count by; 0 for no noise.
    pub rows: f64,
}

impl Blur {
    /// For rows that are no secret.
    pub const NONE: Self = Self {
        few: 0,
        many: 1,
        rows: 0.0,
    };

    /// For quantiles, which are rounded and lose their extremes.
    pub const OF_QUANTILES: Self = Self {
        few: 2,
        many: MANY,
        rows: 0.0,
    };

    pub fn private(table: &Table) -> Self {
        Self {
            rows: (table.schema().len().max(1) as f64 / BUDGET).sqrt(),
            ..Self::OF_QUANTILES
        }
    }

    /// The `r` for so many `figures` from so many `rows`. Private rows always get some noise.
    pub fn noise_ratio(&self, figures: f64, rows: usize) -> f64 {
        if self.rows == 0.0 {
            return 0.0;
        }
        (figures / (rows.max(1) as f64 * BUDGET) - 1.0).max(0.5)
    }

    /// The fewest rows of a bin, at which its noise is about half of its count.
    pub fn bin_rows(&self) -> usize {
        (2 * self.many).max(2 * self.rows as usize)
    }

    /// How many times a column's spread its bounds may lie further out, at random, in a table of
    /// so many `rows`. Otherwise a value beyond them would mark a stranger.
    pub fn slack(&self, rows: usize) -> f64 {
        (3.0 * (self.rows / rows as f64).powi(2)).min(2.0)
    }

    /// Whether `count` reaches a threshold that lies at random up to `ramp` above the least. A
    /// fixed threshold would let one row decide what is drawn.
    pub fn is_enough(&self, count: usize, ramp: f64, random: &mut Random) -> bool {
        count >= self.many + (ramp * random.random::<f64>()) as usize
    }

    /// The ramp for categories with these `counts`. It is 0 unless the average row has several
    /// categories whose counts are near the least.
    pub fn ramp(&self, counts: impl Iterator<Item = usize>, rows: usize) -> f64 {
        /// Sampling alone spreads a count near the least over so many values.
        const SPREAD: usize = 6;
        if self.rows == 0.0 {
            return 0.0;
        }
        let near = |count: &usize| (self.few + 1..=self.few + SPREAD).contains(count);
        let per_row = counts.filter(near).sum::<usize>() as f64 / rows.max(1) as f64;
        (3.0 * (per_row / BUDGET).sqrt() - 1.5 * SPREAD as f64).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRIVATE: Blur = Blur {
        rows: 10.0,
        ..Blur::OF_QUANTILES
    };

    #[test]
    fn noise_grows_with_the_figures_for_each_row() {
        assert!((PRIVATE.noise_ratio(30.0, 50) - 9.0).abs() < 1e-9);
        assert_eq!(PRIVATE.noise_ratio(30.0, 5_000), 0.5);
        assert_eq!(Blur::NONE.noise_ratio(30.0, 50), 0.0);
    }

    #[test]
    fn only_counts_near_the_least_call_for_a_ramp() {
        assert_eq!(PRIVATE.ramp([1, 2, 40, 57].into_iter(), 100), 0.0);
        // Each row has six such categories: 3 sqrt(6 / 0.06) - 9.
        assert!((PRIVATE.ramp([5; 120].into_iter(), 100) - 21.0).abs() < 1e-9);
    }
}
