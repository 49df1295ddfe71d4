use table::{Dataset, Labels, Table};

/// The poor agent's own rows.
#[derive(Debug, Clone)]
pub enum Own {
    Labelled(Dataset),
    /// Rows that only show where to ask. The result copies the members.
    Unlabelled(Table),
}

impl Own {
    pub fn table(&self) -> &Table {
        match self {
            Self::Labelled(data) => data.table(),
            Self::Unlabelled(table) => table,
        }
    }

    pub fn labels(&self) -> Option<&Labels> {
        match self {
            Self::Labelled(data) => Some(data.labels()),
            Self::Unlabelled(_) => None,
        }
    }
}
