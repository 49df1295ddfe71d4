//! Groups of options that several commands share.

pub mod data;
pub mod dial;
pub mod serve;
