//! How to read a table.

use std::path::Path;

use clap::Args;
use table::read::{self, Loaded, ReadOptions, Target};

use crate::terminal;

/// Options for any command that reads a table.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading the table")]
pub struct DataOptions {
    /// The column that holds the class [default: the last]
    #[arg(long, value_name = "COLUMN", env = "TUTELAGE_TARGET")]
    pub target: Option<String>,
}

impl DataOptions {
    /// The class is `--target`, or else the last column.
    pub fn read_options(&self) -> ReadOptions {
        self.read_options_or(Target::Last)
    }

    /// The class is `--target`, or else what `otherwise` says.
    pub fn read_options_or(&self, otherwise: Target) -> ReadOptions {
        ReadOptions {
            target: self.target.clone().map_or(otherwise, Target::Named),
            ..ReadOptions::default()
        }
    }
}

/// Reads a file and tells the user whatever was left out or assumed.
pub fn load(path: &Path, options: &ReadOptions) -> anyhow::Result<Loaded> {
    let loaded = read::from_path(path, options)?;
    loaded.notes().iter().for_each(terminal::note);
    Ok(loaded)
}
