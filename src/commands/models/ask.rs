//! Putting a file's rows to a source, for `predict` and `evaluate`.

use std::path::PathBuf;

use anyhow::{anyhow, bail};
use clap::Args;
use formats::read::{Loaded, ReadOptions, Target};
use model::Model;
use source::{Address, Source, SourceError};
use table::{Column, Labels, Schema, Table, UNKNOWN};
use tokio::runtime::Runtime;
use transport::Cause;

use crate::options::data::{self, DataOptions};
use crate::options::dial::DialArgs;
use crate::terminal::{self, Progress};

/// A source and the file to ask it about.
#[derive(Args)]
pub struct Question {
    /// A model file, HOST:PORT, https://HOST:PORT or oip://HOST:PORT/MODEL
    pub source: Address,
    /// The table: CSV, TSV, xlsx, ARFF or Parquet, or - for standard input
    file: PathBuf,
    /// Go on if the file lacks some of the model's columns, and take them as unknown
    #[arg(long)]
    allow_missing: bool,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    dial: DialArgs,
}

/// What the rows are read for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Predict,
    Evaluate,
}

pub struct Answers {
    pub loaded: Loaded,
    pub labels: Labels,
    /// Present if the source is a file.
    pub model: Option<Model>,
}

impl Question {
    pub fn ask(&self, purpose: Purpose) -> anyhow::Result<Answers> {
        match &self.source {
            Address::File(path) => self.ask_model(Model::load(path)?, purpose),
            _ => Runtime::new()?.block_on(self.ask_server(purpose)),
        }
    }

    fn ask_model(&self, model: Model, purpose: Purpose) -> anyhow::Result<Answers> {
        let used = model.used_columns();
        let is_used = |column| used.binary_search(&column).is_ok();
        let expected = Table::empty(model.schema())
            .select(is_used)
            .schema()
            .clone();
        let loaded = self.load(Some(expected), model.target(), purpose)?;
        self.require(&loaded, model.schema(), is_used)?;
        note_unseen(loaded.table(), model.schema());
        Ok(Answers {
            labels: model.predict(loaded.table()),
            loaded,
            model: Some(model),
        })
    }

    async fn ask_server(&self, purpose: Purpose) -> anyhow::Result<Answers> {
        let source = source::open(&self.source, &self.dial.options()).await?;
        let description = source.describe().await?;
        let expected = description
            .lists_columns()
            .then(|| description.schema.clone());
        let loaded = self.load(expected, &description.target, purpose)?;
        self.require(&loaded, &description.schema, |_| true)?;
        let rows = loaded.table();
        let progress = Progress::new();
        progress.step(
            0,
            1,
            format!("Asking {} about {} rows", self.source, rows.rows()),
        );
        let labels = match description.lists_columns() || loaded.target().is_some() {
            true => source.classify(rows).await?,
            false => classify_with_or_without_last(&*source, rows, &progress).await?,
        };
        Ok(Answers {
            loaded,
            labels,
            model: None,
        })
    }

    fn load(
        &self,
        expect: Option<Schema>,
        target: &str,
        purpose: Purpose,
    ) -> anyhow::Result<Loaded> {
        let target = match (purpose, &expect) {
            (Purpose::Evaluate, _) => Target::NamedOrLast(target.to_owned()),
            (Purpose::Predict, Some(_)) => Target::Absent,
            // Every other column will be sent.
            (Purpose::Predict, None) => Target::IfPresent(target.to_owned()),
        };
        let options = ReadOptions {
            expect,
            echo: purpose == Purpose::Predict,
            ..self.reading.read_options_or(target)
        };
        data::load(&self.file, &options)
    }

    /// Stops if the file lacks a column of `schema` that `is_used`.
    fn require(
        &self,
        loaded: &Loaded,
        schema: &Schema,
        is_used: impl Fn(usize) -> bool,
    ) -> anyhow::Result<()> {
        const NAMED: usize = 12;
        let partners = schema.names().partners_in(loaded.table().schema().names());
        let absent =
            (0..schema.len()).filter(|&column| is_used(column) && partners[column].is_none());
        let absent: Vec<String> = absent
            .map(|column| format!("{:?}", schema.names()[column]))
            .collect();
        if absent.is_empty() {
            return Ok(());
        }
        let more = if absent.len() > NAMED {
            " and more"
        } else {
            ""
        };
        let names = absent[..absent.len().min(NAMED)].join(", ");
        let lacking = format!(
            "{} lacks {} of the columns that the model uses: {names}{more}",
            loaded.file(),
            absent.len()
        );
        if !self.allow_missing {
            bail!(
                "{lacking}; add them, match them with --rename OLD=NEW, or take them as unknown \
                 with --allow-missing"
            );
        }
        terminal::note(format!("{lacking}; they count as unknown."));
        Ok(())
    }
}

fn note_unseen(rows: &Table, schema: &Schema) {
    for (field, partner) in schema
        .fields()
        .iter()
        .zip(schema.names().partners_in(rows.schema().names()))
    {
        let Some(column) = partner else { continue };
        let ours = rows.schema().fields()[column].categories();
        let (Some(ours), Some(known), Column::Codes(codes)) =
            (ours, field.categories(), rows.column(column))
        else {
            continue;
        };
        let matches = ours.codes_in(known);
        if let Some(example) = matches.iter().position(|&code| code == UNKNOWN) {
            let count = codes
                .iter()
                .filter(|&&code| matches.get(code as usize) == Some(&UNKNOWN))
                .count();
            terminal::note(format!(
                "Column {:?}: values that the model never saw, such as {:?}, count as unknown \
                 ({count} of {} rows).",
                field.name,
                ours[example],
                rows.rows()
            ));
        }
    }
}

/// A model that names no columns can tell us only by refusing that the last one is the class.
async fn classify_with_or_without_last(
    source: &dyn Source,
    rows: &Table,
    progress: &Progress,
) -> anyhow::Result<Labels> {
    const MOST_CLASSES: usize = 50;
    let outcome = source.classify(rows).await;
    let last = rows.schema().len().saturating_sub(1);
    let may_be_class = || match rows.column(last) {
        Column::Numbers(numbers) if numbers.iter().any(|number| number.fract().abs() > 0.0) => {
            false
        }
        _ => rows.values_as_categories(last).len() <= MOST_CLASSES,
    };
    let refused = match &outcome {
        Err(SourceError::Call(error)) => matches!(error.cause, Cause::Request | Cause::Server),
        other => matches!(other, Err(SourceError::Unusable { .. })),
    };
    if !refused || last == 0 || !may_be_class() {
        return Ok(outcome?);
    }
    let labels = match (
        source.classify(&rows.select(|column| column < last)).await,
        outcome,
    ) {
        (Ok(labels), _) => labels,
        (Err(_), first) => {
            return first.map_err(|error| anyhow!("{error}; name any class column with --target"));
        }
    };
    progress.note(format!(
        "The model takes the rows only without the last column, {:?}, \
         which was taken as the class.",
        rows.schema().names()[last]
    ));
    Ok(labels)
}
