//! What LID would do next with one set of cases, for any query.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use table::Column;

use crate::chunks::sift;
use crate::counting::{
    Case, Present, Ranked, Sorted, Sorter, Sweep, Tally, class_weights, rlm_distance,
};
use crate::rules::{Check, Condition};

#[derive(Debug)]
pub(super) struct CaseBase {
    pub ranked: Ranked,
    pub labels: Vec<u32>,
    pub classes: Vec<u32>,
    class_counts: Vec<f64>,
}

impl CaseBase {
    pub fn new(ranked: Ranked, labels: &[u32], classes: usize) -> Self {
        Self {
            ranked,
            labels: labels.to_vec(),
            classes: (0..classes as u32).collect(),
            class_counts: class_weights(&Case::all(labels), classes),
        }
    }

    pub fn having(&self, rows: &[u32], features: &[Feature]) -> Vec<u32> {
        let mut rows = rows.to_vec();
        for feature in features {
            let column = self.ranked.table.column(feature.column());
            sift(&mut rows, |&mut row| feature.is_in(column, row as usize));
        }
        rows
    }
}

/// A column and what its value is.
#[derive(Debug, Clone, Copy)]
pub(super) enum Feature {
    Is(u32, u32),
    AtMost(u32, f64),
    Above(u32, f64),
}

impl Feature {
    fn column(self) -> usize {
        let (Self::Is(column, _) | Self::AtMost(column, _) | Self::Above(column, _)) = self;
        column as usize
    }

    fn category(self) -> Option<u32> {
        match self {
            Self::Is(_, category) => Some(category),
            Self::AtMost(..) | Self::Above(..) => None,
        }
    }

    #[inline]
    fn is_in(self, values: &Column, row: usize) -> bool {
        match (self, values) {
            (Self::Is(_, category), Column::Codes(codes)) => codes[row] == category,
            (Self::AtMost(_, bound), Column::Numbers(numbers)) => numbers[row] <= bound,
            (Self::Above(_, bound), Column::Numbers(numbers)) => numbers[row] > bound,
            _ => false,
        }
    }

    pub fn condition(self) -> Condition {
        let check = match self {
            Self::Is(_, category) => Check::Is(category),
            Self::AtMost(_, bound) => Check::AtMost(bound),
            Self::Above(_, bound) => Check::Above(bound),
        };
        Condition::new(self.column(), check)
    }
}

/// The least RLM distance comes first, and among equals the most cases passed.
type Merit = u64;
const UNINFORMATIVE: Merit = 1_000_000_000 << 32;

#[derive(Debug)]
pub(super) struct Choice {
    merit: Merit,
    pub feature: Feature,
    pub next: OnceLock<Box<Step>>,
}

/// One column's choices: categories by code, cuts by merit.
#[derive(Debug)]
struct ColumnChoices {
    best: Merit,
    column: usize,
    choices: Range<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Step {
    /// The cases in play, or nothing where they are not worth listing.
    pub rows: Box<[u32]>,
    pub classes: Vec<(u32, usize)>,
    pub answer: u32,
    /// Best first.
    by_column: Vec<ColumnChoices>,
    choices: Vec<Choice>,
    /// Columns in which all the cases have one category. Adding such a feature changes the
    /// explanation and nothing else, so it needs no step.
    shared: Vec<(usize, u32)>,
}

impl Step {
    pub fn new(base: &CaseBase, rows: Vec<u32>, space: &mut Workspace) -> Self {
        let case = |&row: &u32| Case::whole(row, base.labels[row as usize]);
        space.cases.clear();
        space.cases.extend(rows.iter().map(case));
        let present = Present::narrow(&mut space.cases, &base.classes);
        let counts = present.weights.iter().map(|&weight| weight as usize);
        let classes: Vec<(u32, usize)> = present.classes.iter().copied().zip(counts).collect();
        let standing = |&&(class, count): &&(u32, usize)| {
            (
                count,
                base.class_counts[class as usize] as usize,
                Reverse(class),
            )
        };
        let mut step = Self {
            answer: classes.iter().max_by_key(standing).map_or(0, |best| best.0),
            classes,
            ..Self::default()
        };
        if step.classes.len() > 1 {
            step.rows = rows.into();
            step.offer_choices(&base.ranked, &present.weights, space);
        }
        step
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.rows)
            + size_of_val(&*self.classes)
            + size_of_val(&*self.by_column)
            + size_of_val(&*self.choices)
            + size_of_val(&*self.shared)
    }

    /// The best feature of a query that some of the cases have and some lack. The lowest column
    /// wins a tie.
    #[inline]
    pub fn choose(&self, columns: &[&Column], row: usize) -> Option<&Choice> {
        let (mut chosen, mut standing) = (None, (Merit::MAX, 0));
        for offered in &self.by_column {
            if (offered.best, offered.column) > standing {
                break;
            }
            let choices =
                &self.choices[offered.choices.start as usize..offered.choices.end as usize];
            let values = columns[offered.column];
            let found = match values {
                Column::Codes(codes) => {
                    let place =
                        choices.binary_search_by_key(&Some(codes[row]), |c| c.feature.category());
                    place.ok().map(|place| &choices[place])
                }
                Column::Numbers(_) => choices.iter().find(|c| c.feature.is_in(values, row)),
            };
            if let Some(choice) = found.filter(|choice| (choice.merit, offered.column) < standing) {
                (chosen, standing) = (Some(choice), (choice.merit, offered.column));
            }
        }
        chosen
    }

