//! What a lesson would send first. It takes the real run's path, between parties that only listen.

use std::sync::OnceLock;

use async_trait::async_trait;
use table::progress::{Cancelled, Silent};
use table::source::{Description, Labelling, Source, SourceError};
use table::{Dataset, Labels, Table};

use crate::{OwnRows, Settings, TeachError, Teacher, Trainee, teach};

/// The first rows that leave the trainer.
pub enum FirstRound {
    /// For a remote teacher, which is asked before the trainee is sent anything.
    ToTeacher(Table),
    /// The first batch of examples.
    ToTrainee(Dataset),
}

/// The rows that [`teach`] would send first. None is sent.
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
    let mut trainee = FirstBatch(None);
    let outcome = teach(teacher, rows, &mut trainee, settings, &Silent);
    match (unasked.questions.into_inner(), trainee.0) {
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

impl Trainee for FirstBatch {
    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError> {
        self.0 = Some(examples.clone());
        Err(Cancelled.into())
    }

    fn test(&mut self, _: &Table) -> Result<Labels, TeachError> {
        Err(Cancelled.into())
    }

    fn finish(&mut self) -> Result<(), TeachError> {
        Err(Cancelled.into())
    }
}
