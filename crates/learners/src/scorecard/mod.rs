//! Multinomial logistic regression, read as points: each term that applies to a row adds points
//! to every class, and the class with the most points wins.

mod design;
mod loss;
mod runs;

use std::ops::Range;

use table::{Column, Dataset, Probabilities, Table, argmax};

use crate::chunks::in_chunks;
use crate::{SoftTargets, lbfgs};
use design::Design;

/// How to fit a scorecard.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Params {
    /// The ridge penalty, in the units of the targets' weights.
    pub penalty: f32,
    /// The most terms that it may have.
    pub max_lines: usize,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            penalty: 0.3,
            max_lines: usize::MAX,
        }
    }
}

/// A multinomial logistic regression.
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
    /// The column that it reads.
    pub column: usize,
    /// What it makes of that column's value.
    pub feature: Feature,
    /// By class.
    pub points: Vec<f64>,
}

/// A number that is read from one cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Feature {
    /// 1 for this category, else 0.
    Is(u32),
    /// 1 where the value is unknown, else 0.
    Unknown,
    /// The number, held within `low..=high`, less `centre`; 0 where it is unknown.
    Amount {
        /// Lower numbers count as this.
        low: f64,
        /// Higher numbers count as this.
        high: f64,
        /// The number that earns no points.
        centre: f64,
    },
}

impl Feature {
    /// Its value for one row.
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
    /// Fits to the rows' own classes, with the default parameters.
    pub fn fit(data: &Dataset) -> Self {
        let targets = SoftTargets::from_labels(data.codes(), data.classes().len());
        Self::fit_soft(data.table(), &targets, &Params::default())
    }

    /// Minimises the weighted log loss plus `penalty / 2` times the squared scaled points. While
    /// there are too many terms, the weakest are dropped and the rest refitted (recursive feature
    /// elimination). `targets` may cover only the first rows of the table.
    pub fn fit_soft(table: &Table, targets: &SoftTargets, params: &Params) -> Self {
        let table = &table.slice(0..targets.rows().min(table.rows()));
        let mut design = Design::new(table, params.max_lines);
        loop {
            let loss = loss::Loss::new(&design, targets, params.penalty.max(1e-6));
            let solution =
                lbfgs::minimise(&loss.step_sizes(), |at, slope| loss.evaluate(at, slope));
            let points = solution
                .chunks(loss.stride())
                .map(|row| &row[..targets.classes()]);
            let excess = design.inputs.len().saturating_sub(params.max_lines);
            if excess == 0 {
                return Self::of_solution(&design, points);
            }
            let importances = design.importances(targets, points.skip(1));
            design.keep_best(&importances, params.max_lines + excess / 2);
        }
    }

    /// `points` has the base, and then each input's scaled points.
    fn of_solution<'a>(design: &Design, mut points: impl Iterator<Item = &'a [f32]>) -> Self {
        let unscaled = |points: &[f32], scale: f64| -> Vec<f64> {
            points
                .iter()
                .map(|&point| f64::from(point) / scale)
                .collect()
        };
        let base = unscaled(points.next().unwrap_or_default(), 1.0);
        let terms = design
            .inputs
            .iter()
            .zip(points)
            .map(|(input, points)| Term {
                column: input.column,
                feature: input.feature,
                points: unscaled(points, input.scale),
            });
        Self {
            base,
            terms: terms.collect(),
        }
    }

    /// The scorecard whose total for each class is `slope` times this one's plus that class's intercept.
    pub fn recalibrate(&self, slope: f64, intercepts: &[f64]) -> Self {
        let mut terms = self.terms.clone();
        terms
            .iter_mut()
            .flat_map(|term| &mut term.points)
            .for_each(|points| *points *= slope);
        Self {
            base: crate::recalibrated(&self.base, slope, intercepts),
            terms,
        }
    }

    /// The softmax of each row's totals.
    pub fn probabilities(&self, table: &Table) -> Probabilities {
        let totals = in_chunks(table.rows(), 4096, |rows| self.points(table, rows));
        Probabilities::from_scores(self.base.len(), totals)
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
                .map(argmax)
                .collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::noisy_mixed;

    #[test]
    fn a_bounded_scorecard_keeps_the_lines_that_matter() {
        let data = noisy_mixed(1500, 0);
        let targets = SoftTargets::from_labels(data.codes(), 3);
        let params = Params {
            max_lines: 4,
            ..Params::default()
        };
        let card = Scorecard::fit_soft(data.table(), &targets, &params);
        let columns: Vec<usize> = card.terms.iter().map(|term| term.column).collect();
        assert_eq!(
            (columns, card.terms[3].feature),
            (vec![0, 1, 2, 3], Feature::Is(1))
        );
    }
}
