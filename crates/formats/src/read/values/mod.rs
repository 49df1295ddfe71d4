//! What cells mean, and what kind of column they make.

mod categories;
mod date;
mod letter_case;
mod number;
mod resolve;
mod store;
mod text;

pub use number::{count_distinct, decimal_mark, is_number};
pub use resolve::{Resolved, resolve};
pub use store::Store;
pub use text::{clean, is_missing_number, is_unknown};
