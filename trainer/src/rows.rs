//! The trainer's own rows, which show where to draw examples and are never sent.

use table::{Dataset, Labels, Table};

#[derive(Clone, Copy)]
pub struct OwnRows<'a> {
    pub table: &'a Table,
    /// Their true classes, if those are known.
    pub labels: Option<&'a Labels>,
}

impl<'a> From<&'a Dataset> for OwnRows<'a> {
    fn from(data: &'a Dataset) -> Self {
        Self {
            table: data.table(),
            labels: Some(data.labels()),
        }
    }
}
