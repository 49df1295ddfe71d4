//! Choosing a split by gain ratio.

use rayon::prelude::*;

use super::{MIN_LEAF, exceeds, reaches};
use crate::counting::{Case, Ranked, Sorted, Sorter, Sweep};
use crate::tree::{EPSILON, Split, Test, Unknowns};

/// Nodes with fewer cells are scored on the caller's thread.
const PARALLEL_CELLS: usize = 30_000;

pub(super) struct Chooser<'a> {
    columns: Columns<'a>,
    scratch: Scratch<'a>,
}

struct Columns<'a> {
    ranked: &'a Ranked,
    classes: usize,
    charge_for_cuts: bool,
    /// Whether each column's gain counts towards the average that a split must reach.
    averaged: Vec<bool>,
}

struct Scratch<'a> {
    sorter: Sorter,
    sweep: Sweep<'a>,
    known: Vec<f64>,
    branch: Vec<f64>,
}

impl<'a> Scratch<'a> {
    fn new(ranked: &'a Ranked) -> Self {
        Self {
            sorter: Sorter::default(),
            sweep: Sweep::new(&ranked.entropy),
            known: Vec::new(),
            branch: Vec::new(),
        }
    }
}

struct Score {
    column: usize,
    gain: f64,
    ratio: f64,
    /// The ranks either side of a numeric cut.
    cut: Option<(u32, u32)>,
}

/// A column's way of dividing the cases whose value is known.
struct Division {
    gain: f64,
    branch_terms: f64,
    cut: Option<(u32, u32)>,
}

/// The weight of a node, and the weight and class information of its known values.
#[derive(Clone, Copy)]
struct Totals {
    all: f64,
    known: f64,
    information: f64,
}

impl Totals {
    /// The gain when this much information is left within the branches.
    #[inline]
    fn gain(self, left: f64) -> f64 {
        let gained = self.known / self.all * (self.information - left);
        if gained.abs() < EPSILON {
            0.0
        } else {
            gained / self.known
        }
    }
}

impl<'a> Chooser<'a> {
    pub fn new(ranked: &'a Ranked, classes: usize, charge_for_cuts: bool) -> Self {
        let many = 0.3 * ranked.table.rows() as f64;
        let mut averaged: Vec<bool> = (ranked.columns.iter())
            .map(|column| column.numeric || !reaches(f64::from(column.levels), many))
            .collect();
        if !averaged.contains(&true) {
            averaged.fill(true);
        }
        let columns = Columns {
            ranked,
            classes,
            charge_for_cuts,
            averaged,
        };
        Self {
            columns,
            scratch: Scratch::new(ranked),
        }
    }

    /// The best ratio among the splits of at least average gain; the lowest column wins a tie.
    pub fn best_split(&mut self, cases: &[Case], weights: &[f64]) -> Option<Split> {
        let Self { columns, scratch } = self;
        let all = 0..columns.averaged.len();
        let score = |scratch: &mut Scratch, column| columns.score(scratch, column, cases, weights);
        let scores: Vec<Score> = if cases.len() * all.len() < PARALLEL_CELLS {
            all.filter_map(|column| score(scratch, column)).collect()
        } else {
            let scratch = || Scratch::new(columns.ranked);
            let scores = all.into_par_iter().map_init(scratch, score);
            scores.flatten_iter().collect()
        };
        let averaged = scores.iter().filter(|score| columns.averaged[score.column]);
        let average =
            averaged.clone().map(|score| score.gain).sum::<f64>() / averaged.count() as f64;
        let mut best: Option<&Score> = None;
        for score in scores.iter().filter(|score| score.gain >= average - 1e-3) {
            if exceeds(score.ratio, best.map_or(0.0, |best| best.ratio)) {
                best = Some(score);
            }
        }
        let &Score { column, cut, .. } = best?;
        Some(Split {
            column,
            test: cut.map_or(Test::Category, |cut| {
                Test::AtMost(columns.threshold(column, cut))
            }),
            unknowns: Unknowns::Spread,
        })
    }
}

