//! What reading a file gives.

use super::{Echo, Note, Problem, ReadError, UnknownCells};
use table::screen::SetAside;
use table::{Conventions, Dataset, Labels, Table};

/// A file's rows, and what a summary should say about reading them.
#[derive(Debug, Clone)]
pub struct Loaded {
    pub(super) file: String,
    pub(super) table: Table,
    pub(super) class: Option<(String, Labels)>,
    pub(super) notes: Vec<Note>,
    pub(super) echo: Option<Echo>,
    pub(super) conventions: Conventions,
    /// The columns that failed the identifier screen.
    pub set_aside: Vec<SetAside>,
    /// The cells that were read as unknown, by marker.
    pub unknown_cells: Vec<UnknownCells>,
    /// How many rows have no class.
    pub rows_without_class: usize,
}

impl Loaded {
    /// The file's name as messages give it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Every row, without the class.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The name of the class column, if there is one.
    pub fn target(&self) -> Option<&str> {
        self.class.as_ref().map(|(name, _)| name.as_str())
    }

    /// A class or [`table::UNKNOWN`] for each row of [`Loaded::table`].
    pub fn labels(&self) -> Option<&Labels> {
        self.class.as_ref().map(|(_, labels)| labels)
    }

    /// The rows that have a class.
    pub fn dataset(&self) -> Result<Dataset, ReadError> {
        let join = || {
            let (target, labels) = self.class.clone().ok_or(Problem::NoClass)?;
            if labels.classes.is_empty() {
                return Err(Problem::EmptyClass(target));
            }
            let data = Dataset::new(self.table.clone(), target, labels)?;
            // A category that only rows without a class have must not reach a model.
            Ok(if self.rows_without_class > 0 {
                data.compacted()
            } else {
                data
            })
        };
        join().map_err(|problem| ReadError {
            file: self.file.clone(),
            problem,
        })
    }

    /// How the file was read, for a model of it to remember.
    pub fn conventions(&self) -> &Conventions {
        &self.conventions
    }

    /// Whatever was left out or assumed.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The rows as they were written, if the options asked for them.
    pub fn echo(&self) -> Option<&Echo> {
        self.echo.as_ref()
    }
}
