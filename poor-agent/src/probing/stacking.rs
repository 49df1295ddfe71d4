//! Calibrating and weighing some models' scores by the own cases.
//!
//! The probabilities are `softmax(intercepts + Σ weight × scores)`: Platt scaling, for several
//! models and classes. A few cases cannot settle these numbers, so each has a prior, and the fit
//! is the posterior's mode.

use learners::SoftTargets;
use table::Probabilities;

const SWEEPS: usize = 25;

/// A log-normal prior on a weight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prior {
    /// The weight when the cases say nothing.
    pub median: f64,
    /// The standard deviation of its logarithm.
    pub spread: f64,
}

/// Rows whose classes are known, as the experts see them.
pub struct Observed<'a> {
    /// Each expert's scores: a row of classes for each row, on the scale of log-odds.
    pub scores: Vec<&'a [f64]>,
    pub classes: &'a SoftTargets,
    /// How many times more steeply than a true class these labels follow the log-odds.
    pub steepness: f64,
}

/// A fitted combination.
#[derive(Debug, Clone, PartialEq)]
pub struct Stack {
    pub weights: Vec<f64>,
    pub intercepts: Vec<f64>,
}

/// The slope and curvature of the log posterior in one number, for a step of Fisher scoring.
#[derive(Clone, Copy)]
struct Derivatives {
    slope: f64,
    curvature: f64,
}

impl Derivatives {
    /// Of a normal prior whose mean lies `offset` above the number.
    fn of_prior(offset: f64, spread: f64) -> Self {
        let curvature = spread.powi(-2);
        let slope = offset * curvature;
        Self { slope, curvature }
    }

    /// Adds a row, whose log-odds for each class move by `effect` with the number.
    fn add(&mut self, fitted: &[f64], actual: &[f32], effect: impl Fn(usize) -> f64) {
        let (mut weight, mut seen, mut mean, mut square) = (0.0, 0.0, 0.0, 0.0);
        for (class, (p, &actual)) in fitted.iter().zip(actual).enumerate() {
            let (effect, actual) = (effect(class), f64::from(actual));
            weight += actual;
            seen += actual * effect;
            mean += p * effect;
            square += p * effect * effect;
        }
        self.slope += seen - weight * mean;
        self.curvature += weight * (square - mean * mean);
    }
}

impl Stack {
    /// Each intercept has a normal prior around its entry in `intercepts`, with this `spread`.
    pub fn fit(priors: &[Prior], observed: &[Observed], intercepts: &[f64], spread: f64) -> Self {
        let mut stack = Self {
            weights: priors.iter().map(|prior| prior.median).collect(),
            intercepts: intercepts.to_vec(),
        };
        for _ in 0..SWEEPS {
            for (expert, prior) in priors.iter().enumerate() {
                stack.improve_weight(expert, prior, observed);
            }
            stack.improve_intercepts(intercepts, spread, observed);
        }
        stack
    }

    /// One step in the logarithm of an expert's weight.
    fn improve_weight(&mut self, expert: usize, prior: &Prior, observed: &[Observed]) {
        let weight = self.weights[expert];
        let mut sum = Derivatives::of_prior((prior.median / weight).ln(), prior.spread);
        for rows in observed {
            let scores = rows.scores[expert].chunks(self.intercepts.len());
            for (row, (fitted, scores)) in self.fitted(rows).iter().zip(scores).enumerate() {
                let effect = |class: usize| rows.steepness * weight * scores[class];
                sum.add(fitted, rows.classes.row(row), effect);
            }
        }
        self.weights[expert] *= (sum.slope / sum.curvature).clamp(-0.5, 0.5).exp();
    }

    /// The intercepts move together, so each takes half a step.
    fn improve_intercepts(&mut self, means: &[f64], spread: f64, observed: &[Observed]) {
        let of_prior = |(mean, now): (&f64, &f64)| Derivatives::of_prior(mean - now, spread);
        let mut sums: Vec<_> = means.iter().zip(&self.intercepts).map(of_prior).collect();
        for rows in observed {
            for (row, fitted) in self.fitted(rows).iter().enumerate() {
                let actual = rows.classes.row(row);
                let weight: f32 = actual.iter().sum();
                for ((sum, &p), &actual) in sums.iter_mut().zip(fitted).zip(actual) {
                    let effect = |other: usize| rows.steepness * f64::from(other == 0);
                    sum.add(&[p, 1.0 - p], &[actual, weight - actual], effect);
                }
            }
        }
        for (intercept, sum) in self.intercepts.iter_mut().zip(sums) {
            *intercept += (sum.slope / sum.curvature / 2.0).clamp(-1.0, 1.0);
        }
    }

