//! The `tutelage` command: argument dispatch and terminal output over the workspace's libraries.

mod commands;
mod hints;
mod options;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use commands::Cli;

fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(format!("error: {}", hints::explain(&error)));
            ExitCode::from(if hints::is_wrong_usage(&error) { 2 } else { 1 })
        }
    }
}

/// Only a bare I/O error counts: a broken pipe inside a library's error is a lost connection.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
