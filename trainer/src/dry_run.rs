//! What a lesson would send first. It takes the real run's path, between parties that only listen.

use std::sync::OnceLock;

use async_trait::async_trait;
use table::progress::{Cancelled, Silent};
use table::source::{Description, Labelling, Source, SourceError};
use table::{Dataset, Labels, Table};

use crate::{OwnRows, Pupil, Settings, TeachError, Teacher, teach};

pub enum FirstRound {
    /// For a remote teacher, which is asked before the trainee is sent anything.
    ToTeacher(Table),
    ToTrainee(Dataset),
}

/// No row is sent to anyone.
pub fn first_round(
    teacher: Teacher,
    rows: Option<OwnRows>,
    settings: &Settings,
) -> Result<FirstRound, TeachError> {
    let unasked = Unasked {
        description: teacher.describe()?,
        questions: OnceLock::new(),
    };
    let teacher = teacher
        .model()
        .map_or(Teacher::Source(&unasked), Teacher::Model);
    let mut pupil = FirstBatch(None);
    let outcome = teach(teacher, rows, &mut pupil, settings, &Silent);
    match (unasked.questions.into_inner(), pupil.0) {
        (Some(questions), _) => Ok(FirstRound::ToTeacher(questions)),
        (None, Some(examples)) => Ok(FirstRound::ToTrainee(examples)),
        (None, None) => outcome.map(|outcome| FirstRound::ToTrainee(outcome.examples)),
    }
}

/// Keeps the first questions to a remote teacher and then ends the lesson.
struct Unasked {
    description: Description,
    questions: OnceLock<Table>,
}

#[async_trait]
impl Source for Unasked {
    async fn describe(&self) -> Result<Description, SourceError> {
        Ok(self.description.clone())
    }

    async fn classify(&self, rows: &Table, _: Labelling) -> Result<Labels, SourceError> {
        self.questions.get_or_init(|| rows.clone());
        Err(Cancelled.into())
    }
}

/// Keeps the first batch and then ends the lesson.
struct FirstBatch(Option<Dataset>);

impl Pupil for FirstBatch {
    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError> {
        self.0 = Some(examples.clone());
        Err(TeachError::NoExamples)
    }

    fn test(&mut self, _: &Table) -> Result<Labels, TeachError> {
        Err(TeachError::NoExamples)
    }

    fn finish(&mut self) -> Result<(), TeachError> {
        Err(TeachError::NoExamples)
    }
}
