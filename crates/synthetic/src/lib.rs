//! Synthetic rows to ask about.

pub mod probes;
