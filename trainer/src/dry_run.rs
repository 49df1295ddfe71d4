//! What a lesson would send first. It takes the real run's path, between parties that only listen.

use std::cell::OnceCell;

use model::Model;
use table::{Dataset, Labels, Table};

use crate::{OwnRows, Pupil, Settings, Subject, TeachError, Teacher, teach};

pub enum FirstRound {
    /// For a remote teacher, which is asked before the trainee is sent anything.
    ToTeacher(Table),
    ToTrainee(Dataset),
}

/// No row is sent to anyone.
pub fn first_round(
    teacher: &dyn Teacher,
    rows: Option<OwnRows>,
    settings: &Settings,
) -> Result<FirstRound, TeachError> {
    let teacher = Unasked {
        teacher,
        questions: OnceCell::new(),
    };
    let mut pupil = FirstBatch(None);
    let outcome = teach(&teacher, rows, &mut pupil, settings, &|_| {});
    match (teacher.questions.into_inner(), pupil.0) {
        (Some(questions), _) => Ok(FirstRound::ToTeacher(questions)),
        (None, Some(examples)) => Ok(FirstRound::ToTrainee(examples)),
        (None, None) => outcome.map(|outcome| FirstRound::ToTrainee(outcome.examples)),
    }
}

/// Keeps the first questions to a remote teacher and then ends the lesson.
struct Unasked<'a> {
    teacher: &'a dyn Teacher,
    questions: OnceCell<Table>,
}

impl Teacher for Unasked<'_> {
    fn subject(&self) -> Result<Subject, TeachError> {
        self.teacher.subject()
    }

    fn label(&self, rows: &Table) -> Result<Labels, TeachError> {
        match self.model() {
            Some(model) => model.label(rows),
            None => {
                self.questions.get_or_init(|| rows.clone());
                Err(TeachError::NoExamples)
            }
        }
    }

    fn model(&self) -> Option<&Model> {
        self.teacher.model()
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
