//! Commands that move knowledge: the two jobs, the demo and the experiments.

use clap::Subcommand;

use super::Global;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _global: Global) -> anyhow::Result<()> {
        match self {}
    }
}
