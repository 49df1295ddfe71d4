//! Learning from the own cases alone: the baseline, and one voice beside the committee's.

use learners::SoftTargets;
use learners::forest::Forest;
use learners::scorecard::Scorecard;
use table::holdout::Folds;
use table::random::{permutation, seeded};
use table::{Dataset, Probabilities, Table};

use crate::probing::stacking::{Observed, Prior, Stack};

const TREES: usize = 50;
/// More cases than this are sampled, since this model is fitted dozens of times in a run.
const MOST_CASES: usize = 1_000;
const FOLDS: usize = 4;
/// The weight of its scores when nothing else is heard. It is somewhat too sure of itself.
const WEIGHT: Prior = Prior {
    median: 0.8,
    spread: 0.4,
};
/// How far a class's intercept may stray from the logarithm of its share.
pub const INTERCEPT_SPREAD: f64 = 0.5;

/// A logistic regression and a forest, which fail in different ways.
struct Ensemble {
    regression: Scorecard,
    forest: Forest,
    counts: Vec<usize>,
}

impl Ensemble {
    fn fit(cases: &Dataset, seed: u64) -> Self {
        Self {
            regression: Scorecard::fit(cases),
            forest: Forest::fit(cases, TREES, seed),
            counts: cases.labels().counts(),
        }
    }

    /// For each row and class, the logarithm of how much likelier the class is than usual. It is 0
    /// for a class without cases, about which nothing is known.
    fn scores(&self, rows: &Table) -> Vec<f64> {
        // Keeps one learner's certainty from overruling the other's doubt.
        const FLOOR: f64 = 0.05;
        let total = self.counts.iter().sum::<usize>() as f64;
        let linear = self.regression.probabilities(rows).into_values();
        let votes = self.forest.probabilities(rows).into_values();
        let score = |((linear, votes), &count): ((f64, f64), &usize)| {
            let lift = |p: f64| (FLOOR + (1.0 - FLOOR) * p * total / count as f64).ln();
            if count == 0 {
                0.0
            } else {
                (lift(linear) + lift(votes)) / 2.0
            }
        };
        let each = linear
            .into_iter()
            .zip(votes)
            .zip(self.counts.iter().cycle());
        each.map(score).collect()
    }
}

/// A model of the own cases, with the scores that it gives cases that it has not learned from.
pub struct OwnModel {
    ensemble: Ensemble,
    /// The cases that it was fitted to.
    pub cases: Dataset,
    /// Their scores, by cross-validation.
    pub held_out_scores: Vec<f64>,
    /// The logarithm of each class's share, with one more case of each so that none is impossible.
    pub log_shares: Vec<f64>,
    /// Turns its scores into probabilities when no member is heard.
    pub calibration: Stack,
}

impl OwnModel {
    pub fn fit(all: &Dataset, seed: u64) -> Self {
        let mut random = seeded(seed, 2);
        let mut sample = permutation(all.rows(), &mut random);
        sample.truncate(MOST_CASES);
        let (cases, classes) = (all.take(&sample), all.classes().len());
        let Ok(scores) =
            Folds::new(&cases, FOLDS, &mut random).cross_validate(&cases, |training, test| {
                let scores = match training.rows() {
                    0 => vec![0.0; test.rows() * classes],
                    _ => Ensemble::fit(training, seed).scores(test),
                };
                Ok::<_, std::convert::Infallible>(
                    scores.chunks(classes).map(<[f64]>::to_vec).collect(),
                )
            });
        let log_share = |count: usize| ((count + 1) as f64 / (all.rows() + classes) as f64).ln();
        let log_shares: Vec<f64> = all.labels().counts().into_iter().map(log_share).collect();
        let held_out_scores = scores.concat();
        let observed = Observed {
            scores: vec![&held_out_scores],
            classes: &SoftTargets::from_labels(cases.codes(), classes),
            steepness: 1.0,
        };
        Self {
            ensemble: Ensemble::fit(&cases, seed),
            calibration: Stack::fit(&[WEIGHT], &[observed], &log_shares, INTERCEPT_SPREAD),
            held_out_scores,
            log_shares,
            cases,
        }
    }

    /// Each row's score for each class in turn.
    pub fn scores(&self, rows: &Table) -> Vec<f64> {
        self.ensemble.scores(rows)
    }

    /// Its calibrated probabilities when no member is heard.
    pub fn probabilities(&self, rows: &Table) -> Probabilities {
        (self.calibration).probabilities(&[&self.scores(rows)], rows.rows())
    }
}
