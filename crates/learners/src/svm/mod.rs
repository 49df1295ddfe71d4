//! A support vector machine with a radial basis kernel, one class against one.

mod kernel;
mod solver;

use std::collections::BTreeMap;

use rayon::prelude::*;
use table::{Dataset, Probabilities, Table, argmax};

use crate::chunks::in_chunks;
use kernel::Points;
pub use kernel::Scale;

/// Fitting takes time in proportion to the square of the rows, or worse.
pub const MOST_ROWS: usize = 50_000;
/// The price of a case on the wrong side of the margin.
const COST: f64 = 10.0;

/// The support vectors, and a machine for each two classes.
#[derive(Debug, Clone)]
pub struct Svm {
    cases: Table,
    labels: Vec<u32>,
    scales: Vec<Option<Scale>>,
    gamma: f64,
    machines: Vec<Pairwise>,
    points: Points,
    classes: usize,
}

/// A machine for two classes. It votes for the first where the bias plus the weighted kernel values is above zero.
#[derive(Debug, Clone, PartialEq)]
pub struct Pairwise {
    /// The classes that it tells apart.
    pub classes: [u32; 2],
    /// Its margin far from every support vector.
    pub bias: f64,
    /// Positions among the stored cases, each with its weight.
    pub weights: Vec<(u32, f64)>,
}

impl Svm {
    /// Fits a machine to each two classes that have rows.
    pub fn fit(data: &Dataset) -> Self {
        let table = data.table();
        let scales: Vec<_> = table.columns().map(Scale::of).collect();
        let gamma = 1.0 / table.schema().len().max(1) as f64;
        let mut by_class: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for (row, &class) in data.codes().iter().enumerate() {
            by_class.entry(class).or_default().push(row);
        }
        let by_class: Vec<_> = by_class.into_iter().collect();
        let pairs: Vec<_> = (0..by_class.len())
            .flat_map(|a| (a + 1..by_class.len()).map(move |b| (a, b)))
            .collect();
        let machine = |&(a, b): &(usize, usize)| {
            let ((first, firsts), (second, seconds)) = (&by_class[a], &by_class[b]);
            let rows = [firsts.as_slice(), seconds].concat();
            let points = Points::new(&table.take(&rows), &scales, gamma);
            let (weights, bias) = solver::solve(&points, firsts.len(), COST);
            let weights = rows.iter().map(|&row| row as u32).zip(weights);
            Pairwise {
                classes: [*first, *second],
                bias,
                weights: weights.filter(|(_, weight)| *weight != 0.0).collect(),
            }
        };
        let mut machines: Vec<Pairwise> = pairs.par_iter().map(machine).collect();

        // The first row stays as well, so that a model of one class has a case to name it.
        let mut supports = vec![false; data.rows()];
        supports.iter_mut().take(1).for_each(|first| *first = true);
        for &(row, _) in machines.iter().flat_map(|machine| &machine.weights) {
            supports[row as usize] = true;
        }
        let kept: Vec<usize> = (0..data.rows()).filter(|&row| supports[row]).collect();
        for (row, _) in machines.iter_mut().flat_map(|machine| &mut machine.weights) {
            *row = kept.partition_point(|&earlier| earlier < *row as usize) as u32;
        }
        let cases = data.take(&kept);
        let (labels, classes) = (cases.codes().to_vec(), data.classes().len());
        Self::new(
            cases.table().clone(),
            labels,
            classes,
            scales,
            gamma,
            machines,
        )
    }

    /// Joins parts that are already checked.
    pub fn new(
        cases: Table,
        labels: Vec<u32>,
        classes: usize,
        scales: Vec<Option<Scale>>,
        gamma: f64,
        machines: Vec<Pairwise>,
    ) -> Self {
        Self {
            points: Points::new(&cases, &scales, gamma),
            cases,
            labels,
            scales,
            gamma,
            machines,
            classes,
        }
    }

    /// The support vectors.
    pub fn cases(&self) -> (&Table, &[u32]) {
        (&self.cases, &self.labels)
    }

    /// Each column's scale, the kernel's γ, and the machines.
    pub fn parts(&self) -> (&[Option<Scale>], f64, &[Pairwise]) {
        (&self.scales, self.gamma, &self.machines)
    }

    /// The class with the most votes for each row.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        self.winners(table)
            .into_iter()
            .map(|(class, _)| class)
            .collect()
    }

    /// For each row, the class that gets the most votes and how many; the first wins a tie.
    pub fn winners(&self, table: &Table) -> Vec<(u32, usize)> {
        self.with_margins(table, |margins| self.winner(margins))
    }

    /// The margins, read as log odds and coupled as by Price and others (1995). They are not
    /// calibrated. Should the class with the most wins not come first, it changes places.
    pub fn probabilities(&self, table: &Table) -> Probabilities {
        let weights = self.with_margins(table, |margins| {
            let mut against = vec![None; self.classes];
            for (machine, margin) in self.machines.iter().zip(margins) {
                for (class, sign) in machine.classes.into_iter().zip([-2.0, 2.0]) {
                    *against[class as usize].get_or_insert(1.0) += (sign * margin).exp();
                }
            }
            let mut weights: Vec<f64> = against
                .iter()
                .map(|odds| odds.map_or(0.0, f64::recip))
                .collect();
            let (winner, highest) = (self.winner(margins).0 as usize, argmax(&weights) as usize);
            weights.swap(winner, highest);
            weights[winner] = weights[winner].max(f64::MIN_POSITIVE);
            weights
        });
        Probabilities::from_weights(self.classes, weights.concat())
    }

    /// Gives `answer` each row's margin in each machine.
    fn with_margins<T: Send>(&self, table: &Table, answer: impl Fn(&[f64]) -> T + Sync) -> Vec<T> {
        let size = (200_000 / self.labels.len().max(1)).max(16);
        in_chunks(table.rows(), size, |rows| {
            let queries = Points::new(&table.slice(rows), &self.scales, self.gamma);
            let mut similarities = vec![0.0; self.labels.len()];
            let of_query = |query| {
                self.points.similarities(&queries, query, &mut similarities);
                let term =
                    |&(case, weight): &(u32, f64)| weight * f64::from(similarities[case as usize]);
                let margin = |machine: &Pairwise| {
                    machine.bias + machine.weights.iter().map(term).sum::<f64>()
                };
                answer(&self.machines.iter().map(margin).collect::<Vec<_>>())
            };
            (0..queries.len()).map(of_query).collect()
        })
    }

    fn winner(&self, margins: &[f64]) -> (u32, usize) {
        if self.machines.is_empty() {
            return (*self.labels.first().unwrap_or(&0), 0);
        }
        let mut wins = vec![0; self.classes];
        for (machine, &margin) in self.machines.iter().zip(margins) {
            wins[machine.classes[usize::from(margin <= 0.0)] as usize] += 1;
        }
        let class = argmax(&wins);
        (class, wins[class as usize])
    }
}
