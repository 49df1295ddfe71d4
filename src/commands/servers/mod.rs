//! Commands for operators: the two servers, their certificates and diagnosis.

use clap::Subcommand;

use super::Global;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _global: Global) -> anyhow::Result<()> {
        match self {}
    }
}
