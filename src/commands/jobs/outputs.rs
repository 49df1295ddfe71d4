//! The files that a job writes beside its model, and what a dry run prints.

use std::path::PathBuf;

use clap::Args;
use formats::read::Loaded;
use serde::Serialize;
use serde_json::{Map, Value, json};
use table::{Cell, Dataset, Table};

use crate::commands::Global;
use crate::terminal;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Outputs {
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Write the summary that --json prints to a file as well
    #[arg(long, value_name = "FILE.json")]
    summary: Option<PathBuf>,
}

impl Outputs {
    /// The files that these options name, for a job to add its own to and check.
    pub fn files(&self) -> model::Files {
        model::Files::default()
            .writes(&self.report)
            .writes(&self.summary)
    }

    /// Writes the files, then prints the summary as JSON or as `text`.
    pub fn deliver(
        &self,
        global: Global,
        summary: &impl Serialize,
        page: impl FnOnce() -> report::Page,
        text: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        if let Some(path) = &self.report {
            model::write_atomically(path, page().html()?.as_bytes())?;
        }
        if let Some(path) = &self.summary {
            model::write_atomically(path, &serde_json::to_vec_pretty(summary)?)?;
        }
        if global.json {
            return terminal::say_json(summary);
        }
        terminal::say(text())?;
        if let Some(path) = &self.report {
            terminal::say(format!("Report: {}", path.display()))?;
        }
        Ok(())
    }
}

/// The command as it was typed, and the table that it read.
pub fn record(global: Global, loaded: Option<&Loaded>) -> report::Record {
    let word = |argument: std::ffi::OsString| match argument.to_string_lossy() {
        word if word.contains(char::is_whitespace) => format!("{word:?}"),
        word => word.into_owned(),
    };
    let words: Vec<String> = std::env::args_os().skip(1).map(word).collect();
    let record = report::Record::new(global.seed, words.join(" "));
    let Some(loaded) = loaded else { return record };
    let record = record.with_data(loaded.file(), loaded.table(), loaded.labels());
    match set_aside(loaded) {
        Some(columns) => record.with("Set aside and never sent", columns),
        None => record,
    }
}

/// A job's summary, with what reading its table left out.
#[derive(Serialize)]
pub struct WithReading<'a, T> {
    #[serde(flatten)]
    summary: &'a T,
    set_aside: Value,
    unknown_cells: Value,
    rows_without_class: usize,
}

impl<'a, T> WithReading<'a, T> {
    pub fn new(summary: &'a T, loaded: Option<&Loaded>) -> Self {
        Self {
            summary,
            set_aside: loaded.map_or(json!([]), |loaded| json!(loaded.set_aside)),
            unknown_cells: loaded.map_or(json!([]), |loaded| json!(loaded.unknown_cells)),
            rows_without_class: loaded.map_or(0, |loaded| loaded.rows_without_class),
        }
    }
}

fn set_aside(loaded: &Loaded) -> Option<String> {
    let names = loaded.set_aside.iter().map(|aside| aside.column.as_str());
    (!loaded.set_aside.is_empty()).then(|| Vec::from_iter(names).join(", "))
}

/// A line that names the columns which were never sent, or nothing.
pub fn set_aside_line(loaded: &Loaded) -> String {
    set_aside(loaded).map_or_else(String::new, |names| {
        format!("\nSet aside and never sent: {names}.")
    })
}

/// Prints the rows of a dry run: as CSV, or under `rows` in the JSON summary. `spent` is the
/// summary's name for what the job spends.
pub fn dry_run(
    global: Global,
    spent: &str,
    rows: &Table,
    labelled: Option<&Dataset>,
) -> anyhow::Result<()> {
    terminal::note(format!(
        "Dry run: the first round would send these {} rows. None was sent.",
        rows.rows()
    ));
    if !global.json {
        let out = terminal::data_out();
        return Ok(match labelled {
            Some(data) => formats::write::csv(data, out),
            None => formats::write::csv_rows(rows, out),
        }?);
    }
    let object = |row: usize| {
        let value = |column| match rows.cell(row, column) {
            Cell::Unknown => Value::Null,
            Cell::Number(number) => number.into(),
            other => other.to_string().into(),
        };
        let cells = rows
            .schema()
            .names()
            .iter()
            .enumerate()
            .map(|(column, name)| (name.clone(), value(column)));
        let class = labelled.map(|data| (data.target().to_owned(), data.labels().name(row).into()));
        cells.chain(class).collect::<Map<String, Value>>()
    };
    terminal::say_json(
        &json!({ "dry_run": true, spent: 0, "rows": (0..rows.rows()).map(object).collect::<Vec<_>>() }),
    )
}
