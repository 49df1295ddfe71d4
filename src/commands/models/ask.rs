//! Putting a file's rows to a source, for `predict` and `evaluate`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use clap::Args;
use formats::read::{Loaded, ReadOptions, Target};
use jobs::predict::Predictor;
use jobs::{JobError, Session};
use model::Model;
use source::Address;
use table::{Labels, Schema};

use crate::options::data::{self, DataOptions};
use crate::options::dial::DialArgs;
use crate::terminal::Progress;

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
    pub model: Option<Arc<Model>>,
}

impl Question {
    pub fn ask(&self, purpose: Purpose) -> anyhow::Result<Answers> {
        let session = Session::new(self.dial.options());
        let classifier = session.open(&self.source)?;
        let predictor = Predictor::new(&session, &classifier)?;
        let loaded = self.load(
            predictor.columns().cloned(),
            &predictor.description().target,
            purpose,
        )?;
        let labels = match predictor.predict(loaded.table(), self.allow_missing, &Progress::new()) {
            Err(error @ JobError::MissingColumns(_)) => {
                Err(error).context(loaded.file().to_owned())?
            }
            other => other?,
        };
        Ok(Answers {
            loaded,
            labels,
            model: classifier.model,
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
}
