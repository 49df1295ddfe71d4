//! Guided teaching: ask, find the learner that answers most like the trainee, and search for the
//! examples that best teach that surrogate before sending any.
//!
//! Every choice rests on the pool and the trainee's answers. The trainer's own rows play no part,
//! since a choice that suited them would tell of them.

mod search;
mod surrogate;

use crate::lesson::{Lesson, milestones, mistakes};
use crate::{GuidedParams, Stop, TeachError};
use search::Search;
use surrogate::Candidates;

/// Mistakes on this share of the questions are too few to teach for, and so is such a gain.
const NEGLIGIBLE: f64 = 1.0 / 400.0;
/// A lesson does not give up on a trainee before this many examples, since some start slowly.
const EXAMPLES_TO_GET_GOING: usize = 200;
/// A trainee whose loss has not moved in this many rounds has stalled.
const STALLED_ROUNDS: usize = 4;
/// The part of a round's work that goes to seeing whether one more batch can finish the job.
const SHORTCUT_WORK: usize = 20;

pub fn teach(lesson: &mut Lesson, params: &GuidedParams) -> Result<Stop, TeachError> {
    let choices = lesson
        .room()
        .saturating_mul(params.choices_per_example.max(1));
    let pool = lesson.draw(params.questions + choices.min(lesson.most_rows()))?;
    let limit = lesson.room().min(pool.rows());
    let test = pool.take(&Vec::from_iter(
        0..pool.rows().min(params.questions.max(2 * limit)),
    ));
    let milestones = milestones(limit);
    let work = params.work / milestones.len();
    let mut candidates = Candidates::all();
    let (mut sent, mut losses) = (Vec::new(), Vec::new());
    let mut plan: Vec<usize> = (0..milestones[0]).collect();
    for (round, &milestone) in milestones.iter().enumerate() {
        let batch: Vec<usize> = plan.drain(..milestone - sent.len()).collect();
        let answers = lesson.round(&pool.take(&batch), &test)?;
        sent.extend(batch);
        let Some(&next) = milestones.get(round + 1) else {
            break;
        };
        let wrong: Vec<usize> = mistakes(&answers, &test).collect();
        let loss = wrong.len() as f64 / test.rows() as f64;
        losses.push(loss);
        if loss <= NEGLIGIBLE {
            return Ok(Stop::NothingToGain);
        }
        let (surrogate, similarity) = candidates.most_similar(&answers, &pool.take(&sent), &test);
        let search = Search {
            pool: &pool,
            test: &test,
            sent: &sent,
            surrogate,
        };
        let (batch, remaining, random) =
            (next - sent.len(), limit - sent.len(), &mut lesson.random);
        // The less the surrogate is like the trainee, the closer a plan stays to random examples,
        // which suit any learner.
        let mistake_share = params.mistake_share * similarity;
        let mut improve = |start: Vec<usize>, length: usize, work: usize| {
            let draft = search.filled(start, length, &wrong, mistake_share, random);
            search.improved(draft, work, NEGLIGIBLE / 2.0, random)
        };
        let can_gain;
        (plan, can_gain) = if similarity >= params.same_learner {
            // Only the last model counts, so all the remaining examples are planned together.
            let mut found = improve(Vec::new(), batch, work / SHORTCUT_WORK)?;
            if found.loss > NEGLIGIBLE {
                found = improve(plan, remaining, work)?;
            }
            (found.rows, found.loss + NEGLIGIBLE < loss)
        } else {
            let found = improve(Vec::new(), batch, (work as f64 * similarity / 2.0) as usize)?;
            (found.rows, !has_stalled(&losses))
        };
        if !can_gain && sent.len() >= EXAMPLES_TO_GET_GOING {
            return Ok(Stop::NothingToGain);
        }
    }
    match lesson.room() {
        0 => Ok(Stop::ExampleLimit),
        _ => lesson.revise(),
    }
}

fn has_stalled(losses: &[f64]) -> bool {
    let is_flat = |latest: &[f64; STALLED_ROUNDS]| {
        latest
            .iter()
            .all(|loss| (loss - latest[0]).abs() <= NEGLIGIBLE)
    };
    losses.last_chunk().is_some_and(is_flat)
}

#[cfg(test)]
mod tests {
    use super::has_stalled;

    #[test]
    fn four_rounds_without_a_change_are_a_stall() {
        assert!(has_stalled(&[0.4, 0.2, 0.201, 0.199, 0.2]));
        assert!(!has_stalled(&[0.2, 0.2, 0.2]) && !has_stalled(&[0.2, 0.2, 0.19, 0.2]));
    }
}
