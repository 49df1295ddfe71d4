//! Class counts along a column, which is the inner loop of LID, INDIE and both tree learners.
//!
//! Values are replaced once by their ranks. Any subset of the cases can then be put in a column's
//! order by counting, and its cuts scored in one sweep.

mod entropy;
mod ranks;
mod sorter;

pub(crate) use entropy::{Entropy, Sweep, rlm_distance};
pub(crate) use ranks::{Ranked, RankedColumn, ordered};
pub(crate) use sorter::{Sorted, Sorter, Tally, radix_sort};

/// A training row in play.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Case {
    pub row: u32,
    pub class: u32,
    pub weight: f64,
}

impl Case {
    /// Every row, at weight 1.
    pub fn all(labels: &[u32]) -> Vec<Self> {
        let case = |(row, &class)| Self::whole(row, class);
        (0..).zip(labels).map(case).collect()
    }

    pub fn whole(row: u32, class: u32) -> Self {
        Self {
            row,
            class,
            weight: 1.0,
        }
    }
}

pub(crate) fn class_weights(cases: &[Case], classes: usize) -> Vec<f64> {
    let mut weights = vec![0.0; classes];
    for case in cases {
        weights[case.class as usize] += case.weight;
    }
    weights
}

/// The classes that some cases have. Deep in a tree they are few, however many the table has.
#[derive(Debug, Clone)]
pub(crate) struct Present {
    /// The table's codes, ascending.
    pub classes: Vec<u32>,
    pub weights: Vec<f64>,
}

impl Present {
    /// Renumbers the cases' classes from positions in `outer` to positions in the result.
    pub fn narrow(cases: &mut [Case], outer: &[u32]) -> Self {
        let mut weights = class_weights(cases, outer.len());
        let occurs = |class: &usize| weights[*class] > 0.0;
        let mut classes = Vec::with_capacity(outer.len());
        classes.extend((0..outer.len()).filter(occurs).map(|class| outer[class]));
        if classes.len() < outer.len() && !cases.is_empty() {
            let mut next = 0;
            let position = |&weight: &f64| {
                next += u32::from(weight > 0.0);
                next.saturating_sub(1)
            };
            let positions: Vec<u32> = weights.iter().map(position).collect();
            for case in cases {
                case.class = positions[case.class as usize];
            }
        }
        weights.retain(|&weight| weight > 0.0);
        Self { classes, weights }
    }

    pub fn total(&self) -> f64 {
        self.weights.iter().sum()
    }
}

/// A threshold with `low <= threshold < high`.
pub(crate) fn cut_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle < high { middle } else { low }
}
