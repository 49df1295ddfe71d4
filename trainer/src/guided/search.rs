//! Hill climbing over sets of examples, each scored by what the surrogate learns from it.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use table::Dataset;
use table::random::Random;

use super::surrogate::Surrogate;
use crate::TeachError;
use crate::lesson::mistakes;

/// Variations tried side by side; fixed, so that the result does not depend on the thread count.
const ABREAST: usize = 4;
/// The work of a trial however small its tables.
const LEAST_WORK: usize = 800;

pub struct Search<'a> {
    pub pool: &'a Dataset,
    /// The first rows of the pool.
    pub test: &'a Dataset,
    /// The rows of the pool that the trainee has had, in order.
    pub sent: &'a [usize],
    pub surrogate: Surrogate,
}

/// Rows of the pool to send, in order, and how the surrogate then does on the test.
pub struct Plan {
    pub rows: Vec<usize>,
    /// The share of the test that it gets wrong.
    pub loss: f64,
    mistakes: Vec<usize>,
}

impl Search<'_> {
    /// `rows` filled up to `length` with unused rows, about `share` of them from `wrong`.
    pub fn filled(
        &self,
        rows: Vec<usize>,
        length: usize,
        wrong: &[usize],
        share: f64,
        random: &mut Random,
    ) -> Vec<usize> {
        let mut used = vec![false; self.pool.rows()];
        self.sent.iter().for_each(|&row| used[row] = true);
        fill(rows, length, used, wrong, share, random)
    }

    fn tried(&self, mut rows: Vec<usize>) -> Result<Plan, TeachError> {
        // Some learners mind the order, so a row keeps its place however the plan changes.
        rows.sort_unstable_by_key(|&row| (row as u32).wrapping_mul(0x9e37_79b9));
        let examples = self.pool.take(&[self.sent, &rows].concat());
        let answers = self.surrogate.answers(&examples, self.test)?;
        let mistakes: Vec<usize> = mistakes(&answers, self.test).collect();
        Ok(Plan {
            rows,
            loss: mistakes.len() as f64 / self.test.rows() as f64,
            mistakes,
        })
    }

    /// Swaps some rows for others, partly the current mistakes, and keeps the swap unless it does
    /// harm. It stops after about `work`, or at a loss that is `good_enough`.
    pub fn improved(
        &self,
        draft: Vec<usize>,
        work: usize,
        good_enough: f64,
        random: &mut Random,
    ) -> Result<Plan, TeachError> {
        let length = draft.len();
        let trials = work
            / self
                .surrogate
                .work(self.sent.len() + length, self.test)
                .max(LEAST_WORK);
        let mut plan = self.tried(draft)?;
        for _ in 0..trials / ABREAST {
            if plan.loss <= good_enough {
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
            let tried: Vec<_> = variations
                .into_par_iter()
                .map(|rows| self.tried(rows))
                .collect();
            for variation in tried {
                plan = std::cmp::min_by(variation?, plan, |a, b| a.loss.total_cmp(&b.loss));
            }
        }
        Ok(plan)
    }
}

/// Adds rows that are not `used` until there are `length`: about `share` of them from `wrong`, and
/// the others at random.
fn fill(
    mut rows: Vec<usize>,
    length: usize,
    mut used: Vec<bool>,
    wrong: &[usize],
    share: f64,
    random: &mut Random,
) -> Vec<usize> {
    rows.truncate(length);
    let from_wrong = ((length - rows.len()) as f64 * share + random.random::<f64>()) as usize;
    rows.iter().for_each(|&row| used[row] = true);
    let open: Vec<usize> = wrong.iter().copied().filter(|&row| !used[row]).collect();
    for &row in open.sample(random, from_wrong.min(length - rows.len())) {
        used[row] = true;
        rows.push(row);
    }
    // The pool was drawn at random, so the rows after any place in it are a random sample.
    let start = random.random_range(0..used.len());
    let others = (start..used.len())
        .chain(0..start)
        .filter(|&row| !used[row]);
    let missing = length - rows.len();
    rows.extend(others.take(missing));
    rows
}

#[cfg(test)]
mod tests {
    use table::random::seeded;

    use super::fill;

    #[test]
    fn a_plan_is_filled_from_mistakes_first_and_never_with_a_used_row() {
        let used = vec![true, false, false, false, false, false];
        let filled = |length| {
            let mut rows = fill(
                vec![1],
                length,
                used.clone(),
                &[0, 1, 4, 5],
                1.0,
                &mut seeded(0, 0),
            );
            rows.sort_unstable();
            rows
        };
        assert_eq!((filled(3), filled(5)), (vec![1, 4, 5], vec![1, 2, 3, 4, 5]));
    }
}
