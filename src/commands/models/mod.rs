//! Commands on one table or one model.

use clap::Subcommand;

use super::Global;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _global: Global) -> anyhow::Result<()> {
        match self {}
    }
}
