//! The native half of the Python package, `tutelage._native`: conversions, and calls into `jobs`.
//!
//! The Python half checks arguments and turns frames into columns. `_native.pyi` lists what passes
//! between the two.

#![cfg(feature = "extension")]
#![warn(missing_docs)]

mod audit;
mod background;
mod command;
mod errors;
mod estimator;
mod fitted;
mod learn;
mod options;
mod serve;
mod sources;
mod tables;
mod teach;

/// The engine behind the `tutelage` package.
#[pyo3::pymodule]
mod _native {
    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        crate::command::open_foreign_files();
        Ok(())
    }

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use crate::{
        audit::audit,
        command::main,
        fitted::{PyModel, write},
        learn::learn,
        serve::Server,
        sources::PySource,
        tables::{PyTable, partners, read_values},
        teach::teach,
    };
}
