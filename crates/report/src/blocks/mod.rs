//! What sections are made of.

mod bars;
mod chart;
mod colour;
mod grid;
mod regions;
mod tree;

pub use bars::{Bar, Bars};
pub use chart::{Chart, Point, Series};
pub(crate) use colour::class_colour;
pub use grid::{Cell, Grid};
pub(crate) use regions::Regions;
pub(crate) use tree::{Branch, Leaf};

pub enum Block {
    Text(String),
    Subheading(String),
    Grid(Grid),
    Bars(Bars),
    Chart(Chart),
    Tree(tree::Branch),
    Regions(regions::Regions),
}

impl Block {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }
}
