//! What it takes to repeat a run, or to show later what a model came from.

use std::time::{SystemTime, UNIX_EPOCH};

use sha2::{Digest, Sha256};
use table::{Labels, Table, dates};

use crate::blocks::{Cell, Grid};
use crate::{Block, Section};

/// The facts about a run that only its front end knows.
#[derive(Debug, Clone)]
pub struct Record(Vec<(String, String)>);

impl Record {
    /// A run that ends now. `options` are as the user gave them.
    pub fn new(seed: u64, options: impl Into<String>) -> Self {
        let seconds = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        let date = dates::format(seconds as f64 / 86_400.0).replace('T', " ");
        Self(Vec::new())
            .with("Date", format!("{date} UTC"))
            .with("Version", concat!("Tutelage ", env!("CARGO_PKG_VERSION")))
            .with("Seed", seed.to_string())
            .with("Options", options)
    }

    /// Adds a line.
    #[must_use]
    pub fn with(mut self, what: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.push((what.into(), value.into()));
        self
    }

    /// Adds the table that the run read, and its fingerprint.
    #[must_use]
    pub fn with_data(self, name: &str, table: &Table, labels: Option<&Labels>) -> Self {
        let size = format!(
            "{name}: {} rows of {} columns",
            table.rows(),
            table.schema().len()
        );
        self.with("Data", size)
            .with("Fingerprint of the data", fingerprint(table, labels))
    }

    /// The last section of a page.
    pub fn section(self) -> Section {
        let row = |(what, value)| vec![Cell::words(what), Cell::code(value)];
        let grid = Grid::new(["Item", "Value"], self.0.into_iter().map(row));
        Section::new("Record of this run", [Block::Grid(grid)])
    }
}

/// The SHA-256 of a table's names and values as they were read, whatever format they came in.
fn fingerprint(table: &Table, labels: Option<&Labels>) -> String {
    let mut hasher = Sha256::new();
    for (field, column) in table.schema().fields().iter().zip(table.columns()) {
        hasher.update(format!("{:?}{:?}", field.name, field.categories()));
        (0..table.rows()).for_each(|row| hasher.update(column.key(row).to_le_bytes()));
    }
    if let Some(Labels { classes, codes }) = labels {
        hasher.update(format!("{classes:?}"));
        codes
            .iter()
            .for_each(|code| hasher.update(code.to_le_bytes()));
    }
    hex::encode(hasher.finalize())
}
