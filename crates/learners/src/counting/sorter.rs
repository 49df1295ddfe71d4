use super::{Case, RankedColumn};

/// The weight of some cases that share a rank and a class.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub rank: u32,
    pub class: u32,
    pub weight: f64,
}

/// Cases in one column's order. A rank and class may have several tallies.
#[derive(Clone, Copy)]
pub(crate) struct Sorted<'a> {
    pub known: &'a [Tally],
    pub unknown: &'a [Tally],
}

impl<'a> Sorted<'a> {
    /// The tallies of each known value that occurs.
    pub fn values(self) -> impl DoubleEndedIterator<Item = &'a [Tally]> + Clone {
        self.known.chunk_by(|a, b| a.rank == b.rank)
    }

    /// Sets `known` to the class weights, of `all`, whose value is known.
    pub fn known_weights(self, all: &[f64], known: &mut Vec<f64>) {
        known.clear();
        known.extend(all);
        for tally in self.unknown {
            known[tally.class as usize] -= tally.weight;
        }
    }

    pub fn is_constant(self) -> bool {
        self.known.first().map(|tally| tally.rank) == self.known.last().map(|tally| tally.rank)
    }
}

/// Working space for sorting, in time that depends on the cases and not on the table.
#[derive(Default)]
pub(crate) struct Sorter {
    tallies: Vec<Tally>,
    spare: Vec<Tally>,
    bins: Vec<f64>,
}

impl Sorter {
    /// `weights` are the cases' class weights.
    pub fn sort(&mut self, column: &RankedColumn, cases: &[Case], weights: &[f64]) -> Sorted<'_> {
        self.order(column, cases, weights.len());
        let is_unknown = |tally: &&Tally| tally.rank == column.levels;
        let unknown = self.tallies.iter().rev().take_while(is_unknown).count();
        let (known, unknown) = self.tallies.split_at(self.tallies.len() - unknown);
        Sorted { known, unknown }
    }

    fn order(&mut self, column: &RankedColumn, cases: &[Case], classes: usize) {
        if (column.levels as usize + 1) * classes <= 3 * cases.len() {
            return self.count(column, cases, classes);
        }
        let ranks = column.ranks.as_slice();
        self.tallies.clear();
        self.tallies.extend(cases.iter().map(|case| Tally {
            rank: ranks[case.row as usize],
            class: case.class,
            weight: case.weight,
        }));
        radix_sort(&mut self.tallies, &mut self.spare, column.levels, |tally| {
            tally.rank
        });
    }

    fn count(&mut self, column: &RankedColumn, cases: &[Case], classes: usize) {
        let most_tallies = cases.len();
        self.bins.clear();
        self.bins
            .resize((column.levels as usize + 1) * classes, 0.0);
        let (bins, ranks) = (self.bins.as_mut_slice(), column.ranks.as_slice());
        for case in cases {
            bins[ranks[case.row as usize] as usize * classes + case.class as usize] += case.weight;
        }
        self.tallies
            .resize(bins.len().min(most_tallies + 1), Tally::default());
        let (tallies, mut kept) = (self.tallies.as_mut_slice(), 0);
        for (rank, weights) in (0..).zip(bins.chunks(classes.max(1))) {
            for (class, &weight) in (0..).zip(weights) {
                tallies[kept] = Tally {
                    rank,
                    class,
                    weight,
                };
                kept += usize::from(weight > 0.0);
            }
        }
        self.tallies.truncate(kept);
    }
}

/// A stable sort on keys of at most `highest`.
pub(crate) fn radix_sort<T: Copy + Default>(
    items: &mut Vec<T>,
    spare: &mut Vec<T>,
    highest: u32,
    key: impl Fn(&T) -> u32,
) {
    const WIDEST_DIGIT: u32 = 11;
    if items.len() <= 24 {
        return items.sort_by_key(key);
    }
    let bits = highest.max(1).ilog2() + 1;
    let passes = bits.div_ceil((items.len().ilog2() + 2).min(WIDEST_DIGIT));
    let width = bits.div_ceil(passes);
    spare.resize(items.len(), T::default());
    let mut sort_with = |starts: &mut [u32]| {
        let mask = starts.len() - 1;
        for pass in 0..passes {
            let digit = |item: &T| (key(item) >> (pass * width)) as usize & mask;
            starts.fill(0);
            items.iter().for_each(|item| starts[digit(item)] += 1);
            let mut before = 0;
            for start in starts.iter_mut() {
                before += std::mem::replace(start, before);
            }
            let sorted = spare.as_mut_slice();
            for item in items.iter() {
                let start = &mut starts[digit(item)];
                sorted[*start as usize] = *item;
                *start += 1;
            }
            std::mem::swap(items, spare);
        }
    };
    // Clearing the larger array would cost more than sorting a small node.
    if width <= 8 {
        sort_with(&mut [0; 1 << 8][..1 << width]);
    } else {
        sort_with(&mut [0; 1 << WIDEST_DIGIT][..1 << width]);
    }
}
