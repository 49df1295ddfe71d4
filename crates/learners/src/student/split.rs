//! The best two-way split of some rows on one binned column.

use super::SoftTargets;
use super::bins::{Binned, Edges};

/// Categories are lined up by their share of each of this many leading classes.
const LEADING_CLASSES: usize = 4;

pub struct Split {
    pub column: usize,
    pub gain: f32,
    /// The bins of the first branch: the lower numbers, or the listed categories. Unknown
    /// categories always take the second.
    pub first: Vec<usize>,
    /// For numbers, the bin halfway across the gap between the branches.
    pub middle_bin: usize,
    pub saw_unknowns: bool,
}

/// Lower is purer: the weight times the entropy of the classes.
fn impurity(weights: impl Iterator<Item = f32>) -> f32 {
    let (mut total, mut sum) = (0.0_f32, 0.0);
    for weight in weights.filter(|&weight| weight > 1e-6) {
        total += weight;
        sum += weight * weight.ln();
    }
    if total > 0.0 {
        total * total.ln() - sum
    } else {
        0.0
    }
}

/// Searches the rows of one node, whose class weights are `totals`.
pub struct Search<'a> {
    targets: &'a SoftTargets,
    rows: &'a [u32],
    totals: &'a [f32],
    /// The class weights in each bin of the column at hand.
    histogram: Vec<f32>,
    pub best: Option<Split>,
}

impl<'a> Search<'a> {
    pub fn new(targets: &'a SoftTargets, rows: &'a [u32], totals: &'a [f32]) -> Self {
        Self {
            targets,
            rows,
            totals,
            histogram: Vec::new(),
            best: None,
        }
    }

    /// Keeps this column's best split if it beats the best so far, so the lower column wins a tie.
    pub fn try_column(&mut self, column: usize, binned: &Binned) {
        let classes = self.totals.len();
        self.histogram.clear();
        self.histogram.resize((binned.unknown + 1) * classes, 0.0);
        for &row in self.rows {
            let bin = &mut self.histogram[usize::from(binned.bin_of[row as usize]) * classes..];
            bin.iter_mut()
                .zip(self.targets.row(row as usize))
                .for_each(|(sum, weight)| *sum += weight);
        }
        let mut filled: Vec<usize> = (0..=binned.unknown)
            .filter(|&bin| self.weight(bin) > 0.0)
            .collect();
        let has_unknowns = filled.last() == Some(&binned.unknown);
        match binned.edges {
            Edges::Thresholds(_) => {
                filled.truncate(filled.len() - usize::from(has_unknowns));
                let known = filled.len();
                self.try_prefixes(column, &filled, 1..known, binned);
                if has_unknowns {
                    filled.insert(0, binned.unknown);
                    self.try_prefixes(column, &filled, 2..known + 1, binned);
                }
            }
            Edges::Categories(_) => {
                let mut leading: Vec<usize> = (0..classes).collect();
                leading.sort_by(|&a, &b| self.totals[b].total_cmp(&self.totals[a]));
                let orders = if filled.len() <= 2 || classes <= 2 {
                    1
                } else {
                    LEADING_CLASSES
                };
                for &class in leading.iter().take(orders) {
                    let share = |bin: usize| self.bin(bin)[class] / self.weight(bin);
                    filled.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
                    self.try_prefixes(column, &filled, 1..filled.len(), binned);
                }
            }
        }
    }

    /// Tries each of the `lengths` of `order` as one branch. For categories, the branch that is
    /// listed is the one without unknowns, or else the lighter one.
    fn try_prefixes(
        &mut self,
        column: usize,
        order: &[usize],
        lengths: std::ops::Range<usize>,
        binned: &Binned,
    ) {
        if lengths.is_empty() {
            return;
        }
        let before = impurity(self.totals.iter().copied());
        let mut left = vec![0.0; self.totals.len()];
        let mut best_gain = self.best.as_ref().map_or(0.0, |best| best.gain);
        let mut best_length = None;
        for (length, &bin) in (1..lengths.end).zip(order) {
            left.iter_mut()
                .zip(self.bin(bin))
                .for_each(|(sum, weight)| *sum += weight);
            let right = self
                .totals
                .iter()
                .zip(&left)
                .map(|(total, left)| total - left);
            let gain = before - impurity(left.iter().copied()) - impurity(right);
            if length >= lengths.start && gain > best_gain + 1e-5 * before {
                (best_gain, best_length) = (gain, Some(length));
            }
        }
        let Some(length) = best_length else { return };
        let (prefix, suffix) = order.split_at(length);
        let weight = |bins: &[usize]| bins.iter().map(|&bin| self.weight(bin)).sum::<f32>();
        let list_suffix = matches!(binned.edges, Edges::Categories(_))
            && (prefix.contains(&binned.unknown)
                || (!suffix.contains(&binned.unknown) && weight(suffix) < weight(prefix)));
        let first = if list_suffix { suffix } else { prefix }.to_vec();
        self.best = Some(Split {
            column,
            gain: best_gain,
            first,
            middle_bin: (order[length - 1] + order[length] - 1) / 2,
            saw_unknowns: self.weight(binned.unknown) > 0.0,
        });
    }

    fn bin(&self, bin: usize) -> &[f32] {
        &self.histogram[bin * self.totals.len()..][..self.totals.len()]
    }

    fn weight(&self, bin: usize) -> f32 {
        self.bin(bin).iter().sum()
    }
}
