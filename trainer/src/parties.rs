//! The two parties to a lesson, as the teaching logic sees them.

use learners::Learner;
use model::Model;
use table::{Dataset, Labels, Names, Schema, Table};

use crate::TeachError;

/// What a teacher says that it teaches.
pub struct Subject {
    /// `None` where the teacher does not list its columns.
    pub schema: Option<Schema>,
    pub target: String,
    /// Empty where the teacher does not list its classes.
    pub classes: Names,
    /// The most rows that it will label, if there is a limit.
    pub budget_left: Option<u64>,
}

pub trait Teacher {
    fn subject(&self) -> Result<Subject, TeachError>;

    fn label(&self, rows: &Table) -> Result<Labels, TeachError>;

    /// The model itself, where the trainer may look inside it.
    fn model(&self) -> Option<&Model> {
        None
    }
}

impl Teacher for Model {
    fn subject(&self) -> Result<Subject, TeachError> {
        Ok(Subject {
            schema: Some(self.schema().clone()),
            target: self.target().to_owned(),
            classes: self.classes().clone(),
            budget_left: None,
        })
    }

    fn label(&self, rows: &Table) -> Result<Labels, TeachError> {
        Ok(self.predict(rows))
    }

    fn model(&self) -> Option<&Model> {
        Some(self)
    }
}

/// A learner that the trainer cannot see inside. A lesson begins with `train`.
pub trait Pupil {
    /// Makes sure that a lesson with this dataset's schema and classes can begin.
    fn open(&mut self, _like: &Dataset) -> Result<(), TeachError> {
        Ok(())
    }

    /// Adds to the examples so far. Every batch has the same schema and classes.
    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError>;

    fn test(&mut self, questions: &Table) -> Result<Labels, TeachError>;

    /// Returns once the pupil has stored what it learned.
    fn finish(&mut self) -> Result<(), TeachError>;
}

/// One of our learners as a pupil in this process. It learns what a `trainee` process would.
pub struct LocalPupil {
    learner: Learner,
    seed: u64,
    examples: Option<Dataset>,
    model: Option<Model>,
}

impl LocalPupil {
    pub fn new(learner: Learner, seed: u64) -> Self {
        Self {
            learner,
            seed,
            examples: None,
            model: None,
        }
    }

    /// What it has learned from all the examples so far.
    pub fn model(&mut self) -> Result<&Model, TeachError> {
        let examples = self.examples.as_ref().ok_or(TeachError::NoExamples)?;
        Ok(match &mut self.model {
            Some(model) => model,
            stale => stale.insert(Model::fit(self.learner, examples, self.seed)?),
        })
    }
}

impl Pupil for LocalPupil {
    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError> {
        self.model = None;
        self.examples
            .get_or_insert_with(|| examples.take(&[]))
            .append(examples);
        Ok(())
    }

    fn test(&mut self, questions: &Table) -> Result<Labels, TeachError> {
        Ok(self.model()?.predict(questions))
    }

    fn finish(&mut self) -> Result<(), TeachError> {
        self.model().map(drop)
    }
}
