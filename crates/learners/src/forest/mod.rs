//! A random forest (Breiman): unpruned trees on bootstrap samples, each with one vote.

mod choose;
mod packed;
mod vote;

use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use table::random::{Random, seeded};
use table::{Dataset, Probabilities, Schema, Table};

use crate::chunks::in_chunks;
use crate::counting::{Case, Ranked};
use crate::tree::grow::{Router, grow};
use choose::Chooser;
pub use packed::{Child, PackedTree};

/// The usual number of trees.
pub const TREES: usize = 100;
/// No tree draws more cases than this, which bounds a forest's size however large the table is.
pub const MOST_DRAWS: usize = 200_000;

/// Clones share the trees.
#[derive(Debug, Clone)]
pub struct Forest {
    trees: Arc<[PackedTree]>,
    classes: usize,
    splits_by_column: Vec<usize>,
}

impl Forest {
    /// Grows this many trees.
    pub fn fit(data: &Dataset, trees: usize, seed: u64) -> Self {
        let (table, classes) = (data.table(), data.classes().len());
        let (ranked, router) = (Ranked::new(table), Router::new(table));
        let tree = |number: usize| {
            let mut random = seeded(seed, number as u64);
            let mut cases = bootstrap(data.codes(), &mut random);
            let mut chooser = Chooser::new(&ranked, random);
            let root = grow(&mut chooser, &mut router.clone(), &mut cases, classes);
            chooser.into_tree(root)
        };
        let trees = (0..trees).into_par_iter().map(tree).collect();
        Self::of_trees(trees, table.schema(), classes)
    }

    /// Joins trees that are already checked.
    pub fn of_trees(trees: Vec<PackedTree>, schema: &Schema, classes: usize) -> Self {
        let mut splits_by_column = vec![0; schema.len()];
        for fork in trees.iter().flat_map(|tree| &tree.forks) {
            splits_by_column[fork.column as usize] += 1;
        }
        Self {
            trees: trees.into(),
            classes,
            splits_by_column,
        }
    }

    /// Its trees.
    pub fn trees(&self) -> &[PackedTree] {
        &self.trees
    }

    /// How many splits test each column.
    pub fn splits_by_column(&self) -> &[usize] {
        &self.splits_by_column
    }

    /// The class with the most votes; the first wins a tie. The table is in the forest's schema.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        in_chunks(table.rows(), self.block_rows(), |rows| {
            let votes = vote::count(self, table, rows, vote::Until::Decided);
            votes.chunks(self.classes).map(table::argmax).collect()
        })
    }

    /// For each row in turn, the number of trees that vote for each class.
    pub fn votes(&self, table: &Table) -> Vec<u32> {
        in_chunks(table.rows(), self.block_rows(), |rows| {
            vote::count(self, table, rows, vote::Until::AllCounted)
        })
    }

    /// Each class's share of the votes.
    pub fn probabilities(&self, table: &Table) -> Probabilities {
        let votes = self.votes(table).into_iter().map(f64::from);
        Probabilities::from_weights(self.classes, votes.collect())
    }

    /// As many rows as keep their values in the processor's cache beside a tree.
    fn block_rows(&self) -> usize {
        (32_768 / self.splits_by_column.len().max(1)).clamp(64, 1024)
    }
}

fn bootstrap(labels: &[u32], random: &mut Random) -> Vec<Case> {
    let mut draws = vec![0_u16; labels.len()];
    for _ in 0..labels.len().min(MOST_DRAWS) {
        draws[random.random_range(0..labels.len() as u32) as usize] += 1;
    }
    let drawn = (0..).zip(draws).filter(|(_, draws)| *draws > 0);
    let case = |(row, draws): (u32, u16)| Case {
        row,
        class: labels[row as usize],
        weight: f64::from(draws),
    };
    drawn.map(case).collect()
}
