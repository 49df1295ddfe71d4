use std::io::{self, Write};

use anyhow::Context;
use clap::Args;
use formats::read::Echo;
use formats::write::push_cell;
use serde_json::json;
use source::Address;
use table::{Labels, Probabilities, UNKNOWN};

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
    /// Add a column probability_CLASS for each class (for a model file)
    #[arg(long)]
    probabilities: bool,
    #[command(flatten)]
    question: Question,
}

impl Predict {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        if (self.explain || self.probabilities) && !matches!(self.question.source, Address::File(_))
        {
            return Err(WrongUsage(
                "a server gives labels only; --explain and --probabilities need a model file"
                    .into(),
            )
            .into());
        }
        let Answers {
            loaded,
            labels,
            model,
        } = self.question.ask(Purpose::Predict)?;
        let probabilities = (model.as_ref())
            .filter(|_| self.probabilities)
            .map(|model| model.probabilities(loaded.table()));
        let explanations = model
            .filter(|_| self.explain)
            .map(|model| model.explain(loaded.table()));
        let rows = labels.codes.len();
        let unanswered = labels.codes.iter().filter(|&&code| code == UNKNOWN).count();
        if global.json {
            let predictions: Vec<_> = (0..rows).map(|row| labels.name(row)).collect();
            let mut summary =
                json!({ "rows": rows, "unanswered": unanswered, "predictions": predictions });
            if let Some(probabilities) = &probabilities {
                summary["classes"] = json!(*labels.classes);
                summary["probabilities"] = probabilities.iter().collect();
            }
            if let Some(explanations) = explanations {
                summary["explanations"] = explanations.into();
            }
            return terminal::say_json(&summary);
        }
        let echo = loaded.echo().context("the rows were not kept")?;
        write_csv(
            echo,
            &labels,
            probabilities.as_ref(),
            explanations.as_deref(),
            terminal::data_out(),
        )?;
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
    probabilities: Option<&Probabilities>,
    explanations: Option<&[String]>,
    mut out: impl Write,
) -> io::Result<()> {
    const BLOCK: usize = 1 << 18;
    let mut added = vec!["prediction".to_owned()];
    if probabilities.is_some() {
        added.extend(
            labels
                .classes
                .iter()
                .map(|class| format!("probability_{class}")),
        );
    }
    added.extend(explanations.map(|_| "explanation".to_owned()));
    let mut text = Vec::with_capacity(2 * BLOCK);
    for name in echo.names() {
        let mut unique = name.clone();
        while added.contains(&unique) || unique != *name && echo.names().contains(&unique) {
            unique.insert_str(0, "earlier_");
        }
        push_cell(&mut text, &unique);
        text.push(b',');
    }
    for (at, name) in added.iter().enumerate() {
        push_cell(&mut text, name);
        text.push(if at + 1 < added.len() { b',' } else { b'\n' });
    }
    for row in 0..labels.codes.len() {
        text.extend_from_slice(echo.line(row));
        push_cell(&mut text, labels.name(row).unwrap_or_default());
        for probability in probabilities.map_or(&[][..], |all| all.row(row)) {
            text.push(b',');
            // The shortest spelling that reads back as the same number.
            serde_json::to_writer(&mut text, probability)?;
        }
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
