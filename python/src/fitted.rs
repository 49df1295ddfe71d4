//! A model, for the package's `Model` to wrap.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jobs::predict::Predictor;
use jobs::{Classifier, Session};
use model::Model;
use model::export::{self, Dialect, SqlOptions};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use table::progress::Silent;
use table::{Names, UNKNOWN};

use crate::errors::raise;
use crate::options;
use crate::tables::{PyTable, kind_name, to_bytes};

#[pyclass(frozen, name = "Model", module = "tutelage._native")]
pub struct PyModel(pub Arc<Model>);

#[pymethods]
impl PyModel {
    /// Reads the contents of a model file, which is how a pickle holds a model.
    #[new]
    fn new(contents: &[u8]) -> PyResult<Self> {
        let model = Model::from_bytes(Path::new("the pickle"), contents).map_err(raise)?;
        Ok(Self(model.into()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<u8>,)) {
        (py.get_type::<Self>(), (self.0.to_bytes(),))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        // A missing file is Python's usual FileNotFoundError.
        py.import("os")?.call_method1("stat", (&path,))?;
        Ok(Self(
            py.detach(|| Model::load(&path)).map_err(raise)?.into(),
        ))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(&path).map_err(not_written)
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    #[getter]
    fn columns(&self) -> Vec<String> {
        self.0.schema().names().to_vec()
    }

    #[getter]
    fn rules(&self) -> Option<usize> {
        self.0.rules()
    }

    /// The numbers that stood for "unknown" in the table that it learned from.
    #[getter]
    fn unknown_numbers(&self) -> Vec<f64> {
        self.0.conventions().unknown_numbers()
    }

    /// The name and kind of each column that can affect an answer.
    fn used_columns(&self) -> Vec<(String, &'static str)> {
        let field = |column: usize| &self.0.schema().fields()[column];
        let fields = self.0.used_columns().into_iter().map(field);
        fields
            .map(|field| (field.name.clone(), kind_name(&field.kind)))
            .collect()
    }

    fn require_columns(&self, rows: &PyTable, allow_missing: bool) -> PyResult<()> {
        let (session, model) = (
            Session::new(Default::default()),
            Classifier::from_model("", self.0.clone()),
        );
        let predictor = Predictor::new(&session, &model).map_err(raise)?;
        predictor
            .check(&rows.0, allow_missing, &Silent)
            .map_err(raise)
    }

    /// The positions of those `categories` of a column that the model does not list.
    fn unseen_categories(&self, column: &str, categories: Vec<String>) -> Vec<usize> {
        let schema = self.0.schema();
        let listed = (schema.names().find(column))
            .and_then(|column| schema.fields()[column as usize].categories());
        let codes = listed.map_or(Vec::new(), |listed| Names::new(categories).codes_in(listed));
        (0..codes.len())
            .filter(|&category| codes[category] == UNKNOWN)
            .collect()
    }

    fn with_rule(&self, rule: &str) -> PyResult<Self> {
        let model = Model::clone(&self.0).with_rule(&options::parse(rule)?);
        Ok(Self(model.map_err(raise)?.into()))
    }

    /// scikit-learn has no empty answer, so a row without a single class gets the most probable.
    fn predict<'py>(&self, py: Python<'py>, rows: &PyTable) -> PyResult<Bound<'py, PyBytes>> {
        let codes = py.detach(|| {
            let mut codes = self.0.predict(&rows.0).codes;
            if codes.contains(&UNKNOWN) {
                let likeliest = self.0.probabilities(&rows.0).most_probable();
                for (code, likeliest) in codes.iter_mut().zip(likeliest) {
                    *code = if *code == UNKNOWN { likeliest } else { *code };
                }
            }
            codes
        });
        to_bytes(py, &codes, u32::to_ne_bytes)
    }

    fn probabilities<'py>(&self, py: Python<'py>, rows: &PyTable) -> PyResult<Bound<'py, PyBytes>> {
        let values = py.detach(|| self.0.probabilities(&rows.0).into_values());
        to_bytes(py, &values, f64::to_ne_bytes)
    }

    fn explain(&self, py: Python<'_>, rows: &PyTable) -> Vec<String> {
        py.detach(|| self.0.explain(&rows.0))
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn html(&self) -> PyResult<String> {
        let page = report::Page {
            title: format!("A model of {}", self.0.target()),
            answer: Vec::new(),
            sections: vec![report::model::section(&self.0)],
        };
        page.html().map_err(raise)
    }

    fn sql(&self, table: String, postgres: bool, prefix: String) -> PyResult<String> {
        let dialect = if postgres {
            Dialect::Postgres
        } else {
            Dialect::Sqlite
        };
        export::sql(
            &self.0,
            &SqlOptions {
                table,
                dialect,
                prefix,
            },
        )
        .map_err(raise)
    }

    fn python(&self) -> PyResult<String> {
        export::python(&self.0).map_err(raise)
    }
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write(path: PathBuf, text: &str) -> PyResult<()> {
    model::write_atomically(&path, text.as_bytes()).map_err(not_written)
}

/// The `OSError` of the right kind.
fn not_written(error: model::WriteError) -> PyErr {
    std::io::Error::new(error.problem.kind(), error.to_string()).into()
}
