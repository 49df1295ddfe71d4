//! Judging a way of learning by the own cases that it did not learn from.

use rayon::prelude::*;
use serde::Serialize;
use synthetic::probes::Seen;
use table::Dataset;
use table::random::{Random, permutation};
use table::score::wilson;

const FOLDS: usize = 5;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Estimate {
    pub accuracy: f64,
    /// Wilson's 95% interval.
    pub interval: (f64, f64),
}

impl Estimate {
    pub(crate) fn of(right: &[bool]) -> Self {
        let count = right.iter().filter(|&&right| right).count();
        Self {
            accuracy: count as f64 / right.len().max(1) as f64,
            interval: wilson(count, right.len()),
        }
    }
}

/// By how many standard errors `ours` leads, over the cases on which the two differ.
pub fn lead(ours: &[bool], theirs: &[bool]) -> f64 {
    let only = |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|&(&a, &b)| a && !b).count() as f64;
    let (won, lost) = (only(ours, theirs), only(theirs, ours));
    (won - lost) / (won + lost).max(1.0).sqrt()
}

/// The own cases dealt into folds, each class as evenly as it goes. Equal rows share a fold, or
/// a model would be tested on what it had learned.
pub struct Folds {
    pub fold_of: Vec<usize>,
    pub count: usize,
}

impl Folds {
    pub fn new(cases: &Dataset, random: &mut Random) -> Self {
        let mut order = permutation(cases.rows(), random);
        order.sort_by_key(|&case| cases.codes()[case]);
        let mut seen = Seen::default();
        let distinct = seen.admit(cases.table(), usize::MAX).len();
        let groups: Vec<usize> = match distinct {
            0 | 1 => (0..cases.rows()).collect(),
            _ => seen.find(cases.table()).into_iter().flatten().collect(),
        };
        let (mut fold_of_group, mut dealt) = (vec![None; cases.rows()], 0);
        let mut fold_of = vec![0; cases.rows()];
        for case in order {
            fold_of[case] = *fold_of_group[groups[case]].get_or_insert_with(|| {
                dealt += 1;
                (dealt - 1) % FOLDS
            });
        }
        let count = FOLDS.min(dealt);
        Self { fold_of, count }
    }

    /// Calls `attempt(learn_from, held_out)` for each fold. It gives one value per held-out case,
    /// and the values come back in the order of the cases.
    pub fn held_out<T: Send, E: Send>(
        &self,
        attempt: impl Fn(&[usize], &[usize]) -> Result<Vec<T>, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let run = |fold| {
            let (held_out, rest): (Vec<usize>, Vec<usize>) =
                (0..self.fold_of.len()).partition(|&case| self.fold_of[case] == fold);
            let values = attempt(&rest, &held_out)?;
            Ok(held_out.into_iter().zip(values).collect())
        };
        let by_fold: Vec<Vec<(usize, T)>> = (0..self.count)
            .into_par_iter()
            .map(run)
            .collect::<Result<_, E>>()?;
        let mut values: Vec<(usize, T)> = by_fold.into_iter().flatten().collect();
        values.sort_by_key(|(case, _)| *case);
        Ok(values.into_iter().map(|(_, value)| value).collect())
    }
}
