//! Several theories that vote, as in Puertas and Armengol.

use table::Table;

use crate::chunks::in_chunks;
use crate::rules::{CHUNK_ROWS, Coverage, Theory, single};

/// Sums that differ by less than this are tied, whatever the order of their terms.
pub const TIE: f64 = 1e-9;

/// Voters, and a way to combine their proposals.
#[derive(Debug, Clone, PartialEq)]
pub struct Committee {
    /// One for each member's theory.
    pub voters: Vec<Voter>,
    /// How their proposals become an answer.
    pub aggregation: Aggregation,
}

/// A voter proposes every class that its theory covers a row with.
#[derive(Debug, Clone, PartialEq)]
pub struct Voter {
    /// The member that it stands for.
    pub name: String,
    /// Its rules.
    pub theory: Theory,
    /// By class.
    pub confidence: Vec<f64>,
}

/// How proposals become an answer.
#[derive(Debug, Clone, PartialEq)]
pub enum Aggregation {
    /// The paper's steps: the class that most voters propose, and among equals the one with the
    /// highest summed confidence.
    Majority,
    /// Of the classes proposed, the one with the highest summed confidence.
    Confidence,
    /// The class with the highest sum of its bias and `weights[voter][class proposed][class]`.
    Combiner {
        /// By voter, by the class proposed, and by class.
        weights: Vec<Vec<Vec<f64>>>,
        /// By class.
        bias: Vec<f64>,
    },
    /// The paper's steps when exactly one class has a strict majority of the voters; otherwise
    /// this theory's single answer, and failing that the paper's steps.
    Arbiter(Theory),
}

/// What the voters say for one class.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Votes {
    /// The class.
    pub class: u32,
    /// How many propose it.
    pub voters: usize,
    /// The sum of their confidence in it.
    pub confidence: f64,
}

impl Committee {
    /// The classes still tied for each row: none is no answer, several are multiple answers.
    pub fn candidates(&self, table: &Table) -> Vec<Vec<u32>> {
        self.decide(table, |_, candidates| candidates)
    }

    /// The one candidate for each row, or [`table::UNKNOWN`].
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        self.decide(table, |_, candidates| single(&candidates))
    }

    /// The voters' theories, then the arbiter's.
    pub fn theories(&self) -> impl Iterator<Item = &Theory> {
        let arbiter = match &self.aggregation {
            Aggregation::Arbiter(theory) => Some(theory),
            _ => None,
        };
        self.voters.iter().map(|voter| &voter.theory).chain(arbiter)
    }

    /// Gives `outcome` each row's votes and candidates.
    pub fn decide<T: Send>(
        &self,
        table: &Table,
        outcome: impl Fn(&[Votes], Vec<u32>) -> T + Sync,
    ) -> Vec<T> {
        let rules = self.theories().map(|theory| theory.rules.len()).sum();
        in_chunks(table.rows(), CHUNK_ROWS, |rows| {
            let coverage = Coverage::new(table, rows.clone(), rules);
            let covering: Vec<_> = self.theories().map(|t| coverage.classes(t)).collect();
            let decide = |row: usize| {
                let proposals: Vec<&[u32]> = covering.iter().map(|rows| &*rows[row]).collect();
                let votes = self.count(&proposals);
                outcome(&votes, self.aggregate(&proposals, &votes))
            };
            (0..rows.len()).map(decide).collect()
        })
    }

    fn count(&self, proposals: &[&[u32]]) -> Vec<Votes> {
        let mut votes: Vec<Votes> = Vec::new();
        for (voter, classes) in self.voters.iter().zip(proposals) {
            for &class in *classes {
                let place = votes.partition_point(|votes| votes.class < class);
                if votes.get(place).is_none_or(|votes| votes.class != class) {
                    let none = Votes {
                        class,
                        voters: 0,
                        confidence: 0.0,
                    };
                    votes.insert(place, none);
                }
                votes[place].voters += 1;
                votes[place].confidence += voter.confidence[class as usize];
            }
        }
        votes
    }

    fn aggregate(&self, proposals: &[&[u32]], votes: &[Votes]) -> Vec<u32> {
        let most_confident = |least_voters: usize| {
            let backed = votes.iter().filter(|votes| votes.voters >= least_voters);
            highest(backed.map(|votes| (votes.class, votes.confidence)))
        };
        let majority = || most_confident(votes.iter().map(|votes| votes.voters).max().unwrap_or(0));
        match &self.aggregation {
            Aggregation::Majority => majority(),
            Aggregation::Confidence => most_confident(0),
            Aggregation::Combiner { weights, bias } => {
                let mut sums = bias.clone();
                for (weights, classes) in weights.iter().zip(proposals) {
                    for &proposed in *classes {
                        let terms = sums.iter_mut().zip(&weights[proposed as usize]);
                        terms.for_each(|(sum, weight)| *sum += weight);
                    }
                }
                highest((0..).zip(sums.iter().copied()))
            }
            Aggregation::Arbiter(_) => {
                let strict = |votes: &&Votes| 2 * votes.voters > self.voters.len();
                match proposals[self.voters.len()] {
                    [ruling] if votes.iter().filter(strict).count() != 1 => vec![*ruling],
                    _ => majority(),
                }
            }
        }
    }
}

