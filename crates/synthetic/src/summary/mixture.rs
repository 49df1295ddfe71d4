//! The components of a summary: clusters of rows, each with noisy shares and loadings.

use table::random::Random;
use table::roundest;

use super::bins::{Bin, Binned};
use super::blur::Blur;
use super::factors::Ranks;
use super::sample::Group;
use super::stored::Component;
use crate::normal;

/// Shares are smoothed as if so many rows had followed the prior exactly.
const PRIOR_ROWS: f64 = 3.0;
/// Categories that are only listed keep at least this part of their prior, so that they are asked about.
const LISTED_FLOOR: f64 = 0.2;
const MAX_FACTORS: usize = 4;
/// A factor is kept only while the noise on its loadings has at most this deviation.
const MAX_LOADING_NOISE: f64 = 0.15;
/// Beyond one for each class, there are at most about so many clusters.
const MAX_CLUSTERS: usize = 16;
/// A cluster has at least so many rows, and so many for each row of noise in a count.
const CLUSTER_ROWS: usize = 150;
const CLUSTER_ROWS_PER_NOISE: f64 = 10.0;

pub fn components(
    columns: &[Binned],
    groups: &[Group],
    blur: &Blur,
    random: &mut Random,
) -> Vec<Component> {
    let pooled = pooled(columns, blur, random);
    let all = groups.last().map_or(0, |group| group.rows.end);
    let least = CLUSTER_ROWS
        .max(all / MAX_CLUSTERS)
        .max((CLUSTER_ROWS_PER_NOISE * blur.rows) as usize);
    let mut components = Vec::new();
    for group in groups {
        for rows in clusters(columns, group.rows.clone().collect(), least, random) {
            let weight = group.weight * rows.len() as f64 / group.rows.len() as f64;
            // A second noisy copy of the same counts would give the first one's noise away.
            let shares = if rows.len() == all {
                pooled.clone()
            } else {
                let counts = columns
                    .iter()
                    .map(|column| column.counts(rows.iter().copied()));
                shares(&Vec::from_iter(counts), rows.len(), &pooled, blur, random)
            };
            components.push(Component {
                class: group.class.clone(),
                weight: roundest(0.9 * weight, 1.1 * weight),
                loadings: loadings(columns, &rows, blur, random),
                ..Component::independent(&with_listed(shares, columns))
            });
        }
    }
    if components.is_empty() {
        components.push(Component::independent(&pooled));
    }
    components
}

/// Each bin's share of all the rows.
pub fn pooled(columns: &[Binned], blur: &Blur, random: &mut Random) -> Vec<Vec<f64>> {
    let counts = columns
        .iter()
        .map(|column| column.counts(0..column.of_row.len()));
    let priors: Vec<Vec<f64>> = columns.iter().map(prior).collect();
    // From quantiles, a column of categories has no rows at all.
    let lengths = columns.iter().map(|column| column.of_row.len());
    let rows = lengths.max().unwrap_or(0);
    shares(&Vec::from_iter(counts), rows, &priors, blur, random)
}

fn prior(column: &Binned) -> Vec<f64> {
    normalised(column.marginal.bins.iter().map(Bin::prior).collect())
}

fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

fn with_listed(mut shares: Vec<Vec<f64>>, columns: &[Binned]) -> Vec<Vec<f64>> {
    for (shares, column) in shares.iter_mut().zip(columns) {
        for ((share, bin), prior) in shares
            .iter_mut()
            .zip(&column.marginal.bins)
            .zip(prior(column))
        {
            if matches!(bin, Bin::Listed(_)) {
                *share = share.max(LISTED_FLOOR * prior);
            }
        }
    }
    shares
}

