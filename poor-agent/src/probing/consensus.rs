//! Turning the members' labels into one belief about each probe, without knowing the truth.
//!
//! This is Dawid and Skene's model of annotators, cut down to one number for each member and
//! class. On a row of class `k` a member knows the answer with probability `competence[k]`, and
//! otherwise guesses as it usually answers. So a member's silence on a class that it never gives
//! is no evidence against that class.

use table::{Probabilities, UNKNOWN};

/// Rounds of expectation and maximisation. The estimates barely move after the third.
const ITERATIONS: usize = 4;
/// No member's word is final, however well it agrees with the others.
const HIGHEST_COMPETENCE: f64 = 0.9;

/// One member's way of answering.
#[derive(Debug, Clone, PartialEq)]
pub struct Annotator {
    /// The share of its answers that each class has.
    pub frequencies: Vec<f64>,
    /// By class, how often it knows the answer rather than guesses.
    pub competence: Vec<f64>,
}

impl Annotator {
    /// A member that is equally competent in each class that it ever gives.
    pub fn assumed(answers: &[u32], classes: usize, competence: f64) -> Self {
        let frequencies = frequencies(answers, classes);
        let of_class = |&share: &f64| if share > 0.0 { competence } else { 0.0 };
        Self {
            competence: frequencies.iter().map(of_class).collect(),
            frequencies,
        }
    }

    /// Competence is the member's recall of the believed class, corrected for chance.
    fn estimated(answers: &[u32], beliefs: &Probabilities) -> Self {
        let frequencies = frequencies(answers, beliefs.classes());
        let (mut given, mut due) = (vec![0.0; frequencies.len()], vec![1.0; frequencies.len()]);
        for (&answer, belief) in answers.iter().zip(beliefs.iter()) {
            if answer != UNKNOWN {
                given[answer as usize] += belief[answer as usize];
                due.iter_mut().zip(belief).for_each(|(due, p)| *due += p);
            }
        }
        let of_class = |(class, &chance): (usize, &f64)| {
            let above_chance = (given[class] / due[class] - chance) / (1.0 - chance).max(1e-9);
            above_chance.clamp(0.0, HIGHEST_COMPETENCE)
        };
        Self {
            competence: frequencies.iter().enumerate().map(of_class).collect(),
            frequencies,
        }
    }

    /// The chance of this answer on a row of this class.
    pub fn likelihood(&self, answer: usize, class: usize) -> f64 {
        let knows = self.competence[class];
        knows * f64::from(answer == class) + (1.0 - knows) * self.frequencies[answer]
    }

    /// Its competence in the class that it gives, on average over its answers.
    pub fn reliability(&self) -> f64 {
        let by_class = self.frequencies.iter().zip(&self.competence);
        by_class.map(|(share, competence)| share * competence).sum()
    }
}

/// What some members say together.
pub struct Consensus {
    pub annotators: Vec<Annotator>,
    /// A belief for each probe.
    pub beliefs: Probabilities,
}

impl Consensus {
    /// Each member's `answers` cover the first of the `probes`. Members make the same mistakes,
    /// so together they count as `independent` reliable members at most.
    pub fn new(answers: &[&[u32]], probes: usize, classes: usize, independent: f64) -> Self {
        let assume = |answers: &&[u32]| Annotator::assumed(answers, classes, 0.5);
        let mut annotators: Vec<Annotator> = answers.iter().map(assume).collect();
        // One or two members cannot tell who is right.
        let members = answers.iter().filter(|answers| !answers.is_empty()).count();
        for _ in 0..if members > 2 { ITERATIONS } else { 0 } {
            let beliefs = posterior(answers, &annotators, probes, classes, 1.0);
            let estimate = |answers: &&[u32]| Annotator::estimated(answers, &beliefs);
            annotators = answers.iter().map(estimate).collect();
        }
        let strongest = |annotator: &Annotator| annotator.reliability().powi(2);
        let voices: f64 = annotators.iter().map(strongest).sum();
        let power = independent / voices.max(0.25);
        Self {
            beliefs: posterior(answers, &annotators, probes, classes, power),
            annotators,
        }
    }
}

/// Bayes' rule from an even prior, with the likelihood raised to `power`.
fn posterior(
    answers: &[&[u32]],
    annotators: &[Annotator],
    probes: usize,
    classes: usize,
    power: f64,
) -> Probabilities {
    let mut scores = vec![0.0; probes * classes];
    for (answers, annotator) in answers.iter().zip(annotators) {
        // Both are relative to a pure guess, which is as likely under every class.
        let unnamed = |knows: &f64| power * (1.0 - knows).ln();
        let unnamed: Vec<f64> = annotator.competence.iter().map(unnamed).collect();
        let named = |class: usize| {
            let guess = annotator.frequencies[class].max(f64::MIN_POSITIVE);
            power * (annotator.likelihood(class, class) / guess).ln() - unnamed[class]
        };
        let named: Vec<f64> = (0..classes).map(named).collect();
        for (&answer, scores) in answers.iter().zip(scores.chunks_mut(classes)) {
            if answer != UNKNOWN {
                scores.iter_mut().zip(&unnamed).for_each(|(s, u)| *s += u);
                scores[answer as usize] += named[answer as usize];
            }
        }
    }
    Probabilities::from_scores(classes, scores)
}

/// Each class's share of the known labels.
pub fn frequencies(labels: &[u32], classes: usize) -> Vec<f64> {
    let mut counts = vec![0.0; classes];
    for &label in labels.iter().filter(|&&label| label != UNKNOWN) {
        counts[label as usize] += 1.0;
    }
    let total = counts.iter().sum::<f64>().max(1.0);
    counts.iter().map(|count| count / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silence_on_a_class_that_a_member_never_gives_does_not_count_against_it() {
        // Its answer 0 has the chances 3/4, 1/4 and 1/2 under the three classes.
        let member = Annotator::assumed(&[0, 1], 3, 0.5);
        let belief = posterior(&[&[0]], &[member], 1, 3, 1.0).into_values();
        for (found, expected) in belief.iter().zip([3.0 / 6.0, 1.0 / 6.0, 2.0 / 6.0]) {
            assert!((found - expected).abs() < 1e-12, "{belief:?}");
        }
    }

    #[test]
    fn a_member_that_agrees_with_nobody_loses_its_voice() {
        let truth: Vec<u32> = (0..400).map(|probe| probe % 2).collect();
        let noise: Vec<u32> = (0..400).map(|probe| probe / 2 % 2).collect();
        let consensus = Consensus::new(&[&truth, &truth, &noise], 400, 2, 1.0);
        assert!(consensus.annotators[0].reliability() > 0.8);
        assert!(consensus.annotators[2].reliability() < 0.05);
        assert_eq!(consensus.beliefs.most_probable(), truth);
    }
}
