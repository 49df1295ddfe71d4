//! The two parties to a lesson, as the teaching logic sees them.

use learners::Learner;
use model::Model;
use pollster::block_on;
use table::source::{Description, Labelling, Source};
use table::{Dataset, Labels, Table};

use crate::TeachError;

/// Whoever labels the examples.
#[derive(Clone, Copy)]
pub enum Teacher<'a> {
    /// A model that the trainer may look inside.
    Model(&'a Model),
    /// Any other source of labels.
    Source(&'a dyn Source),
}

impl<'a> From<&'a Model> for Teacher<'a> {
    fn from(model: &'a Model) -> Self {
        Self::Model(model)
    }
}

impl<'a> Teacher<'a> {
    /// What it teaches. A model at hand lists every category, the rare ones too.
    pub fn describe(self) -> Result<Description, TeachError> {
        match self {
            Self::Model(model) => Ok(Description::new(
                model.schema().clone(),
                model.target(),
                model.classes().clone(),
            )),
            Self::Source(source) => block_on(source.describe()).map_err(TeachError::Teacher),
        }
    }

    /// A class for each row.
    pub fn label(self, rows: &Table, labelling: Labelling) -> Result<Labels, TeachError> {
        let source: &dyn Source = match self {
            Self::Model(model) => model,
            Self::Source(source) => source,
        };
        block_on(source.classify(rows, labelling)).map_err(TeachError::Teacher)
    }

    /// The model itself, where the trainer may look inside it.
    pub fn model(self) -> Option<&'a Model> {
        match self {
            Self::Model(model) => Some(model),
            Self::Source(_) => None,
        }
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
