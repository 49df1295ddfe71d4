//! Guided teaching: ask, find the learner that answers most like the trainee, and rehearse the
//! next examples on that stand-in before sending any.

mod planner;
mod rehearsal;
mod stand_in;

use crate::lesson::{Lesson, milestones, mistakes};
use crate::{Stop, TeachError};
use planner::Planner;
use rehearsal::Rehearsal;
use stand_in::Suspects;

/// The pool rows that the trainee is asked about in each round, and that rehearsals are scored on.
const QUESTIONS: usize = 3_000;
/// The most cases of the trainer's own that rehearsals are also scored on.
const OWN_CASES: usize = 1_000;
/// The pool holds this many rows more for each example that may be sent.
const CHOICES_PER_EXAMPLE: usize = 4;
/// The rehearsing done in a whole lesson, in the unit of `StandIn::work`: a second or two.
const WORK: usize = 20_000_000;
/// From this likeness on, the stand-in is taken to be the trainee's own learner.
const SAME_LEARNER: f64 = 0.95;
/// One question in this many is too few to teach for, as mistakes or as a gain.
const NEGLIGIBLE: usize = 400;
/// A lesson does not give up on a trainee before this many examples, since some start slowly.
const EXAMPLES_TO_GET_GOING: usize = 200;
/// A trainee whose score has not moved in this many rounds has stalled.
const STALLED_ROUNDS: usize = 4;

pub fn teach(lesson: &mut Lesson) -> Result<Stop, TeachError> {
    let pool =
        lesson.draw(QUESTIONS.saturating_add(lesson.room().saturating_mul(CHOICES_PER_EXAMPLE)))?;
    let limit = lesson.room().min(pool.rows());
    let exam = pool.take(&Vec::from_iter(
        0..pool.rows().min(QUESTIONS.max(2 * limit)),
    ));
    let mut scored = exam.clone();
    scored.append(&lesson.own_cases(OWN_CASES)?);
    let negligible = exam.rows() / NEGLIGIBLE;
    let milestones = milestones(limit);
    let mut suspects = Suspects::all();
    let (mut sent, mut record) = (Vec::new(), Vec::new());
    let mut plan: Vec<usize> = (0..milestones[0]).collect();
    for (round, &milestone) in milestones.iter().enumerate() {
        let batch: Vec<usize> = plan.drain(..milestone - sent.len()).collect();
        let answers = lesson.round(&pool.take(&batch), &exam)?;
        sent.extend(batch);
        let Some(&next) = milestones.get(round + 1) else {
            break;
        };
        let wrong: Vec<usize> = mistakes(&answers, &exam).collect();
        record.push(wrong.len());
        if wrong.len() <= negligible {
            return Ok(Stop::NothingToGain);
        }
        let (stand_in, likeness) = suspects.most_like(&answers, &pool.take(&sent), &exam)?;
        let rehearsal = Rehearsal {
            pool: &pool,
            exam: &scored,
            questions: exam.rows(),
            sent: &sent,
            stand_in,
        };
        let planner = Planner {
            rehearsal,
            wrong: &wrong,
            negligible,
            work: WORK / milestones.len(),
        };
        let (batch, remaining) = (next - sent.len(), limit - sent.len());
        let can_gain;
        (plan, can_gain) = if likeness >= SAME_LEARNER {
            let plan = planner.far_ahead(plan, batch, remaining, &mut lesson.random)?;
            (plan.rows, plan.mistakes.len() + negligible < wrong.len())
        } else {
            (
                planner.one_round(batch, likeness, &mut lesson.random)?,
                !has_stalled(&record, negligible),
            )
        };
        if !can_gain && sent.len() >= EXAMPLES_TO_GET_GOING {
            return Ok(Stop::NothingToGain);
        }
    }
    Ok(if lesson.room() == 0 {
        Stop::ExampleLimit
    } else {
        Stop::NoNewExamples
    })
}

/// `record` holds each round's count of mistakes.
fn has_stalled(record: &[usize], negligible: usize) -> bool {
    record.last_chunk::<STALLED_ROUNDS>().is_some_and(|latest| {
        latest
            .iter()
            .all(|count| count.abs_diff(latest[0]) <= negligible)
    })
}
