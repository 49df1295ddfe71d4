use std::path::PathBuf;

use clap::Args;
use learners::Learner;
use serde_json::json;

use crate::commands::Global;
use crate::options::data::{self, DataOptions};
use crate::options::decision::DecisionArgs;
use crate::terminal::{self, Progress};

/// Learn a model from a table
#[derive(Args)]
#[command(
    after_help = "Example:\n  tutelage fit --data data/car.csv --learner c45 --out tree.json"
)]
pub struct Fit {
    /// The table: CSV, TSV, xlsx, ARFF or Parquet, or - for standard input
    #[arg(long, value_name = "FILE", env = "TUTELAGE_DATA")]
    data: PathBuf,
    /// One of self-distilled, boosted, scorecard, c45, forest, svm, lid, indie and ib2
    #[arg(long, default_value_t = Learner::default(), env = "TUTELAGE_LEARNER")]
    learner: Learner,
    /// Where to write the model
    #[arg(long, value_name = "MODEL", env = "TUTELAGE_OUT")]
    out: PathBuf,
    #[command(flatten)]
    decision: DecisionArgs,
    #[command(flatten)]
    reading: DataOptions,
}

impl Fit {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        data::check_files(
            &model::Files::default()
                .reads([&self.data])
                .writes([&self.out]),
        )?;
        let loaded = data::load(&self.data, &self.reading.read_options())?;
        let data = loaded.dataset()?;
        let (set_aside, rows_without_class) = (loaded.set_aside.clone(), loaded.rows_without_class);
        let unknown_cells = loaded.unknown_cells.clone();
        let conventions = loaded.conventions().clone();
        let rule = self.decision.rule().unwrap_or_default();
        rule.positive_class(data.classes())?;
        // If some rows had no class, `data` is a copy and the original only takes up memory.
        drop(loaded);
        let progress = Progress::new();
        let model = jobs::fit::fit(self.learner, &data, global.seed, &progress)?;
        let model = model.with_conventions(conventions).with_rule(&rule)?;
        model.save(&self.out)?;
        drop(progress);

        let columns = model.schema().names();
        if global.json {
            let mut summary = json!({
                "learner": self.learner,
                "model": self.out.display().to_string(),
                "target": model.target(),
                "classes": **model.classes(),
                "columns": **columns,
                "rows": data.rows(),
                "rows_without_class": rows_without_class,
                "set_aside": set_aside,
                "unknown_cells": unknown_cells,
                "decision_rule": rule,
            });
            if let Some(rules) = model.rules() {
                summary["rules"] = rules.into();
            }
            return terminal::say_json(&summary);
        }
        let set_aside: Vec<String> = set_aside
            .iter()
            .map(|aside| format!("{:?}", aside.column))
            .collect();
        let unknown: Vec<String> = unknown_cells.iter().map(ToString::to_string).collect();
        let lines = [
            ("Learner", Some(self.learner.to_string())),
            (
                "Class",
                Some(format!(
                    "{:?}, with {} values",
                    model.target(),
                    model.classes().len()
                )),
            ),
            ("Rows", Some(data.rows().to_string())),
            (
                "No class",
                (rows_without_class > 0).then(|| rows_without_class.to_string()),
            ),
            ("Columns", Some(columns.len().to_string())),
            (
                "Set aside",
                (!set_aside.is_empty()).then(|| set_aside.join(", ")),
            ),
            ("Unknown", (!unknown.is_empty()).then(|| unknown.join(", "))),
            ("Rules", model.rules().map(|rules| rules.to_string())),
            ("Decision", model.rule_in_words()),
            ("Model", Some(self.out.display().to_string())),
        ];
        for (label, value) in lines {
            if let Some(value) = value {
                terminal::say(format_args!("{label:<10} {value}"))?;
            }
        }
        Ok(())
    }
}
