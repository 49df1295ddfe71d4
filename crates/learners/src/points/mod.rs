//! A point score: a risk model for two classes that can be added up on paper.
//!
//! Lines are chosen one at a time for a logistic regression, which is refitted after each. Its
//! coefficients are then rounded to whole points, and a risk is fitted to the totals.

mod logistic;
mod rounding;
mod selection;

use std::collections::BTreeSet;

use table::{Probabilities, Table};

use crate::SoftTargets;
use crate::rules::Condition;
use logistic::sigmoid;

/// Each line that holds for a row adds its points, and the total gives the risk of one class.
#[derive(Debug, Clone, PartialEq)]
pub struct PointScore {
    /// The class whose risk it gives: 0 or 1.
    pub class: u32,
    /// In column order.
    pub lines: Vec<Line>,
    /// The log odds of that class at a total of 0.
    pub intercept: f64,
    /// The log odds that each point adds.
    pub slope: f64,
}

/// Such as "age over 60: +3".
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// When it applies.
    pub condition: Condition,
    /// What it then adds.
    pub points: i32,
}

/// The size of a point score. Weights are in the units of the targets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Params {
    /// It has at most this many lines, and never more than 63.
    pub max_lines: usize,
    /// No line is worth more points than this, either way.
    pub max_points: u8,
    /// The ridge penalty on each line's log odds.
    pub penalty: f64,
    /// A line must lower the weighted log loss by about this much.
    pub line_cost: f64,
    /// The class whose risk it gives; by default the one with less weight.
    pub class: Option<u32>,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            max_lines: 12,
            max_points: 9,
            penalty: 0.5,
            line_cost: 0.5,
            class: None,
        }
    }
}

impl PointScore {
    /// The largest score that the parameters allow. Only the first two classes of `targets` count.
    pub fn fit_soft(table: &Table, targets: &SoftTargets, params: &Params) -> Self {
        let mut selection = selection::Selection::new(table, targets, params);
        let largest = selection.run().pop().unwrap_or_default();
        selection.rounded(&largest).0
    }

    /// The best score found of each size, from no lines upwards, with its mean log loss on the
    /// targets. It costs little more than the largest alone.
    /// Rounding drops a line that earns no point, so a size may be missing.
    pub fn path(table: &Table, targets: &SoftTargets, params: &Params) -> Vec<(Self, f64)> {
        let mut selection = selection::Selection::new(table, targets, params);
        let mut path: Vec<(Self, f64)> = Vec::new();
        for lines in selection.run() {
            let (score, loss) = selection.rounded(&lines);
            path.retain(|(earlier, _)| earlier.lines.len() < score.lines.len());
            path.push((score, loss));
        }
        path
    }

    /// The probability of [`PointScore::class`] at a total.
    pub fn risk(&self, total: i32) -> f64 {
        sigmoid(self.intercept + self.slope * f64::from(total))
    }

    /// Each row's total. The table is in the model's own schema.
    pub fn totals(&self, table: &Table) -> Vec<i32> {
        let mut totals = vec![0_i32; table.rows()];
        for Line { condition, points } in &self.lines {
            let values = table.column(condition.column);
            for (row, total) in totals.iter_mut().enumerate() {
                *total = total.saturating_add(points * i32::from(condition.holds_in(values, row)));
            }
        }
        totals
    }

    /// Every total that some row could have, ascending: the rows of the table of risks.
    pub fn possible_totals(&self) -> Vec<i32> {
        let columns: BTreeSet<usize> = self
            .lines
            .iter()
            .map(|line| line.condition.column)
            .collect();
        let mut totals = BTreeSet::from([0_i32]);
        for column in columns {
            let added = self.possible_points(column);
            let sums = |&total: &i32| added.iter().map(move |&more| total.saturating_add(more));
            totals = totals.iter().flat_map(sums).collect();
        }
        totals.into_iter().collect()
    }

    /// What one column can add, found by trying a value on each side of each of its tests.
    fn possible_points(&self, column: usize) -> BTreeSet<i32> {
        use crate::rules::Check::{Above, AtMost, Is, OneOf};
        let lines = || {
            self.lines
                .iter()
                .filter(|line| line.condition.column == column)
        };
        let mut values = vec![None];
        for line in lines() {
            match &line.condition.check {
                AtMost(bound) | Above(bound) => {
                    values.extend([f64::MIN, bound.next_up().min(f64::MAX)].map(Some));
                }
                Is(code) => values.extend([-1.0, f64::from(*code)].map(Some)),
                OneOf(set) => {
                    values.extend(set.iter().map(|&code| code.into()).chain([-1.0]).map(Some))
                }
            }
        }
        let holds = |condition: &Condition, value: Option<f64>| match (value, &condition.check) {
            (None, _) => condition.or_unknown,
            (Some(value), AtMost(bound)) => value <= *bound,
            (Some(value), Above(bound)) => value > *bound,
            (Some(value), Is(code)) => value == f64::from(*code),
            (Some(value), OneOf(set)) => set.iter().any(|&code| value == f64::from(code)),
        };
        let points = |value| {
            let applying = lines().filter(|line| holds(&line.condition, value));
            applying.fold(0_i32, |sum, line| sum.saturating_add(line.points))
        };
        values.into_iter().map(points).collect()
    }

