//! Commands that move knowledge: the two jobs, the demo and the experiments.

mod audit;
mod demo;
mod experiment;
mod outputs;
mod poor_agent;
mod trainer;

use clap::Subcommand;
use clap::builder::RangedU64ValueParser;

use super::Global;

/// The most rows that a job may ask about or send, which it holds in memory.
const MAX_ROWS: u64 = 10_000_000;

#[derive(Subcommand)]
pub enum Command {
    Demo(demo::Demo),
    PoorAgent(Box<poor_agent::PoorAgent>),
    Trainer(Box<trainer::Trainer>),
    Audit(Box<audit::Audit>),
    /// Show the papers' results beside ours, or run them on your own table
    #[command(
        subcommand,
        after_help = "Examples:\n  tutelage experiment committee\n  tutelage experiment teaching"
    )]
    Experiment(Box<experiment::Experiment>),
}

impl Command {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        match self {
            Self::Demo(command) => command.run(global),
            Self::PoorAgent(command) => command.run(global),
            Self::Trainer(command) => command.run(global),
            Self::Audit(command) => command.run(global),
            Self::Experiment(command) => command.run(global),
        }
    }
}

fn count(range: std::ops::RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}
