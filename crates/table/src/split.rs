//! Dealing row positions out at random.

use crate::random::{Random, permutation};

/// Disjoint row positions for each party of a committee.
#[derive(Debug, Clone, PartialEq)]
pub struct Deal {
    /// The rows that no party learns from.
    pub test: Vec<usize>,
    /// The poor agent's rows.
    pub own: Vec<usize>,
    /// Each member's rows.
    pub members: Vec<Vec<usize>>,
}

/// Shuffles the rows into `k` folds whose sizes differ by at most one.
pub fn folds(rows: usize, k: usize, random: &mut Random) -> Vec<Vec<usize>> {
    share(&permutation(rows, random), k)
}

/// Draws the test rows, then the poor agent's own, and shares the rest evenly among the members.
/// When the rows run out, the later parties get fewer than asked.
pub fn deal(
    rows: usize,
    test_rows: usize,
    own_rows: usize,
    members: usize,
    random: &mut Random,
) -> Deal {
    let order = permutation(rows, random);
    let (test, rest) = order.split_at(test_rows.min(rows));
    let (own, rest) = rest.split_at(own_rows.min(rest.len()));
    Deal {
        test: test.to_vec(),
        own: own.to_vec(),
        members: share(rest, members),
    }
}

fn share(rows: &[usize], parts: usize) -> Vec<Vec<usize>> {
    let part = |first| rows.iter().skip(first).step_by(parts).copied().collect();
    (0..parts).map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    #[test]
    fn every_row_goes_to_exactly_one_party() {
        let dealt = deal(103, 10, 20, 5, &mut seeded(1, 0));
        assert_eq!((dealt.test.len(), dealt.own.len()), (10, 20));
        let sizes: Vec<usize> = dealt.members.iter().map(Vec::len).collect();
        assert_eq!(sizes, [15, 15, 15, 14, 14]);
        let mut all = [dealt.test, dealt.own, dealt.members.concat()].concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..103));
    }

    #[test]
    fn too_few_rows_leave_the_later_parties_short() {
        let dealt = deal(12, 10, 20, 2, &mut seeded(1, 0));
        assert_eq!((dealt.own.len(), dealt.members.concat().len()), (2, 0));
    }
}
