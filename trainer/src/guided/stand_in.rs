//! Telling, from its answers alone, which of our own learners a trainee resembles.

use learners::Learner;
use rayon::prelude::*;
use table::Dataset;

use crate::TeachError;

#[derive(Debug, Clone, Copy)]
pub struct StandIn {
    pub learner: Learner,
    /// Of the questions that either gets wrong, the share on which both give the same answer.
    pub likeness: f64,
}

impl StandIn {
    /// Its answers to the exam after learning `examples`.
    pub fn answers(
        learner: Learner,
        examples: &Dataset,
        exam: &Dataset,
    ) -> Result<Vec<u32>, TeachError> {
        Ok(learner.fit(examples, 0)?.predict(exam.table()).codes)
    }
}

/// The learners still in the running.
pub struct StandIns(Vec<Learner>);

impl StandIns {
    pub fn new() -> Self {
        Self(Learner::ALL.to_vec())
    }

    /// The learner that, given the same examples, best predicts the trainee's `answers`. The one
    /// listed first wins a tie.
    pub fn most_like(
        &mut self,
        answers: &[u32],
        examples: &Dataset,
        exam: &Dataset,
    ) -> Result<StandIn, TeachError> {
        let compare = |&learner: &Learner| {
            let ours = StandIn::answers(learner, examples, exam)?;
            let rows = || ours.iter().zip(answers).zip(exam.codes());
            let telling = rows()
                .filter(|((ours, theirs), class)| ours != class || theirs != class)
                .count();
            let differing = rows().filter(|((ours, theirs), _)| ours != theirs).count();
            Ok(StandIn {
                learner,
                likeness: 1.0 - differing as f64 / telling.max(1) as f64,
            })
        };
        let mut stand_ins: Vec<StandIn> = self
            .0
            .par_iter()
            .map(compare)
            .collect::<Result<_, TeachError>>()?;
        stand_ins.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        let best = *stand_ins.first().ok_or(TeachError::NoExamples)?;
        // An exact match settles the matter for as long as it lasts.
        self.0 = Learner::ALL.to_vec();
        if best.likeness == 1.0 && stand_ins.get(1).is_none_or(|second| second.likeness < 1.0) {
            self.0 = vec![best.learner];
        }
        Ok(best)
    }
}