    /// The shared features that LID tries before `taken`: they lose to any informative feature.
    pub fn shared_before(&self, taken: Option<&Choice>) -> &[(usize, u32)] {
        match taken {
            Some(choice) if choice.merit < UNINFORMATIVE => &[],
            _ => &self.shared,
        }
    }

    fn offer_choices(&mut self, ranked: &Ranked, weights: &[f64], space: &mut Workspace) {
        let Workspace {
            cases,
            sorter,
            cuts,
            offers,
        } = space;
        let mut scorer = Scorer {
            sweep: Sweep::new(&ranked.entropy),
            weights,
            whole: ranked.entropy.term(cases.len() as f64),
            information: ranked.entropy.information(weights),
            cuts,
        };
        self.by_column.reserve_exact(ranked.columns.len());
        for (column, values) in ranked.columns.iter().enumerate() {
            let sorted = sorter.sort(values, cases, weights);
            let (start, mut best) = (offers.len(), Merit::MAX);
            let mut offer = |merit: Merit, feature: Feature| {
                offers.push((merit, feature));
                best = best.min(merit);
            };
            if values.numeric {
                scorer.cuts(ranked, column, sorted, &mut offer);
                offers[start..].sort_by_key(|(merit, _)| *merit);
            } else if sorted.is_constant() && sorted.unknown.is_empty() {
                self.shared.push((column, sorted.known[0].rank));
            } else {
                scorer.categories(column, sorted, &mut offer);
            }
            if offers.len() > start {
                let choices = start as u32..offers.len() as u32;
                self.by_column.push(ColumnChoices {
                    best,
                    column,
                    choices,
                });
            }
        }
        self.by_column.sort_by_key(|offered| offered.best);
        self.by_column.shrink_to_fit();
        let choice = |(merit, feature)| Choice {
            merit,
            feature,
            next: OnceLock::new(),
        };
        self.choices = offers.drain(..).map(choice).collect();
    }
}

/// Buffers that one step after another can use.
#[derive(Default)]
pub(super) struct Workspace {
    cases: Vec<Case>,
    sorter: Sorter,
    cuts: Vec<Cut>,
    offers: Vec<(Merit, Feature)>,
}

/// Scores features against the classes of one set of cases.
struct Scorer<'a> {
    sweep: Sweep<'a>,
    weights: &'a [f64],
    whole: f64,
    information: f64,
    cuts: &'a mut Vec<Cut>,
}

struct Cut {
    ranks: (u32, u32),
    at_most: Merit,
    above: Merit,
}

impl Scorer<'_> {
    #[inline]
    fn shift(&mut self, tallies: &[Tally], direction: f64) {
        for tally in tallies {
            self.sweep.shift(tally.class, direction * tally.weight);
        }
    }

    /// Of the feature that the moved cases have.
    #[inline]
    fn merit(&self) -> Merit {
        let split = self.whole - self.sweep.side_terms();
        let joint = self.whole - self.sweep.cell_terms();
        let distance = rlm_distance(split, self.information, joint);
        Merit::from(distance) << 32 | Merit::from(!(self.sweep.moved() as u32))
    }

    fn categories(
        &mut self,
        column: usize,
        sorted: Sorted,
        offer: &mut impl FnMut(Merit, Feature),
    ) {
        self.sweep.reset(self.weights);
        for value in sorted.values() {
            self.shift(value, 1.0);
            offer(self.merit(), Feature::Is(column as u32, value[0].rank));
            self.shift(value, -1.0);
        }
    }

    fn cuts(
        &mut self,
        ranked: &Ranked,
        column: usize,
        sorted: Sorted,
        offer: &mut impl FnMut(Merit, Feature),
    ) {
        self.score_cuts(sorted);
        // Every number lies on one side of each cut, so it does at least this well.
        let worse_side = |cut: &Cut| cut.at_most.max(cut.above);
        let Some(assured) = self.cuts.iter().map(worse_side).min() else {
            return;
        };
        // A side is worth offering only if it beats every wider one.
        let mut bar = assured + 1;
        for cut in self.cuts.iter().rev() {
            if cut.at_most < bar {
                bar = cut.at_most;
                offer(
                    bar,
                    Feature::AtMost(column as u32, ranked.cut(column, cut.ranks)),
                );
            }
        }
        bar = assured + 1;
        for cut in self.cuts.iter() {
            if cut.above < bar {
                bar = cut.above;
                offer(
                    bar,
                    Feature::Above(column as u32, ranked.cut(column, cut.ranks)),
                );
            }
        }
    }

    fn score_cuts(&mut self, sorted: Sorted) {
        let cases = self.weights.iter().sum::<f64>() as u32;
        self.cuts.clear();
        self.sweep.reset(self.weights);
        for pair in sorted.known.windows(2) {
            self.shift(&pair[..1], 1.0);
            if pair[0].rank != pair[1].rank {
                let at_most = self.merit();
                let others = cases - self.sweep.moved() as u32;
                self.cuts.push(Cut {
                    ranks: (pair[0].rank, pair[1].rank),
                    at_most,
                    above: at_most >> 32 << 32 | Merit::from(!others),
                });
            }
        }
        if sorted.unknown.is_empty() {
            return;
        }
        // Unknown values fail on both sides, so the two sides no longer divide the cases alike.
        self.sweep.reset(self.weights);
        for (cut, value) in (0..self.cuts.len()).rev().zip(sorted.values().rev()) {
            self.shift(value, 1.0);
            self.cuts[cut].above = self.merit();
        }
    }
}
