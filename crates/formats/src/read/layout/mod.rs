//! Finding the table among the titles, units and totals that people put around it.

mod body;
mod header;

pub use body::Body;
pub use header::Header;
