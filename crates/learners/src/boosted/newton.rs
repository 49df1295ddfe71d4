//! What one tree of a boosted model is grown on: the slope and curvature of the log loss.

use super::Params;
use crate::histogram::{Criterion, Entry, Lanes, WEIGHT};

const RESIDUAL: usize = 2;
const CURVATURE: usize = 3;
/// A Newton step for a very rare class can be huge, so it is held within this.
const LONGEST_STEP: f32 = 8.0;
/// No tree is grown on many more rows than this.
const MOST_ROWS: usize = 60_000;
/// Chances of being drawn are counted in units of one over this.
const CERTAIN: u32 = 1 << 20;

/// One class's view of the rows.
pub(super) struct Residuals<'a> {
    /// Each row's weight, which is 0 while it is held out.
    pub weights: &'a [f32],
    /// The class's share of each row's target, and its probability so far.
    pub targets: &'a [f32],
    pub probabilities: &'a [f32],
}

impl Residuals<'_> {
    /// The row's weight, its residual and its curvature.
    #[inline]
    fn of_row(weight: f32, target: f32, probability: f32) -> [f32; 3] {
        let curvature = probability * (1.0 - probability);
        [weight, weight * (target - probability), weight * curvature]
    }

    /// Minimal variance sampling (Ibragimov and Gusev, 2019). A row whose residual and curvature
    /// are below `threshold` is drawn in proportion to them, and counts for that much more if it
    /// is. Sums stay unbiased, and rows that are already fitted well cost almost nothing.
    pub fn sample(&self, threshold: f32, start: u32) -> (Vec<Entry>, Vec<Lanes>) {
        let size = |[_, residual, curvature]: [f32; 3]| {
            if residual.abs() > curvature {
                residual.abs()
            } else {
                curvature
            }
        };
        let row = |row: usize| {
            Self::of_row(
                self.weights[row],
                self.targets[row],
                self.probabilities[row],
            )
        };
        let rows = self.weights.len();
        let stride = rows / 4096 + 1;
        let total = || {
            (0..rows)
                .step_by(stride)
                .map(|at| size(row(at)))
                .sum::<f32>()
                * stride as f32
        };
        let least = if rows > MOST_ROWS {
            total() / MOST_ROWS as f32
        } else {
            0.0
        };
        let scale = CERTAIN as f32 / threshold.max(least).max(1e-12);
        let chance = |row: [f32; 3]| {
            let chance = size(row) * scale;
            (if chance < CERTAIN as f32 {
                chance
            } else {
                CERTAIN as f32
            }) as u32
        };

        // Systematic sampling: a row is drawn each time that the chances add up to 1.
        let (mut entries, mut statistics) = (Vec::new(), Vec::new());
        let (mut carried, mut drawn) = (start % CERTAIN, [0; 1024]);
        for first in (0..rows).step_by(drawn.len()) {
            let (end, mut count) = (rows.min(first + drawn.len()), 0);
            let inputs = (self.weights[first..end]
                .iter()
                .zip(&self.targets[first..end]))
            .zip(&self.probabilities[first..end]);
            for (at, ((&weight, &target), &probability)) in (first as u32..).zip(inputs) {
                carried = carried % CERTAIN + chance(Self::of_row(weight, target, probability));
                drawn[count % drawn.len()] = at;
                count += (carried / CERTAIN) as usize;
            }
            let before = entries.len() as u32;
            let positioned = drawn[..count].iter().zip(before..);
            entries.extend(positioned.map(|(&row, position)| Entry { row, position }));
            statistics.extend(drawn[..count].iter().map(|&at| {
                let row = row(at as usize);
                let stands_for = CERTAIN as f32 / chance(row) as f32;
                [
                    1.0,
                    stands_for * row[0],
                    stands_for * row[1],
                    stands_for * row[2],
                ]
            }));
        }
        (entries, statistics)
    }
}

/// The second-order gain of Chen and Guestrin: `G² / (H + l2)`, summed over both sides.
pub(super) struct NewtonGain {
    statistics: Vec<Lanes>,
    params: Params,
    /// About the score that noise alone gives a split: 1 for plain labels, far less for soft ones.
    dispersion: f32,
}

impl NewtonGain {
    pub fn new(statistics: Vec<Lanes>, params: &Params) -> Self {
        let (mut squares, mut curvature) = (0.0, params.l2);
        for row in statistics.iter().step_by(statistics.len() / 2048 + 1) {
            squares += row[RESIDUAL] * row[RESIDUAL];
            curvature += row[CURVATURE];
        }
        Self {
            statistics,
            params: *params,
            dispersion: squares / curvature,
        }
    }

    /// The step that minimises the loss's quadratic approximation over some rows.
    pub fn step(&self, sums: &Lanes) -> f32 {
        (sums[RESIDUAL] / (sums[CURVATURE].max(0.0) + self.params.l2))
            .clamp(-LONGEST_STEP, LONGEST_STEP)
    }
}

impl Criterion for NewtonGain {
    type Sums = [Lanes; 1];

    fn zero(&self) -> [Lanes; 1] {
        [[0.0; 4]]
    }

    fn statistics(&self) -> &[Lanes] {
        &self.statistics
    }

    fn score_to_beat(&self, all: &[Lanes]) -> Option<f32> {
        let [_, weight, residual, curvature] = all[0];
        let unsplit = residual * residual / (curvature + self.params.l2);
        (weight >= 2.0 * self.params.least_leaf_weight)
            .then_some(1.000_01 * unsplit + 1e-7 * weight + 2.0 * self.params.least_gain)
    }

    #[inline(always)]
    fn score(&self, first: &[Lanes], all: &[Lanes]) -> Option<f32> {
        let (first, all) = (first[0], all[0]);
        if first[WEIGHT] < self.params.least_leaf_weight
            || all[WEIGHT] - first[WEIGHT] < self.params.least_leaf_weight
        {
            return None;
        }
        let residuals = [first[RESIDUAL], all[RESIDUAL] - first[RESIDUAL]];
        let curvatures = [
            first[CURVATURE] + self.params.l2,
            all[CURVATURE] - first[CURVATURE] + self.params.l2,
        ];
        Some(
            residuals[0] * residuals[0] / curvatures[0]
                + residuals[1] * residuals[1] / curvatures[1],
        )
    }

    /// By chance alone, the best split of `k` categories scores about `(k - 1) 2 / π` dispersions.
    fn category_cost(&self) -> f32 {
        std::f32::consts::FRAC_2_PI * self.dispersion
    }

    fn rank(&self, category: &[Lanes], _: usize) -> f32 {
        self.step(&category[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampling_keeps_the_sums_and_every_badly_fitted_row() {
        let targets: Vec<f32> = (0..2000).map(|row| f32::from(row % 100 == 0)).collect();
        let residuals = Residuals {
            weights: &[1.0; 2000],
            targets: &targets,
            probabilities: &[0.01; 2000],
        };
        let (entries, statistics) = residuals.sample(0.1, 7);
        let missed = entries.iter().filter(|entry| entry.row % 100 == 0).count();
        assert_eq!((missed, entries.len() / 10), (20, 21));
        let weight: f32 = statistics.iter().map(|row| row[WEIGHT]).sum();
        assert!((weight - 2000.0).abs() < 11.0, "{weight}");
    }
}
