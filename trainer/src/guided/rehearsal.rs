//! Improving a plan of examples by trial on a stand-in.

use learners::Learner;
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

pub struct Rehearsal<'a> {
    pub pool: &'a Dataset,
    /// The first rows of the pool.
    pub exam: &'a Dataset,
    pub sent: &'a [usize],
    pub stand_in: StandIn,
    pub trainee_mistakes: &'a [usize],
}

impl Rehearsal<'_> {
    pub fn improve(
        &self,
        mut plan: Vec<usize>,
        length: usize,
        batch: usize,
        random: &mut Random,
    ) -> Result<Vec<usize>, TeachError> {
        plan.truncate(length);
        let kept = plan.len();
        let share = 0.3_f64;
        plan = self.varied(&plan, kept, length, self.trainee_mistakes, share, random);
        if self.stand_in.likeness < 0.0_f64 {
            return Ok(plan);
        }
        let mut wrong = self.mistakes_after(&plan)?;
        let exact = length > batch || self.stand_in.likeness >= 0.95_f64;
        let cost = match self.stand_in.learner {
            Learner::C45 | Learner::Ib2 => 1.0,
            _ => 8.0,
        };
        let steps = if exact { 16.0_f64 / cost } else { 2.0_f64 };
        for _ in 0..steps.ceil() as usize {
            let variations: Vec<Vec<usize>> = (0..ABREAST)
                .map(|_| {
                    let changed = (length as f64
                        * if exact {
                            0.2_f64 * random.random::<f64>().powi(2)
                        } else {
                            random.random::<f64>()
                        })
                    .ceil() as usize;
                    plan.shuffle(random);
                    let share = random.random::<f64>();
                    self.varied(
                        &plan,
                        length - changed.clamp(1, length),
                        length,
                        if exact { &wrong } else { self.trainee_mistakes },
                        share,
                        random,
                    )
                })
                .collect();
            let results: Vec<Vec<usize>> = variations
                .par_iter()
                .map(|plan| self.mistakes_after(plan))
                .collect::<Result<_, _>>()?;
            for (variation, result) in variations.into_iter().zip(results) {
                if result.len() <= wrong.len() {
                    (plan, wrong) = (variation, result);
                }
            }
        }
        Ok(self.in_order(&plan))
    }

    fn in_order(&self, plan: &[usize]) -> Vec<usize> {
        let mut plan = plan.to_vec();
        plan.sort_unstable_by_key(|&row| (row as u32).wrapping_mul(0x9e37_79b9));
        plan
    }

    /// The first `kept` rows of `plan`, filled up to `length` with unused rows, about `share` of them from `wrong`.
    fn varied(
        &self,
        plan: &[usize],
        kept: usize,
        length: usize,
        wrong: &[usize],
        share: f64,
        random: &mut Random,
    ) -> Vec<usize> {
        let mut used = vec![false; self.pool.rows()];
        let mut varied = plan[..kept].to_vec();
        self.sent
            .iter()
            .chain(&varied)
            .for_each(|&row| used[row] = true);
        let from_wrong = ((length - kept) as f64 * share + random.random::<f64>()) as usize;
        let open: Vec<usize> = wrong.iter().copied().filter(|&row| !used[row]).collect();
        varied.extend(open.sample(random, from_wrong.min(length - kept)));
        varied.iter().for_each(|&row| used[row] = true);
        let open: Vec<usize> = (0..used.len()).filter(|&row| !used[row]).collect();
        varied.extend(open.sample(random, length - varied.len()));
        varied
    }

    fn mistakes_after(&self, plan: &[usize]) -> Result<Vec<usize>, TeachError> {
        let examples = self.pool.take(&[self.sent, &self.in_order(plan)].concat());
        Ok(mistakes(
            &StandIn::answers(self.stand_in.learner, &examples, self.exam)?,
            self.exam,
        )
        .collect())
    }
}