/// By column, noisy shares from the `counts` of so many `rows`, smoothed towards the `priors`.
/// Rows without a bin follow the prior.
fn shares(
    counts: &[Vec<usize>],
    rows: usize,
    priors: &[Vec<f64>],
    blur: &Blur,
    random: &mut Random,
) -> Vec<Vec<f64>> {
    let occupied = |counts: &Vec<usize>| counts.iter().filter(|&&count| count > 0).count();
    let figures: usize = counts.iter().map(|it| occupied(it).saturating_sub(1)).sum();
    let ratio = blur.noise_ratio(figures as f64, rows);
    let of_column = |(counts, prior): (&Vec<usize>, &Vec<f64>)| {
        let noisy = |&count: &usize| {
            let count = count.saturating_sub(blur.few) as f64;
            let deviation = (ratio * (count + blur.few as f64)).sqrt();
            (count + deviation * normal::draw(random)).max(0.0)
        };
        let without_bin = (rows - counts.iter().sum::<usize>()).saturating_sub(blur.few);
        let worth = |rows: usize| rows as f64 / (1.0 + ratio);
        let weights = (worth(rows - without_bin), PRIOR_ROWS + worth(without_bin));
        smoothed(counts.iter().map(noisy).collect(), prior, weights)
    };
    counts.iter().zip(priors).map(of_column).collect()
}

/// The mean of a Dirichlet posterior. `worth` says how many rows the counts and the prior stand for.
fn smoothed(counts: Vec<f64>, prior: &[f64], worth: (f64, f64)) -> Vec<f64> {
    let pairs = normalised(counts).into_iter().zip(prior);
    normalised(
        pairs
            .map(|(share, prior)| worth.0 * share + worth.1 * prior)
            .collect(),
    )
}

/// Halves `rows` across their first principal component, again and again, while both halves have
/// the `least` rows.
fn clusters(
    columns: &[Binned],
    rows: Vec<usize>,
    least: usize,
    random: &mut Random,
) -> Vec<Vec<usize>> {
    let (mut clusters, mut pending) = (Vec::new(), vec![rows]);
    while let Some(rows) = pending.pop() {
        let mut halves = [Vec::new(), Vec::new()];
        if rows.len() >= 2 * least {
            for factor in Ranks::new(columns, &rows).factors(1, random) {
                for (&row, score) in rows.iter().zip(factor.scores) {
                    halves[usize::from(score > 0.0)].push(row);
                }
            }
        }
        if halves.iter().all(|half| half.len() >= least) {
            pending.extend(halves);
        } else {
            clusters.push(rows);
        }
    }
    clusters
}

/// Noisy, rounded loadings on as many factors as so many rows can hide behind.
fn loadings(columns: &[Binned], rows: &[usize], blur: &Blur, random: &mut Random) -> Vec<Vec<f64>> {
    let noise = |factors: usize| {
        let ratio = blur.noise_ratio((factors * columns.len()) as f64, rows.len());
        (ratio / rows.len() as f64).sqrt()
    };
    let limit = (1..=MAX_FACTORS).take_while(|&factors| noise(factors) <= MAX_LOADING_NOISE);
    let Some(limit) = limit.last() else {
        return Vec::new();
    };
    let ranks = Ranks::new(columns, rows);
    let mut loadings = ranks.loadings(&ranks.factors(limit, random));
    let deviation = noise(loadings.len());
    for loading in loadings.iter_mut().flatten() {
        let noisy = (*loading + deviation * normal::draw(random)).clamp(-1.0, 1.0);
        *loading = (noisy * 20.0).round() / 20.0 + 0.0;
    }
    loadings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_rows_leave_shares_near_the_prior() {
        assert_eq!(
            smoothed(vec![9.0, 0.0], &[0.5, 0.5], (2.0, 2.0)),
            [0.75, 0.25]
        );
        assert_eq!(
            smoothed(vec![0.0, 0.0], &[0.25, 0.75], (2.0, 2.0)),
            [0.25, 0.75]
        );
    }

    #[test]
    fn one_or_two_rows_in_a_bin_count_for_nothing() {
        let of = |counts: Vec<usize>| {
            let mut random = table::random::seeded(0, 0);
            shares(
                &[counts],
                50,
                &[vec![0.5, 0.5]],
                &Blur::OF_QUANTILES,
                &mut random,
            )
        };
        assert_eq!(of(vec![48, 2]), of(vec![50, 0]));
    }
}
