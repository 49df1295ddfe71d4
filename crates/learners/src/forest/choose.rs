//! Choosing the two-way split of least Gini impurity among a few random columns.

use rand::RngExt;
use table::random::Random;

use super::packed::{Child, Fork, PackedTree, SET_CATEGORIES};
use crate::counting::{Case, Present, Ranked, Sorted, Sorter, Tally};
use crate::tree::grow::Strategy;
use crate::tree::{Split, Test, Unknowns, first_maximum};

pub(super) struct Chooser<'a> {
    ranked: &'a Ranked,
    random: Random,
    columns: Vec<usize>,
    sorter: Sorter,
    search: Search,
    forks: Vec<Fork>,
}

impl<'a> Chooser<'a> {
    pub fn new(ranked: &'a Ranked, random: Random) -> Self {
        Self {
            ranked,
            random,
            columns: (0..ranked.columns.len()).collect(),
            sorter: Sorter::default(),
            search: Search::default(),
            forks: Vec::new(),
        }
    }

    pub fn into_tree(mut self, root: Child) -> PackedTree {
        self.forks.shrink_to_fit();
        PackedTree {
            forks: self.forks,
            root,
        }
    }
}

impl Strategy for Chooser<'_> {
    type Subtree = Child;

    /// Tries the square root of the number of columns, and more while none of them varies.
    fn choose(&mut self, cases: &[Case], present: &Present) -> Option<Split> {
        let (count, weights) = (self.columns.len(), &present.weights);
        let mut best = None;
        self.search.purity = 0.0;
        for tried in 0..count {
            if tried >= count.isqrt() && best.is_some() {
                break;
            }
            let drawn = self.random.random_range(tried as u32..count as u32);
            self.columns.swap(tried, drawn as usize);
            let column = self.columns[tried];
            let values = &self.ranked.columns[column];
            let sorted = self.sorter.sort(values, cases, weights);
            let found = if values.numeric {
                self.search.cut(sorted, weights)
            } else if values.levels as usize <= SET_CATEGORIES {
                let example = self.random.random_range(0..cases.len() as u32);
                self.search
                    .set(sorted, weights, cases[example as usize].class)
            } else {
                self.search.category(sorted, weights)
            };
            best = found.map(|division| (column, division)).or(best);
        }
        let (column, division) = best?;
        let test = match division.first {
            Side::Below(ranks) => Test::AtMost(self.ranked.cut(column, ranks)),
            Side::Known => Test::AtMost(f64::MAX),
            Side::Categories(set) => Test::OneOf(set),
        };
        Some(Split {
            column,
            test,
            unknowns: Unknowns::Branch(usize::from(!division.unknown_first)),
        })
    }

    fn leaf(&mut self, present: Present) -> Child {
        let commonest = first_maximum(present.weights.into_iter()) as usize;
        Child::leaf(*present.classes.get(commonest).unwrap_or(&0))
    }

    fn join(&mut self, present: Present, split: Split, children: Vec<(usize, Child)>) -> Child {
        match children[..] {
            [(_, first), (_, second)] if first != second => {
                let schema = self.ranked.table.schema();
                self.forks.push(Fork::new(&split, [first, second], schema));
                Child::fork(self.forks.len() as u32 - 1)
            }
            [(_, only), ..] => only,
            [] => self.leaf(present),
        }
    }
}

struct Division {
    first: Side,
    unknown_first: bool,
}

enum Side {
    Below((u32, u32)),
    Known,
    Categories(Vec<u32>),
}

/// Cases moving from the second side to the first. Each search gives a division only if it beats
/// the purity reached so far.
#[derive(Default)]
struct Search {
    /// Each class's weight on the first side, and in all.
    classes: Vec<(f64, f64)>,
    /// The sum over both sides of the squared class weights divided by the side's weight.
    purity: f64,
}

/// The weight of each side, and the sum of its squared class weights.
#[derive(Clone, Copy)]
struct Sides {
    weights: [f64; 2],
    squares: [f64; 2],
}

impl Search {
    fn start(&mut self, weights: &[f64]) -> Sides {
        self.classes.clear();
        self.classes.extend(weights.iter().map(|&all| (0.0, all)));
        Sides {
            weights: [0.0, weights.iter().sum()],
            squares: [0.0, weights.iter().map(|all| all * all).sum()],
        }
    }

