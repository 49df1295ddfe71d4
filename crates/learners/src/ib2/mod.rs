//! IB2 (Aha, Kibler and Albert): nearest neighbour, storing only the cases that it got wrong.

mod grid;
mod metric;
mod neighbours;

use table::random::{permutation, seeded};
use table::{Dataset, Table};

pub use metric::{Metric, ranges};
pub use neighbours::Neighbours;

/// The stored cases, ready to be searched.
#[derive(Debug, Clone)]
pub struct Ib2 {
    stored: Neighbours,
    labels: Vec<u32>,
}

impl Ib2 {
    /// Takes the cases in an order drawn from `seed`. The ranges grow with every case seen.
    pub fn fit(data: &Dataset, seed: u64) -> Self {
        let (table, labels) = (data.table(), data.codes());
        let mut stored = Neighbours::among(table, Metric::new(vec![None; table.schema().len()]));
        for row in permutation(data.rows(), &mut seeded(seed, 0)) {
            stored.widen_to(row);
            let nearest = stored.nearest_to(table, row);
            if nearest.is_none_or(|nearest| labels[nearest] != labels[row]) {
                stored.push(row);
            }
        }
        let kept = data.take(stored.rows());
        Self::new(kept.table(), kept.codes().to_vec(), stored.metric().clone())
    }

    /// Stores these cases, each with its class.
    pub fn new(cases: &Table, labels: Vec<u32>, metric: Metric) -> Self {
        Self {
            stored: Neighbours::new(cases, metric),
            labels,
        }
    }

    /// In the order in which they were stored.
    pub fn cases(&self) -> (&Table, &[u32]) {
        (self.stored.table(), &self.labels)
    }

    /// The search over its cases.
    pub fn neighbours(&self) -> &Neighbours {
        &self.stored
    }

    /// The class of the nearest stored case; the earliest wins a tie.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        let nearest = self.stored.nearest(table).into_iter();
        nearest.map(|case| self.labels[case]).collect()
    }
}
