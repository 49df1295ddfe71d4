//! Whether a member knows anything about the own site's rows.
//!
//! A few own cases are weak evidence, so agreement with other members sets the prior odds, and
//! the member's log score on the own cases updates them.

use table::UNKNOWN;

use super::consensus::{Voter, frequencies};

/// A useful member is taken to know this share of its answers and guess the rest, which is modest,
/// as on a noisy outcome.
const USEFUL_COMPETENCE: f64 = 0.35;
/// Agreement at which a member is as likely useful as not, and the log-odds for each unit above.
const EVEN_AGREEMENT: f64 = 0.4;
const ODDS_PER_AGREEMENT: f64 = 12.0;
/// Agreement alone never gives longer log-odds than this.
const LONGEST_ODDS: f64 = 3.0;
/// The log score takes answers as independent and competence as known, so it counts only this much.
const TEMPER: f64 = 0.5;
/// A member is heard if its chance of being useful is at least this share of the best member's.
const LEAST_SHARE_OF_BEST: f64 = 0.3;
/// Nobody is heard if even the best member's chance is below this.
const LEAST_CHANCE: f64 = 0.1;
/// A member that agrees with nobody keeps this much of a vote, since it may know what they do not.
const LEAST_WEIGHT: f64 = 0.2;
/// Each member is compared with this many others, which keeps the work linear in members.
const PEERS: usize = 8;

/// Cohen's kappa of two lists of labels, over the rows that both have a label for.
pub fn kappa(first: &[u32], second: &[u32], classes: usize) -> f64 {
    let (observed, chance, _) = overlap(first, second, classes);
    (observed - chance) / (1.0 - chance).max(f64::EPSILON)
}

/// Kappa as a share of the most that the two lists' class frequencies allow. Members that rank
/// rows alike therefore agree, even if one says yes more often.
fn agreement(first: &[u32], second: &[u32], classes: usize) -> f64 {
    let (observed, chance, most) = overlap(first, second, classes);
    // Where almost no agreement beyond chance is possible, a little proves nothing.
    (observed - chance) / (most - chance).max(0.05)
}

/// The share of equal labels: as observed, as chance would give, and the most that there could be.
fn overlap(first: &[u32], second: &[u32], classes: usize) -> (f64, f64, f64) {
    let known = |(a, b): &(u32, u32)| *a != UNKNOWN && *b != UNKNOWN;
    let pairs = first.iter().copied().zip(second.iter().copied());
    let (first, second): (Vec<u32>, Vec<u32>) = pairs.filter(known).unzip();
    let same = first.iter().zip(&second).filter(|(a, b)| a == b).count();
    let observed = same as f64 / first.len().max(1) as f64;
    let (first, second) = (frequencies(&first, classes), frequencies(&second, classes));
    let sum = |of: fn(f64, f64) -> f64| first.iter().zip(&second).map(|(&a, &b)| of(a, b)).sum();
    (observed, sum(|a, b| a * b), sum(f64::min))
}

/// Each member with its answers, weighted by its agreement with the member most like it.
pub fn voters(answers: &[Vec<u32>], classes: usize) -> Vec<Voter<'_>> {
    let voter = |(answers, agreement): (_, f64)| Voter {
        answers,
        weight: f64::from(!<[u32]>::is_empty(answers)) * agreement.max(LEAST_WEIGHT),
    };
    let each = answers.iter().map(Vec::as_slice);
    each.zip(agreements(answers, classes)).map(voter).collect()
}

/// Each member's agreement with the member most like it. One that stands alone gets the benefit
/// of the doubt.
pub fn agreements(answers: &[Vec<u32>], classes: usize) -> Vec<f64> {
    let of_member = |member: usize| {
        let others = (1..answers.len()).map(|step| &answers[(member + step) % answers.len()]);
        let others = others.filter(|other| !other.is_empty()).take(PEERS);
        let best = others
            .map(|other| agreement(&answers[member], other, classes).max(0.0))
            .reduce(f64::max);
        best.unwrap_or(EVEN_AGREEMENT + LONGEST_ODDS / ODDS_PER_AGREEMENT / 2.0)
    };
    (0..answers.len()).map(of_member).collect()
}

