//! Sending a block of rows through every tree.
//!
//! The rows go down a tree together, a level at a time, so the processor works on many of them at
//! once instead of guessing the branches of one.

use std::ops::Range;

use table::{Column, Table};

use super::Forest;
use super::packed::{Child, PackedTree, write_keys};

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
        moving: Vec::with_capacity(count),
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
    moving: Vec<u32>,
}

impl Block {
    /// Sets the end of each of `rows` to its leaf.
    fn descend<const NUMERIC: bool>(&mut self, tree: &PackedTree, rows: &[u32]) {
        let (keys, ends) = (self.keys.as_slice(), self.ends.as_mut_slice());
        ends.fill(tree.root);
        self.moving.clear();
        self.moving.extend(rows);
        let (forks, count) = (tree.forks.as_slice(), ends.len());
        let mut moving = self.moving.as_mut_slice();
        while tree.root.is_fork() && !moving.is_empty() {
            let mut kept = 0;
            for at in 0..moving.len() {
                let row = moving[at];
                let end = &mut ends[row as usize];
                let fork = &forks[end.index()];
                *end = fork.follow::<NUMERIC>(keys[fork.column as usize * count + row as usize]);
                moving[kept] = row;
                kept += usize::from(end.is_fork());
            }
            moving = &mut moving[..kept];
        }
    }
}

/// How far the winner is ahead of the next class.
fn lead(votes: &[u32]) -> u32 {
    let top_two = |(first, second): (u32, u32), &count: &u32| {
        (first.max(count), second.max(first.min(count)))
    };
    let (first, second) = votes.iter().fold((0, 0), top_two);
    first - second
}

pub(super) fn winner(votes: &[u32]) -> u32 {
    let most = votes.iter().max();
    votes
        .iter()
        .position(|count| Some(count) == most)
        .unwrap_or(0) as u32
}
