//! INDIE (Armengol and Plaza): for each class, rules that cover its cases and no other.
//!
//! The most specific description of the positives is taken first. While it covers a negative, the
//! positives are divided on the most discriminating column and each part is described in turn.
//! Each description then loses every condition that no negative needs.

mod discriminate;
mod generalise;

use rayon::prelude::*;
use table::Table;

use crate::chunks::sift;
use crate::counting::{Case, Ranked};
use crate::rules::{Check, Condition, RowIndex, RowSet, Rule, Theory};
use discriminate::{Discriminator, NEGATIVE, POSITIVE};

/// Tables with fewer cells are learned on the caller's thread.
const PARALLEL_CELLS: usize = 5000;

/// A row labelled [`table::UNKNOWN`] is a negative for every class. Positives that cannot be told
/// from a negative get no rule.
pub fn induce(table: &Table, labels: &[u32], classes: usize) -> Theory {
    let (ranked, index) = (Ranked::new(table), RowIndex::new(table));
    let rules_for = |class| rules_for(class, labels, &ranked, &index);
    let classes = 0..classes as u32;
    let rules = if table.rows() * table.schema().len() < PARALLEL_CELLS {
        classes.flat_map(rules_for).collect()
    } else {
        classes.into_par_iter().flat_map_iter(rules_for).collect()
    };
    Theory { rules }
}

fn rules_for(class: u32, labels: &[u32], ranked: &Ranked, index: &RowIndex) -> Vec<Rule> {
    let rows_where =
        |positive: bool| (0..labels.len()).filter(move |&row| (labels[row] == class) == positive);
    let all = Examples {
        positives: rows_where(true).map(|row| row as u32).collect(),
        negatives: rows_where(false).map(|row| row as u32).collect(),
    };
    if all.positives.is_empty() {
        return Vec::new();
    }
    let mut discriminator = Discriminator::new(ranked);
    let order = discriminator.least_relevant_first(&all);
    let negatives = RowSet::of(rows_where(false));
    let mut found = Vec::new();
    let mut pending = vec![all];
    while let Some(mut examples) = pending.pop() {
        let spans = examples.spans(ranked);
        examples.keep_covered_negatives(ranked, &spans);
        if examples.negatives.is_empty() {
            let specific = order.iter().flat_map(|&c| spans[c].conditions(ranked, c));
            let general = generalise::generalise(specific.collect(), &negatives, index, ranked);
            found.push((examples.positives[0] as usize, general));
        } else {
            pending.extend(discriminator.divide(&examples, &spans).into_iter().rev());
        }
    }
    generalise::without_redundant(class, found, &RowSet::of(rows_where(true)), index)
}

/// Some rows of the class, and rows outside it that their description may cover.
struct Examples {
    positives: Vec<u32>,
    negatives: Vec<u32>,
}

/// The lowest and highest rank of the positives in one column.
#[derive(Clone, Copy)]
struct Span {
    low: u32,
    high: u32,
    /// Whether the description says anything about the column.
    described: bool,
}

impl Span {
    fn conditions(self, ranked: &Ranked, column: usize) -> impl Iterator<Item = Condition> {
        let checks = match (self.described, ranked.columns[column].numeric) {
            (false, _) => [None, None],
            (true, false) => [Some(Check::Is(self.low)), None],
            (true, true) => [
                Some(Check::Above(ranked.value(column, self.low).next_down())),
                Some(Check::AtMost(ranked.value(column, self.high))),
            ],
        };
        let condition = move |check| Condition::new(column, check);
        checks.into_iter().flatten().map(condition)
    }
}

impl Examples {
    fn spans(&self, ranked: &Ranked) -> Vec<Span> {
        let columns = ranked.columns.iter();
        let spans = columns.map(|column| {
            let ranks = self.positives.iter().map(|&row| column.ranks[row as usize]);
            let widen = |(low, high): (u32, u32), rank| (low.min(rank), high.max(rank));
            let (low, high) = ranks.fold((u32::MAX, 0), widen);
            Span {
                low,
                high,
                described: high < column.levels && (column.numeric || low == high),
            }
        });
        spans.collect()
    }

    fn keep_covered_negatives(&mut self, ranked: &Ranked, spans: &[Span]) {
        for (column, span) in ranked.columns.iter().zip(spans) {
            if span.described {
                let within =
                    |row: &mut u32| (span.low..=span.high).contains(&column.ranks[*row as usize]);
                sift(&mut self.negatives, within);
            }
        }
    }

    fn cases(&self) -> Vec<Case> {
        let positives = self.positives.iter().map(|&row| Case::whole(row, POSITIVE));
        let negatives = self.negatives.iter().map(|&row| Case::whole(row, NEGATIVE));
        positives.chain(negatives).collect()
    }

    fn weights(&self) -> [f64; 2] {
        [self.positives.len() as f64, self.negatives.len() as f64]
    }
}