/// A member's chance of being useful, from its agreement with others and its [`log_score`].
pub fn chance(agreement: f64, log_score: f64) -> f64 {
    let prior_odds = (ODDS_PER_AGREEMENT * (agreement - EVEN_AGREEMENT)).min(LONGEST_ODDS);
    1.0 / (1.0 + (-prior_odds - TEMPER * log_score).exp())
}

/// Which members are heard, and how far they are believed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trust {
    pub is_heard: Vec<bool>,
    /// The best member's [`chance`], which stands for the chance that the committee is useful.
    pub chance: f64,
}

impl Trust {
    /// From each member's [`chance`].
    pub fn new(chances: &[f64]) -> Self {
        let chance = chances.iter().copied().fold(0.0, f64::max);
        let is_heard = |&it: &f64| chance >= LEAST_CHANCE && it >= LEAST_SHARE_OF_BEST * chance;
        Self {
            is_heard: chances.iter().map(is_heard).collect(),
            chance,
        }
    }
}

/// The log of the Bayes factor: how much better the true classes are foretold by taking these
/// answers as a useful member's than by the classes' shares alone.
pub fn log_score(answers: &[u32], truth: &[u32], classes: usize) -> f64 {
    let guesses = frequencies(answers, classes);
    let likelihood = |answer: usize, class: usize| {
        let knows = if guesses[class] > 0.0 {
            USEFUL_COMPETENCE
        } else {
            0.0
        };
        knows * f64::from(answer == class) + (1.0 - knows) * guesses[answer]
    };
    let shares = frequencies(truth, classes);
    let overall = |answer: usize| -> f64 {
        let by_class = shares.iter().enumerate();
        (by_class.map(|(class, share)| share * likelihood(answer, class))).sum()
    };
    let overall: Vec<f64> = (0..classes).map(overall).collect();
    let answered = answers.iter().zip(truth).filter(|(a, _)| **a != UNKNOWN);
    let gain = |(&answer, &class): (&u32, &u32)| {
        (likelihood(answer as usize, class as usize) / overall[answer as usize]).ln()
    };
    answered.map(gain).sum()
}

/// Whether a [`log_score`] favours chance clearly enough to tell the user: by four to one.
pub fn is_chance(log_score: f64) -> bool {
    log_score < -(4.0_f64.ln())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stricter_member_that_ranks_alike_agrees_fully() {
        assert_eq!(agreement(&[0, 0, 1, 1], &[0, 0, 0, 1], 2), 1.0);
        assert_eq!(agreement(&[0, 0, 1, 1], &[0, 1, 0, 1], 2), 0.0);
    }

    #[test]
    fn a_member_that_agrees_with_nobody_has_the_least_weight() {
        let answers = [[0, 0, 1, 1], [0, 0, 1, 1], [0, 1, 0, 1]].map(Vec::from);
        let weights = voters(&answers, 2).into_iter().map(|voter| voter.weight);
        assert_eq!(Vec::from_iter(weights), [1.0, 1.0, LEAST_WEIGHT]);
    }

    #[test]
    fn members_are_heard_by_their_chance_beside_the_best_ones() {
        assert_eq!(chance(EVEN_AGREEMENT, 0.0), 0.5);
        assert!((chance(EVEN_AGREEMENT, 2.0 * 3.0_f64.ln()) - 0.75).abs() < 1e-12);
        assert_eq!(Trust::new(&[0.9, 0.3, 0.2]).is_heard, [true, true, false]);
        assert_eq!(Trust::new(&[0.2, 0.1]).is_heard, [true, true]);
        assert_eq!(Trust::new(&[0.05, 0.05]).is_heard, [false, false]);
    }

    #[test]
    fn right_answers_gain_and_cases_of_one_class_say_nothing() {
        let close = |found: f64, expected: f64| (found - expected).abs() < 1e-12;
        assert!(close(log_score(&[0, 1], &[0, 1], 2), 2.0 * 1.35_f64.ln()));
        assert!(close(log_score(&[1, 0], &[0, 1], 2), 2.0 * 0.65_f64.ln()));
        assert!(close(log_score(&[0, 1, 1], &[0, 0, 0], 2), 0.0));
    }
}
