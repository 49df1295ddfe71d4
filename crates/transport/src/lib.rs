//! Serving and dialling: TLS, identity, limits, retries, health and metrics.
//!
//! Both ends make their own sockets and TLS sessions and hand them to gRPC. That costs some code,
//! and in return a failure keeps its type, so that the user can be told what to fix.

mod dial;
pub mod pushback;
pub mod serve;
mod socket;
pub mod tls;

pub use dial::{Attempt, CallError, Cause, DialOptions, Notice, Peer, Security, Target};
