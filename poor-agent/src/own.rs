//! The poor agent's own rows.

use table::{Dataset, Labels, Table};

/// The poor agent's own rows, of which all, some or none have a class.
#[derive(Debug, Clone)]
pub struct Own {
    table: Table,
    class: Option<(String, Labels)>,
}

impl Own {
    /// Rows with a label for each, in the column `target`. Those labelled [`table::UNKNOWN`] show
    /// what the site's rows look like.
    pub fn new(table: Table, target: impl Into<String>, labels: Labels) -> Self {
        let class = Some((target.into(), labels));
        Self { table, class }
    }

    /// Rows that all have a class.
    pub fn labelled(cases: Dataset) -> Self {
        Self::new(
            cases.table().clone(),
            cases.target(),
            cases.labels().clone(),
        )
    }

    /// Rows that only show where to ask. The result copies the members.
    pub fn unlabelled(table: Table) -> Self {
        Self { table, class: None }
    }

    /// Every row, without its class.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The name of the class column, if there is one.
    pub fn target(&self) -> Option<&str> {
        self.class.as_ref().map(|(target, _)| target.as_str())
    }

    /// Each row's class, if there is a class column.
    pub fn labels(&self) -> Option<&Labels> {
        self.class.as_ref().map(|(_, labels)| labels)
    }
}
