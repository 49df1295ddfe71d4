//! The ways to settle a vote among theories, two of which are learned.

use learners::indie;
use learners::voting::Aggregation;
use table::random::seeded;

use super::{Evidence, FOLDS};
use crate::AgentError;
use table::holdout::Folds;

/// How the theories' votes are settled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Aggregate {
    /// The paper's three steps: unanimity, majority, then confidence.
    #[default]
    Majority,
    /// Summed confidence alone.
    Confidence,
    /// Learns what each theory's proposal says about the true class.
    Combiner,
    /// Learns one more theory from the cases that get no majority, and lets it decide those.
    Arbiter,
}

/// For one case, the classes that each voter proposes.
type Proposals = Vec<Vec<u32>>;

impl Aggregate {
    pub(super) fn fit(
        self,
        evidence: &Evidence,
        rows: &[usize],
        seed: u64,
    ) -> Result<Aggregation, AgentError> {
        let cases = evidence.cases.take(rows);
        let classes = cases.classes().len();
        // A theory is never wrong about its own cases, so both learn from held-out proposals.
        let proposals = || {
            let folds = Folds::new(&cases, FOLDS, &mut seeded(seed, 2));
            let held_out = folds.validate(&cases, FOLDS, |_, learn_from, problems| {
                let learn_from: Vec<usize> = learn_from.iter().map(|&case| rows[case]).collect();
                let covering: Vec<_> = evidence
                    .voters(&learn_from)
                    .iter()
                    .map(|voter| voter.theory.covering(problems))
                    .collect();
                let of_case = |case: usize| -> Proposals {
                    covering.iter().map(|voter| voter[case].clone()).collect()
                };
                Ok::<_, AgentError>((0..problems.rows()).map(of_case).collect())
            })?;
            Ok::<Vec<Proposals>, AgentError>(
                held_out.iter().map(|(_, each)| each.clone()).collect(),
            )
        };
        Ok(match self {
            Self::Majority => Aggregation::Majority,
            Self::Confidence => Aggregation::Confidence,
            Self::Combiner => combiner(&proposals()?, cases.codes(), classes),
            Self::Arbiter => {
                let proposals = proposals()?;
                let contested: Vec<usize> = (0..cases.rows())
                    .filter(|&case| !has_majority(&proposals[case], classes))
                    .collect();
                let contested = cases.take(&contested);
                Aggregation::Arbiter(indie::induce(contested.table(), contested.codes(), classes))
            }
        })
    }
}

/// A proposal spreads one vote over the classes that turned out true when that voter made it.
fn combiner(proposals: &[Proposals], truths: &[u32], classes: usize) -> Aggregation {
    // Each proposal starts with one imagined case in its favour.
    let own_class = |proposed| {
        (0..classes)
            .map(|class| f64::from(class == proposed))
            .collect()
    };
    let mut weights: Vec<Vec<Vec<f64>>> =
        vec![(0..classes).map(own_class).collect(); proposals.first().map_or(0, Vec::len)];
    let mut bias = vec![0.0; classes];
    for (proposals, &truth) in proposals.iter().zip(truths) {
        for (voter, proposed) in weights.iter_mut().zip(proposals) {
            proposed
                .iter()
                .for_each(|&class| voter[class as usize][truth as usize] += 1.0);
        }
        // Half a vote by class frequency answers the problems that no theory covers.
        bias[truth as usize] += 0.5 / truths.len() as f64;
    }
    for counts in weights.iter_mut().flatten() {
        let total: f64 = counts.iter().sum();
        counts.iter_mut().for_each(|count| *count /= total);
    }
    Aggregation::Combiner { weights, bias }
}

fn has_majority(proposals: &Proposals, classes: usize) -> bool {
    let mut votes = vec![0; classes];
    proposals
        .iter()
        .flatten()
        .for_each(|&class| votes[class as usize] += 1);
    votes
        .iter()
        .filter(|&&votes| 2 * votes > proposals.len())
        .count()
        == 1
}