    #[inline]
    fn shift(&mut self, sides: &mut Sides, tallies: &[Tally], direction: f64) {
        for tally in tallies {
            let weight = direction * tally.weight;
            let (first, all) = &mut self.classes[tally.class as usize];
            let before_and_after = 2.0 * *first + weight;
            *first += weight;
            sides.squares[0] += weight * before_and_after;
            sides.squares[1] -= weight * (2.0 * *all - before_and_after);
            sides.weights = [sides.weights[0] + weight, sides.weights[1] - weight];
        }
    }

    /// An empty side makes both products zero, so it never improves.
    #[inline]
    fn improves(&mut self, Sides { weights, squares }: Sides) -> bool {
        let product = weights[0] * weights[1];
        let scaled = squares[0] * weights[1] + squares[1] * weights[0];
        let improves = scaled > self.purity * product;
        if improves {
            self.purity = scaled / product;
        }
        improves
    }

    /// Unknown values are tried on each side. Where there are none, they will go with the most.
    fn cut(&mut self, sorted: Sorted, weights: &[f64]) -> Option<Division> {
        let mut best = None;
        for unknown_first in [false, true] {
            let mut sides = self.start(weights);
            if unknown_first {
                self.shift(&mut sides, sorted.unknown, 1.0);
                if self.improves(sides) {
                    best = Some((None, false));
                }
            }
            for pair in sorted.known.windows(2) {
                self.shift(&mut sides, &pair[..1], 1.0);
                if pair[0].rank != pair[1].rank && self.improves(sides) {
                    let most_first =
                        sorted.unknown.is_empty() && sides.weights[0] > sides.weights[1];
                    best = Some((
                        Some((pair[0].rank, pair[1].rank)),
                        unknown_first || most_first,
                    ));
                }
            }
            if sorted.unknown.is_empty() {
                break;
            }
        }
        best.map(|(ranks, unknown_first)| Division {
            first: ranks.map_or(Side::Known, Side::Below),
            unknown_first,
        })
    }

    /// Orders the categories, unknown among them, by their share of one class and cuts that order.
    fn set(&mut self, sorted: Sorted, weights: &[f64], class: u32) -> Option<Division> {
        let share = |tallies: &[Tally]| {
            let of_class = tallies.iter().filter(|tally| tally.class == class);
            let all: f64 = tallies.iter().map(|tally| tally.weight).sum();
            of_class.fold(0.0, |sum, tally| sum + tally.weight) / all
        };
        let mut groups: Vec<_> = groups(sorted)
            .map(|group| (share(group.1), group))
            .collect();
        groups.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut sides, mut best) = (self.start(weights), None);
        for (taken, (_, (_, tallies))) in (1..groups.len()).zip(&groups) {
            self.shift(&mut sides, tallies, 1.0);
            if self.improves(sides) {
                // Categories that are absent here go second, so the heavier side is put there.
                let (low, high) = groups.split_at(taken);
                best = Some(if sides.weights[0] <= sides.weights[1] {
                    low
                } else {
                    high
                });
            }
        }
        best.map(|lighter| of_groups(lighter.iter().map(|(_, (code, _))| *code)))
    }

    /// Sets one category, or unknown, against the rest.
    fn category(&mut self, sorted: Sorted, weights: &[f64]) -> Option<Division> {
        let (mut sides, mut best) = (self.start(weights), None);
        for (code, tallies) in groups(sorted) {
            self.shift(&mut sides, tallies, 1.0);
            if self.improves(sides) {
                best = Some(code);
            }
            self.shift(&mut sides, tallies, -1.0);
        }
        best.map(|code| of_groups(std::iter::once(code)))
    }
}

/// Each category's code and tallies, then those of unknown values, which have no code.
fn groups(sorted: Sorted<'_>) -> impl Iterator<Item = (Option<u32>, &[Tally])> {
    let unknown = (!sorted.unknown.is_empty()).then_some((None, sorted.unknown));
    sorted
        .values()
        .map(|value| (Some(value[0].rank), value))
        .chain(unknown)
}

fn of_groups(codes: impl Iterator<Item = Option<u32>> + Clone) -> Division {
    Division {
        unknown_first: codes.clone().any(|code| code.is_none()),
        first: Side::Categories(codes.flatten().collect()),
    }
}
