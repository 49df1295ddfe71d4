use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use model::Model;
use model::export::{self, Dialect, SqlOptions};
use serde_json::json;

use crate::commands::Global;
use crate::terminal;

/// Print a model for people to read, or export it
#[derive(Args)]
#[command(after_help = "Examples:\n  tutelage show tree.json\n  \
                        tutelage show tree.json --format sql --table cars\n  \
                        tutelage show tree.json --format dot | dot -Tsvg > tree.svg")]
pub struct Show {
    /// A model file
    model: PathBuf,
    #[arg(long, default_value = "text")]
    format: Format,
    /// The table that the SQL reads
    #[arg(long, value_name = "NAME", default_value = "data")]
    table: String,
    /// Write the SQL for PostgreSQL rather than SQLite
    #[arg(long)]
    postgres: bool,
    /// Put this before the names of the columns that the SQL adds
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// In the table's own column and category names
    Text,
    /// A graph for Graphviz to draw
    Dot,
    /// A SELECT that adds the probabilities and a column `prediction`
    Sql,
    /// A module with `predict(row)` and `predict_proba(row)`
    Python,
}

impl Show {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let model = Model::load(&self.model)?;
        let text = match self.format {
            Format::Text => model.to_string(),
            Format::Dot => export::dot(&model)?,
            Format::Sql => {
                let dialect = if self.postgres {
                    Dialect::Postgres
                } else {
                    Dialect::Sqlite
                };
                let (table, prefix) = (self.table, self.prefix.unwrap_or_default());
                export::sql(
                    &model,
                    &SqlOptions {
                        table,
                        dialect,
                        prefix,
                    },
                )?
            }
            Format::Python => export::python(&model)?,
        };
        match self.format {
            _ if global.json => {}
            Format::Text => return Ok(terminal::say(text.trim_end())?),
            _ => return Ok(writeln!(terminal::data_out(), "{}", text.trim_end())?),
        }
        let mut summary = json!({
            "kind": model.body().kind(),
            "target": model.target(),
            "classes": **model.classes(),
            "columns": **model.schema().names(),
            "fingerprint": model.fingerprint(),
            "decision_rule": model.rule(),
            "text": text,
        });
        if let Some(rules) = model.rules() {
            summary["rules"] = rules.into();
        }
        terminal::say_json(&summary)
    }
}
