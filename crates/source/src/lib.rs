//! A source of labels, its clients, and the Classify service over any of them.
//!
//! A model file, a Classify endpoint and an Open Inference endpoint all answer "which class is
//! each of these rows?". Whatever takes a [`Source`] takes any of them.

mod address;
mod error;
mod local;
mod oip;
mod remote;
pub mod service;

use std::sync::Arc;

use async_trait::async_trait;
use table::{Labels, Names, Schema, Table};
use transport::DialOptions;

pub use address::{Address, AddressError};
pub use error::SourceError;
pub use local::LocalModel;

/// What a source takes and gives.
#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    /// Rare categories are withheld. Empty if the source cannot list its columns.
    pub schema: Schema,
    /// The name of the class column.
    pub target: String,
    /// Empty if the source cannot list its classes.
    pub classes: Names,
    /// Changes whenever the source's answers may.
    pub fingerprint: String,
    /// How many more rows we may ask about; `None` if there is no budget.
    pub budget_left: Option<u64>,
}

impl Description {
    /// If not, the source is sent every column of a table, in the table's order.
    pub fn lists_columns(&self) -> bool {
        !self.schema.is_empty()
    }

    /// If not, any class may turn up in an answer.
    pub fn lists_classes(&self) -> bool {
        !self.classes.is_empty()
    }
}

#[async_trait]
pub trait Source: Send + Sync {
    async fn describe(&self) -> Result<Description, SourceError>;

    /// One label for each row of any table. Columns and categories are matched by name, and a
    /// column that the table lacks is unknown.
    async fn classify(&self, rows: &Table) -> Result<Labels, SourceError>;
}

/// Loads a model file, or prepares to call a server. Nothing is dialled until the first call.
pub async fn open(address: &Address, dial: &DialOptions) -> Result<Arc<dyn Source>, SourceError> {
    match address {
        Address::File(path) => Ok(Arc::new(LocalModel::load(path.clone()).await?)),
        Address::Grpc(target) => Ok(Arc::new(remote::Remote::new(target, dial)?)),
        Address::Oip { target, model } => {
            let served = oip::ServedModel::new(address.to_string(), target, model, dial)?;
            Ok(Arc::new(served))
        }
    }
}
