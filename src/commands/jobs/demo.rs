use std::path::PathBuf;

use clap::Args;
use lab::demo::{CommitteeAct, Scored, Stage, TeachingAct};
use serde_json::{Value, json};
use table::progress::{Cancelled, Event, Progress};

use super::committee_text;
use crate::commands::Global;
use crate::terminal::{self, grid};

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
        let stage = Stage {
            program: &crate::program()?,
            folder: &self.out,
            session: &session,
            seed: global.seed,
            progress: &Lines,
        };
        let say = |text: String| {
            if global.json {
                Ok(())
            } else {
                terminal::say(text)
            }
        };
        let committee = stage.committee()?;
        say(committee_results(&committee))?;
        let teaching = stage.teaching()?;
        say(teaching_results(&teaching))?;
        let report = stage.write_report(&committee, &teaching)?;
        if !global.json {
            let folder = self.out.display();
            return Ok(say(format!(
                "The tables and models are in {folder}. Open {} for the pictures.",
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
        terminal::say_json(&json!({
            "alone": committee.alone.iter().map(|(name, accuracy)| entry(Value::Null, name, *accuracy)).collect::<Vec<_>>(),
            "committee": [asking(&committee.paper), asking(&committee.probing)],
            "teaching": teaching.lessons.iter().map(lesson).collect::<Vec<_>>(),
            "report": report.display().to_string(),
        }))
    }
}

/// Prints every event as a line, since results are printed in between.
struct Lines;

impl Progress for Lines {
    fn report(&self, event: Event) -> Result<(), Cancelled> {
        match event {
            Event::Step { doing, .. } => terminal::note(format!("  {doing}")),
            Event::Note(sentence) => terminal::note(sentence),
        }
        Ok(())
    }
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

fn committee_results(act: &CommitteeAct) -> String {
    let (paper, probing) = (&act.paper.outcome, &act.probing.outcome);
    format!(
        "\n### Learning Car from a committee: the paper's method\n\n{}{}\n\
         ### Probing the same members\n\n{}\nIt ends in {}: tutelage show {}\n\n\
         ### Accuracy on {} unseen cars\n\n{}\n",
        committee_text::behaviour_tables(&paper.summary),
        paper.model,
        probing.summary.conclusion(),
        committee_text::model(&probing.summary),
        act.probing.file.display(),
        act.test_rows,
        results("queries", act.results()),
    )
}

fn teaching_results(act: &TeachingAct) -> String {
    format!(
        "\n### Teaching a diagonal band: accuracy on {} unseen points\n\n{}\n\nThe teacher itself scores {:.1}%.",
        act.test_rows,
        results("examples", act.results()),
        act.teacher_accuracy
    )
}