impl Columns<'_> {
    fn score(
        &self,
        scratch: &mut Scratch,
        column: usize,
        cases: &[Case],
        weights: &[f64],
    ) -> Option<Score> {
        let (entropy, values) = (&self.ranked.entropy, &self.ranked.columns[column]);
        let sorted = scratch.sorter.sort(values, cases, weights);
        if sorted.is_constant() {
            return None;
        }
        sorted.known_weights(weights, &mut scratch.known);
        let totals = Totals {
            all: weights.iter().sum(),
            known: scratch.known.iter().sum(),
            information: entropy.information(&scratch.known),
        };
        let division = if values.numeric {
            scratch.sweep.reset(&scratch.known);
            self.best_cut(sorted, totals, &mut scratch.sweep)?
        } else {
            scratch.branch.resize(weights.len(), 0.0);
            self.by_category(sorted, totals, &mut scratch.branch)?
        };
        // Unknown values count as one more branch.
        let unknown = entropy.term(totals.all - totals.known);
        let split = entropy.term(totals.all) - division.branch_terms - unknown;
        let ratio = division.gain / (split / totals.all);
        Some(Score {
            column,
            gain: division.gain,
            ratio: if split.abs() < EPSILON { 0.0 } else { ratio },
            cut: division.cut,
        })
    }

    /// `branch` is all zeros, and is left so.
    fn by_category(&self, sorted: Sorted, totals: Totals, branch: &mut [f64]) -> Option<Division> {
        let entropy = &self.ranked.entropy;
        let (mut branch_terms, mut cell_terms, mut large_enough) = (0.0, 0.0, 0);
        for value in sorted.values() {
            let mut weight = 0.0;
            for tally in value {
                branch[tally.class as usize] += tally.weight;
                weight += tally.weight;
            }
            for tally in value {
                cell_terms += entropy.term(std::mem::take(&mut branch[tally.class as usize]));
            }
            branch_terms += entropy.term(weight);
            large_enough += usize::from(reaches(weight, MIN_LEAF));
        }
        (large_enough >= 2).then(|| Division {
            gain: totals.gain(branch_terms - cell_terms),
            branch_terms,
            cut: None,
        })
    }

    /// The lowest cut of the highest gain, which then pays for the number of cuts tried.
    fn best_cut(&self, sorted: Sorted, totals: Totals, sweep: &mut Sweep) -> Option<Division> {
        let least = (0.1 * totals.known / self.classes as f64).clamp(MIN_LEAF, 25.0);
        let mut best = Division {
            gain: 0.0,
            branch_terms: 0.0,
            cut: None,
        };
        let (mut tried, mut most_left) = (0_u32, totals.information);
        for pair in sorted.known.windows(2) {
            sweep.shift(pair[0].class, pair[0].weight);
            let cut = (pair[0].rank, pair[1].rank);
            if cut.0 == cut.1 || !reaches(sweep.moved().min(totals.known - sweep.moved()), least) {
                continue;
            }
            tried += 1;
            let branch_terms = sweep.side_terms();
            let left = branch_terms - sweep.cell_terms();
            if left < most_left && exceeds(totals.gain(left), best.gain) {
                most_left = left;
                best = Division {
                    gain: totals.gain(left),
                    branch_terms,
                    cut: Some(cut),
                };
            }
        }
        best.cut?;
        if self.charge_for_cuts {
            best.gain -= f64::from(tried).log2() / totals.all;
        }
        (best.gain >= EPSILON).then_some(best)
    }

    /// The largest number in the whole table that is not above the middle of the cut.
    fn threshold(&self, column: usize, cut: (u32, u32)) -> f64 {
        let (mut low, mut high) = cut;
        // A number at the very middle must count in every unit, however that rounds.
        let width = self.ranked.value(column, high) / 2.0 - self.ranked.value(column, low) / 2.0;
        let middle = self.ranked.cut(column, cut) + 1e-9 * width;
        while high - low > 1 {
            let rank = low.midpoint(high);
            if self.ranked.value(column, rank) <= middle {
                low = rank;
            } else {
                high = rank;
            }
        }
        self.ranked.value(column, low)
    }
}
