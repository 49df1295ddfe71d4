//! Choosing the column that best tells positives from negatives, and dividing on it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Examples, Span};
use crate::counting::{Case, Ranked, Sorter, Tally, rlm_distance};

pub(super) const POSITIVE: u32 = 0;
pub(super) const NEGATIVE: u32 = 1;

pub(super) struct Discriminator<'a> {
    ranked: &'a Ranked,
    sorter: Sorter,
}

/// A column's values in blocks: one per category or one each side of a cut, and one for unknowns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Partition {
    distance: u32,
    column: usize,
    /// The highest rank below the cut, in a numeric column.
    cut: Option<u32>,
}

impl<'a> Discriminator<'a> {
    pub fn new(ranked: &'a Ranked) -> Self {
        Self {
            ranked,
            sorter: Sorter::default(),
        }
    }

    /// Every column, by falling distance; the lowest column wins a tie.
    pub fn least_relevant_first(&mut self, examples: &Examples) -> Vec<usize> {
        let (cases, weights) = (examples.cases(), examples.weights());
        let mut columns: Vec<usize> = (0..self.ranked.columns.len()).collect();
        columns.sort_by_cached_key(|&column| {
            let best = self.best_partition(column, &cases, weights, None);
            Reverse(best.map_or(u32::MAX, |partition| partition.distance))
        });
        columns
    }

    /// The parts into which the best column divides the positives: none if they are identical.
    pub fn divide(&mut self, examples: &Examples, spans: &[Span]) -> Vec<Examples> {
        let (cases, weights) = (examples.cases(), examples.weights());
        let varying = (0..spans.len()).filter(|&column| spans[column].low < spans[column].high);
        let partitions = varying
            .filter_map(|column| self.best_partition(column, &cases, weights, Some(spans[column])));
        let Some(Partition { column, cut, .. }) = partitions.min() else {
            return Vec::new();
        };
        let column = &self.ranked.columns[column];
        let block = |row: u32| match (column.ranks[row as usize], cut) {
            (rank, _) if rank == column.levels => u32::MAX,
            (rank, Some(cut)) => u32::from(rank > cut),
            (rank, None) => rank,
        };
        let mut parts = BTreeMap::new();
        for &row in &examples.positives {
            let part = parts.entry(block(row)).or_insert_with(|| Examples {
                positives: Vec::new(),
                negatives: Vec::new(),
            });
            part.positives.push(row);
        }
        for &row in &examples.negatives {
            if let Some(part) = parts.get_mut(&block(row)) {
                part.negatives.push(row);
            }
        }
        // Positives with the value unknown say nothing about it, so it excludes no negative.
        if let Some(unknown) = parts.get_mut(&u32::MAX) {
            unknown.negatives.clone_from(&examples.negatives);
        }
        parts.into_values().collect()
    }

    /// With `dividing`, only cuts that part positives of that span are tried. The lowest cut wins
    /// a tie.
    fn best_partition(
        &mut self,
        column: usize,
        cases: &[Case],
        weights: [f64; 2],
        dividing: Option<Span>,
    ) -> Option<Partition> {
        let (entropy, values) = (&self.ranked.entropy, &self.ranked.columns[column]);
        let sorted = self.sorter.sort(values, cases, &weights);
        let whole = entropy.term(weights[0] + weights[1]);
        let information = entropy.information(&weights);
        // The terms of the blocks so far, and of their positives and negatives apart.
        let add = |(blocks, cells): (f64, f64), [positive, negative]: [f64; 2]| {
            let parts = entropy.term(positive) + entropy.term(negative);
            (blocks + entropy.term(positive + negative), cells + parts)
        };
        let partition = |(blocks, cells): (f64, f64), cut| Partition {
            distance: rlm_distance(whole - blocks, information, whole - cells),
            column,
            cut,
        };
        let unknown = sum([0.0; 2], sorted.unknown);
        let unknown_terms = add((0.0, 0.0), unknown);
        if !values.numeric {
            let blocks = sorted.values().map(|value| sum([0.0; 2], value));
            return Some(partition(blocks.fold(unknown_terms, add), None));
        }
        let parts_positives = |cut: u32| {
            dividing.is_none_or(|span| unknown[0] > 0.0 || (span.low..span.high).contains(&cut))
        };
        let mut below = [0.0; 2];
        let cuts = sorted.values().filter_map(|value| {
            below = sum(below, value);
            let above = [0, 1].map(|side| weights[side] - unknown[side] - below[side]);
            let cut = value[0].rank;
            parts_positives(cut)
                .then(|| partition(add(add(unknown_terms, below), above), Some(cut)))
        });
        cuts.min()
    }
}

#[inline]
fn sum([mut positive, mut negative]: [f64; 2], tallies: &[Tally]) -> [f64; 2] {
    for tally in tallies {
        let share = f64::from(tally.class) * tally.weight;
        positive += tally.weight - share;
        negative += share;
    }
    [positive, negative]
}
