//! The rows that a summary is made from, in an order that the table's own does not decide.

use std::collections::BTreeMap;
use std::ops::Range;

use table::Labels;

use super::blur::Blur;

/// More rows than this add nothing to so coarse a summary. The classes share them equally.
const MAX_ROWS: usize = 10_000;
const LEAST_ROWS_PER_CLASS: usize = 200;

/// One class, or all the rows that are summarised without one.
pub struct Group {
    pub class: Option<String>,
    /// Its share of the whole table.
    pub weight: f64,
    /// Its part of the sample.
    pub rows: Range<usize>,
}

pub struct Sample {
    pub rows: Vec<usize>,
    pub groups: Vec<Group>,
}

impl Sample {
    pub fn new(
        digests: &[u64],
        labels: Option<&Labels>,
        weights: Option<&[f64]>,
        blur: &Blur,
    ) -> Self {
        let heaviest = weights.into_iter().flatten().copied().fold(0.0, f64::max);
        let weight = |row: usize| {
            weights.map_or(1.0, |all| {
                all.get(row).map_or(0.0, |it: &f64| it / heaviest)
            })
        };
        let counts = labels.map_or_else(Vec::new, Labels::counts);
        let class = |row: usize| {
            let code = *labels?.codes.get(row)?;
            labels?
                .name(row)
                .filter(|_| counts[code as usize] >= 2 * blur.many)
        };
        let mut classes: BTreeMap<Option<&str>, Vec<(u64, usize)>> = BTreeMap::new();
        for (row, &digest) in digests.iter().enumerate() {
            if weight(row) > f64::EPSILON && weight(row) <= 1.0 {
                classes.entry(class(row)).or_default().push((digest, row));
            }
        }
        let limit = (MAX_ROWS / classes.len().max(1)).max(LEAST_ROWS_PER_CLASS);
        let (mut rows, mut groups) = (Vec::new(), Vec::new());
        for (class, mut members) in classes {
            members.sort_unstable();
            let weights: Vec<f64> = members.iter().map(|member| weight(member.1)).collect();
            let start = rows.len();
            let picks = systematic(&weights, members.len().min(limit));
            rows.extend(picks.into_iter().map(|pick| members[pick].1));
            groups.push(Group {
                class: class.map(str::to_owned),
                weight: weights.iter().sum(),
                rows: start..rows.len(),
            });
        }
        let total: f64 = groups.iter().map(|group| group.weight).sum();
        groups.iter_mut().for_each(|group| group.weight /= total);
        Self { rows, groups }
    }
}

/// Systematic sampling: the positions at `count` evenly spaced points of the summed weights.
fn systematic(weights: &[f64], count: usize) -> Vec<usize> {
    let step = weights.iter().sum::<f64>() / count as f64;
    let (mut picks, mut reached) = (Vec::with_capacity(count), 0.0);
    for (position, weight) in weights.iter().enumerate() {
        reached += weight;
        while picks.len() < count && (picks.len() as f64 + 0.5) * step < reached {
            picks.push(position);
        }
    }
    picks
}

#[cfg(test)]
mod tests {
    use super::systematic;

    #[test]
    fn rows_are_picked_by_their_weights() {
        assert_eq!(systematic(&[1.0; 3], 3), [0, 1, 2]);
        assert_eq!(systematic(&[1.0; 6], 2), [1, 4]);
        assert_eq!(systematic(&[3.0, 0.1, 0.9], 4), [0, 0, 0, 2]);
    }
}
