//! The former names of [`crate::distilled`], until their callers have moved.

pub use crate::SoftTargets;
use crate::{Binned, distilled, tree::Tree};

/// A binned table.
pub struct Student(Binned);

impl Student {
    /// Bins a table.
    pub fn new(table: &table::Table) -> Self {
        Self(Binned::new(table))
    }

    /// See [`distilled::fit`].
    pub fn grow(&self, targets: &SoftTargets, max_leaves: usize, leaf_cost: f32) -> Tree {
        let leaf_cost = 2.0 * leaf_cost / targets.weight().max(1e-9);
        let params = distilled::Params {
            max_leaves,
            leaf_cost,
        };
        distilled::fit(&self.0, targets, &params)
    }
}

/// See [`table::argmax`].
pub fn first_highest<T: PartialOrd>(values: &[T]) -> u32 {
    table::argmax(values)
}
