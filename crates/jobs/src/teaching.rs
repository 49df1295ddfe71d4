//! Teaching a trainee what a teacher knows.

use table::progress::Progress;
use table::source::Description;
use trainer::{FirstRound, Outcome, OwnRows, Pupil, Settings, Teacher};

use crate::{Classifier, JobError, Session};

/// What the teacher teaches, which tells how to read the rows for it.
pub fn describe(session: &Session, teacher: &Classifier) -> Result<Description, JobError> {
    session.run(|| as_teacher(teacher).describe())
}

/// Teaches `pupil`. `rows` show where to draw examples; a model at hand can do without.
pub fn teach(
    session: &Session,
    teacher: &Classifier,
    rows: Option<OwnRows>,
    pupil: &mut dyn Pupil,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Outcome, JobError> {
    session.run(|| trainer::teach(as_teacher(teacher), rows, pupil, settings, progress))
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