    /// From each expert's scores for the same `rows`.
    pub fn probabilities(&self, scores: &[&[f64]], rows: usize) -> Probabilities {
        Probabilities::from_scores(self.intercepts.len(), self.log_odds(scores, rows))
    }

    pub fn log_likelihood(&self, rows: &Observed) -> f64 {
        let fitted = self.fitted(rows);
        let of_row = |(row, fitted): (usize, &[f64])| -> f64 {
            let each = fitted.iter().zip(rows.classes.row(row));
            (each.map(|(p, &weight)| f64::from(weight) * p.max(f64::MIN_POSITIVE).ln())).sum()
        };
        fitted.iter().enumerate().map(of_row).sum()
    }

    fn fitted(&self, rows: &Observed) -> Probabilities {
        let mut log_odds = self.log_odds(&rows.scores, rows.classes.rows());
        log_odds.iter_mut().for_each(|it| *it *= rows.steepness);
        Probabilities::from_scores(self.intercepts.len(), log_odds)
    }

    fn log_odds(&self, scores: &[&[f64]], rows: usize) -> Vec<f64> {
        let mut totals = self.intercepts.repeat(rows);
        for (scores, weight) in scores.iter().zip(&self.weights) {
            (totals.iter_mut().zip(*scores)).for_each(|(total, score)| *total += weight * score);
        }
        totals
    }
}

/// How much scores vary between rows. For two classes it is the standard deviation of the log-odds.
pub fn deviation(scores: &[f64], classes: usize) -> f64 {
    let rows = (scores.len() / classes).max(1) as f64;
    let of_class = |class| scores.iter().skip(class).step_by(classes).sum::<f64>() / rows;
    let means: Vec<f64> = (0..classes).map(of_class).collect();
    let squares = |row: &[f64]| -> f64 {
        let centred = || row.iter().zip(&means).map(|(score, mean)| score - mean);
        let level = centred().sum::<f64>() / classes as f64;
        centred().map(|score| (score - level).powi(2)).sum()
    };
    let total: f64 = scores.chunks(classes).map(squares).sum();
    (2.0 * total / rows / (classes.max(2) - 1) as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    const VAGUE: Prior = Prior {
        median: 0.3,
        spread: 100.0,
    };

    /// One row in four is a yes at score -1, and one in two at score 1.
    fn fitted_risks(steepness: f64) -> Vec<f64> {
        let scores = [[0.0, -1.0].repeat(4), [0.0, 1.0].repeat(4)].concat();
        assert!((deviation(&scores, 2) - 1.0).abs() < 1e-12);
        let observed = Observed {
            scores: vec![&scores],
            classes: &SoftTargets::from_labels(&[0, 0, 0, 1, 0, 0, 1, 1], 2),
            steepness,
        };
        let stack = Stack::fit(&[VAGUE], &[observed], &[0.0, 0.0], 100.0);
        stack.probabilities(&[&scores], 8).of_class(1)
    }

    #[test]
    fn many_cases_give_the_observed_risks() {
        let risks = fitted_risks(1.0);
        assert!((risks[0] - 0.25).abs() < 1e-3 && (risks[7] - 0.5).abs() < 1e-3);
    }

    #[test]
    fn labels_that_are_twice_as_steep_give_the_square_root_of_their_odds() {
        let risks = fitted_risks(2.0);
        let expected = 1.0 / (1.0 + 3.0_f64.sqrt());
        assert!((risks[0] - expected).abs() < 1e-3 && (risks[7] - 0.5).abs() < 1e-3);
    }

    #[test]
    fn no_cases_give_the_prior() {
        let stack = Stack::fit(&[VAGUE], &[], &[0.0, -2.0], 1.0);
        assert_eq!(
            (stack.weights, stack.intercepts),
            (vec![0.3], vec![0.0, -2.0])
        );
    }
}
