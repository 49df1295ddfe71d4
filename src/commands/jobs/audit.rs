use std::path::PathBuf;

use clap::{Args, ValueEnum};
use jobs::{Session, audit};
use learners::Learner;
use report::{Block, Page, Section};
use serde_json::json;

use super::outputs::{self, Outputs, WithReading};
use crate::commands::Global;
use crate::options::data::{self, DataOptions};
use crate::terminal::Progress;

/// Measure what serving a table, or asking or teaching from it, gives away; nothing is sent
#[derive(Args)]
#[command(after_help = "Examples:\n  \
    tutelage audit --data data/credit.csv\n  \
    tutelage audit --data data/credit.csv --job member --learner forest\n  \
    tutelage audit --data data/credit.csv --job poor-agent --real-rows")]
pub struct Audit {
    /// The table, with its classes
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// The uses to audit [default: all]
    #[arg(long, value_enum, value_name = "JOB,...", value_delimiter = ',')]
    job: Vec<Job>,
    /// The member's learner, and the teacher's
    #[arg(long, value_name = "LEARNER", default_value_t = Learner::default())]
    learner: Learner,
    /// Audit the poor agent and the trainer as they are with --real-rows
    #[arg(long)]
    real_rows: bool,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    reading: DataOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    /// The answers of agent-server
    #[value(alias = "agent-server")]
    Member,
    /// The questions of poor-agent
    PoorAgent,
    /// The examples and questions of trainer
    Trainer,
}

impl Audit {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        data::check_files(&self.outputs.files().reads([&self.data]))?;
        let loaded = data::load(&self.data, &self.reading.read_options())?;
        let named = if self.job.is_empty() {
            Job::value_variants()
        } else {
            &self.job
        };
        let job = |job: &Job| match job {
            Job::Member => audit::Job::Member,
            Job::PoorAgent => audit::Job::PoorAgent,
            Job::Trainer => audit::Job::Trainer,
        };
        let settings = audit::Settings {
            jobs: named.iter().map(job).collect(),
            learner: self.learner,
            real_rows: self.real_rows,
            seed: global.seed,
        };
        let session = Session::new(Default::default());
        let found = audit::run(&session, &loaded.dataset()?, &settings, &Progress::new())?;

        let mut summary = json!(found);
        summary["leak"] = json!(found.leak());
        summary["learner"] = json!(self.learner);
        summary["real_rows"] = json!(self.real_rows);
        let section = |(heading, sentences): (String, Vec<String>)| {
            Section::new(heading, sentences.into_iter().map(Block::Text))
        };
        let page = || {
            Page {
                title: "What this table gives away".to_owned(),
                answer: found.conclusion(),
                sections: found.parts().into_iter().map(section).collect(),
            }
            .with_record(outputs::record(global, Some(&loaded)))
        };
        let text = || found.text() + &outputs::set_aside_line(&loaded);
        self.outputs.deliver(
            global,
            &WithReading::new(&summary, Some(&loaded)),
            page,
            text,
        )
    }
}
