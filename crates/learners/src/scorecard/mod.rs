//! Multinomial logistic regression, read as points: each term that applies to a row adds points
//! to every class, and the class with the most points wins.

mod design;
mod loss;
mod runs;

use std::ops::Range;

use table::{Column, Dataset, Probabilities, Table, argmax};

use crate::SoftTargets;
use crate::chunks::{by_row, in_chunks};
use crate::vector::widest;
use design::Design;

/// With enough rows, a number gets a slope for each quarter of its values.
const MOST_SLOPES: usize = 4;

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
            (Self::Amount { low, high, centre }, Column::Numbers(numbers)) => {
                amount(numbers[row], low, high, centre)
            }
            _ => 0.0,
        }
    }
}

#[inline(always)]
fn amount(number: f64, low: f64, high: f64, centre: f64) -> f64 {
    let raised = if number > low { number } else { low };
    let held = if raised < high { raised } else { high };
    if number.is_nan() { 0.0 } else { held - centre }
}

impl Scorecard {
    /// Fits to the rows' own classes, with the default parameters.
    pub fn fit(data: &Dataset) -> Self {
        let targets = SoftTargets::from_labels(data.codes(), data.classes().len());
        Self::fit_soft(data.table(), &targets, &Params::default())
    }

    /// Minimises the weighted log loss plus `penalty / 2` times the squared scaled points. If
    /// there are too many terms, the weakest are dropped and the rest refitted, twice (recursive
    /// feature elimination). `targets` may cover only the first rows of the table.
    pub fn fit_soft(table: &Table, targets: &SoftTargets, params: &Params) -> Self {
        Self::fit_with_slopes(table, targets, params, MOST_SLOPES)
    }

    /// With at most `max_slopes` for each number; 1 gives a plain logistic regression.
    pub(crate) fn fit_with_slopes(
        table: &Table,
        targets: &SoftTargets,
        params: &Params,
        max_slopes: usize,
    ) -> Self {
        let table = &table.slice(0..targets.rows().min(table.rows()));
        // Where few lines are allowed, one number should not take several.
        let slopes = max_slopes.min(params.max_lines / table.schema().len().max(1));
        let mut design = Design::new(table, slopes.max(1));
        let (penalty, classes) = (params.penalty.max(1e-6), targets.classes());
        let (stride, mut start) = (loss::stride(classes), Vec::new());
        let excess = design.inputs.len().saturating_sub(params.max_lines);
        for keep in [excess / 4, 0].map(|spare| params.max_lines.saturating_add(spare)) {
            if design.inputs.len() > keep {
                let solution = loss::minimise(&design, targets, penalty, start);
                let points: Vec<&[f32]> = solution.chunks(stride).collect();
                let kept = design.keep_best(&design.importances(targets, &points[1..]), keep);
                start = kept
                    .into_iter()
                    .flat_map(|position| points[position])
                    .copied()
                    .collect();
            }
        }
        let solution = loss::minimise(&design, targets, penalty, start);
        Self::of_solution(
            &design,
            solution.chunks(stride).map(|points| &points[..classes]),
        )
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
        let totals = in_chunks(table.rows(), 1024, |rows| self.points(table, rows));
        Probabilities::from_scores(self.base.len(), totals)
    }

    /// Each row's total for each class in turn. The table is in the model's own schema.
    pub fn points(&self, table: &Table, rows: Range<usize>) -> Vec<f64> {
        let mut by_class: Vec<_> = self
            .base
            .iter()
            .map(|&base| vec![base; rows.len()])
            .collect();
        let mut values = vec![0.0; rows.len()];
        let runs = runs::runs(self.terms.iter().map(|term| (term.column, term.feature)));
        widest(
            #[inline(always)]
            || {
                for run in &runs {
                    let (term, column) = (&self.terms[run.first], table.column(run.column));
                    if let (Feature::Amount { low, high, centre }, Column::Numbers(numbers)) =
                        (term.feature, column)
                    {
                        for (value, &number) in values.iter_mut().zip(&numbers[rows.clone()]) {
                            *value = amount(number, low, high, centre);
                        }
                        for (totals, &points) in by_class.iter_mut().zip(&term.points) {
                            for (total, value) in totals.iter_mut().zip(&values) {
                                *total += value * points;
                            }
                        }
                        continue;
                    }
                    for (at, row) in rows.clone().enumerate() {
                        let Some((term, _)) = run.applying(table, row) else {
                            continue;
                        };
                        for (totals, points) in by_class.iter_mut().zip(&self.terms[term].points) {
                            totals[at] += points;
                        }
                    }
                }
            },
        );
        by_row(&by_class)
    }

    /// The class with the most points for each row; the first wins a tie.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        let classes = self.base.len();
        in_chunks(table.rows(), 1024, |rows| {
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
