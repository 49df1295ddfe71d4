//! Sending rows down a tree.

use std::ops::Range;

use table::{Column, Probabilities, Table};

use super::{EPSILON, Node, Test, Tree, first_maximum};
use crate::chunks::{in_chunks, sift};

const BLOCK_ROWS: usize = 256;

/// All that a known number needs of a node, side by side in memory.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Cut {
    column: usize,
    threshold: f64,
    /// Each of the first two children, and whether it splits again.
    children: [(u32, bool); 2],
}

impl Cut {
    pub fn of_each(nodes: &[Node]) -> Vec<Self> {
        let cut = |node: &Node| {
            let split = node.split.as_ref();
            let child = |branch: usize| *node.children.get(branch).unwrap_or(&0);
            Self {
                column: split.map_or(0, |split| split.column),
                threshold: match split.map(|split| &split.test) {
                    Some(Test::AtMost(threshold)) => *threshold,
                    _ => 0.0,
                },
                children: [child(0), child(1)].map(|at| (at as u32, nodes[at].split.is_some())),
            }
        };
        nodes.iter().map(cut).collect()
    }
}

impl Tree {
    /// The table is in the tree's schema.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        let columns: Vec<&Column> = table.columns().collect();
        let answer = |(row, at): (usize, usize)| {
            if self.nodes[at].split.is_none() {
                return self.classes[at];
            }
            let mut shares = vec![0.0; self.nodes[0].weights.len()];
            self.spread(at, 1.0, &columns, row, &mut shares);
            first_maximum(shares.into_iter())
        };
        in_chunks(table.rows(), 8192, |rows| {
            rows.clone()
                .zip(self.stops(&columns, rows))
                .map(answer)
                .collect()
        })
    }

    /// The class frequencies of each row's leaf, or of the leaves that it is spread over.
    pub fn probabilities(&self, table: &Table) -> Probabilities {
        let (columns, classes) = (Vec::from_iter(table.columns()), self.nodes[0].weights.len());
        let shares = in_chunks(table.rows(), 8192, |rows| {
            let mut shares = vec![0.0; rows.len() * classes];
            for (row, shares) in rows.zip(shares.chunks_mut(classes.max(1))) {
                self.spread(0, 1.0, &columns, row, shares);
            }
            shares
        });
        Probabilities::from_weights(classes, shares)
    }

    /// Where each row stops. Rows go down a level at a time, so that the processor works on many at
    /// once instead of guessing the branches of one.
    fn stops(&self, columns: &[&Column], rows: Range<usize>) -> Vec<usize> {
        let (mut stops, mut moving) = (vec![0; rows.len()], Vec::new());
        if self.nodes[0].split.is_none() {
            return stops;
        }
        let numbers = columns.iter().map(|column| match column {
            Column::Numbers(numbers) => &numbers[rows.clone()],
            Column::Codes(_) => &[],
        });
        let numbers: Vec<&[f64]> = numbers.collect();
        let child = |at: usize, row: usize| {
            let cut = &self.cuts[at];
            match numbers[cut.column].get(row) {
                Some(&number) if !number.is_nan() => {
                    let (child, splits) = cut.children[usize::from(number > cut.threshold)];
                    Some((child as usize, splits))
                }
                _ => {
                    let node = &self.nodes[at];
                    let branch = node
                        .split
                        .as_ref()?
                        .branch(columns[cut.column], rows.start + row)?;
                    let child = node.children[branch];
                    Some((child, self.nodes[child].split.is_some()))
                }
            }
        };
        for first in (0..rows.len()).step_by(BLOCK_ROWS) {
            moving.extend(first..rows.len().min(first + BLOCK_ROWS));
            while !moving.is_empty() {
                sift(&mut moving, |&mut row| {
                    child(stops[row], row).is_some_and(|(child, splits)| {
                        stops[row] = child;
                        splits
                    })
                });
            }
        }
        stops
    }

    /// Follows single branches for as long as there are any, and gives the last two nodes.
    #[inline]
    fn descend(&self, mut at: usize, columns: &[&Column], row: usize) -> (usize, usize) {
        let mut parent = at;
        while let Some(split) = &self.nodes[at].split
            && let Some(branch) = split.branch(columns[split.column], row)
        {
            (parent, at) = (at, self.nodes[at].children[branch]);
        }
        (parent, at)
    }

    /// Adds the class frequencies of the leaves that `share` of a row reaches from a node.
    fn spread(&self, from: usize, share: f64, columns: &[&Column], row: usize, sums: &mut [f64]) {
        let (parent, at) = self.descend(from, columns, row);
        let is_empty = self.nodes[at].weight() < EPSILON;
        let node = &self.nodes[if is_empty { parent } else { at }];
        let total = node.weight().max(EPSILON);
        if is_empty || node.split.is_none() {
            for (sum, weight) in sums.iter_mut().zip(&node.weights) {
                *sum += share * weight / total;
            }
            return;
        }
        for &child in &node.children {
            let weight = self.nodes[child].weight();
            if weight >= EPSILON {
                self.spread(child, share * weight / total, columns, row, sums);
            }
        }
    }
}
