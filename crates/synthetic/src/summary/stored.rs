//! The plain form of a summary, and the checks that it passes before it is drawn from.

use serde::{Deserialize, Serialize};
use table::{Field, Schema, roundest};

use super::bins::{Bin, Marginal};

/// A summary as a model file holds it. Categories and classes go by name, and columns by position.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stored {
    pub(super) columns: Vec<Marginal>,
    pub(super) components: Vec<Component>,
}

/// One cluster of rows. Those of one class stand together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    pub class: Option<String>,
    /// How often it is drawn, relative to the others.
    pub weight: f64,
    /// By column, how often each bin is drawn, in about ten-thousandths.
    pub shares: Vec<Vec<u16>>,
    /// By factor, each column's loading.
    pub loadings: Vec<Vec<f64>>,
}

impl Component {
    /// The only component of a summary, with independent columns and these shares, rounded.
    pub fn independent(shares: &[Vec<f64>]) -> Self {
        let rounded = |share: &f64| roundest(share * 9_700.0, share * 10_300.0).ceil() as u16;
        Self {
            class: None,
            weight: 1.0,
            shares: shares
                .iter()
                .map(|it| it.iter().map(rounded).collect())
                .collect(),
            loadings: Vec::new(),
        }
    }

    fn suits(&self, columns: &[Marginal]) -> bool {
        let suits = |(shares, column): (&Vec<u16>, &Marginal)| {
            shares.len() == column.bins.len() && shares.iter().any(|&share| share > 0)
        };
        let is_factor = |loadings: &Vec<f64>| {
            loadings.len() == columns.len() && loadings.iter().all(|it| it.abs() <= 1.0)
        };
        (0.0..=2.0).contains(&self.weight)
            && self.shares.len() == columns.len()
            && self.shares.iter().zip(columns).all(suits)
            && self.loadings.len() <= columns.len()
            && self.loadings.iter().all(is_factor)
    }
}

/// Why a stored summary cannot be drawn from.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StoredError {
    /// It is of another table.
    #[error("the summary has {found} columns where the model has {expected}")]
    ColumnCount {
        /// The schema's columns.
        expected: usize,
        /// The summary's.
        found: usize,
    },
    /// The named column's bins are missing, of the wrong kind or out of order.
    #[error("the summary's bins do not suit column {0:?}")]
    Bins(String),
    /// A component's weight, shares or loadings are out of range, or there is no component.
    #[error("the summary's components do not suit its bins")]
    Components,
}

impl Stored {
    pub(super) fn check(&self, schema: &Schema) -> Result<(), StoredError> {
        if self.columns.len() != schema.len() {
            return Err(StoredError::ColumnCount {
                expected: schema.len(),
                found: self.columns.len(),
            });
        }
        for (column, field) in self.columns.iter().zip(schema.fields()) {
            if column.bins.is_empty() || !column.bins.iter().all(|bin| suits(bin, field)) {
                return Err(StoredError::Bins(field.name.clone()));
            }
        }
        let components = || self.components.iter();
        if components().all(|it| it.suits(&self.columns)) && components().any(|it| it.weight > 0.0)
        {
            Ok(())
        } else {
            Err(StoredError::Components)
        }
    }
}

fn suits(bin: &Bin, field: &Field) -> bool {
    let is_numeric = field.categories().is_none();
    match *bin {
        Bin::Value(value) => is_numeric && value.is_finite(),
        Bin::Range(low, median, high) => {
            is_numeric && [f64::MIN, low, median, high, f64::MAX].is_sorted()
        }
        Bin::Category(_) | Bin::Listed(_) => !is_numeric && !bin.names().is_empty(),
        Bin::Unknown => true,
    }
}
