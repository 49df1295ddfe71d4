//! A Python object as a source of labels.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use synthetic::Summary;
use table::source::{Description, Labelling, Source, SourceError};
use table::{Kind, Labels, Names, Schema, Table, UNKNOWN, argmax};

use crate::errors::InputError;
use crate::tables::{self, PyTable};

/// The rows from which an estimator's class shares are worked out.
const SHARE_ROWS: usize = 2_000;

/// The table that shows an estimator's columns.
pub enum Columns {
    /// A model file comes with none. It is sent every column, and picks its own by name.
    Unlisted,
    /// The table that it was fitted on, which is as private as any member's.
    Own(Table),
    /// The asker's table, whose rows the estimator must not see.
    Askers(Table),
}

/// Wraps the package's `Answering` object.
#[derive(Clone)]
pub struct Estimator(Arc<Inner>);

struct Inner {
    name: String,
    answering: Py<PyAny>,
    columns: Columns,
    description: Description,
    /// Held during each call, since few estimators may be used by two threads at once.
    shares: Mutex<Option<Vec<f64>>>,
    exception: LastException,
}

impl Estimator {
    pub fn new(
        answering: &Bound<'_, PyAny>,
        name: String,
        fingerprint: String,
        columns: Columns,
        target: String,
    ) -> PyResult<Self> {
        let classes = Names::new(answering.getattr("classes")?.extract()?);
        let gives_probabilities: bool = answering.getattr("gives_probabilities")?.extract()?;
        let schema = match &columns {
            Columns::Unlisted => Schema::new(Vec::new()).map_err(crate::errors::raise)?,
            Columns::Own(table) => Summary::of(table).schema().clone(),
            Columns::Askers(table) => table.schema().clone(),
        };
        let description = Description {
            fingerprint,
            foreign: true,
            gives_balanced_labels: gives_probabilities && !schema.is_empty(),
            ..Description::new(schema, target, classes)
        };
        Ok(Self(Arc::new(Inner {
            name,
            answering: answering.clone().unbind(),
            columns,
            description,
            shares: Mutex::default(),
            exception: LastException::default(),
        })))
    }

    pub fn exception(&self) -> &LastException {
        &self.0.exception
    }
}

#[async_trait]
impl Source for Estimator {
    async fn describe(&self) -> Result<Description, SourceError> {
        Ok(self.0.description.clone())
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        if labelling == Labelling::Balanced && !self.0.description.gives_balanced_labels {
            return Err(SourceError::NoBalancedLabels {
                address: self.0.name.clone(),
            });
        }
        let (inner, rows) = (self.0.clone(), self.0.arranged(rows));
        let answer = move || {
            let mut shares = lock(&inner.shares);
            let labels = Python::try_attach(|py| match labelling {
                Labelling::Usual => inner.usual(py, rows),
                Labelling::Balanced => inner.balanced(py, rows, &mut shares),
            });
            let labels = labels.ok_or(SourceError::Interrupted)?;
            labels.map_err(|error| inner.exception.keep(&inner.name, error))
        };
        (tokio::task::spawn_blocking(answer).await).map_err(|_| SourceError::Interrupted)?
    }
}

impl Inner {
    /// The rows in the estimator's own spelling. A category that its table lacks is kept as it is.
    fn arranged(&self, rows: &Table) -> Table {
        let (Columns::Own(table) | Columns::Askers(table)) = &self.columns else {
            return rows.clone();
        };
        let partners = table.schema().names().partners_in(rows.schema().names());
        let kind_of =
            |column: usize, field: &table::Field| match (field.categories(), partners[column]) {
                (Some(known), Some(asked)) => {
                    Kind::Categorical(known.union(&rows.values_as_categories(asked)))
                }
                _ => field.kind.clone(),
            };
        rows.align(&table.schema().with_kinds(kind_of))
    }

    fn usual(&self, py: Python<'_>, rows: Table) -> PyResult<Labels> {
        let labels = ask_labels(self.answering.bind(py), rows)?;
        let classes = self.description.classes.union(&labels.classes);
        Ok(Labels {
            codes: labels.align(&classes),
            classes,
        })
    }

    /// The class whose probability is highest beside its share, which is its mean probability.
    fn balanced(
        &self,
        py: Python<'_>,
        rows: Table,
        shares: &mut Option<Vec<f64>>,
    ) -> PyResult<Labels> {
        let classes = self.description.classes.clone();
        let shares = match shares {
            Some(shares) => shares,
            None => {
                let typical = self.probabilities(py, self.arranged(&self.typical_rows(&rows)))?;
                let of_class = |class| typical.iter().skip(class).step_by(classes.len());
                let sum = |class| of_class(class).filter(|p| !p.is_nan()).sum::<f64>();
                shares.insert(
                    (0..classes.len())
                        .map(|class| sum(class).max(f64::EPSILON))
                        .collect(),
                )
            }
        };
        let decide = |row: &[f64]| match row[0].is_nan() {
            true => UNKNOWN,
            false => argmax(row.iter().zip(&*shares).map(|(p, share)| p / share)),
        };
        let codes = self
            .probabilities(py, rows)?
            .chunks(classes.len())
            .map(decide)
            .collect();
        Ok(Labels { classes, codes })
    }

    fn typical_rows(&self, asked: &Table) -> Table {
        match &self.columns {
            Columns::Own(table) => {
                let rows = (0..table.rows()).step_by(table.rows().div_ceil(10 * SHARE_ROWS).max(1));
                table.take(&Vec::from_iter(rows))
            }
            Columns::Askers(table) => {
                Summary::of(table).draw(SHARE_ROWS, &mut synthetic::private_random(table, 0, 0))
            }
            Columns::Unlisted => asked.clone(),
        }
    }

    fn probabilities(&self, py: Python<'_>, rows: Table) -> PyResult<Vec<f64>> {
        let values = self
            .answering
            .bind(py)
            .call_method1("probabilities", (PyTable(rows),))?;
        PyBuffer::get(&values)?.to_vec(py)
    }
}

pub fn ask_labels(object: &Bound<'_, PyAny>, rows: Table) -> PyResult<Labels> {
    let count = rows.rows();
    tables::labels(&object.call_method1("labels", (PyTable(rows),))?, count)
}

/// What a user's object last raised, kept so that its traceback can be shown as the cause.
#[derive(Clone, Default)]
pub struct LastException(Arc<Mutex<Option<PyErr>>>);

impl LastException {
    pub fn keep(&self, name: &str, error: PyErr) -> SourceError {
        let problem = Python::try_attach(|py| match error.is_instance_of::<InputError>(py) {
            true => error.value(py).to_string(),
            false => format!("it raised {error}"),
        });
        *lock(&self.0) = Some(error);
        SourceError::Unusable {
            address: name.to_owned(),
            problem: problem.unwrap_or_default(),
        }
    }

    /// Makes the first exception that was kept the cause of `error`.
    pub fn behind<'a>(
        py: Python<'_>,
        error: PyErr,
        kept: impl IntoIterator<Item = &'a Self>,
    ) -> PyErr {
        if let Some(cause) = kept.into_iter().find_map(|kept| lock(&kept.0).take()) {
            error.set_cause(py, Some(cause));
        }
        error
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
