//! Teaching, where the trainee is an address or a Python object.

use jobs::{RemoteTrainee, Session};
use model::DecisionRule;
use pyo3::prelude::*;
use report::Record;
use serde::Deserialize;
use table::source::SourceError;
use table::{Dataset, Labels, Table, UNKNOWN};
use trainer::{Method, OwnRows, Settings, TeachError, Trainee};

use crate::background;
use crate::errors::raise;
use crate::estimator::{LastException, ask_labels};
use crate::options::{self, Dial, Report};
use crate::sources::{self, PySource};
use crate::tables::{self, PyTable, arguments_of};

#[derive(Deserialize)]
struct Options {
    examples: usize,
    method: String,
    rule: Option<DecisionRule>,
    real_rows: bool,
    dial: Dial,
    seed: u64,
}

impl Options {
    fn settings(&self) -> Settings {
        Settings {
            method: match self.method.as_str() {
                "paper" => Method::Paper(Default::default()),
                "random" => Method::Random,
                _ => Method::Guided,
            },
            examples: self.examples,
            rule: self.rule.clone(),
            real_rows: self.real_rows,
            seed: self.seed,
            ..Settings::default()
        }
    }
}

/// `taught` is the package's `Taught` object, or `None` if `trainee` is an address.
#[pyfunction]
pub fn teach(
    teacher: PySource,
    trainee: String,
    taught: Option<Py<PyAny>>,
    rows: Option<&PyTable>,
    labels: Option<Bound<'_, PyAny>>,
    options: &str,
    display: &Bound<'_, PyAny>,
) -> PyResult<Report> {
    let (stated, options): (_, Options) = (options, options::parse(options)?);
    let rows = rows.map(|rows| rows.0.clone());
    let labels = labels
        .zip(rows.as_ref())
        .map(|(labels, rows)| tables::labels(&labels, rows.rows()));
    let labels = labels.transpose()?;
    let mut record = Record::new(options.seed, stated);
    if let Some(rows) = &rows {
        record = record.with_data("X", rows, labels.as_ref());
    }
    let exception = LastException::default();
    let exceptions: Vec<LastException> = teacher
        .exception()
        .into_iter()
        .chain([&exception])
        .cloned()
        .collect();
    let outcome = background::run(display, move |watcher| {
        let settings = options.settings();
        let session = Session::new(options.dial.into());
        let mut teacher = teacher.open(&session)?;
        teacher.source = watcher.interruptible(teacher.source);
        let mut learner: Box<dyn Trainee> = match taught {
            Some(taught) => Box::new(PyTrainee {
                name: trainee.clone(),
                taught,
                examples: None,
                is_fitted: false,
                exception,
            }),
            None => Box::new(RemoteTrainee::new(&session, sources::parse(&trainee)?)?),
        };
        let rows = rows.as_ref().map(|table| OwnRows {
            table,
            labels: labels.as_ref(),
        });
        let outcome =
            jobs::teaching::teach(&session, &teacher, rows, &mut *learner, &settings, watcher)?;
        let page = report::teaching::page(&outcome, &teacher.name, &trainee);
        options::report(&outcome.summary, &page.with_record(record))
    })?;
    outcome.map_err(|error| LastException::behind(display.py(), raise(error), &exceptions))
}

/// An estimator that is fitted again whenever it is tested after new examples.
struct PyTrainee {
    name: String,
    taught: Py<PyAny>,
    examples: Option<Dataset>,
    is_fitted: bool,
    exception: LastException,
}

impl PyTrainee {
    fn examples(&self) -> Result<&Dataset, TeachError> {
        self.examples.as_ref().ok_or(TeachError::NoExamples)
    }

    fn fit(&mut self) -> Result<(), TeachError> {
        if !self.is_fitted {
            let examples = self.examples()?;
            self.call(|taught| {
                taught
                    .call_method1("fit", arguments_of(taught.py(), examples)?)
                    .map(drop)
            })?;
            self.is_fitted = true;
        }
        Ok(())
    }

    fn call<T>(
        &self,
        work: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>,
    ) -> Result<T, TeachError> {
        let outcome = Python::try_attach(|py| work(self.taught.bind(py)));
        let outcome = outcome.ok_or(TeachError::Trainee(SourceError::Interrupted))?;
        outcome.map_err(|error| TeachError::Trainee(self.exception.keep(&self.name, error)))
    }
}

impl Trainee for PyTrainee {
    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError> {
        self.is_fitted = false;
        self.examples
            .get_or_insert_with(|| examples.take(&[]))
            .append(examples);
        Ok(())
    }

    /// Many estimators refuse to fit until they have a few examples of every class. Until then a
    /// refusal only means that there are no answers yet.
    fn test(&mut self, questions: &Table) -> Result<Labels, TeachError> {
        const FEW: usize = 5;
        let asked = self
            .fit()
            .and_then(|()| self.call(|taught| ask_labels(taught, questions.clone())));
        let labels = self.examples()?.labels();
        if asked.is_err() && labels.counts().iter().any(|&count| count < FEW) {
            let codes = vec![UNKNOWN; questions.rows()];
            return Ok(Labels {
                classes: labels.classes.clone(),
                codes,
            });
        }
        asked
    }

    fn finish(&mut self) -> Result<(), TeachError> {
        self.fit()
    }
}
