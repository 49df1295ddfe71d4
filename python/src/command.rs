//! The command line, with a loader for the model files of other libraries.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use source::foreign::{self, ForeignFormat};
use table::source::{Source, SourceError};

use crate::estimator::LastException;
use crate::sources::{Origin, PySource};

/// Runs the command and gives its exit code. `program` is the script that runs it again.
#[pyfunction]
pub fn main(py: Python<'_>, program: PathBuf, arguments: Vec<OsString>) -> u8 {
    py.detach(|| tutelage::run(Some(program), arguments))
}

/// From now on an address such as `xgboost:model.json` opens through that library.
pub fn open_foreign_files() {
    foreign::set_loader(load);
}

fn load(format: ForeignFormat, path: &Path) -> Result<Arc<dyn Source>, SourceError> {
    let opened = Python::try_attach(|py| {
        let arguments = (format.prefix(), path.as_os_str());
        let source = py
            .import("tutelage._files")?
            .call_method1("open_file", arguments)?;
        PyResult::Ok(source.extract::<PySource>()?.origin)
    });
    match opened {
        Some(Ok(Origin::Estimator(estimator))) => Ok(Arc::new(estimator)),
        Some(Err(error)) => Err(LastException::default().keep(&path.display().to_string(), error)),
        _ => Err(SourceError::Interrupted),
    }
}
