//! The clients for each kind of source of labels, and the Classify service over any of them.
//!
//! A model file, a Classify endpoint and an Open Inference endpoint all answer "which class is
//! each of these rows?". Whatever takes a [`Source`] takes any of them.

mod address;
mod local;
mod oip;
mod remote;
pub mod service;
pub mod trainee;

use std::sync::Arc;

use transport::DialOptions;

pub use address::{Address, AddressError};
pub use local::LocalModel;
pub use table::source::{Description, Labelling, Source, SourceError};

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
