use std::io::{self, Write};

use anyhow::Context;
use clap::Args;
use formats::read::Echo;
use formats::write::push_cell;
use serde_json::json;
use source::Address;
use table::{Labels, UNKNOWN};

use super::ask::{Answers, Purpose, Question};
use crate::commands::{Global, WrongUsage};
use crate::terminal;

/// Print a table as CSV with a model's prediction for each row
///
/// An empty prediction means that the model gives no single answer.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  tutelage predict tree.json new.xlsx --explain > answers.csv\n  \
                        tutelage predict oip://localhost:8081/churn customers.csv"
)]
pub struct Predict {
    /// Add a column that says why (for a model file)
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    question: Question,
}

impl Predict {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        if self.explain && !matches!(self.question.source, Address::File(_)) {
            return Err(WrongUsage(
                "a server gives labels only; --explain needs a model file".into(),
            )
            .into());
        }
        let Answers {
            loaded,
            labels,
            model,
        } = self.question.ask(Purpose::Predict)?;
        let explanations = model
            .filter(|_| self.explain)
            .map(|model| model.explain(loaded.table()));
        let rows = labels.codes.len();
        let unanswered = labels.codes.iter().filter(|&&code| code == UNKNOWN).count();
        if global.json {
            let predictions: Vec<_> = (0..rows).map(|row| labels.name(row)).collect();
            let mut summary =
                json!({ "rows": rows, "unanswered": unanswered, "predictions": predictions });
            if let Some(explanations) = explanations {
                summary["explanations"] = explanations.into();
            }
            return terminal::say_json(&summary);
        }
        let echo = loaded.echo().context("the rows were not kept")?;
        write_csv(echo, &labels, explanations.as_deref(), io::stdout().lock())?;
        if unanswered > 0 {
            terminal::note(format!(
                "Rows with no single answer: {unanswered} of {rows}."
            ));
        }
        Ok(())
    }
}

fn write_csv(
    echo: &Echo,
    labels: &Labels,
    explanations: Option<&[String]>,
    mut out: impl Write,
) -> io::Result<()> {
    const BLOCK: usize = 1 << 18;
    let added = &["prediction", "explanation"][..1 + usize::from(explanations.is_some())];
    let mut text = Vec::with_capacity(2 * BLOCK);
    for name in echo.names() {
        let mut unique = name.clone();
        while added.contains(&&*unique) || unique != *name && echo.names().contains(&unique) {
            unique.insert_str(0, "earlier_");
        }
        push_cell(&mut text, &unique);
        text.push(b',');
    }
    writeln!(text, "{}", added.join(","))?;
    for row in 0..labels.codes.len() {
        text.extend_from_slice(echo.line(row));
        push_cell(&mut text, labels.name(row).unwrap_or_default());
        if let Some(explanations) = explanations {
            text.push(b',');
            push_cell(&mut text, &explanations[row]);
        }
        text.push(b'\n');
        if text.len() >= BLOCK {
            out.write_all(&text)?;
            text.clear();
        }
    }
    out.write_all(&text)
}
