//! Commands on one table or one model.

mod ask;
mod completions;
mod evaluate;
mod fit;
mod predict;
mod show;
mod split;

use clap::Subcommand;

use super::Global;

#[derive(Subcommand)]
pub enum Command {
    Fit(fit::Fit),
    Predict(predict::Predict),
    Evaluate(evaluate::Evaluate),
    Show(show::Show),
    Split(split::Split),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        match self {
            Self::Fit(command) => command.run(global),
            Self::Predict(command) => command.run(global),
            Self::Evaluate(command) => command.run(global),
            Self::Show(command) => command.run(global),
            Self::Split(command) => command.run(global),
            Self::Completions(command) => command.run(),
        }
    }
}
