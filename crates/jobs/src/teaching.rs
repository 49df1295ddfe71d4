//! Teaching a trainee what a teacher knows.

use table::progress::Progress;
use table::source::Description;
use trainer::{FirstRound, Outcome, OwnRows, Settings, Teacher, Trainee};

use crate::{Classifier, JobError, Session};

/// What the teacher teaches, which tells how to read the rows for it.
pub fn describe(session: &Session, teacher: &Classifier) -> Result<Description, JobError> {
    session.run(|| as_teacher(teacher).describe())
}

/// Teaches `trainee`. Examples are drawn from a summary of `rows`, and what they give away is
/// measured; a model at hand can do without.
pub fn teach(
    session: &Session,
    teacher: &Classifier,
    rows: Option<OwnRows>,
    trainee: &mut dyn Trainee,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Outcome, JobError> {
    let teacher = as_teacher(teacher);
    session.run(|| {
        let disclosure = rows.map(|rows| trainer::disclosure(teacher, rows, settings));
        let disclosure = disclosure.transpose()?.flatten();
        let mut outcome = trainer::teach(teacher, rows, trainee, settings, progress)?;
        outcome.summary.disclosure = disclosure;
        Ok::<_, JobError>(outcome)
    })
}

/// The rows that [`teach`] would send first. None is sent.
pub fn first_round(
    session: &Session,
    teacher: &Classifier,
    rows: Option<OwnRows>,
    settings: &Settings,
) -> Result<FirstRound, JobError> {
    session.run(|| trainer::first_round(as_teacher(teacher), rows, settings))
}

fn as_teacher(classifier: &Classifier) -> Teacher<'_> {
    match &classifier.model {
        Some(model) => Teacher::Model(model),
        None => Teacher::Source(&*classifier.source),
    }
}
