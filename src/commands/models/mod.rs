//! Commands on one table or one model.

mod completions;
mod fit;
mod show;
mod split;

use clap::Subcommand;

use super::Global;

#[derive(Subcommand)]
pub enum Command {
    Fit(fit::Fit),
    Show(show::Show),
    Split(split::Split),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        match self {
            Self::Fit(command) => command.run(global),
            Self::Show(command) => command.run(global),
            Self::Split(command) => command.run(global),
            Self::Completions(command) => command.run(),
        }
    }
}
