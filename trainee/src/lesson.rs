//! One lesson's examples and what has been learned from them. There is no I/O here.

use std::sync::Arc;

use learners::Learner;
use model::Model;
use proto::{WireError, limits, v1};
use table::{Dataset, Labels, Schema, Table, UNKNOWN};
use tonic::Status;

use crate::own::OwnRows;

/// The most examples times columns in one lesson: 400 MB of numbers.
const LESSON_CELLS: usize = 50_000_000;

pub(crate) struct Lesson {
    learner: Learner,
    seed: u64,
    examples: Dataset,
    /// Fitted to all of `examples`, when something has needed that since they last grew.
    model: Option<Arc<Model>>,
}

impl Lesson {
    pub fn open(open: v1::Open, learner: Learner, seed: u64) -> Result<Self, Status> {
        let schema = proto::decode_schema(open.columns)?;
        if schema.is_empty() || open.target.is_empty() {
            let problem = "Open needs at least one column, and the name of the class as `target`";
            return Err(Status::invalid_argument(problem));
        }
        let labels = Labels {
            classes: proto::decode_classes(open.classes)?,
            codes: vec![],
        };
        let examples = Dataset::new(Table::empty(&schema), open.target, labels);
        Ok(Self {
            learner,
            seed,
            examples: examples.map_err(WireError::from)?,
            model: None,
        })
    }

    pub fn train(&mut self, train: v1::Train) -> Result<(), WireError> {
        let table = self.declared_only(proto::decode_rows(train.rows, self.schema())?)?;
        let labels = proto::decode_labels(train.labels, table.rows())?;
        if let Some(index) = labels.codes.iter().position(|&code| code == UNKNOWN) {
            let target = self.examples.target();
            return Err(WireError::cell(index, target, "an example needs a class"));
        }
        let cells = (self.examples.rows() + table.rows()) * self.schema().len();
        limits::check("cells in one lesson", cells, LESSON_CELLS)?;
        let batch = Dataset::new(table, self.examples.target(), labels)?;
        self.examples.append(&batch);
        self.model = None;
        limits::check("classes", self.examples.classes().len(), limits::CLASSES)
    }

    /// Answers from the examples alone. A trainer chooses both the examples and the questions, and
    /// could draw a trainee's own rows out of any model that had seen them.
    pub fn test(&mut self, test: v1::Test) -> Result<v1::Labels, Status> {
        let questions = proto::decode_rows(test.rows, self.schema())?;
        let answers = self.model()?.predict(&questions);
        Ok(proto::encode_labels(&answers.classes, &answers.codes))
    }

    /// The model to keep.
    pub fn finish(&mut self, own: Option<&OwnRows>) -> Result<Arc<Model>, Status> {
        let Some(own) = own.filter(|_| self.examples.rows() > 0) else {
            return self.model();
        };
        let outcome = own.with(&self.examples).map_err(|error| {
            tracing::error!(%error, "cannot fit the examples together with the own rows");
            Status::invalid_argument("the trainee's learner cannot take these examples")
        })?;
        let [error_alone, error_with_examples] = outcome.errors;
        let verdict = match outcome.uses_examples() {
            true => "the examples join the own rows",
            false => "the examples do worse on held-out own rows, so they are not used",
        };
        tracing::info!(error_alone, error_with_examples, "{verdict}");
        Ok(outcome.model)
    }

    /// The model of every example so far.
    fn model(&mut self) -> Result<Arc<Model>, Status> {
        if let Some(model) = &self.model {
            return Ok(model.clone());
        }
        if self.examples.rows() == 0 {
            let problem = "out of order: send examples in a Train before any Test or Finish";
            return Err(Status::failed_precondition(problem));
        }
        let model = Model::fit(self.learner, &self.examples, self.seed);
        let model = model.map_err(|error| Status::invalid_argument(error.to_string()))?;
        Ok(self.model.insert(Arc::new(model)).clone())
    }

    pub fn examples(&self) -> usize {
        self.examples.rows()
    }

    fn schema(&self) -> &Schema {
        self.examples.table().schema()
    }

    /// A category that Open left out would be learned as unknown, without the trainer knowing.
    fn declared_only(&self, sent: Table) -> Result<Table, WireError> {
        let kept = sent.align(self.schema());
        for (column, name) in self.schema().names().iter().enumerate() {
            let (before, after) = (sent.column(column), kept.column(column));
            let is_lost = |&row: &usize| before.is_known(row) && !after.is_known(row);
            if let Some(index) = (0..sent.rows()).find(is_lost) {
                return Err(WireError::cell(
                    index,
                    name,
                    "Open did not list this category",
                ));
            }
        }
        Ok(kept)
    }
}