fn highest(scores: impl Iterator<Item = (u32, f64)> + Clone) -> Vec<u32> {
    let best = scores
        .clone()
        .map(|(_, score)| score)
        .fold(f64::MIN, f64::max);
    let tied = scores.filter(|(_, score)| best - score < TIE);
    tied.map(|(class, _)| class).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rule;
    use crate::samples::noisy_mixed;

    fn always(classes: &[u32]) -> Theory {
        let rule = |&class: &u32| Rule {
            class,
            conditions: Vec::new(),
            support: 1,
        };
        Theory {
            rules: classes.iter().map(rule).collect(),
        }
    }

    /// Each voter is the classes that it proposes and its confidence in them.
    fn vote(voters: &[(&[u32], f64)], aggregation: Aggregation) -> Vec<u32> {
        let voter = |&(classes, confidence): &(&[u32], f64)| Voter {
            name: String::new(),
            theory: always(classes),
            confidence: vec![confidence; 3],
        };
        let committee = Committee {
            voters: voters.iter().map(voter).collect(),
            aggregation,
        };
        committee.candidates(noisy_mixed(1, 0).table()).remove(0)
    }

    #[test]
    fn votes_come_before_confidence_unless_confidence_alone_counts() {
        let voters: [(&[u32], f64); 3] = [(&[0], 0.2), (&[0], 0.2), (&[1], 0.9)];
        assert_eq!(vote(&voters, Aggregation::Majority), [0]);
        assert_eq!(vote(&voters, Aggregation::Confidence), [1]);
        assert_eq!(vote(&voters[1..], Aggregation::Majority), [1]);
    }

    #[test]
    fn a_full_tie_gives_several_answers_and_silence_gives_none() {
        assert_eq!(vote(&[(&[2, 0], 0.5)], Aggregation::Majority), [0, 2]);
        assert_eq!(vote(&[(&[], 0.5)], Aggregation::Majority), [0; 0]);
    }

    #[test]
    fn the_arbiter_rules_only_without_a_strict_majority() {
        let voters: [(&[u32], f64); 3] = [(&[0], 0.5), (&[0], 0.5), (&[1], 0.9)];
        assert_eq!(vote(&voters, Aggregation::Arbiter(always(&[2]))), [0]);
        assert_eq!(vote(&voters[1..], Aggregation::Arbiter(always(&[2]))), [2]);
        assert_eq!(
            vote(&voters[1..], Aggregation::Arbiter(always(&[0, 2]))),
            [1]
        );
    }

    #[test]
    fn a_combiner_can_choose_a_class_that_nobody_proposed() {
        let combiner = Aggregation::Combiner {
            weights: vec![vec![vec![0.0, 0.0, 2.0]; 3]],
            bias: vec![1.0, 0.0, 0.0],
        };
        assert_eq!(vote(&[(&[1], 1.0)], combiner.clone()), [2]);
        assert_eq!(vote(&[(&[], 1.0)], combiner), [0]);
    }
}
