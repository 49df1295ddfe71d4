use crate::align::recode;
use crate::table::check_codes;
use crate::{Names, Table, TableError, UNKNOWN};

/// A class for each row, or [`UNKNOWN`] where there is no single answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Labels {
    pub classes: Names,
    pub codes: Vec<u32>,
}

impl Labels {
    pub fn name(&self, row: usize) -> Option<&str> {
        self.classes.name(self.codes[row])
    }

    /// The codes in terms of `classes`; a class that it lacks becomes [`UNKNOWN`].
    pub fn align(&self, classes: &Names) -> Vec<u32> {
        recode(&self.codes, &self.classes.codes_in(classes), UNKNOWN)
    }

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

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn target(&self) -> &str {
        &self.target
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn classes(&self) -> &Names {
        &self.labels.classes
    }

    /// Each row's class, as a position in [`Dataset::classes`].
    pub fn codes(&self) -> &[u32] {
        &self.labels.codes
    }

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
    /// categories and classes that occur, in order of first appearance.
    pub fn compacted(&self) -> Self {
        let schema = self.table.schema().with_kinds(|column, field| {
            match (self.table.column(column), field.categories()) {
                (crate::Column::Codes(codes), Some(names)) => {
                    crate::Kind::Categorical(occurring(codes, names))
                }
                _ => field.kind.clone(),
            }
        });
        let classes = occurring(self.codes(), self.classes());
        Self {
            table: self.table.align(&schema),
            target: self.target.clone(),
            labels: Labels {
                codes: self.labels.align(&classes),
                classes,
            },
        }
    }
}

fn occurring(codes: &[u32], names: &Names) -> Names {
    let mut seen = vec![false; names.len()];
    codes
        .iter()
        .filter(|&&code| code != UNKNOWN && !std::mem::replace(&mut seen[code as usize], true))
        .filter_map(|&code| names.name(code))
        .collect()
}
