//! One page for each job, rendered as a short text or as HTML.
//!
//! A [`Page`] is a list of sections made of a few kinds of [`Block`]. Its HTML is one file with no
//! script and no outside resource. Every name reaches it through a template that escapes it, so
//! users' text stays text.
//!
//! ```
//! use tutelage_report::{Block, Page, Section};
//!
//! let page = Page {
//!     title: "Relapse".to_owned(),
//!     answer: vec!["The committee helped.".to_owned()],
//!     sections: vec![
//!         Section::new("Members", [Block::text("<north> answered.")]).in_terminal(),
//!         Section::new("Method", [Block::text("Five folds.")]),
//!     ],
//! };
//! assert_eq!(page.text(), "The committee helped.\n\n<north> answered.");
//! assert!(page.html()?.contains("Five folds.") && !page.html()?.contains("<north>"));
//! # Ok::<(), tutelage_report::RenderError>(())
//! ```

#![warn(missing_docs)]

pub mod blocks;
pub mod committee;
pub mod model;
mod page;
pub mod performance;
mod record;
pub mod teaching;

pub use blocks::Block;
pub use page::{Page, RenderError, Section};
pub use record::Record;

/// A share as a percentage with one decimal.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
