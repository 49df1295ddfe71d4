//! The two servers and their clients, as real processes over real sockets.

#![allow(clippy::unwrap_used, clippy::panic)]

mod access;
mod budgets;
mod check;
mod committee;
mod faults;
mod limits;
mod member;
mod operation;
mod parts;
#[path = "../support/mod.rs"]
mod support;
mod trainee;
