//! The sources that Python names, before a session has opened them.

use std::path::Path;
use std::sync::Arc;

use jobs::{Classifier, JobError, Session};
use poor_agent::Member;
use pyo3::prelude::*;
use source::Address;
use source::committee::{self, Entry};
use table::Schema;

use crate::errors::InputError;
use crate::estimator::{Columns, Estimator, LastException};
use crate::fitted::PyModel;
use crate::tables::PyTable;

#[derive(Clone)]
pub enum Origin {
    Address(Address),
    Model(Arc<model::Model>),
    Estimator(Estimator),
}

#[derive(Clone)]
#[pyclass(frozen, from_py_object, name = "Source", module = "tutelage._native")]
pub struct PySource {
    pub name: String,
    pub origin: Origin,
}

#[pymethods]
impl PySource {
    #[staticmethod]
    fn at(address: &str, name: Option<String>) -> PyResult<Self> {
        let address = parse(address)?;
        Ok(Self {
            name: name.unwrap_or_else(|| address.to_string()),
            origin: Origin::Address(address),
        })
    }

    #[staticmethod]
    fn model(model: &PyModel, name: String) -> Self {
        Self {
            name,
            origin: Origin::Model(model.0.clone()),
        }
    }

    #[staticmethod]
    #[pyo3(signature = (answering, name, fingerprint, table = None, rows_are_its_own = false, target = "class"))]
    fn estimator(
        answering: &Bound<'_, PyAny>,
        name: String,
        fingerprint: String,
        table: Option<&PyTable>,
        rows_are_its_own: bool,
        target: &str,
    ) -> PyResult<Self> {
        let columns = match table {
            None => Columns::Unlisted,
            Some(table) if rows_are_its_own => Columns::Own(table.0.clone()),
            Some(table) => Columns::Askers(table.0.clone()),
        };
        let estimator = Estimator::new(
            answering,
            name.clone(),
            fingerprint,
            columns,
            target.to_owned(),
        )?;
        Ok(Self {
            name,
            origin: Origin::Estimator(estimator),
        })
    }
}

impl PySource {
    pub fn open(&self, session: &Session) -> Result<Classifier, JobError> {
        let name = self.name.clone();
        Ok(match &self.origin {
            Origin::Address(address) => Classifier {
                name,
                ..session.open(address)?
            },
            Origin::Model(model) => Classifier::from_model(name, model.clone()),
            Origin::Estimator(estimator) => {
                Classifier::from_source(name, Arc::new(estimator.clone()))
            }
        })
    }

    /// The file that it is read from, if any.
    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Address(address) => address.path(),
            _ => None,
        }
    }

    pub fn exception(&self) -> Option<&LastException> {
        match &self.origin {
            Origin::Estimator(estimator) => Some(estimator.exception()),
            _ => None,
        }
    }
}

/// The members of the committee `file`, and then `sources`, for a table with the columns `ours`.
pub fn open_committee(
    session: &Session,
    file: Option<&Path>,
    sources: &[PySource],
    ours: &Schema,
) -> anyhow::Result<Vec<Member>> {
    let mut entries = file.map(committee::read).transpose()?.unwrap_or_default();
    let in_file = entries.len();
    for PySource { name, origin } in sources {
        if let Origin::Address(address) = origin {
            let mut entry = Entry::from(address.clone());
            entry.name.clone_from(name);
            entries.push(entry);
        }
    }
    let mut members = session.open_committee(&entries, ours)?;
    for (position, source) in sources.iter().enumerate() {
        if !matches!(source.origin, Origin::Address(_)) {
            members.insert(in_file + position, source.open(session)?.into());
        }
    }
    Ok(members)
}

pub fn parse(address: &str) -> PyResult<Address> {
    (address.parse())
        .map_err(|error| InputError::new_err(format!("{address:?} is no address: {error}")))
}
