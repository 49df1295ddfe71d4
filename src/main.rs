//! The `tutelage` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    tutelage::run(None, std::env::args_os().skip(1)).into()
}
