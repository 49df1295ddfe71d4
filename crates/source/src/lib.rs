//! The clients for each kind of source of labels, and the Classify service over any of them.
//!
//! A model file, a Classify endpoint and a served model all answer "which class is each of these
//! rows?". Whatever takes a [`Source`] takes any of them.
//!
//! ```
//! use tutelage_source::{Address, open};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let address: Address = "https://models.example/v2/models/churn?classes=stays,leaves".parse()?;
//! assert!(address.uses_tls());
//! // Nothing is dialled until the first call, but the address and the certificates are checked.
//! assert!(open(&address, &Default::default()).await.is_ok());
//! assert!(open(&"models.example:50051".parse()?, &Default::default()).await.is_err());
//! # Ok(()) }
//! ```

#![warn(missing_docs)]

mod address;
mod batcher;
pub mod committee;
pub mod foreign;
mod local;
mod remote;
mod served;
pub mod service;
pub mod trainee;

use std::sync::Arc;

use transport::DialOptions;

pub use address::{Address, AddressError, ServedAddress};
pub use foreign::ForeignFormat;
pub use local::LocalModel;
use served::{Credentials, ServedModel};
pub use table::source::{Description, Labelling, Source, SourceError};

/// Loads a model file, or prepares to call a server. Nothing is dialled until the first call.
pub async fn open(address: &Address, dial: &DialOptions) -> Result<Arc<dyn Source>, SourceError> {
    open_with(address, &Credentials::default(), dial).await
}

async fn open_with(
    address: &Address,
    credentials: &Credentials,
    dial: &DialOptions,
) -> Result<Arc<dyn Source>, SourceError> {
    Ok(match address {
        Address::File(path) => match ForeignFormat::of(path) {
            Some(format) => foreign::open(format, path, false)?,
            None => Arc::new(LocalModel::load(path.clone()).await?),
        },
        Address::Foreign { format, path } => foreign::open(*format, path, true)?,
        Address::Grpc(target) => Arc::new(remote::Remote::new(target, dial)?),
        Address::Served(served) => Arc::new(ServedModel::new(served, credentials, dial)?),
    })
}
