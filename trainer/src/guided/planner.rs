//! Deciding how far ahead to plan, by how well the stand-in matches the trainee.

use table::random::Random;

use super::rehearsal::{Plan, Rehearsal};
use crate::TeachError;

/// The share of a first draft that is the trainee's own mistakes. Many more, and a lesson on noisy
/// data is mostly noise.
const MISTAKE_SHARE: f64 = 0.3;
/// Below this likeness a rehearsal says too little about the trainee.
const WORTH_REHEARSING: f64 = 0.3;

pub struct Planner<'a> {
    pub rehearsal: Rehearsal<'a>,
    /// The trainee's mistakes in the last round.
    pub wrong: &'a [usize],
    /// So few mistakes that they are not worth teaching for.
    pub negligible: usize,
    pub work: usize,
}

impl Planner<'_> {
    /// For a stand-in that answers as the trainee does. If the next batch alone can finish the
    /// job, that is the plan. Otherwise all the `remaining` examples are chosen together, starting
    /// from the `earlier` plan, since only the last model counts.
    pub fn far_ahead(
        &self,
        earlier: Vec<usize>,
        batch: usize,
        remaining: usize,
        random: &mut Random,
    ) -> Result<Plan, TeachError> {
        let mut plan = |rows: Vec<usize>, length: usize, work: usize| {
            let draft = self
                .rehearsal
                .filled(rows, length, self.wrong, MISTAKE_SHARE, random);
            self.rehearsal.improved(
                self.rehearsal.tried(draft)?,
                work,
                self.negligible / 2,
                random,
            )
        };
        if batch < remaining {
            let short = plan(Vec::new(), batch, self.work / 20)?;
            if short.mistakes.len() <= self.negligible {
                return Ok(short);
            }
        }
        plan(earlier, remaining, self.work)
    }

    /// For a stand-in that only resembles the trainee. The less it does, the closer the batch
    /// stays to random examples, which suit any learner.
    pub fn one_round(
        &self,
        batch: usize,
        likeness: f64,
        random: &mut Random,
    ) -> Result<Vec<usize>, TeachError> {
        let draft = self.rehearsal.filled(
            Vec::new(),
            batch,
            self.wrong,
            MISTAKE_SHARE * likeness,
            random,
        );
        if likeness < WORTH_REHEARSING {
            return Ok(draft);
        }
        let work = (self.work as f64 * likeness / 2.0) as usize;
        Ok(self
            .rehearsal
            .improved(self.rehearsal.tried(draft)?, work, 0, random)?
            .rows)
    }
}
