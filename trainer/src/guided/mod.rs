//! Guided teaching: ask, find the learner that answers most like the trainee, and rehearse the
//! next examples on that stand-in before sending any.

mod rehearsal;
mod stand_in;

use crate::lesson::{Lesson, milestones, mistakes};
use crate::{Stop, TeachError};
use rehearsal::Rehearsal;
use stand_in::StandIns;

/// The pool rows that the trainee is asked about in each round, and that rehearsals are scored on.
const QUESTIONS: usize = 3_000;
/// The pool holds this many rows more for each example that may be sent.
const CHOICES_PER_EXAMPLE: usize = 4;

pub fn teach(lesson: &mut Lesson) -> Result<Stop, TeachError> {
    let pool =
        lesson.draw(QUESTIONS.saturating_add(lesson.room().saturating_mul(CHOICES_PER_EXAMPLE)))?;
    let limit = lesson.room().min(pool.rows());
    let exam = pool.take(&Vec::from_iter(
        0..pool.rows().min(QUESTIONS.max(2 * limit)),
    ));
    let mut stand_ins = StandIns::new();
    let milestones = milestones(limit);
    let mut sent: Vec<usize> = Vec::new();
    let mut plan: Vec<usize> = (0..milestones[0]).collect();
    for (round, &milestone) in milestones.iter().enumerate() {
        let batch: Vec<usize> = plan.drain(..milestone - sent.len()).collect();
        let answers = lesson.round(&pool.take(&batch), &exam)?;
        sent.extend(batch);
        let wrong: Vec<usize> = mistakes(&answers, &exam).collect();
        if wrong.len() * 1000 <= exam.rows() {
            return Ok(Stop::NothingToGain);
        }
        let Some(&next) = milestones.get(round + 1) else {
            break;
        };
        let stand_in = stand_ins.most_like(&answers, &pool.take(&sent), &exam)?;
        let horizon = if stand_in.likeness >= 0.95 {
            limit
        } else {
            next
        };
        let rehearsal = Rehearsal {
            pool: &pool,
            exam: &exam,
            sent: &sent,
            stand_in,
            trainee_mistakes: &wrong,
        };
        plan = rehearsal.improve(
            plan,
            horizon - sent.len(),
            next - sent.len(),
            &mut lesson.random,
        )?;
    }
    Ok(if lesson.room() == 0 {
        Stop::ExampleLimit
    } else {
        Stop::NoNewExamples
    })
}
