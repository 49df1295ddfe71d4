//! Multinomial logistic regression, read as points: each term that applies to a row adds points
//! to every class, and the class with the most points wins.

mod descent;
mod design;
mod loss;
mod runs;

use std::ops::Range;

use table::{Column, Dataset, Table};

use crate::chunks::in_chunks;
use crate::student::{SoftTargets, first_highest};

/// The ridge penalty, in units of one row's weight.
const DEFAULT_PENALTY: f32 = 0.3;

#[derive(Debug, Clone, PartialEq)]
pub struct Scorecard {
    /// Each class's points before any term applies.
    pub base: Vec<f64>,
    /// In column order.
    pub terms: Vec<Term>,
}

/// Adds `points[class]` times the value of `feature` on `column`.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub column: usize,
    pub feature: Feature,
    pub points: Vec<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Feature {
    /// 1 for this category, else 0.
    Is(u32),
    /// 1 where the value is unknown, else 0.
    Unknown,
    /// The number, held within `low..=high`, less `centre`; 0 where it is unknown.
    Amount { low: f64, high: f64, centre: f64 },
}

impl Feature {
    pub fn value(self, column: &Column, row: usize) -> f64 {
        match (self, column) {
            (Self::Unknown, _) => f64::from(!column.is_known(row)),
            (Self::Is(category), Column::Codes(codes)) => f64::from(codes[row] == category),
            (Self::Amount { low, high, centre }, Column::Numbers(numbers))
                if column.is_known(row) =>
            {
                numbers[row].max(low).min(high) - centre
            }
            _ => 0.0,
        }
    }
}

impl Scorecard {
    pub fn fit(data: &Dataset) -> Self {
        let targets = SoftTargets::from_labels(data.codes(), data.classes().len());
        Self::fit_soft(data.table(), &targets, DEFAULT_PENALTY)
    }

    /// Minimises the weighted log loss plus `penalty / 2` times the squared scaled points.
    pub fn fit_soft(table: &Table, targets: &SoftTargets, penalty: f32) -> Self {
        let design = design::Design::new(table);
        let loss = loss::Loss::new(&design, targets, penalty);
        let solution = descent::minimise(&loss.step_sizes(), |at, slope| loss.evaluate(at, slope));
        let mut points = solution
            .chunks(loss.stride())
            .map(|row| &row[..targets.classes()]);
        let scaled = |points: &[f32], scale: f64| -> Vec<f64> {
            points
                .iter()
                .map(|&point| f64::from(point) / scale)
                .collect()
        };
        let base = scaled(points.next().unwrap_or_default(), 1.0);
        let terms = design
            .inputs
            .iter()
            .zip(points)
            .map(|(input, points)| Term {
                column: input.column,
                feature: input.feature,
                points: scaled(points, input.scale),
            });
        Self {
            base,
            terms: terms.collect(),
        }
    }

    /// Each row's total for each class in turn. The table is in the model's own schema.
    pub fn points(&self, table: &Table, rows: Range<usize>) -> Vec<f64> {
        let mut totals = self.base.repeat(rows.len());
        for run in runs::runs(self.terms.iter().map(|term| (term.column, term.feature))) {
            for (row, totals) in rows.clone().zip(totals.chunks_mut(self.base.len())) {
                if let Some((term, value)) = run.applying(table, row) {
                    for (total, points) in totals.iter_mut().zip(&self.terms[term].points) {
                        *total += value * points;
                    }
                }
            }
        }
        totals
    }

    /// The class with the most points for each row; the first wins a tie.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        let classes = self.base.len();
        in_chunks(table.rows(), 4096, |rows| {
            self.points(table, rows)
                .chunks(classes)
                .map(first_highest)
                .collect()
        })
    }
}
