//! Learning from a committee.

use std::path::PathBuf;

use jobs::Session;
use model::DecisionRule;
use poor_agent::{Member, Method, Own, Settings, Student};
use pyo3::prelude::*;
use report::Record;
use serde::Deserialize;

use crate::background;
use crate::errors::raise;
use crate::estimator::LastException;
use crate::fitted::PyModel;
use crate::options::{self, Dial, Report};
use crate::sources::{PySource, open_committee};
use crate::tables::{self, PyTable};

#[derive(Deserialize)]
struct Options {
    committee: Option<PathBuf>,
    method: String,
    student: String,
    max_rules: usize,
    queries: Option<usize>,
    rule: Option<DecisionRule>,
    real_rows: bool,
    label_next: usize,
    send: Vec<String>,
    min_members: Option<usize>,
    state: Option<PathBuf>,
    dial: Dial,
    seed: u64,
}

impl Options {
    fn settings(&self) -> Settings {
        Settings {
            method: match self.method.as_str() {
                "paper" => Method::Paper(Box::default()),
                _ => Method::Probe,
            },
            student: match self.student.as_str() {
                "tree" => Student::Tree,
                "scorecard" => Student::Scorecard,
                "boosted" => Student::Boosted,
                _ => Student::Auto,
            },
            max_rules: self.max_rules,
            queries: self.queries,
            rule: self.rule.clone().unwrap_or_default(),
            real_rows: self.real_rows,
            label_next: self.label_next,
            send: self.send.clone(),
            min_members: self.min_members,
            seed: self.seed,
            ..Settings::default()
        }
    }
}

#[pyfunction]
pub fn learn(
    rows: &PyTable,
    target: String,
    labels: Option<Bound<'_, PyAny>>,
    sources: Vec<PySource>,
    options: &str,
    display: &Bound<'_, PyAny>,
) -> PyResult<(PyModel, Report)> {
    let (stated, options): (_, Options) = (options, options::parse(options)?);
    let own = match labels {
        Some(labels) => Own::new(
            rows.0.clone(),
            target,
            tables::labels(&labels, rows.0.rows())?,
        ),
        None => Own::unlabelled(rows.0.clone()),
    };
    let record = Record::new(options.seed, stated).with_data("X", own.table(), own.labels());
    let exceptions: Vec<LastException> = sources
        .iter()
        .filter_map(PySource::exception)
        .cloned()
        .collect();
    let outcome = background::run(display, move |watcher| {
        let settings = options.settings();
        let session = Session::new(options.dial.into());
        let members = open_committee(
            &session,
            options.committee.as_deref(),
            &sources,
            own.table().schema(),
        )?;
        let interruptible = |member: Member| Member {
            source: watcher.interruptible(member.source),
            ..member
        };
        let members: Vec<Member> = members.into_iter().map(interruptible).collect();
        let outcome = jobs::committee::learn(
            &session,
            &own,
            &members,
            &settings,
            options.state.as_deref(),
            watcher,
        )?;
        let page = report::committee::page(&outcome);
        let report = options::report(&outcome.summary, &page.with_record(record))?;
        anyhow::Ok((PyModel(outcome.model.into()), report))
    })?;
    outcome.map_err(|error| LastException::behind(display.py(), raise(error), &exceptions))
}
