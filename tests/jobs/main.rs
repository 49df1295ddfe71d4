//! Both jobs, the demo and the experiments, through the real binary and real servers.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod boundaries;
mod committee;
mod faults;
mod lab;
mod names;
mod parties;
mod privacy;
mod teaching;
