//! Reading a table from a file.

mod options;

use std::path::Path;

pub use options::{ReadOptions, Target};

use crate::{Column, Dataset, Field, Labels, Names, Schema, Table, UNKNOWN};

/// Why a file gives no table.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ReadError {
    pub file: String,
    pub problem: String,
}

/// A column that is left out of learning, and never sent or described.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct SetAside {
    pub column: String,
    pub reason: &'static str,
}

/// A file's rows, and what a summary should say about reading them.
#[derive(Debug, Clone)]
pub struct Loaded {
    file: String,
    table: Table,
    class: Option<(String, Labels)>,
    notes: Vec<String>,
    pub set_aside: Vec<SetAside>,
    pub rows_without_class: usize,
}

impl Loaded {
    /// Every row, without the class.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The name of the class column, if there is one.
    pub fn target(&self) -> Option<&str> {
        self.class.as_ref().map(|(name, _)| name.as_str())
    }

    /// A class or [`UNKNOWN`] for each row of [`Loaded::table`].
    pub fn labels(&self) -> Option<&Labels> {
        self.class.as_ref().map(|(_, labels)| labels)
    }

    /// The rows that have a class.
    pub fn dataset(&self) -> Result<Dataset, ReadError> {
        let error = |problem| ReadError {
            file: self.file.clone(),
            problem,
        };
        let (target, labels) = self
            .class
            .clone()
            .ok_or_else(|| error("no class column".into()))?;
        Dataset::new(self.table.clone(), target, labels).map_err(|cause| error(cause.to_string()))
    }

    /// Sentences on whatever was left out or assumed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// Reads a file.
pub fn from_path(path: &Path, options: &ReadOptions) -> Result<Loaded, ReadError> {
    let file = path.display().to_string();
    match std::fs::read(path) {
        Ok(bytes) => from_bytes(&file, &bytes, options),
        Err(cause) => Err(ReadError {
            file,
            problem: cause.to_string(),
        }),
    }
}

/// Reads a file's contents; `name` stands in messages.
pub fn from_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Loaded, ReadError> {
    plain_csv(name, bytes, options).map_err(|cause| ReadError {
        file: name.to_owned(),
        problem: cause.to_string(),
    })
}

fn plain_csv(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
) -> Result<Loaded, Box<dyn std::error::Error>> {
    let mut reader = csv::Reader::from_reader(bytes);
    let names: Names = reader.headers()?.iter().collect();
    let records: Vec<_> = reader.records().collect::<Result<_, _>>()?;
    let target = match &options.target {
        Target::Last => names.len().checked_sub(1),
        Target::Named(name) => Some(names.find(name).ok_or("no such class column")? as usize),
        Target::IfPresent(name) => names.find(name).map(|column| column as usize),
        Target::Absent => None,
    };
    let (mut fields, mut columns, mut class) = (vec![], vec![], None);
    for (column, name) in names.iter().enumerate() {
        let cells = || records.iter().map(|record| &record[column]);
        let number = |cell: &str| {
            if cell.is_empty() {
                Ok(f64::NAN)
            } else {
                cell.parse()
            }
        };
        if let (Ok(numbers), false) = (cells().map(number).collect(), target == Some(column)) {
            fields.push(Field::numeric(name));
            columns.push(Column::Numbers(numbers));
            continue;
        }
        let mut seen = std::collections::HashSet::from([""]);
        let classes: Names = cells().filter(|cell| seen.insert(cell)).collect();
        let codes = cells()
            .map(|cell| classes.find(cell).unwrap_or(UNKNOWN))
            .collect();
        if target == Some(column) {
            class = Some((name.clone(), Labels { classes, codes }));
        } else {
            fields.push(Field::categorical(name, classes));
            columns.push(Column::Codes(codes));
        }
    }
    Ok(Loaded {
        file: name.to_owned(),
        table: Table::new(Schema::new(fields)?, columns, records.len())?,
        rows_without_class: class
            .iter()
            .flat_map(|(_, labels)| &labels.codes)
            .filter(|&&code| code == UNKNOWN)
            .count(),
        class,
        notes: Vec::new(),
        set_aside: Vec::new(),
    })
}
