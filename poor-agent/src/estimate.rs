//! Judging a way of learning by own cases that it did not learn from.

use rand::RngExt;
use serde::Serialize;
use table::holdout::HeldOut;
use table::random::seeded;
use table::score::{auc, brier, squared_error, wilson};
use table::{Dataset, Labels, Probabilities, UNKNOWN, argmax};

/// The level of the one-sided test behind [`Verdict::Helped`].
const LEVEL: f64 = 0.05;
const SIGN_FLIPS: usize = 2_000;
/// With fewer cases outside the commonest class, no test can tell two models apart.
const FEWEST_OTHER_CASES: usize = 5;
/// A gain of less than this share of the error is too small to call help.
const SLIGHT_GAIN: f64 = 0.05;

/// What a model says about one row.
#[derive(Debug, Clone)]
pub struct Answer {
    pub probabilities: Vec<f64>,
    /// The class under the decision rule, or [`UNKNOWN`].
    pub class: u32,
}

impl Answer {
    pub fn each(probabilities: &Probabilities, classes: Vec<u32>) -> Vec<Self> {
        let answer = |(row, class): (&[f64], u32)| Self {
            probabilities: row.to_vec(),
            class,
        };
        probabilities.iter().zip(classes).map(answer).collect()
    }
}

/// How well one way of learning does on the held-out cases.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Estimate {
    /// The share of the cases that got their true class.
    pub accuracy: f64,
    /// Wilson's 95% interval of the accuracy.
    pub interval: (f64, f64),
    /// The mean of the classes' recalls.
    pub balanced_accuracy: f64,
    /// The mean squared error of the probabilities; lower is better.
    pub brier: f64,
    /// The area under the ROC curve, for two classes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc: Option<f64>,
}

impl Estimate {
    fn of(truth: &Labels, answers: &[u32], probabilities: &Probabilities) -> Self {
        let mut right = vec![0; truth.classes.len()];
        for (&class, _) in truth.codes.iter().zip(answers).filter(|(a, b)| a == b) {
            right[class as usize] += 1;
        }
        let by_class = right.iter().zip(truth.counts());
        let recall =
            |(&right, rows): (&usize, usize)| (rows > 0).then(|| right as f64 / rows as f64);
        let recalls: Vec<f64> = by_class.filter_map(recall).collect();
        let (right, rows): (usize, usize) = (right.iter().sum(), truth.codes.len());
        let risks = (probabilities.classes() == 2).then(|| probabilities.of_class(1));
        let is_second = truth.codes.iter().map(|&class| class == 1);
        Self {
            accuracy: right as f64 / rows.max(1) as f64,
            interval: wilson(right, rows),
            balanced_accuracy: recalls.iter().sum::<f64>() / recalls.len().max(1) as f64,
            brier: brier(probabilities, &truth.codes),
            auc: risks.and_then(|risks| auc(risks.into_iter().zip(is_second))),
        }
    }
}

/// What one way of learning said about cases that it had not learned from.
#[derive(Debug, Clone)]
pub struct Predictions {
    /// The cases' true classes.
    pub truth: Labels,
    /// The answers under the decision rule, in the same classes.
    pub answers: Labels,
    /// The probabilities behind them.
    pub probabilities: Probabilities,
}

impl Predictions {
    /// From the answer that `pick` takes for each held-out case.
    pub(crate) fn new<T>(
        cases: &Dataset,
        held_out: &HeldOut<Vec<(usize, T)>>,
        pick: impl Fn(&T) -> &Answer,
    ) -> Self {
        let positions: Vec<usize> = held_out.iter().map(|(case, _)| *case).collect();
        let answers = || held_out.iter().map(|(_, answers)| pick(answers));
        let values = answers().flat_map(|answer| answer.probabilities.iter().copied());
        Self {
            truth: cases.labels().take(&positions),
            answers: Labels {
                classes: cases.classes().clone(),
                codes: answers().map(|answer| answer.class).collect(),
            },
            probabilities: Probabilities::new(cases.classes().len(), values.collect()),
        }
    }

    /// Its scores.
    pub fn estimate(&self) -> Estimate {
        Estimate::of(&self.truth, &self.answers.codes, &self.probabilities)
    }

    /// The scores of always giving the commonest class, and the classes' shares as probabilities.
    pub fn commonest(&self) -> Estimate {
        let (counts, rows) = (self.truth.counts(), self.truth.codes.len());
        let weights: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
        let shares = Probabilities::from_weights(counts.len(), weights.repeat(rows));
        Estimate::of(&self.truth, &vec![argmax(&counts); rows], &shares)
    }

