//! The teaching loop and its strategies.

pub mod remote;
