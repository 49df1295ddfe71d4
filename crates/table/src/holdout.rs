//! Rows that are kept from every fit and every choice, so that a score on them is fair.
//!
//! A [`HeldOut`] can be made only here, by a function that hides those rows from the code that
//! learns. Equal rows always fall on the same side.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;

use rayon::prelude::*;

use crate::random::{Random, permutation};
use crate::{Dataset, Table};

/// Rows, or answers about rows, that played no part in learning.
#[derive(Debug, Clone, PartialEq)]
pub struct HeldOut<T>(T);

impl<T> Deref for HeldOut<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl HeldOut<Table> {
    /// The `candidates` that equal no row of the `used` tables, or `None` if that leaves none,
    /// as when a small space has been asked in full. All must have the same schema.
    pub fn apart_from(candidates: &Table, used: &[&Table]) -> Option<Self> {
        let mut unseen: Vec<usize> = (0..candidates.rows()).collect();
        for used in used {
            unseen = HeldOut::among(candidates, unseen, used).0;
        }
        (!unseen.is_empty()).then(|| Self(candidates.take(&unseen)))
    }
}

impl HeldOut<Vec<usize>> {
    /// Those of the `positions` in `table` whose row equals no `used` one.
    pub fn among(table: &Table, mut positions: Vec<usize>, used: &Table) -> Self {
        let used: HashSet<Vec<u64>> = (0..used.rows()).map(|row| used.row_key(row)).collect();
        positions.retain(|&row| !used.contains(&table.row_key(row)));
        Self(positions)
    }
}

impl<T> HeldOut<Vec<(usize, T)>> {
    /// The answers about rows that were kept from some other choice as well.
    pub fn within(mut self, others: &HeldOut<Vec<usize>>) -> Self {
        let others: HashSet<&usize> = others.iter().collect();
        self.0.retain(|(row, _)| others.contains(row));
        self
    }
}

/// A table's rows dealt into folds, each with its share of every class.
#[derive(Debug, Clone)]
pub struct Folds {
    fold_of: Vec<usize>,
    count: usize,
}

impl Folds {
    /// At most `count` folds; fewer if there are fewer different rows.
    pub fn new(data: &Dataset, count: usize, random: &mut Random) -> Self {
        let mut order = permutation(data.rows(), random);
        order.sort_by_key(|&row| data.codes()[row]);
        let mut fold_of = vec![0; data.rows()];
        let mut dealt = HashMap::new();
        for row in order {
            let next = dealt.len() % count.max(1);
            fold_of[row] = *dealt.entry(data.table().row_key(row)).or_insert(next);
        }
        Self {
            fold_of,
            count: count.min(dealt.len()).max(1),
        }
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The rows outside a fold, and the rows in it.
    pub fn sides(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.fold_of.len()).partition(|&row| self.fold_of[row] != fold)
    }

    /// One answer for each row of `data`, in its order. For each fold, `answer` is given the other
    /// folds to learn from, and that fold's rows without their classes.
    pub fn cross_validate<T: Send, E: Send>(
        &self,
        data: &Dataset,
        answer: impl Fn(&Dataset, &Table) -> Result<Vec<T>, E> + Sync,
    ) -> Result<HeldOut<Vec<T>>, E> {
        let all = self.validate(data, self.count, |training, _, test| answer(training, test))?;
        Ok(HeldOut(all.0.into_iter().map(|(_, each)| each).collect()))
    }

    /// The same for the first `folds` folds only, with each answer beside its row's position.
    /// `answer` is also given the positions of the rows that it may learn from.
    pub fn validate<T: Send, E: Send>(
        &self,
        data: &Dataset,
        folds: usize,
        answer: impl Fn(&Dataset, &[usize], &Table) -> Result<Vec<T>, E> + Sync,
    ) -> Result<HeldOut<Vec<(usize, T)>>, E> {
        let of_fold = |fold| {
            let (training, test) = self.sides(fold);
            let answers = answer(&data.take(&training), &training, &data.table().take(&test))?;
            Ok(test.into_iter().zip(answers))
        };
        let by_fold: Vec<Result<_, E>> = (0..folds.min(self.count))
            .into_par_iter()
            .map(of_fold)
            .collect();
        let by_fold = by_fold.into_iter().collect::<Result<Vec<_>, E>>()?;
        let mut answers: Vec<(usize, T)> = by_fold.into_iter().flatten().collect();
        answers.sort_by_key(|(row, _)| *row);
        Ok(HeldOut(answers))
    }

    /// The rows of `data` outside its first fold, and that fold as a test set.
    pub fn split(&self, data: &Dataset) -> (Dataset, HeldOut<Dataset>) {
        let (training, test) = self.sides(0);
        (data.take(&training), HeldOut(data.take(&test)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;
    use crate::{Column, Field, Labels, Names, Schema};

    fn numbers(values: impl Iterator<Item = u32>) -> Table {
        let values: Vec<f64> = values.map(f64::from).collect();
        let (schema, rows) = (Schema::new(vec![Field::numeric("x")]), values.len());
        Table::new(schema.unwrap(), vec![Column::Numbers(values)], rows).unwrap()
    }

    #[test]
    fn no_fold_learns_from_a_row_equal_to_one_that_it_answers() {
        let labels = Labels {
            classes: Names::from_iter(["no", "yes"]),
            codes: (0..40).map(|row| u32::from(row % 20 < 5)).collect(),
        };
        let data = Dataset::new(numbers((0..40).map(|row| row % 20)), "y", labels).unwrap();
        let folds = Folds::new(&data, 5, &mut seeded(1, 0));
        let answers = folds.cross_validate(&data, |training, test| {
            assert_eq!(training.labels().counts(), [24, 8]);
            let unseen = HeldOut::apart_from(test, &[training.table()]).unwrap();
            assert_eq!(unseen.rows(), 8);
            Ok::<_, ()>((0..8).map(|row| test.row_key(row)).collect())
        });
        let expected: Vec<_> = (0..40).map(|row| data.table().row_key(row)).collect();
        assert_eq!(*answers.unwrap(), expected);
    }

    #[test]
    fn rows_that_were_used_are_not_held_out() {
        let unseen = HeldOut::apart_from(&numbers(0..4), &[&numbers(0..1), &numbers(2..3)]);
        assert_eq!(*unseen.unwrap(), numbers([1, 3].into_iter()));
        assert!(HeldOut::apart_from(&numbers(0..2), &[&numbers(0..4)]).is_none());
    }
}
