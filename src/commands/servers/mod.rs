//! Commands for operators: the two servers, their certificates and diagnosis.

mod agent_server;
mod certs;
mod check;
mod lifetime;
mod trainee;

use clap::Subcommand;

use super::Global;

#[derive(Subcommand)]
pub enum Command {
    /// Serve a table or a model to others, as labels only
    AgentServer(Box<agent_server::Arguments>),
    /// Wait for a trainer's lessons, and keep what they teach
    Trainee(trainee::Arguments),
    /// Name the first thing that is wrong with a source, and the fix
    Check(Box<check::Arguments>),
    /// Make a CA and certificates for a deployment
    Certs(certs::Arguments),
}

impl Command {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        match self {
            Self::AgentServer(arguments) => arguments.run(global),
            Self::Trainee(arguments) => arguments.run(global),
            Self::Check(arguments) => arguments.run(global),
            Self::Certs(arguments) => arguments.run(global),
        }
    }
}
