//! What sections are made of.

mod bars;
mod chart;
mod colour;
mod grid;
mod plot;
mod regions;
mod tree;

pub use bars::{Bar, Bars};
pub use chart::{Chart, Point, Series};
pub(crate) use colour::class_colour;
pub use grid::{Cell, Grid};
pub(crate) use plot::{Mark, Plot};
pub(crate) use regions::Regions;
pub(crate) use tree::{Branch, Leaf};

/// One piece of a section. A terminal shows only text and grids.
pub enum Block {
    /// A paragraph.
    Text(String),
    /// A paragraph that explains the figures around it.
    Note(String),
    /// The name of what follows.
    Subheading(String),
    /// A table.
    Grid(Grid),
    /// The parts of a long, narrow table, side by side.
    Grids(Vec<Grid>),
    /// Shares with their intervals.
    Bars(Bars),
    /// Shares against a count.
    Chart(Chart),
    /// Square plots, side by side.
    Plots(Vec<plot::Plot>),
    /// A decision tree.
    Tree(tree::Branch),
    /// Classes over a plane.
    Regions(regions::Regions),
}

impl Block {
    /// A paragraph.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }
}
