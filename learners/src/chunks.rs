use std::ops::Range;

use rayon::prelude::*;

/// Answers `size` rows at a time, in order. A call with one chunk stays on the caller's thread.
pub(crate) fn in_chunks<T: Send>(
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
