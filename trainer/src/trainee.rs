//! The party that learns.

use learners::Learner;
use model::Model;
use table::{Dataset, Labels, Table};

use crate::TeachError;

/// A learner that the trainer cannot see inside. A lesson begins with `train`.
pub trait Trainee {
    /// Makes sure that a lesson with this dataset's schema and classes can begin.
    fn open(&mut self, _like: &Dataset) -> Result<(), TeachError> {
        Ok(())
    }

    /// Adds to the examples so far. Every batch has the same schema and classes.
    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError>;

    /// A class for each question, from all the examples so far.
    fn test(&mut self, questions: &Table) -> Result<Labels, TeachError>;

    /// Returns once the trainee has stored what it learned.
    fn finish(&mut self) -> Result<(), TeachError>;
}

/// One of our learners as a trainee in this process. It learns what a `trainee` process would, and
/// keeps all that it receives.
pub struct LocalTrainee {
    learner: Learner,
    seed: u64,
    examples: Option<Dataset>,
    questions: Vec<Table>,
}

impl LocalTrainee {
    /// A trainee that knows nothing yet.
    pub fn new(learner: Learner, seed: u64) -> Self {
        Self {
            learner,
            seed,
            examples: None,
            questions: Vec::new(),
        }
    }

    /// What it has learned from all the examples so far.
    pub fn model(&self) -> Result<Model, TeachError> {
        let examples = self.examples()?;
        Ok(Model::new(self.learner.fit(examples, self.seed)?, examples))
    }

    /// The tables of questions that it was asked, in order.
    pub fn questions(&self) -> &[Table] {
        &self.questions
    }

    fn examples(&self) -> Result<&Dataset, TeachError> {
        self.examples.as_ref().ok_or(TeachError::NoExamples)
    }
}

impl Trainee for LocalTrainee {
    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError> {
        self.examples
            .get_or_insert_with(|| examples.take(&[]))
            .append(examples);
        Ok(())
    }

    fn test(&mut self, questions: &Table) -> Result<Labels, TeachError> {
        self.questions.push(questions.clone());
        let examples = self.examples()?;
        let body = self.learner.fit(examples, self.seed)?;
        Ok(Labels {
            classes: examples.classes().clone(),
            codes: body.predict(&questions.align(examples.table().schema())),
        })
    }

    fn finish(&mut self) -> Result<(), TeachError> {
        self.examples().map(drop)
    }
}
