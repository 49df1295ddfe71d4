//! Measuring what a table gives away.

use jobs::audit::{Audit, Job, Settings};
use jobs::{JobError, Session};
use pyo3::prelude::*;
use report::{Block, Page, Section};
use serde::{Deserialize, Serialize};
use table::Dataset;
use table::source::SourceError;

use crate::background;
use crate::errors::raise;
use crate::estimator::LastException;
use crate::options::{self, Report};
use crate::sources::PySource;
use crate::tables::{self, PyTable, arguments_of};

#[derive(Deserialize)]
struct Options {
    /// One of our learners, for which every job is audited.
    learner: Option<String>,
    real_rows: bool,
    seed: u64,
}

#[derive(Serialize)]
struct Summary<'a, Leak> {
    leak: Leak,
    #[serde(flatten)]
    audit: &'a Audit,
}

/// Audits the members that `refit` makes from rows, or else a learner, or else a poor agent.
#[pyfunction]
pub fn audit(
    rows: &PyTable,
    target: String,
    labels: &Bound<'_, PyAny>,
    refit: Option<Py<PyAny>>,
    options: &str,
    display: &Bound<'_, PyAny>,
) -> PyResult<Report> {
    let Options {
        learner,
        real_rows,
        seed,
    } = options::parse(options)?;
    let mut settings = Settings {
        real_rows,
        seed,
        ..Settings::default()
    };
    match learner {
        Some(name) => settings.learner = name.parse().map_err(raise)?,
        None => settings.jobs = vec![Job::PoorAgent],
    }
    let labels = tables::labels(labels, rows.0.rows())?;
    let data = Dataset::new(rows.0.clone(), target, labels).map_err(raise)?;
    let exceptions = [LastException::default()];
    let [exception] = exceptions.clone();
    let outcome = background::run(display, move |watcher| {
        let session = Session::new(Default::default());
        let audit = match refit {
            None => jobs::audit::run(&session, &data, &settings, watcher)?,
            Some(refit) => {
                let fit = |rows: &Dataset| -> Result<_, JobError> {
                    let fitted = Python::try_attach(|py| -> PyResult<PySource> {
                        Ok(refit.bind(py).call1(arguments_of(py, rows)?)?.extract()?)
                    });
                    let fitted = fitted.ok_or(SourceError::Interrupted)?;
                    let source =
                        fitted.map_err(|error| exception.keep("fitting the estimator", error))?;
                    Ok(source.open(&session)?.source)
                };
                let member = Some(jobs::audit::member(&session, &data, &fit, seed, watcher)?);
                Audit {
                    rows: data.rows(),
                    member,
                    ..Audit::default()
                }
            }
        };
        let section = |(heading, sentences): (String, Vec<String>)| {
            Section::new(heading, sentences.into_iter().map(Block::Text)).in_terminal()
        };
        let page = Page {
            title: "What this table gives away".to_owned(),
            answer: audit.conclusion(),
            sections: audit.parts().into_iter().map(section).collect(),
        };
        options::report(
            &Summary {
                leak: audit.leak(),
                audit: &audit,
            },
            &page,
        )
    })?;
    outcome.map_err(|error| LastException::behind(display.py(), raise(error), &exceptions))
}
