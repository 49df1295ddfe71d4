//! How columns go together: the principal components of their ranks.

use table::random::Random;

use super::bins::Binned;
use crate::normal;

const POWER_ITERATIONS: usize = 10;

/// Some rows' ranks, by column, with mean 0 and variance 1.
pub struct Ranks {
    columns: Vec<Vec<f32>>,
    /// For each column, how much of its variance ties have left, as a ratio of deviations.
    resolution: Vec<f64>,
    rows: usize,
}

/// A principal component.
pub struct Factor {
    direction: Vec<f32>,
    variance: f64,
    /// Where each row lies along it.
    pub scores: Vec<f32>,
}

impl Ranks {
    pub fn new(columns: &[Binned], rows: &[usize]) -> Self {
        let of_column = |column: &Binned| {
            let (ranks, deviation) = mid_ranks(&column.counts(rows.iter().copied()));
            let rank = |&row: &usize| {
                ranks
                    .get(column.of_row[row] as usize)
                    .copied()
                    .unwrap_or(0.0)
            };
            (rows.iter().map(rank).collect(), deviation * 12_f64.sqrt())
        };
        let (columns, resolution) = columns.iter().map(of_column).unzip();
        Self {
            columns,
            resolution,
            rows: rows.len(),
        }
    }

    /// The number of columns that are not constant.
    pub fn varying(&self) -> usize {
        self.resolution.iter().filter(|&&it| it > 0.0).count()
    }

    /// Up to `limit` leading components, by power iteration. It stops at the first that
    /// independent columns could give by chance, which the Marchenko-Pastur law bounds.
    pub fn factors(&self, limit: usize, random: &mut Random) -> Vec<Factor> {
        let by_chance = (1.0 + (self.varying() as f64 / self.rows as f64).sqrt()).powi(2);
        let mut factors: Vec<Factor> = Vec::new();
        while factors.len() < limit.min(self.varying().saturating_sub(1)) {
            let mut direction: Vec<f32> = self
                .columns
                .iter()
                .map(|_| normal::draw(random) as f32)
                .collect();
            let mut scores = Vec::new();
            for iteration in 0..POWER_ITERATIONS {
                if iteration > 0 {
                    direction = self
                        .columns
                        .iter()
                        .map(|column| dot(column, &scores))
                        .collect();
                }
                for earlier in &factors {
                    let overlap = dot(&direction, &earlier.direction);
                    add_scaled(&mut direction, -overlap, &earlier.direction);
                }
                let length = dot(&direction, &direction).sqrt().max(f32::MIN_POSITIVE);
                direction.iter_mut().for_each(|part| *part /= length);
                scores = vec![0.0; self.rows];
                for (column, &part) in self.columns.iter().zip(&direction) {
                    add_scaled(&mut scores, part, column);
                }
            }
            let variance = f64::from(dot(&scores, &scores)) / self.rows as f64;
            if variance <= by_chance {
                break;
            }
            factors.push(Factor {
                direction,
                variance,
                scores,
            });
        }
        factors
    }

    /// For each factor, each column's loading on it, as in probabilistic PCA. Ties weaken a
    /// correlation of ranks, which dividing by the resolution undoes.
    pub fn loadings(&self, factors: &[Factor]) -> Vec<Vec<f64>> {
        let explained: f64 = factors.iter().map(|factor| factor.variance).sum();
        let others = self.varying().saturating_sub(factors.len()).max(1);
        let residual = (self.varying() as f64 - explained).max(0.0) / others as f64;
        let of_factor = |factor: &Factor| {
            let strength = (factor.variance - residual).max(0.0).sqrt();
            let parts = factor.direction.iter().zip(&self.resolution);
            parts
                .map(|(&part, resolution)| f64::from(part) * strength / resolution.max(0.5))
                .collect()
        };
        factors.iter().map(of_factor).collect()
    }
}

/// Each bin's standardised mid-rank, and the deviation of the mid-ranks on a scale from 0 to 1.
fn mid_ranks(counts: &[usize]) -> (Vec<f32>, f64) {
    let total = counts.iter().sum::<usize>().max(1) as f64;
    let (mut below, mut variance, mut ranks) = (0, 0.0, Vec::new());
    for &count in counts {
        let rank = (below as f64 + count as f64 / 2.0) / total - 0.5;
        variance += rank * rank * count as f64 / total;
        ranks.push(rank);
        below += count;
    }
    let deviation = f64::sqrt(variance);
    let scale = if deviation > 0.0 {
        1.0 / deviation
    } else {
        0.0
    };
    (
        ranks.iter().map(|rank| (rank * scale) as f32).collect(),
        deviation,
    )
}

/// Eight running sums let the compiler use vectors, and keep the order of additions fixed.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}

fn add_scaled(sum: &mut [f32], scale: f32, more: &[f32]) {
    sum.iter_mut()
        .zip(more)
        .for_each(|(sum, more)| *sum += scale * more);
}

#[cfg(test)]
mod tests {
    use super::mid_ranks;

    #[test]
    fn two_equal_bins_lie_one_deviation_either_side() {
        assert_eq!(mid_ranks(&[5, 5]), (vec![-1.0, 1.0], 0.25));
        assert_eq!(mid_ranks(&[7]), (vec![0.0], 0.0));
    }
}
