//! The `tutelage` command: options and terminal output over the workspace's libraries.
//!
//! It is a library so that the Python package can offer the same command.

#![warn(missing_docs)]

mod commands;
mod hints;
mod options;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::Parser;

use commands::Cli;
pub use hints::explain;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Runs the command with these arguments, and gives its exit code. `program` starts the command
/// again, where that is not the running executable.
///
/// ```
/// assert_eq!(tutelage::run(None, ["--version".into()]), 0);
/// assert_eq!(tutelage::run(None, ["--no-such-option".into()]), 2);
/// ```
pub fn run(program: Option<PathBuf>, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    if let Some(program) = program {
        PROGRAM.get_or_init(|| program);
    }
    // With a stream closed there is nobody left to tell, so failures to print are ignored.
    let code = match Cli::try_parse_from(["tutelage".into()].into_iter().chain(arguments)) {
        Ok(cli) => cli.run().map_or_else(failed, |()| 0),
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    };
    let _ = io::stdout().flush();
    code
}

fn failed(error: anyhow::Error) -> u8 {
    if is_closed_pipe(&error) {
        return 0;
    }
    terminal::note(format_args!("error: {}", explain(&error)));
    if hints::is_wrong_usage(&error) { 2 } else { 1 }
}

/// What to run for another process of this command.
fn program() -> io::Result<PathBuf> {
    PROGRAM
        .get()
        .cloned()
        .map_or_else(std::env::current_exe, Ok)
}

/// Only a bare I/O error counts: a broken pipe inside a library's error is a lost connection.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
