//! Putting a file's rows to a source, for `predict` and `evaluate`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use clap::Args;
use formats::read::{Loaded, ReadOptions, Target};
use jobs::predict::Predictor;
use jobs::{JobError, Session};
use model::{DecisionRule, Model};
use source::Address;
use table::Labels;

use crate::options::data::{self, DataOptions};
use crate::options::decision::DecisionArgs;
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
    decision: DecisionArgs,
    /// Take the most probable class, whatever rule the model file holds
    #[arg(long, conflicts_with_all = ["balanced", "positive", "recall"])]
    most_probable: bool,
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
        let mut predictor = Predictor::new(&session, &classifier)?;
        let plain = self.most_probable.then_some(DecisionRule::MostProbable);
        if let Some(rule) = self.decision.rule().or(plain) {
            predictor = predictor.with_rule(&rule)?;
        }
        let loaded = self.load(&predictor, purpose)?;
        let labels = match predictor.predict(loaded.table(), self.allow_missing, &Progress::new()) {
            Err(error @ JobError::MissingColumns(_)) => {
                Err(error).context(loaded.file().to_owned())?
            }
            other => other?,
        };
        Ok(Answers {
            loaded,
            labels,
            model: predictor.model().ok().cloned(),
        })
    }

    fn load(&self, predictor: &Predictor, purpose: Purpose) -> anyhow::Result<Loaded> {
        let (expect, description) = (predictor.columns().cloned(), predictor.description());
        let target = &description.target;
        let target = match (purpose, &expect) {
            (Purpose::Evaluate, _) => Target::NamedOrLast(target.to_owned()),
            (Purpose::Predict, Some(_)) => Target::Absent,
            // Every other column will be sent.
            (Purpose::Predict, None) => Target::IfPresent(target.to_owned()),
        };
        let options = ReadOptions {
            expect,
            expect_classes: description.classes.clone(),
            remembered: (predictor.model())
                .map_or_else(|_| Default::default(), |model| model.conventions().clone()),
            verbatim: description.foreign,
            echo: purpose == Purpose::Predict,
            ..self.reading.read_options_or(target)
        };
        data::load(&self.file, &options)
    }
}
