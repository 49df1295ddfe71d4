//! What share of each class is found at each threshold on its probability.

use std::collections::BTreeMap;

use learners::Malformed;
use serde::{Deserialize, Serialize};
use table::Probabilities;

use crate::Decision;
use crate::wording::rounded;

/// Thresholds lie on a fixed grid of log-odds, so none is the score of a row.
const GRID_STEP: f64 = 0.02;
const GRID_REACH: f64 = 12.0;
/// A curve keeps the best threshold for each of this many evenly spaced recalls.
const RECALLS: u32 = 50;

/// For each class, pairs of a threshold and the recall there, with the highest threshold first.
/// A class without cases has none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RecallCurves(Vec<Vec<(f64, f64)>>);

impl RecallCurves {
    /// Compares a model's probabilities for some rows with the truth about those rows, which may be
    /// certain or soft. The recall of class `c` at `t` is the share of `truth[c]`, summed over the
    /// rows, that lies where `predicted[c] >= t`.
    pub fn new(predicted: &Probabilities, truth: &Probabilities) -> Self {
        let of_class = |class: usize| {
            let pairs = predicted.iter().zip(truth.iter());
            curve(pairs.map(|(predicted, truth)| (predicted[class], truth[class])))
        };
        let classes = predicted.classes().min(truth.classes());
        Self((0..classes).map(of_class).collect())
    }

    /// The threshold whose recall is nearest to `wanted`.
    pub(crate) fn decision(&self, class: u32, wanted: f64) -> Option<Decision> {
        let (threshold, recall) = nearest(self.0.get(class as usize)?, wanted)?;
        Some(Decision::Threshold {
            class,
            threshold,
            recall,
        })
    }

    /// Drops each point that promises more than `ceiling` finds at its threshold.
    pub(crate) fn keep_within(&mut self, ceiling: &Self) {
        for (points, ceiling) in self.0.iter_mut().zip(&ceiling.0) {
            let is_reached = |&(threshold, recall): &(f64, f64)| {
                ceiling
                    .iter()
                    .any(|&(at, most)| at >= threshold && most >= recall)
            };
            points.retain(is_reached);
            // The lowest threshold that the model itself needs finds every case.
            let lowest = points.last().map_or(f64::MAX, |point| point.0);
            points.extend(ceiling.last().filter(|point| point.0 < lowest));
        }
    }

    pub(crate) fn checked(self, classes: usize) -> Result<Self, Malformed> {
        if !self.0.is_empty() {
            Malformed::count("recall curves", self.0.len(), classes)?;
        }
        let mut numbers = self.0.iter().flatten().flat_map(|&(a, b)| [a, b]);
        match numbers.all(|number| (0.0..=1.0).contains(&number)) {
            true => Ok(self),
            false => Err(Malformed::BadNumber("point on a recall curve")),
        }
    }
}

/// From each row's probability of a class, and the weight with which it belongs to that class.
fn curve(rows: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let mut weights: BTreeMap<i32, f64> = BTreeMap::new();
    for (probability, weight) in rows.filter(|&(_, weight)| weight > 0.0) {
        *weights.entry(grid_cell(probability)).or_default() += weight;
    }
    let total: f64 = weights.values().sum();
    let mut found = 0.0;
    let points = weights.iter().rev().map(|(&cell, weight)| {
        found += weight;
        (lower_edge(cell), (found / total * 100.0).round() / 100.0)
    });
    let points: Vec<(f64, f64)> = points.collect();
    let wanted = (1..=RECALLS).map(|step| f64::from(step) / f64::from(RECALLS));
    let mut kept: Vec<_> = wanted.filter_map(|at| nearest(&points, at)).collect();
    kept.dedup();
    kept
}

fn grid_cell(probability: f64) -> i32 {
    let log_odds = (probability / (1.0 - probability).max(0.0)).ln();
    (log_odds.clamp(-GRID_REACH, GRID_REACH) / GRID_STEP).round() as i32
}

fn lower_edge(cell: i32) -> f64 {
    if cell == grid_cell(0.0) {
        return 0.0;
    }
    let odds = ((f64::from(cell) - 0.5) * GRID_STEP).exp();
    rounded(odds / (1.0 + odds), 8)
}

/// Of two points that are equally near, the one that finds more; of two that find as much, the first.
fn nearest(points: &[(f64, f64)], wanted: f64) -> Option<(f64, f64)> {
    let distance = |&(_, recall): &(f64, f64)| (recall - wanted - 1e-9).abs();
    let nearer = |a: &(f64, f64), b: &(f64, f64)| distance(a).total_cmp(&distance(b));
    points.iter().copied().min_by(nearer)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn risks(risks: &[f64]) -> Probabilities {
        Probabilities::new(2, risks.iter().flat_map(|&p| [1.0 - p, p]).collect())
    }

    #[test]
    fn a_threshold_finds_the_share_that_was_asked_for() {
        let predicted = risks(&[0.9, 0.7, 0.6, 0.4, 0.3, 0.2, 0.0]);
        let truth = Probabilities::from_codes(2, &[1, 1, 0, 1, 1, 0, 1]);
        let curves = RecallCurves::new(&predicted, &truth);
        let labels = |recall| curves.decision(1, recall).unwrap().labels(&predicted);
        assert_eq!(labels(0.4), [1, 1, 0, 0, 0, 0, 0]);
        assert_eq!(labels(0.8), [1, 1, 1, 1, 1, 0, 0]);
        assert_eq!(labels(1.0), [1; 7]);
    }

    #[test]
    fn soft_truth_counts_each_row_by_its_probability() {
        let predicted = risks(&[0.6, 0.2, 0.1, 0.1]);
        let decision = RecallCurves::new(&predicted, &predicted).decision(1, 0.8);
        assert_eq!(decision.unwrap().labels(&predicted), [1, 1, 0, 0]);
    }

    #[test]
    fn a_threshold_that_the_model_never_reaches_is_dropped() {
        let truth = Probabilities::from_codes(2, &[1, 1]);
        let (of_folds, constant) = (risks(&[0.06, 0.05]), risks(&[0.04, 0.04]));
        let mut curves = RecallCurves::new(&of_folds, &truth);
        curves.keep_within(&RecallCurves::new(&constant, &truth));
        assert_eq!(curves.decision(1, 0.5).unwrap().labels(&constant), [1, 1]);
    }

    #[test]
    fn a_class_without_cases_has_no_curve() {
        let truth = Probabilities::from_codes(2, &[0]);
        assert_eq!(
            RecallCurves::new(&risks(&[0.5]), &truth).decision(1, 0.8),
            None
        );
    }
}
