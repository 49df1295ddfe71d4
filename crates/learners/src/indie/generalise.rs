//! Attribute elimination: making each rule as general as the negatives allow.

use std::collections::HashMap;

use table::Column;

use crate::counting::{Ranked, cut_between};
use crate::rules::{Check, Condition, RowIndex, RowSet, Rule};

/// Drops, in order, each condition without which no negative is covered, then moves each numeric
/// bound halfway to the nearest negative. The result is in column order.
pub(super) fn generalise(
    specific: Vec<Condition>,
    negatives: &RowSet,
    index: &RowIndex,
    ranked: &Ranked,
) -> Vec<Condition> {
    // For each condition, the negatives that may pass all those after it.
    let mut threats = vec![negatives.clone()];
    for condition in specific.iter().skip(1).rev() {
        let mut fewer = threats[threats.len() - 1].clone();
        index.narrow(&mut fewer, condition);
        threats.push(fewer);
    }
    let mut kept: Vec<Condition> = Vec::new();
    // In a wide table the same few negatives come up for thousands of conditions.
    let mut last_failed: HashMap<usize, Option<usize>> = HashMap::new();
    for (at, threat) in threats.iter().rev().enumerate().take(specific.len()) {
        let passes_later = |row| {
            let fails = |condition: &Condition| !condition.holds(&ranked.table, row);
            let find = || specific.iter().rposition(fails);
            *last_failed.entry(row).or_insert_with(find) <= Some(at)
        };
        if index.matching(threat, &kept).any(passes_later) {
            kept.push(specific[at].clone());
        }
    }
    for at in 0..kept.len() {
        let mut bound = kept.remove(at);
        if let Column::Numbers(numbers) = ranked.table.column(bound.column) {
            let excluded = index.matching(negatives, &kept).map(|row| numbers[row]);
            widen(&mut bound.check, excluded.filter(|number| !number.is_nan()));
        }
        kept.insert(at, bound);
    }
    kept.sort_by_key(|condition| condition.column);
    kept
}

/// A bound that excludes only negatives with the value unknown stays where it is.
fn widen(bound: &mut Check, excluded: impl Iterator<Item = f64>) {
    match bound {
        Check::AtMost(highest) => {
            if let Some(nearest) = excluded.reduce(f64::min) {
                *highest = cut_between(*highest, nearest);
            }
        }
        Check::Above(below_lowest) => {
            if let Some(nearest) = excluded.reduce(f64::max) {
                *below_lowest = cut_between(nearest, below_lowest.next_up());
            }
        }
        Check::Is(_) | Check::OneOf(_) => {}
    }
}

/// Makes rules of the descriptions that no other implies, best supported first. Each description
/// comes with a positive of its own that it covers.
pub(super) fn without_redundant(
    class: u32,
    descriptions: Vec<(usize, Vec<Condition>)>,
    positives: &RowSet,
    index: &RowIndex,
) -> Vec<Rule> {
    let by_example: HashMap<usize, usize> = (descriptions.iter().enumerate())
        .map(|(at, (example, _))| (*example, at))
        .collect();
    let mut supports = vec![Some(0); descriptions.len()];
    for (at, (_, general)) in descriptions.iter().enumerate() {
        if supports[at].is_none() {
            continue;
        }
        let mut support = 0;
        for row in index.matching(positives, general) {
            support += 1;
            // A rule can make another redundant only if it covers that rule's example.
            if let Some(&other) = by_example.get(&row).filter(|&&other| other != at) {
                let specific = &descriptions[other].1;
                if general
                    .iter()
                    .all(|g| specific.iter().any(|s| s.implies(g)))
                {
                    supports[other] = None;
                }
            }
        }
        supports[at] = Some(support);
    }
    let rule = |((_, conditions), support): (_, Option<usize>)| {
        support.map(|support| Rule {
            class,
            conditions,
            support,
        })
    };
    let mut rules: Vec<Rule> = descriptions
        .into_iter()
        .zip(supports)
        .filter_map(rule)
        .collect();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.support));
    rules
}
