//! Loops over many rows.

use std::ops::Range;

use rayon::prelude::*;

/// Answers `size` rows at a time, in order. A call with one chunk stays on the caller's thread.
pub fn in_chunks<T: Send>(
    rows: usize,
    size: usize,
    answer: impl Fn(Range<usize>) -> Vec<T> + Sync,
) -> Vec<T> {
    if rows <= size {
        return answer(0..rows);
    }
    let chunks: Vec<Vec<T>> = (0..rows.div_ceil(size))
        .into_par_iter()
        .map(|chunk| answer(chunk * size..rows.min((chunk + 1) * size)))
        .collect();
    let mut answers = Vec::with_capacity(rows);
    for chunk in chunks {
        answers.extend(chunk);
    }
    answers
}

/// `Vec::retain` without a branch, for tests whose outcome cannot be predicted.
#[inline]
pub(crate) fn sift<T: Copy>(items: &mut Vec<T>, mut keep: impl FnMut(&mut T) -> bool) {
    let (slice, mut kept) = (items.as_mut_slice(), 0);
    for at in 0..slice.len() {
        let mut item = slice[at];
        let keeps = keep(&mut item);
        slice[kept] = item;
        kept += usize::from(keeps);
    }
    items.truncate(kept);
}

/// Moves the items that pass to the front, keeping their order, and counts them. `spare` is
/// working space of at least their length.
#[inline]
pub(crate) fn partition<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    passes: impl Fn(&T) -> bool,
) -> usize {
    let mut passed = 0;
    for at in 0..items.len() {
        let item = items[at];
        // Writing both ways spares a branch that cannot be predicted.
        (items[passed], spare[at - passed]) = (item, item);
        passed += usize::from(passes(&item));
    }
    let failed = items.len() - passed;
    items[passed..].copy_from_slice(&spare[..failed]);
    passed
}

/// Each class's list of scores, rearranged as each row's scores in turn.
pub(crate) fn by_row(by_class: &[Vec<f64>]) -> Vec<f64> {
    let mut rows = vec![0.0; by_class.iter().map(Vec::len).sum()];
    for (class, scores) in by_class.iter().enumerate() {
        for (row, &score) in rows.chunks_exact_mut(by_class.len()).zip(scores) {
            row[class] = score;
        }
    }
    rows
}
