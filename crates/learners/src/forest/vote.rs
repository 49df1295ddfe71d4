//! Sending a block of rows through every tree.
//!
//! The rows go down a tree together, a level at a time, so the processor works on many of them at
//! once instead of guessing the branches of one.

use std::ops::Range;

use table::{Column, Table};

use super::Forest;
use super::packed::{Child, Fork, PackedTree, write_keys};

/// How many trees vote between looks at whether a row is decided.
const LOOK_EVERY: usize = 8;

#[derive(PartialEq)]
pub(super) enum Until {
    /// A row gets no more votes once they could not change its winner.
    Decided,
    AllCounted,
}

/// The votes of each row in turn for each class.
pub(super) fn count(forest: &Forest, table: &Table, rows: Range<usize>, until: Until) -> Vec<u32> {
    let (count, classes) = (rows.len(), forest.classes);
    let mut block = Block {
        keys: vec![0; count * table.schema().len()],
        ends: vec![Child::leaf(0); count],
        moving: [(); 2].map(|()| vec![(0, Child::leaf(0)); count]),
    };
    let mut numeric = true;
    for (column, keys) in block.keys.chunks_mut(count.max(1)).enumerate() {
        if forest.splits_by_column[column] > 0 {
            write_keys(table, column, rows.start, keys);
            numeric &= matches!(table.column(column), Column::Numbers(_));
        }
    }
    let mut votes = vec![0; count * classes];
    let mut open: Vec<u32> = (0..count as u32).collect();
    for (counted, tree) in (1..).zip(forest.trees()) {
        if numeric {
            block.descend::<true>(tree, &open);
        } else {
            block.descend::<false>(tree, &open);
        }
        for &row in &open {
            votes[row as usize * classes + block.ends[row as usize].index()] += 1;
        }
        let left = forest.trees().len() - counted;
        if until == Until::Decided && counted > left && left.is_multiple_of(LOOK_EVERY) {
            open.retain(|&row| lead(&votes[row as usize * classes..][..classes]) <= left as u32);
        }
    }
    votes
}

struct Block {
    /// Column by column.
    keys: Vec<u64>,
    ends: Vec<Child>,
    /// The rows at one level and at the next, each with its fork.
    moving: [Vec<(u32, Child)>; 2],
}

impl Block {
    /// Sets the end of each of `rows` to its leaf.
    fn descend<const NUMERIC: bool>(&mut self, tree: &PackedTree, rows: &[u32]) {
        let (keys, ends) = (self.keys.as_slice(), self.ends.as_mut_slice());
        if !tree.root.is_fork() {
            return ends.fill(tree.root);
        }
        let [mut now, mut next] = self.moving.each_mut().map(Vec::as_mut_slice);
        for (moving, &row) in now.iter_mut().zip(rows) {
            *moving = (row, tree.root);
        }
        let mut moving = rows.len();
        while moving > 0 {
            moving = step::<NUMERIC>(&tree.forks, keys, &now[..moving], next, ends);
            std::mem::swap(&mut now, &mut next);
        }
    }
}

/// Takes rows down one level, and counts those that have further to go.
#[inline(never)]
fn step<const NUMERIC: bool>(
    forks: &[Fork],
    keys: &[u64],
    now: &[(u32, Child)],
    next: &mut [(u32, Child)],
    ends: &mut [Child],
) -> usize {
    let mut kept = 0;
    for &(row, at) in now {
        let fork = &forks[at.index()];
        let child = fork.follow::<NUMERIC>(keys[fork.column as usize * ends.len() + row as usize]);
        ends[row as usize] = child;
        next[kept] = (row, child);
        kept += usize::from(child.is_fork());
    }
    kept
}

/// How far the winner is ahead of the next class.
fn lead(votes: &[u32]) -> u32 {
    let top_two = |(first, second): (u32, u32), &count: &u32| {
        (first.max(count), second.max(first.min(count)))
    };
    let (first, second) = votes.iter().fold((0, 0), top_two);
    first - second
}
