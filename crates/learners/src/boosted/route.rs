//! Sending a block of binned rows down a tree with vector instructions.
//!
//! Every row starts in leaf 0, and each split in turn moves some of one leaf's rows to a new leaf.
//! That is more comparisons than following each row's path, but they are of bytes, 32 at a time.

use crate::histogram::{BLOCK, FirstBins};

/// A leaf's number is a byte.
pub(super) const MOST_LEAVES: usize = 256;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Route {
    moves: Vec<Move>,
    /// The value of each leaf.
    values: Vec<f64>,
}

/// Rows in leaf `from`, whose bin is in `low..=low + span`, go to leaf `to`.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Move {
    column: u32,
    low: u8,
    span: u8,
    from: u8,
    to: u8,
}

/// A node's column, the bins that go to its first child, and its children.
pub(super) type BinnedFork = (usize, FirstBins, [usize; 2]);

impl Route {
    /// From each node's value and fork. Parents come before their children.
    pub fn new(nodes: impl ExactSizeIterator<Item = (f64, Option<BinnedFork>)>) -> Self {
        let mut leaf_of = vec![0; nodes.len()];
        let (mut moves, mut values) = (Vec::new(), vec![0.0]);
        for (node, (value, fork)) in nodes.enumerate() {
            let (from, to) = (leaf_of[node], values.len() as u8);
            values[usize::from(from)] = value;
            let Some((column, first, children)) = fork else {
                continue;
            };
            (leaf_of[children[0]], leaf_of[children[1]]) = (to, from);
            values.push(0.0);
            moves.extend(first.spans().into_iter().map(|(low, high)| Move {
                column: column as u32,
                low,
                span: high - low,
                from,
                to,
            }));
        }
        Self { moves, values }
    }

    /// Gives `add` each row's score with the value of its leaf. `columns` hold the rows' bins.
    #[inline(always)]
    pub fn apply<T>(&self, columns: &[Vec<u8>], scores: &mut [T], add: impl Fn(&mut T, f64)) {
        let values = self.values.as_slice();
        for (block, scores) in scores.chunks_mut(BLOCK).enumerate() {
            let mut leaves = [0_u8; BLOCK];
            for step in &self.moves {
                let bins = &columns[step.column as usize].as_chunks::<BLOCK>().0[block];
                for (leaf, bin) in leaves.iter_mut().zip(bins) {
                    let moves = (*leaf == step.from) & (bin.wrapping_sub(step.low) <= step.span);
                    *leaf ^= u8::from(moves).wrapping_neg() & (step.from ^ step.to);
                }
            }
            for (score, &leaf) in scores.iter_mut().zip(&leaves) {
                add(score, values[usize::from(leaf)]);
            }
        }
    }
}
