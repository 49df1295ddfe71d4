//! Groups of options that several commands share.

pub mod data;
pub mod decision;
pub mod dial;
pub mod serve;
