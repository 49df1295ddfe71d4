//! Telling, from its answers alone, which of our own learners a trainee resembles.

use learners::Learner;
use learners::student::{SoftTargets, Student};
use rayon::prelude::*;
use table::Dataset;

use crate::TeachError;

/// After this many examples, the learners that are far behind are not tried again.
const EXAMPLES_TO_TELL: usize = 40;
const FINALISTS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StandIn {
    Learner(Learner),
    /// Two-way splits until every leaf is pure, as most other libraries grow a tree.
    UnprunedTree,
}

impl StandIn {
    /// Its answers to the exam after learning `examples`.
    pub fn answers(self, examples: &Dataset, exam: &Dataset) -> Result<Vec<u32>, TeachError> {
        Ok(match self {
            Self::Learner(learner) => learner.fit(examples, 0)?.predict(exam.table()),
            Self::UnprunedTree => {
                let targets = SoftTargets::from_labels(examples.codes(), examples.classes().len());
                Student::new(examples.table())
                    .grow(&targets, examples.rows().min(1_000), 0.1)
                    .predict(exam.table())
            }
        })
    }

    /// Roughly the work of one call of `answers`, in table cells handled by C4.5. Counting work
    /// instead of timing it keeps a lesson the same on every machine.
    pub fn work(self, examples: usize, exam: &Dataset) -> usize {
        let columns = exam.table().schema().len();
        let (fitting, answering) = (examples * columns, exam.rows());
        let comparisons = examples * answering * (columns + 4);
        match self {
            Self::Learner(Learner::C45) => fitting + answering / 4,
            Self::UnprunedTree => 6 * fitting + answering / 4,
            Self::Learner(Learner::Scorecard) => {
                (fitting * 4 + answering * columns / 16) * exam.classes().len().max(2)
            }
            Self::Learner(Learner::Ib2) => fitting + answering + comparisons / 2_000,
            Self::Learner(Learner::Svm) => 10 * fitting + answering + comparisons / 200,
            Self::Learner(Learner::Indie) => 20 * fitting + answering,
            Self::Learner(
                Learner::Forest | Learner::Lid | Learner::Boosted | Learner::SelfDistilled,
            ) => 20 * (fitting + 10 * examples) + 10 * answering,
        }
    }
}

/// The stand-ins still in the running.
pub struct Suspects(Vec<StandIn>);

impl Suspects {
    pub fn all() -> Self {
        Self(
            Learner::ALL
                .into_iter()
                .map(StandIn::Learner)
                .chain([StandIn::UnprunedTree])
                .collect(),
        )
    }

    /// The stand-in that, given the same examples, best predicts the trainee's `answers`, with its
    /// likeness: of the questions that either gets wrong, the share that both answer alike. The
    /// one listed first wins a tie.
    pub fn most_like(
        &mut self,
        answers: &[u32],
        examples: &Dataset,
        exam: &Dataset,
    ) -> Result<(StandIn, f64), TeachError> {
        let compare = |&stand_in: &StandIn| {
            // A learner that refuses the examples is not the one that has just learned them.
            let ours = stand_in.answers(examples, exam).ok()?;
            let rows = || ours.iter().zip(answers).zip(exam.codes());
            let telling = rows()
                .filter(|((ours, theirs), class)| ours != class || theirs != class)
                .count();
            let differing = rows().filter(|((ours, theirs), _)| ours != theirs).count();
            Some((stand_in, 1.0 - differing as f64 / telling.max(1) as f64))
        };
        let mut ranking: Vec<(StandIn, f64)> = self.0.par_iter().filter_map(compare).collect();
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = *ranking.first().ok_or(TeachError::NoExamples)?;
        // A trainee that still gives one class for everything could be anything.
        if examples.rows() >= EXAMPLES_TO_TELL && answers.iter().any(|answer| *answer != answers[0])
        {
            let finalists = if best.1 == 1.0 { 1 } else { FINALISTS };
            self.0 = ranking
                .iter()
                .take(finalists)
                .map(|suspect| suspect.0)
                .collect();
        }
        Ok(best)
    }
}
