//! The model file and its versions, wording, explanations and exports.

mod atomic;
mod explain;
pub mod export;
mod file;
mod model;
mod source;
mod stored;
mod text;
pub mod wording;

pub use atomic::{WriteError, check_writable, write_atomically};
pub use file::LoadError;
pub use model::Model;
