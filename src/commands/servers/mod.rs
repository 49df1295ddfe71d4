//! Commands for operators: the two servers, their certificates and diagnosis.

mod agent_server;
mod certs;
mod check;
#[cfg(unix)]
mod hand_over;
mod lifetime;
mod trainee;

use std::path::Path;

use clap::Subcommand;
use table::{Conventions, Dataset};

use super::Global;
use crate::options::data::{self, DataOptions};

#[derive(Subcommand)]
pub enum Command {
    /// Serve a table or a model to others, as labels only
    AgentServer(Box<agent_server::Arguments>),
    /// Wait for a trainer's lessons, and keep what they teach
    Trainee(Box<trainee::Arguments>),
    /// Name the first thing that is wrong with a source, and the fix
    Check(Box<check::Arguments>),
    /// Make a CA and certificates for a deployment
    Certs(certs::Arguments),
    /// Copy a container's results to the host, for their user to own
    #[cfg(unix)]
    #[command(hide = true)]
    HandOver(hand_over::Arguments),
}

impl Command {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        match self {
            Self::AgentServer(arguments) => arguments.run(global),
            Self::Trainee(arguments) => arguments.run(global),
            Self::Check(arguments) => arguments.run(global),
            Self::Certs(arguments) => arguments.run(global),
            #[cfg(unix)]
            Self::HandOver(arguments) => arguments.run(),
        }
    }
}

/// Reads a server's own table, and logs whatever was left out or assumed.
fn read_rows(path: &Path, reading: &DataOptions) -> anyhow::Result<(Dataset, Conventions)> {
    let loaded = formats::read::from_path(path, &reading.read_options())?;
    for note in data::notes(&loaded) {
        tracing::info!("{note}");
    }
    source::trainee::check_width(loaded.table().schema())?;
    Ok((loaded.dataset()?, loaded.conventions().clone()))
}
