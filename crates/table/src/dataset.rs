use crate::align::recode;
use crate::table::check_codes;
use crate::{Names, Table, TableError, UNKNOWN};

/// A class for each row, or [`UNKNOWN`] where there is no single answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Labels {
    /// What the codes stand for.
    pub classes: Names,
    /// A position in `classes` for each row.
    pub codes: Vec<u32>,
}

impl Labels {
    /// A row's class, if it has one.
    pub fn name(&self, row: usize) -> Option<&str> {
        self.classes.name(self.codes[row])
    }

    /// The codes in terms of `classes`; a class that it lacks becomes [`UNKNOWN`].
    pub fn align(&self, classes: &Names) -> Vec<u32> {
        recode(&self.codes, &self.classes.codes_in(classes), UNKNOWN)
    }

    /// The same labels with only the classes that occur, in the order of [`Names::sorted`].
    pub fn compacted(&self) -> Self {
        let (classes, codes) = self.classes.compacted(&self.codes);
        Self { classes, codes }
    }

    /// The labels of the given rows.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            classes: self.classes.clone(),
            codes: rows.iter().map(|&row| self.codes[row]).collect(),
        }
    }

    /// The number of rows in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        for &code in &self.codes {
            if let Some(count) = counts.get_mut(code as usize) {
                *count += 1;
            }
        }
        counts
    }
}

/// A table in which every row has a class.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    table: Table,
    target: String,
    labels: Labels,
}

impl Dataset {
    /// Joins rows to their classes, leaving out the rows that have none. `target` names the
    /// class column.
    pub fn new(
        table: Table,
        target: impl Into<String>,
        labels: Labels,
    ) -> Result<Self, TableError> {
        let target = target.into();
        check_codes(&target, &labels.codes, &labels.classes, table.rows())?;
        let all = Self {
            table,
            target,
            labels,
        };
        if !all.codes().contains(&UNKNOWN) {
            return Ok(all);
        }
        let labelled: Vec<usize> = (0..all.rows())
            .filter(|&row| all.codes()[row] != UNKNOWN)
            .collect();
        Ok(all.take(&labelled))
    }

    /// The rows, without their classes.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The name of the class column.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// Each row's class.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The names of the classes.
    pub fn classes(&self) -> &Names {
        &self.labels.classes
    }

    /// Each row's class, as a position in [`Dataset::classes`].
    pub fn codes(&self) -> &[u32] {
        &self.labels.codes
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.table.rows()
    }

    /// The given rows, still under this schema and these classes.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            table: self.table.take(rows),
            target: self.target.clone(),
            labels: self.labels.take(rows),
        }
    }

    /// Adds the rows of `other`, aligned to this schema. New classes join the list.
    pub fn append(&mut self, other: &Dataset) {
        self.labels.classes = self.classes().union(other.classes());
        self.labels
            .codes
            .extend(other.labels.align(&self.labels.classes));
        self.table.append(&other.table);
    }

    /// What a party would hold had it read these rows from a file of its own: only the
    /// categories and classes that occur, in the order of [`Names::sorted`].
    pub fn compacted(&self) -> Self {
        Self {
            table: self.table.compacted(),
            target: self.target.clone(),
            labels: self.labels.compacted(),
        }
    }
}
