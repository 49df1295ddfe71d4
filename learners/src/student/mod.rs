//! Small trees grown on soft targets.

mod targets;

pub use targets::{SoftTargets, first_highest};
