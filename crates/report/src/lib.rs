//! The HTML report and its charts.
//!
//! A [`Page`] is a list of sections made of a few kinds of [`Block`]. It renders to one file with
//! no script and no outside resource. Every name reaches the page through a template that escapes
//! it, so users' text stays text.

pub mod blocks;
pub mod committee;
pub mod model;
mod page;
pub mod teaching;

pub use blocks::Block;
pub use page::{Page, RenderError, Section};

/// A share as a percentage with one decimal.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