    /// Each row's score for both classes in turn: the log odds for its class, and 0 for the other.
    pub fn scores(&self, table: &Table) -> Vec<f64> {
        let scores = |total: i32| {
            let log_odds = self.intercept + self.slope * f64::from(total);
            if self.class == 0 {
                [log_odds, 0.0]
            } else {
                [0.0, log_odds]
            }
        };
        self.totals(table).into_iter().flat_map(scores).collect()
    }

    /// Each row's risk, and its complement.
    pub fn probabilities(&self, table: &Table) -> Probabilities {
        Probabilities::from_scores(2, self.scores(table))
    }

    /// The same lines, with each class's score `slope` times this one's plus that class's intercept.
    pub fn recalibrate(&self, slope: f64, intercepts: &[f64]) -> Self {
        let of_class = |class: bool| intercepts.get(usize::from(class)).unwrap_or(&0.0);
        let shift = of_class(self.class != 0) - of_class(self.class == 0);
        Self {
            intercept: slope * self.intercept + shift,
            slope: slope * self.slope,
            ..self.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use table::{Column, Field, Names, Schema};

    use super::*;
    use crate::rules::Check;

    /// The log odds are -3, plus 0.5 times: 3 over age 60, 2 for wards b and d, 1 if `lab` is unknown.
    fn patients() -> (Table, SoftTargets) {
        let rows = 0..3000_u32;
        let ages: Vec<f64> = rows.clone().map(|row| f64::from(21 + row % 71)).collect();
        let wards: Vec<u32> = rows.clone().map(|row| row % 5).collect();
        let lab = |row: u32| {
            if row % 7 < 2 {
                f64::NAN
            } else {
                f64::from(row % 13)
            }
        };
        let labs: Vec<f64> = rows.map(lab).collect();
        let mut targets = SoftTargets::new(2);
        for ((&age, &ward), lab) in ages.iter().zip(&wards).zip(&labs) {
            let points = 3 * u8::from(age > 60.0) + 2 * (ward % 2) as u8 + u8::from(lab.is_nan());
            let risk = sigmoid(0.5 * f64::from(points) - 3.0) as f32;
            targets.push([1.0 - risk, risk]);
        }
        let fields = vec![
            Field::numeric("age"),
            Field::categorical("ward", Names::from_iter(["a", "b", "c", "d", "e"])),
            Field::numeric("lab"),
        ];
        let columns = vec![
            Column::Numbers(ages),
            Column::Codes(wards),
            Column::Numbers(labs),
        ];
        (
            Table::new(Schema::new(fields).unwrap(), columns, 3000).unwrap(),
            targets,
        )
    }

    #[test]
    fn recovers_the_score_that_made_the_risks() {
        let (table, targets) = patients();
        let score = PointScore::fit_soft(&table, &targets, &Params::default());
        let points: Vec<i32> = score.lines.iter().map(|line| line.points).collect();
        assert_eq!((score.class, points), (1, vec![3, 2, 1]), "{score:?}");
        assert_eq!(
            score.lines[0].condition,
            Condition::new(0, Check::Above(60.0))
        );
        assert_eq!(score.lines[1].condition.check, Check::OneOf(vec![1, 3]));
        assert!(score.lines[2].condition.is_unknown_test());
        assert_eq!(score.possible_totals(), [0, 1, 2, 3, 4, 5, 6]);
        assert!((score.risk(6) - 0.5).abs() < 0.01);
        assert!((score.recalibrate(0.0, &[1.0, 1.0]).risk(2) - 0.5).abs() < 1e-12);
    }

    #[test]
    fn the_path_has_each_size_up_to_the_bound() {
        let (table, targets) = patients();
        let path = PointScore::path(
            &table,
            &targets,
            &Params {
                max_lines: 2,
                ..Params::default()
            },
        );
        let sizes: Vec<usize> = path.iter().map(|(score, _)| score.lines.len()).collect();
        assert_eq!(sizes, [0, 1, 2]);
        assert_eq!(path[1].0.lines[0].condition.column, 0);
        assert!(path[0].1 > path[1].1 && path[1].1 > path[2].1);
    }
}
