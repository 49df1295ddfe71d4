use std::cmp::Reverse;

use anyhow::Context;
use clap::Args;
use jobs::predict::{ProbabilityScores, score_probabilities};
use report::percent;
use serde_json::{Map, Value, json};
use table::score::{CalibrationBin, Evaluation};

use super::ask::{Answers, Purpose, Question};
use crate::commands::Global;
use crate::terminal;

/// With more classes, a confusion matrix no longer fits a screen.
const MOST_IN_MATRIX: usize = 20;

/// Measure a model against a table's own classes
///
/// The class is the column that the model predicts, or else the last. A row with no single answer
/// counts as wrong. A model file's probabilities are measured too.
#[derive(Args)]
#[command(after_help = "Example:\n  tutelage evaluate tree.json parties/test/data.csv")]
pub struct Evaluate {
    #[command(flatten)]
    question: Question,
}

impl Evaluate {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let Answers {
            loaded,
            labels,
            model,
        } = self.question.ask(Purpose::Evaluate)?;
        let (target, truth) = loaded
            .target()
            .zip(loaded.labels())
            .context("no column holds the class")?;
        let evaluation = jobs::predict::evaluate(truth, &labels)
            .with_context(|| format!("{}, column {target:?}", loaded.file()))?;
        let scores = model.map(|model| score_probabilities(&model, loaded.table(), truth));
        if global.json {
            let mut summary = as_json(&evaluation, scores.as_ref());
            summary["target"] = target.into();
            summary["rows_without_class"] = loaded.rows_without_class.into();
            return terminal::say_json(&summary);
        }
        terminal::say(overall(target, &evaluation, scores.as_ref()))?;
        let any_unanswered = evaluation.unanswered.iter().any(|&rows| rows > 0);
        terminal::say(by_class(&evaluation, any_unanswered))?;
        Ok(scores.map_or(Ok(()), |scores| terminal::say(calibration(&scores)))?)
    }
}

fn as_json(evaluation: &Evaluation, scores: Option<&ProbabilityScores>) -> Value {
    let by_class = |measure: fn(&Evaluation, usize) -> Option<f64>| -> Map<String, Value> {
        let entry =
            |(class, name): (usize, &String)| (name.clone(), measure(evaluation, class).into());
        evaluation.classes.iter().enumerate().map(entry).collect()
    };
    let (commonest, baseline) = evaluation.baseline();
    let mut summary = json!({
        "rows": evaluation.rows(),
        "right": evaluation.right(),
        "accuracy": evaluation.accuracy(),
        "interval": evaluation.interval(),
        "baseline": baseline,
        "commonest_class": evaluation.classes.get(commonest),
        "balanced_accuracy": evaluation.balanced_accuracy(),
        "unanswered": evaluation.unanswered.iter().sum::<usize>(),
        "classes": *evaluation.classes,
        "recall": by_class(Evaluation::recall),
        "precision": by_class(Evaluation::precision),
        "confusion": evaluation.confusion,
    });
    if let Some(scores) = scores {
        let bin = |bin: &CalibrationBin| json!({"rows": bin.rows, "predicted": bin.predicted, "observed": bin.observed()});
        summary["auc"] = scores.auc.into();
        summary["brier"] = scores.brier.into();
        summary["baseline_brier"] = scores.baseline_brier.into();
        summary["positive"] = scores.positive.clone().into();
        summary["calibration"] = scores.calibration.iter().map(bin).collect();
    }
    summary
}

fn overall(target: &str, evaluation: &Evaluation, scores: Option<&ProbabilityScores>) -> String {
    let ((low, high), (commonest, baseline)) = (evaluation.interval(), evaluation.baseline());
    let mut text = format!(
        "Accuracy on {target:?}: {} ({} of {} rows; 95% interval {} to {})\n\
         Always giving the commonest class, {:?}: {}\n\
         Balanced accuracy: {}",
        percent(evaluation.accuracy()),
        evaluation.right(),
        evaluation.rows(),
        percent(low),
        percent(high),
        evaluation
            .classes
            .name(commonest as u32)
            .unwrap_or_default(),
        percent(baseline),
        percent(evaluation.balanced_accuracy()),
    );
    if let unanswered @ 1.. = evaluation.unanswered.iter().sum::<usize>() {
        text += &format!("\nNo single answer, counted as wrong: {unanswered}");
    }
    if let Some(scores) = scores {
        if let Some(auc) = scores.auc {
            text += &format!("\nAUC: {auc:.3} (guessing gives 0.5)");
        }
        text += &format!(
            "\nBrier score: {:.4} (lower is better; quoting the class shares gives {:.4})",
            scores.brier, scores.baseline_brier
        );
    }
    text
}

fn calibration(scores: &ProbabilityScores) -> String {
    let of = match &scores.positive {
        Some(class) => format!("the risk of {class:?}"),
        None => "the most probable class".to_owned(),
    };
    let line = |bin: &CalibrationBin| {
        vec![
            bin.rows.to_string(),
            percent(bin.predicted),
            percent(bin.observed()),
        ]
    };
    let header = ["Rows", "Predicted", "Observed"].map(String::from).into();
    let grid = terminal::grid(header, scores.calibration.iter().map(line));
    format!("\nCalibration of {of}, with the rows in order of probability:\n{grid}")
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
    let mut header: Vec<String> = ["True class", "Rows", "Recall", "Precision"]
        .map(String::from)
        .into();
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
            evaluation.precision(class).map_or("-".into(), percent),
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
    format!(
        "\nRecall, precision, and the confusion of true classes (down) with predictions (across):\n{grid}"
    )
}
