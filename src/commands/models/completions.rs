use std::io::{self, Write};

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::commands::Cli;

/// Print a script that makes a shell complete commands and options
#[derive(Args)]
#[command(after_help = "Example:\n  source <(tutelage completions bash)")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        // The generator panics if it cannot write, as to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tutelage", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
