//! Serving and dialling: TLS, identity, limits, retries, health and metrics.
//!
//! Both ends make their own sockets and TLS sessions and hand them to gRPC. That costs some code,
//! and in return a failure keeps its type, so that the user can be told what to fix.
//!
//! ```
//! use tutelage_transport::serve::{ServeOptions, Server};
//! use tutelage_transport::{DialOptions, Peer, Security, Target};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::bind(&ServeOptions::default()).await?;
//! let target = Target::parse(&server.address(), Security::Plaintext).ok_or("no address")?;
//! server.context().set_ready("", true).await;
//! tokio::spawn(server.run(Default::default(), &[]));
//!
//! assert!(Peer::new(&target, &DialOptions::default())?.is_serving("").await?);
//! # Ok(()) }
//! ```

#![warn(missing_docs)]

mod dial;
pub mod pushback;
pub mod serve;
mod socket;
pub mod tls;

pub use dial::{
    Attempt, CallError, Cause, DialOptions, HttpPeer, Notice, Peer, Remedy, Security, Target,
};
