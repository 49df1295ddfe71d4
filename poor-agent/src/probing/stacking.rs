//! Calibrating and weighing some models' scores by the own cases.
//!
//! The probabilities are `softmax(intercepts + Σ weight × scores)`: Platt scaling, for several
//! models and classes. A few cases cannot settle these numbers, so each has a prior, and the fit
//! is the posterior's mode.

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

/// One model's scores for the cases: a row of classes for each, on the scale of log-odds.
pub struct Expert<'a> {
    pub scores: &'a [f64],
    pub prior: Prior,
}

/// A fitted combination.
#[derive(Debug, Clone, PartialEq)]
pub struct Stack {
    pub weights: Vec<f64>,
    pub intercepts: Vec<f64>,
}

impl Stack {
    /// Each intercept has a normal prior around its entry in `intercepts`, with this `spread`.
    pub fn fit(experts: &[Expert], truth: &[u32], intercepts: &[f64], spread: f64) -> Self {
        let scores: Vec<&[f64]> = experts.iter().map(|expert| expert.scores).collect();
        let mut stack = Self {
            weights: experts.iter().map(|expert| expert.prior.median).collect(),
            intercepts: intercepts.to_vec(),
        };
        // Fisher scoring on one weight at a time and then on the intercepts. The latter move
        // together, so they take half steps.
        for _ in 0..SWEEPS {
            for (at, expert) in experts.iter().enumerate() {
                let fitted = stack.probabilities(&scores, truth.len());
                stack.weights[at] *= weight_step(expert, stack.weights[at], &fitted, truth).exp();
            }
            let fitted = stack.probabilities(&scores, truth.len());
            for (class, intercept) in stack.intercepts.iter_mut().enumerate() {
                let mut curvature = spread.powi(-2);
                let mut slope = (intercepts[class] - *intercept) * curvature;
                for (row, &actual) in fitted.iter().zip(truth) {
                    slope += f64::from(actual as usize == class) - row[class];
                    curvature += row[class] * (1.0 - row[class]);
                }
                *intercept += (slope / curvature / 2.0).clamp(-1.0, 1.0);
            }
        }
        stack
    }

    /// From each expert's scores for the same `rows`.
    pub fn probabilities(&self, scores: &[&[f64]], rows: usize) -> Probabilities {
        let mut totals = self.intercepts.repeat(rows);
        for (scores, weight) in scores.iter().zip(&self.weights) {
            (totals.iter_mut().zip(*scores)).for_each(|(total, score)| *total += weight * score);
        }
        Probabilities::from_scores(self.intercepts.len(), totals)
    }
}

/// The step in the logarithm of one weight.
fn weight_step(expert: &Expert, weight: f64, fitted: &Probabilities, truth: &[u32]) -> f64 {
    let mut curvature = expert.prior.spread.powi(-2);
    let mut slope = (expert.prior.median / weight).ln() * curvature;
    let rows = expert.scores.chunks(fitted.classes()).zip(fitted.iter());
    for ((scores, row), &class) in rows.zip(truth) {
        let moment =
            |power| -> f64 { scores.iter().zip(row).map(|(s, p)| p * s.powi(power)).sum() };
        let (mean, square) = (moment(1), moment(2));
        slope += weight * (scores[class as usize] - mean);
        curvature += weight * weight * (square - mean * mean);
    }
    (slope / curvature).clamp(-0.5, 0.5)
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

    #[test]
    fn many_cases_give_the_observed_risks() {
        // One case in four is a yes at score -1, and one in two at score 1.
        let scores = [[0.0, -1.0].repeat(4), [0.0, 1.0].repeat(4)].concat();
        let expert = Expert {
            scores: &scores,
            prior: VAGUE,
        };
        let stack = Stack::fit(&[expert], &[0, 0, 0, 1, 0, 0, 1, 1], &[0.0, 0.0], 100.0);
        let risks = stack.probabilities(&[&scores], 8).of_class(1);
        assert!((risks[0] - 0.25).abs() < 1e-3 && (risks[7] - 0.5).abs() < 1e-3);
        assert!((deviation(&scores, 2) - 1.0).abs() < 1e-12);
    }

    #[test]
    fn no_cases_give_the_prior() {
        let expert = Expert {
            scores: &[],
            prior: VAGUE,
        };
        let stack = Stack::fit(&[expert], &[], &[0.0, -2.0], 1.0);
        assert_eq!(
            (stack.weights, stack.intercepts),
            (vec![0.3], vec![0.0, -2.0])
        );
    }
}
