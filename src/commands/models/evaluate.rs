use std::cmp::Reverse;

use anyhow::Context;
use clap::Args;
use serde_json::{Map, Value, json};
use table::score::Evaluation;

use super::ask::{Answers, Purpose, Question};
use crate::commands::Global;
use crate::terminal;

/// With more classes, a confusion matrix no longer fits a screen.
const MOST_IN_MATRIX: usize = 20;

/// Measure a model against a table's own classes
///
/// The class is the column that the model predicts, or else the last. A row with no single answer
/// counts as wrong.
#[derive(Args)]
#[command(after_help = "Example:\n  tutelage evaluate tree.json parties/test/data.csv")]
pub struct Evaluate {
    #[command(flatten)]
    question: Question,
}

impl Evaluate {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let Answers { loaded, labels, .. } = self.question.ask(Purpose::Evaluate)?;
        let (target, truth) = loaded
            .target()
            .zip(loaded.labels())
            .context("no column holds the class")?;
        let evaluation = jobs::predict::evaluate(truth, &labels)
            .with_context(|| format!("{}, column {target:?}", loaded.file()))?;
        let (low, high) = evaluation.interval();
        let unanswered: usize = evaluation.unanswered.iter().sum();
        if global.json {
            let recall =
                |(class, name): (usize, &String)| (name.clone(), evaluation.recall(class).into());
            return terminal::say_json(&json!({
                "target": target,
                "rows": evaluation.rows(),
                "right": evaluation.right(),
                "accuracy": evaluation.accuracy(),
                "interval": [low, high],
                "unanswered": unanswered,
                "rows_without_class": loaded.rows_without_class,
                "classes": *evaluation.classes,
                "recall": evaluation.classes.iter().enumerate().map(recall).collect::<Map<String, Value>>(),
                "confusion": evaluation.confusion,
            }));
        }
        terminal::say(format_args!(
            "Accuracy on {target:?}: {} ({} of {} rows; 95% interval {} to {})",
            percent(evaluation.accuracy()),
            evaluation.right(),
            evaluation.rows(),
            percent(low),
            percent(high),
        ))?;
        if unanswered > 0 {
            terminal::say(format_args!(
                "No single answer, counted as wrong: {unanswered}"
            ))?;
        }
        Ok(terminal::say(by_class(&evaluation, unanswered > 0))?)
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Each true class's recall, and what its rows were taken for.
fn by_class(evaluation: &Evaluation, show_unanswered: bool) -> String {
    let names: Vec<String> = evaluation
        .classes
        .iter()
        .map(|name| name.replace(char::is_control, " "))
        .collect();
    let matrix = names.len() <= MOST_IN_MATRIX;
    // Long names head the columns by their numbers.
    let numbered = matrix && names.iter().map(|name| name.len() + 2).sum::<usize>() > 60;
    let mut header: Vec<String> = ["True class", "Rows", "Recall"].map(String::from).into();
    match (matrix, numbered) {
        (true, true) => header.extend((1..=names.len()).map(|number| number.to_string())),
        (true, false) => header.extend(names.iter().cloned()),
        (false, _) => header.push("Most often taken for".into()),
    }
    header.extend(show_unanswered.then(|| "No answer".into()));
    let line = |(class, answers): (usize, &Vec<usize>)| {
        let number = if numbered {
            format!("{:>2} ", class + 1)
        } else {
            String::new()
        };
        let recall = evaluation.recall(class).map_or("-".into(), percent);
        let mut line = vec![
            number + &names[class],
            evaluation.rows_of(class).to_string(),
            recall,
        ];
        if matrix {
            line.extend(answers.iter().map(usize::to_string));
        } else {
            let mistakes = (0..names.len()).filter(|&other| other != class && answers[other] > 0);
            let usual = mistakes.min_by_key(|&other| Reverse(answers[other]));
            line.push(usual.map_or("-".into(), |other| {
                format!("{} ({})", names[other], answers[other])
            }));
        }
        line.extend(show_unanswered.then(|| evaluation.unanswered[class].to_string()));
        line
    };
    let grid = terminal::grid(header, evaluation.confusion.iter().enumerate().map(line));
    format!("\nRecall, and the confusion of true classes (down) with predictions (across):\n{grid}")
}
