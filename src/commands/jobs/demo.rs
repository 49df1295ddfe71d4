use std::path::PathBuf;

use clap::Args;
use lab::demo::{Committee, Risk, Scored, Teaching};
use serde_json::{Value, json};

use crate::commands::Global;
use crate::terminal::{self, Progress, grid};

/// Run both jobs on built-in data, with real server processes
#[derive(Args)]
#[command(after_help = "Example:\n  tutelage demo --out tutelage-demo")]
pub struct Demo {
    /// The folder for the tables, models and report
    #[arg(long, value_name = "DIR", default_value = "tutelage-demo")]
    out: PathBuf,
}

impl Demo {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let session = jobs::Session::new(Default::default());
        let progress = Progress::new();
        let demo = lab::demo::Demo {
            program: &crate::program()?,
            folder: &self.out,
            session: &session,
            seed: global.seed,
            progress: &progress,
        };
        let (risk, committee, teaching) = (demo.risk()?, demo.committee()?, demo.teaching()?);
        let report = demo.write_report(&risk, &committee, &teaching)?;
        drop(progress);
        if !global.json {
            return Ok(terminal::say(format!(
                "{}\n\n{}\n\n{}\n\nThe tables and models are in {}, with the paper's behaviour tables and theories\n\
                 in committee-paper.txt. Open {} for the pictures.",
                risk_results(&risk),
                committee_results(&committee),
                teaching_results(&teaching),
                self.out.display(),
                report.display()
            ))?);
        }
        let entry = |summary: Value, name: &str, accuracy: f64| json!({ "name": name, "test_accuracy": accuracy / 100.0, "summary": summary });
        let asking = |run: &Scored<poor_agent::Outcome>| {
            entry(json!(run.outcome.summary), run.name, run.accuracy)
        };
        let lesson = |run: &Scored<trainer::Outcome>| {
            entry(json!(run.outcome.summary), run.name, run.accuracy)
        };
        let [alone, asked, pooled] = risk.scores.map(|(_, scores)| scores);
        terminal::say_json(&json!({
            "risk": { "alone": alone, "asking": asked, "pooled": pooled, "summary": risk.outcome.summary },
            "alone": committee.alone.iter().map(|(name, accuracy)| entry(Value::Null, name, *accuracy)).collect::<Vec<_>>(),
            "committee": [asking(&committee.paper), asking(&committee.probing)],
            "teaching": teaching.lessons.iter().map(lesson).collect::<Vec<_>>(),
            "report": report.display().to_string(),
        }))
    }
}

fn risk_results(risk: &Risk) -> String {
    let (headings, rows) = risk.table();
    format!(
        "\n### A lender with 100 loans asks five partners about {} made-up ones\n\n{}\n\
         On {} real loans that no party has seen:\n{}",
        risk.outcome.summary.queries,
        risk.outcome.model,
        risk.test_rows,
        grid(headings, rows)
    )
}

fn committee_results(committee: &Committee) -> String {
    format!(
        "### Puertas & Armengol's setting: 50 cars and five LID members\n\n{}\n\
         No party has the class of the {} test cars, but probing asks about every possible car.",
        results("queries", committee.results()),
        committee.test_rows,
    )
}

fn teaching_results(teaching: &Teaching) -> String {
    format!(
        "### Sen & Kar's setting: teaching a diagonal band\n\n{}\n\
         The teacher itself scores {:.1}% on these {} unseen points.",
        results("examples", teaching.results()),
        teaching.teacher_accuracy,
        teaching.test_rows,
    )
}

fn results(spent: &str, results: Vec<(&str, usize, f64)>) -> String {
    let row = |(name, spent, accuracy): (&str, usize, f64)| {
        vec![
            name.to_owned(),
            spent.to_string(),
            format!("{accuracy:.1}%"),
        ]
    };
    grid(
        ["", spent, "accuracy"].map(str::to_owned).into(),
        results.into_iter().map(row),
    )
}
