//! The command line, in three families.

mod jobs;
mod models;
mod servers;

use clap::{Args, Parser, Subcommand};

/// Moves what one tabular classifier knows into another, through questions and answers alone.
#[derive(Parser)]
#[command(name = "tutelage", version, after_help = "Start with: tutelage demo")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

/// Options that every command takes.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "General")]
pub struct Global {
    /// Print the summary as one JSON object
    #[arg(long, global = true, env = "TUTELAGE_JSON", display_order = 900)]
    pub json: bool,
    /// The source of every random choice
    #[arg(
        long,
        global = true,
        env = "TUTELAGE_SEED",
        default_value_t = 0,
        display_order = 900
    )]
    pub seed: u64,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Jobs(Box<jobs::Command>),
    #[command(flatten)]
    Servers(Box<servers::Command>),
    #[command(flatten)]
    Models(Box<models::Command>),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Jobs(command) => command.run(self.global),
            Command::Servers(command) => command.run(self.global),
            Command::Models(command) => command.run(self.global),
        }
    }
}

/// Options that do not fit together in a way that clap cannot see. The exit code is 2.
#[derive(Debug)]
pub struct WrongUsage(pub String);

impl std::fmt::Display for WrongUsage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongUsage {}
