//! Turning the members' labels into one belief about each probe, without knowing the truth.
//!
//! This is Luce's choice model. A member names class `k` in proportion to the belief in `k` times
//! its own leaning to `k`. So its silence on a class that it never gives is no evidence against
//! that class, and its vote for a class that it gives to everything is little evidence for it.
//! Where the members lean alike, the belief is each class's share of the votes.

use rayon::prelude::*;
use table::{Probabilities, UNKNOWN};

/// Steps of Hunter's minorise-maximise algorithm for each probe.
const STEPS: usize = 6;
/// The weight of an imagined voter who spreads its vote evenly, beside all the members' 1.
const EVEN_VOTE: f64 = 0.1;

/// One member's answers to the first probes, and how much each counts.
#[derive(Clone, Copy)]
pub struct Voter<'a> {
    pub answers: &'a [u32],
    pub weight: f64,
}

/// A belief for each of the `probes`, raised to the power `sharpness`.
pub fn beliefs(voters: &[Voter], probes: usize, classes: usize, sharpness: f64) -> Probabilities {
    let leanings = leanings(voters, classes);
    let total: f64 = voters.iter().map(|voter| voter.weight).sum();
    let even = (EVEN_VOTE * total).max(f64::MIN_POSITIVE.sqrt());
    let mut beliefs = vec![1.0 / classes as f64; probes * classes];
    let settle = |(probe, belief): (usize, &mut [f64])| {
        let cast = || {
            let answered = voters.iter().zip(&leanings);
            answered.filter_map(move |(voter, leaning)| {
                let answer = *voter.answers.get(probe).filter(|&&it| it != UNKNOWN)?;
                Some((answer as usize, voter.weight, leaning))
            })
        };
        let mut votes = vec![even / classes as f64; classes];
        cast().for_each(|(answer, weight, _)| votes[answer] += weight);
        let mut chances = vec![0.0; classes];
        for _ in 0..STEPS {
            // A class's belief is its votes over the chances that it had to get one.
            chances.fill(even);
            for (_, weight, leaning) in cast() {
                let field: f64 = leaning.iter().zip(&*belief).map(|(l, b)| l * b).sum();
                (chances.iter_mut().zip(leaning)).for_each(|(sum, l)| *sum += weight * l / field);
            }
            let rates = votes
                .iter()
                .zip(&chances)
                .map(|(votes, chances)| votes / chances);
            let sum: f64 = rates.clone().sum();
            (belief.iter_mut().zip(rates)).for_each(|(belief, rate)| *belief = rate / sum);
        }
        belief.iter_mut().for_each(|it| *it = it.powf(sharpness));
    };
    beliefs.par_chunks_mut(classes).enumerate().for_each(settle);
    Probabilities::from_weights(classes, beliefs)
}

/// For each member and class, how often it gives that class, as a share of how often all do.
fn leanings(voters: &[Voter], classes: usize) -> Vec<Vec<f64>> {
    let of_voter = |voter: &Voter| frequencies(voter.answers, classes);
    let mut leanings: Vec<Vec<f64>> = voters.iter().map(of_voter).collect();
    for class in 0..classes {
        let all: f64 = leanings.iter().map(|leaning| leaning[class]).sum();
        for leaning in leanings.iter_mut().filter(|_| all > 0.0) {
            leaning[class] /= all;
        }
    }
    leanings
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

    fn first_belief(answers: &[&[u32]], classes: usize) -> Vec<f64> {
        let voter = |&answers| Voter {
            answers,
            weight: 1.0,
        };
        let voters: Vec<Voter> = answers.iter().map(voter).collect();
        beliefs(&voters, 1, classes, 1.0).into_values()
    }

    #[test]
    fn members_that_lean_alike_give_their_share_of_the_votes() {
        // Three votes to one, and 0.2 to each class from the imagined voter.
        let belief = first_belief(&[&[0, 1], &[0, 1], &[0, 1], &[1, 0]], 2);
        assert!((belief[0] - 3.2 / 4.4).abs() < 1e-12, "{belief:?}");
    }

    #[test]
    fn one_member_that_knows_a_class_outweighs_two_that_never_give_it() {
        let belief = first_belief(&[&[2, 0, 1], &[0, 1], &[0, 1]], 3);
        assert!(belief[2] > belief[0] && belief[0] > belief[1], "{belief:?}");
    }
}
