//! The paper's baseline: examples drawn without regard to the trainee.

use crate::lesson::{Lesson, milestones};
use crate::{Stop, TeachError};

/// The rows that show progress. The answers play no part in what is sent.
const QUESTIONS: usize = 1_000;

pub fn teach(lesson: &mut Lesson) -> Result<Stop, TeachError> {
    let limit = lesson.room();
    let drawn = lesson.draw(limit.saturating_add(QUESTIONS))?;
    let test = drawn.take(&Vec::from_iter(
        drawn.rows().saturating_sub(QUESTIONS)..drawn.rows(),
    ));
    let mut sent = 0;
    for milestone in milestones(limit.min(drawn.rows())) {
        lesson.round(&drawn.take(&Vec::from_iter(sent..milestone)), &test)?;
        sent = milestone;
    }
    match lesson.room() {
        0 => Ok(Stop::ExampleLimit),
        _ => lesson.revise(),
    }
}