    pub(crate) fn squared_errors(&self) -> Vec<f64> {
        let cases = self.probabilities.iter().zip(&self.truth.codes);
        cases
            .map(|(row, &class)| squared_error(row, class))
            .collect()
    }

    pub(crate) fn mistakes(&self) -> Vec<f64> {
        let cases = self.answers.codes.iter().zip(&self.truth.codes);
        let mistake = |(&answer, &class): (&u32, &u32)| answer == UNKNOWN || answer != class;
        cases.map(mistake).map(f64::from).collect()
    }
}

/// Distilling smooths the own model, which can beat learning alone by itself. So a gain is put down
/// to the members only if they are this likely to be useful.
const ENOUGH_TRUST: f64 = 0.8;

/// Whether asking beat learning alone, judged case by case on the held-out cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Ahead by more than chance gives in one run of twenty.
    Helped,
    /// Ahead, but the cases are too few to rule out chance.
    MayHaveHelped,
    /// Not ahead, but the cases are too few to rule out a real gain.
    TooFewCases,
    /// The cases rule out all but a slight gain, or no member did better than chance.
    DidNotHelp,
}

impl Verdict {
    /// From each case's loss with the members' help and without it. `trust` is the chance that the
    /// members are useful, or 0 if none was heard.
    pub(crate) fn new(asking: &[f64], alone: &[f64], truth: &Labels, trust: f64) -> Self {
        let commonest = truth.counts().into_iter().max().unwrap_or(0);
        if truth.codes.len() - commonest < FEWEST_OTHER_CASES {
            return Self::TooFewCases;
        }
        let gains = |margin: f64| -> Vec<f64> {
            let gain = |(asking, alone): (&f64, &f64)| (1.0 - margin) * alone - asking;
            asking.iter().zip(alone).map(gain).collect()
        };
        let shortfalls: Vec<f64> = gains(SLIGHT_GAIN).iter().map(|gain| -gain).collect();
        if trust == 0.0 {
            Self::DidNotHelp
        } else if trust >= ENOUGH_TRUST && p_value(&gains(0.0)) <= LEVEL {
            Self::Helped
        } else if p_value(&shortfalls) <= LEVEL {
            Self::DidNotHelp
        } else if gains(0.0).iter().sum::<f64>() > 0.0 {
            Self::MayHaveHelped
        } else {
            Self::TooFewCases
        }
    }
}

/// Fisher's paired randomisation test: how often random signs give a sum as high as this one.
fn p_value(gains: &[f64]) -> f64 {
    let mut random = seeded(0, 0);
    // The sum is no lower after a flip exactly when the flipped gains add up to nothing or less.
    let mut is_as_high = || gains.iter().filter(|_| random.random()).sum::<f64>() <= 0.0;
    let as_high = (0..SIGN_FLIPS).filter(|_| is_as_high()).count();
    (as_high + 1) as f64 / (SIGN_FLIPS + 1) as f64
}

#[cfg(test)]
mod tests {
    use table::Names;

    use super::*;

    fn truth(yes: usize, rows: usize) -> Labels {
        Labels {
            classes: Names::from_iter(["no", "yes"]),
            codes: (0..rows).map(|row| u32::from(row < yes)).collect(),
        }
    }

    #[test]
    fn three_wins_to_none_prove_nothing_and_six_do() {
        let verdict = |wins: usize, trust| {
            let alone: Vec<f64> = (0..40).map(|case| f64::from(case < wins)).collect();
            Verdict::new(&[0.0; 40], &alone, &truth(20, 40), trust)
        };
        assert!((p_value(&[1.0; 3]) - 0.125).abs() < 0.02);
        assert_eq!(verdict(3, 1.0), Verdict::MayHaveHelped);
        assert_eq!(verdict(6, 1.0), Verdict::Helped);
        assert_eq!(verdict(6, 0.5), Verdict::MayHaveHelped);
    }

    #[test]
    fn a_few_cases_are_not_taken_to_show_that_asking_did_not_help() {
        let (worse, better) = ([[1.0].as_slice(), &[0.0; 39]].concat(), [0.0; 40]);
        let verdict = |asking: &[f64], yes| Verdict::new(asking, &better, &truth(yes, 40), 1.0);
        assert_eq!(verdict(&worse, 20), Verdict::TooFewCases);
        assert_eq!(verdict(&[1.0; 40], 2), Verdict::TooFewCases);
        assert_eq!(verdict(&[1.0; 40], 20), Verdict::DidNotHelp);
    }
}
