//! Telling, from its answers alone, which of our own learners a trainee resembles.

use learners::{Binned, Learner, SoftTargets, distilled};
use rayon::prelude::*;
use table::Dataset;

use crate::TeachError;

/// After this many examples, the learners that are far behind are not tried again.
const EXAMPLES_TO_TELL: usize = 40;
const FINALISTS: usize = 3;
/// A learner is not tried once a single fit would take more work than this, unless it is the quickest.
const MAX_WORK: usize = 50_000_000;

/// A learner that stands in for the trainee.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Surrogate {
    Learner(Learner),
    /// Two-way splits until every leaf is pure, as most other libraries grow a tree.
    UnprunedTree,
}

impl Surrogate {
    /// Its answers to the test after learning `examples`.
    pub fn answers(self, examples: &Dataset, test: &Dataset) -> Result<Vec<u32>, TeachError> {
        Ok(match self {
            Self::Learner(learner) => learner.fit(examples, 0)?.predict(test.table()),
            Self::UnprunedTree => {
                let targets = SoftTargets::from_labels(examples.codes(), examples.classes().len());
                let params = distilled::Params {
                    max_leaves: examples.rows().min(1_000),
                    leaf_cost: 0.0,
                };
                let binned = Binned::with_bins(examples.table(), 127);
                distilled::fit(&binned, &targets, &params).predict(test.table())
            }
        })
    }

    /// Roughly the work of one call of `answers`, in table cells handled by C4.5. Counting work
    /// instead of timing it keeps a lesson the same on every machine.
    pub fn work(self, examples: usize, test: &Dataset) -> usize {
        let (columns, classes) = (test.table().schema().len(), test.classes().len().max(2));
        let (fitting, answering) = (examples * columns, test.rows());
        let comparisons = examples * answering * (columns + 4);
        let Self::Learner(learner) = self else {
            return 6 * fitting + answering / 4;
        };
        match learner {
            Learner::C45 => fitting + answering / 4,
            Learner::Scorecard => (fitting * 4 + answering * columns / 16) * classes,
            Learner::Ib2 => fitting + answering + comparisons / 2_000,
            Learner::Svm => 10 * fitting + answering + comparisons / 200,
            Learner::Indie => 20 * fitting + answering,
            Learner::Forest | Learner::Lid => 20 * (fitting + 10 * examples) + 10 * answering,
            Learner::Boosted | Learner::SelfDistilled => {
                (40 * (fitting + 10 * examples) + 20 * answering) * (classes - 1)
            }
        }
    }
}

/// The surrogates that are still in the running.
pub struct Candidates(Vec<Surrogate>);

impl Candidates {
    /// Boosted trees stand in for the self-distilled learner too, which fits them many times over.
    pub fn all() -> Self {
        let learners = Learner::ALL
            .into_iter()
            .filter(|&it| it != Learner::SelfDistilled);
        Self(
            learners
                .map(Surrogate::Learner)
                .chain([Surrogate::UnprunedTree])
                .collect(),
        )
    }

    /// The surrogate that, given the same examples, best predicts the trainee's `answers`, with
    /// its [`similarity`]. The one listed first wins a tie.
    pub fn most_similar(
        &mut self,
        answers: &[u32],
        examples: &Dataset,
        test: &Dataset,
    ) -> (Surrogate, f64) {
        self.0
            .retain(|surrogate| surrogate.work(examples.rows(), test) <= MAX_WORK);
        if self.0.is_empty() {
            self.0.push(Surrogate::Learner(Learner::C45));
        }
        let compare = |&surrogate: &Surrogate| {
            // A learner that refuses the examples is not the one that has just learned them.
            let ours = surrogate.answers(examples, test).ok()?;
            Some((surrogate, similarity(&ours, answers, test.codes())))
        };
        let mut ranking: Vec<(Surrogate, f64)> = self.0.par_iter().filter_map(compare).collect();
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = ranking.first().copied();
        let best = best.unwrap_or((Surrogate::Learner(Learner::C45), 0.0));
        // A trainee that still gives one class for everything could be anything.
        let tells = answers.iter().any(|answer| *answer != answers[0]);
        if examples.rows() >= EXAMPLES_TO_TELL && tells {
            let finalists = if best.1 == 1.0 { 1 } else { FINALISTS };
            self.0 = ranking.iter().take(finalists).map(|it| it.0).collect();
        }
        best
    }
}

/// Of the questions that either learner gets wrong, the share that both answer alike.
fn similarity(ours: &[u32], theirs: &[u32], classes: &[u32]) -> f64 {
    let rows = || ours.iter().zip(theirs).zip(classes);
    let telling = rows().filter(|((ours, theirs), class)| ours != class || theirs != class);
    let differing = rows().filter(|((ours, theirs), _)| ours != theirs);
    1.0 - differing.count() as f64 / telling.count().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::similarity;

    #[test]
    fn only_mistakes_tell_learners_apart() {
        assert_eq!(similarity(&[0, 0, 1, 1], &[0, 0, 1, 0], &[0; 4]), 0.5);
        assert_eq!(similarity(&[0; 4], &[0; 4], &[0; 4]), 1.0);
    }
}
