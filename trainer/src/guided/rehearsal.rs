//! Improving a plan of examples by trial on a stand-in.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use table::Dataset;
use table::random::Random;

use super::stand_in::StandIn;
use crate::TeachError;
use crate::lesson::mistakes;

/// Variations tried side by side; fixed, so that the result does not depend on the thread count.
const ABREAST: usize = 4;
/// Beyond this many trials in a round, even cheap ones gain too little.
const MAX_TRIALS: usize = 2_000;
const TRUSTED_CASES: usize = 300;

pub struct Rehearsal<'a> {
    pub pool: &'a Dataset,
    /// The first `questions` rows of the pool, then some of the trainer's own cases. Those keep a
    /// plan from passing on the noise that the teacher has learned.
    pub exam: &'a Dataset,
    pub questions: usize,
    /// The rows of the pool that the trainee has had, in order.
    pub sent: &'a [usize],
    pub stand_in: StandIn,
}

/// Rows of the pool to send, in order, and the questions that the stand-in then gets wrong.
pub struct Plan {
    pub rows: Vec<usize>,
    pub mistakes: Vec<usize>,
    cost: usize,
}

impl Rehearsal<'_> {
    /// `rows` filled up to `length` with unused rows, about `share` of them from `wrong`.
    pub fn filled(
        &self,
        mut rows: Vec<usize>,
        length: usize,
        wrong: &[usize],
        share: f64,
        random: &mut Random,
    ) -> Vec<usize> {
        rows.truncate(length);
        let mut used = vec![false; self.pool.rows()];
        self.sent
            .iter()
            .chain(&rows)
            .for_each(|&row| used[row] = true);
        let missing = length - rows.len();
        let open: Vec<usize> = wrong.iter().copied().filter(|&row| !used[row]).collect();
        let from_wrong = (missing as f64 * share + random.random::<f64>()) as usize;
        for &row in open.sample(random, from_wrong.min(missing)) {
            used[row] = true;
            rows.push(row);
        }
        // The pool is in random order, so the rows after any place in it are a random sample.
        let start = random.random_range(0..used.len());
        let others = (start..used.len())
            .chain(0..start)
            .filter(|&row| !used[row]);
        let missing = length - rows.len();
        rows.extend(others.take(missing));
        rows
    }

    pub fn tried(&self, mut rows: Vec<usize>) -> Result<Plan, TeachError> {
        // Some learners mind the order, so a row keeps its place however the plan changes.
        rows.sort_unstable_by_key(|&row| (row as u32).wrapping_mul(0x9e37_79b9));
        let examples = self.pool.take(&[self.sent, &rows].concat());
        let answers = self.stand_in.answers(&examples, self.exam)?;
        let (mistakes, on_cases): (Vec<usize>, Vec<usize>) =
            mistakes(&answers, self.exam).partition(|&row| row < self.questions);
        // The two parts weigh the same, unless the cases are too few to trust that far.
        let cases = (self.exam.rows() - self.questions).max(TRUSTED_CASES);
        let cost = mistakes.len() * cases + on_cases.len() * self.questions;
        Ok(Plan {
            rows,
            mistakes,
            cost,
        })
    }

    /// Hill climbing: swaps some rows for others, partly the current mistakes, and keeps the swap
    /// unless it does harm. It stops after about `work`, or with `good_enough` mistakes.
    pub fn improved(
        &self,
        mut plan: Plan,
        work: usize,
        good_enough: usize,
        random: &mut Random,
    ) -> Result<Plan, TeachError> {
        let length = plan.rows.len();
        let trials = work
            / self
                .stand_in
                .work(self.sent.len() + length, self.exam)
                .max(1);
        for _ in 0..trials.min(MAX_TRIALS) / ABREAST {
            if plan.mistakes.len() <= good_enough {
                break;
            }
            let vary = |_| {
                // From one row to all, evenly on a logarithmic scale.
                let changed = (length as f64).powf(random.random::<f64>()).round() as usize;
                let mut rows = plan.rows.clone();
                rows.shuffle(random);
                rows.truncate(length.saturating_sub(changed));
                self.filled(rows, length, &plan.mistakes, random.random(), random)
            };
            let variations: Vec<Vec<usize>> = (0..ABREAST).map(vary).collect();
            for variation in variations
                .into_par_iter()
                .map(|rows| self.tried(rows))
                .collect::<Result<Vec<_>, _>>()?
            {
                if variation.cost <= plan.cost {
                    plan = variation;
                }
            }
        }
        Ok(plan)
    }
}
