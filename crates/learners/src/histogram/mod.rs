//! The histogram tree grower that boosting, the distilled tree and the point score share.
//!
//! Each row brings a few statistics. A node adds them up by bin for every column, and a
//! [`Criterion`] scores the splits from those sums alone. Of two children only the smaller is
//! added up: the other's histograms are the parent's less those.

mod bins;
mod search;

use std::ops::Range;

use rayon::prelude::*;

pub use bins::Binned;
pub(crate) use bins::{BLOCK, Edges, FirstBins, MOST_BINS, common_categories};
pub(crate) use search::Cut;

/// Statistics come four at a time, which one instruction adds.
pub(crate) type Lanes = [f32; 4];
/// Every row's first statistic is 1, so its sums count the rows exactly.
pub(crate) const COUNT: usize = 0;
/// The second is its weight.
pub(crate) const WEIGHT: usize = 1;

/// Columns are added up this many at a time, so that they share each load of a row's statistics.
const GROUP: usize = 4;
/// A node with less work than this many additions stays on the caller's thread.
const PARALLEL_WORK: usize = 100_000;
/// Histograms are kept for subtraction only if all of a tree's fit in this.
const KEPT_BYTES: usize = 64 << 20;

/// What a tree is grown for.
pub(crate) trait Criterion: Sync {
    /// The statistics of some rows, added up.
    type Sums: Clone + Send + Sync + AsRef<[Lanes]> + AsMut<[Lanes]>;

    fn zero(&self) -> Self::Sums;

    /// The statistics of each [`Entry`] in turn.
    fn statistics(&self) -> &[Lanes];

    /// The score that a split of these rows must beat, or `None` if they stay a leaf.
    fn score_to_beat(&self, all: &[Lanes]) -> Option<f32>;

    /// The score of parting `first` from the rest of `all`, or `None` if that is not allowed.
    fn score(&self, first: &[Lanes], all: &[Lanes]) -> Option<f32>;

    /// What a split of categories pays for each one beyond two, since many can fit noise.
    fn category_cost(&self) -> f32 {
        0.0
    }

    /// The ways in which to line up categories, for [`Criterion::rank`].
    fn orders(&self, _all: &[Lanes]) -> impl Iterator<Item = usize> {
        0..1
    }

    /// A category's place in one of those orders.
    fn rank(&self, category: &[Lanes], order: usize) -> f32;

    /// Adds in two stages, which keeps single precision accurate over many rows.
    fn sum(&self, entries: &[Entry]) -> Self::Sums {
        let (mut total, statistics) = (self.zero(), self.statistics());
        let width = total.as_ref().len();
        for chunk in entries.chunks(1024) {
            let mut part = self.zero();
            for entry in chunk {
                add(
                    part.as_mut(),
                    &statistics[entry.position as usize * width..][..width],
                );
            }
            add(total.as_mut(), part.as_ref());
        }
        total
    }
}

/// A row that a tree is grown on.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Entry {
    pub row: u32,
    /// Its position among the criterion's statistics.
    pub position: u32,
}

/// A node of a grown tree. The root comes first, and two children are adjacent.
pub(crate) struct Grown<S> {
    pub sums: S,
    /// Where its rows lie among the entries.
    pub entries: Range<usize>,
    /// Its split and its first child.
    pub fork: Option<(Cut, usize)>,
}

/// A leaf that could still be split.
struct Open {
    node: usize,
    depth: usize,
    cut: Cut,
    /// By group of columns, or none if they were too large to keep.
    histograms: Vec<Vec<Lanes>>,
}

/// Grows a tree best split first.
pub(crate) struct Grower<'a, C> {
    pub binned: &'a Binned,
    pub criterion: &'a C,
    /// The columns that it may split on, ascending.
    pub columns: &'a [usize],
    pub max_leaves: usize,
    pub max_depth: usize,
}

impl<C: Criterion> Grower<'_, C> {
    /// Reorders `entries` so that each node's lie together. The earlier leaf wins a tie.
    pub fn grow(&self, entries: &mut [Entry]) -> Vec<Grown<C::Sums>> {
        let leaf = |sums, entries| Grown {
            sums,
            entries,
            fork: None,
        };
        let mut nodes = vec![leaf(self.criterion.sum(entries), 0..entries.len())];
        let mut open = self.examine(&nodes, &[0], 0, entries, Vec::new());
        let mut spare = vec![Entry::default(); entries.len()];
        while !open.is_empty() && nodes.len().div_ceil(2) < self.max_leaves {
            let best = table::argmax(open.iter().map(|leaf| leaf.cut.gain));
            let Open {
                node,
                depth,
                cut,
                histograms,
            } = open.remove(best as usize);
            let Range { start, end } = nodes[node].entries;
            let middle = start + self.partition(&cut, &mut entries[start..end], &mut spare);
            let sides = [start..middle, middle..end];
            let small = usize::from(sides[1].len() < sides[0].len());
            let mut sums = [
                self.criterion.sum(&entries[sides[small].clone()]),
                nodes[node].sums.clone(),
            ];
            let [small_sums, large_sums] = &mut sums;
            subtract(large_sums.as_mut(), small_sums.as_ref());
            sums.swap(0, small);
            let first = nodes.len();
            nodes[node].fork = Some((cut, first));
            nodes.extend(
                sums.into_iter()
                    .zip(sides)
                    .map(|(sums, side)| leaf(sums, side)),
            );
            let children = [first + small, first + 1 - small];
            open.extend(self.examine(&nodes, &children, depth + 1, entries, histograms));
        }
        nodes
    }

    /// Finds the best split of the root, or of two children of which the smaller comes first.
    fn examine(
        &self,
        nodes: &[Grown<C::Sums>],
        leaves: &[usize],
        depth: usize,
        entries: &[Entry],
        mut parent: Vec<Vec<Lanes>>,
    ) -> Vec<Open> {
        let to_beat = |&node: &usize| self.criterion.score_to_beat(nodes[node].sums.as_ref());
        let to_beat: Vec<Option<f32>> = leaves.iter().map(to_beat).collect();
        let is_full = depth >= self.max_depth || nodes.len().div_ceil(2) >= self.max_leaves;
        if is_full || to_beat.iter().all(Option::is_none) {
            return Vec::new();
        }
        let width = nodes[0].sums.as_ref().len();
        let bins: usize = self
            .columns
            .iter()
            .map(|&c| self.binned.edges[c].count())
            .sum();
        let keeps = bins * width * size_of::<Lanes>() <= KEPT_BYTES / self.max_leaves;
        let rows_of = |side: usize| &entries[nodes[leaves[side]].entries.clone()];
        let of_group = |(columns, mut parent): (&[usize], Vec<Lanes>)| {
            let mut histograms = [self.histograms(columns, rows_of(0), width), Vec::new()];
            if !parent.is_empty() {
                subtract(&mut parent, &histograms[0]);
                histograms[1] = parent;
            } else if leaves.len() > 1 {
                histograms[1] = self.histograms(columns, rows_of(1), width);
            }
            [0, 1].map(|side| {
                let histograms = std::mem::take(&mut histograms[side]);
                let cut = to_beat.get(side).copied().flatten().and_then(|to_beat| {
                    self.best_cut(columns, &histograms, &nodes[leaves[side]].sums, to_beat)
                });
                (cut, if keeps { histograms } else { Vec::new() })
            })
        };
        parent.resize(self.columns.len().div_ceil(GROUP), Vec::new());
        let work = width * (rows_of(0).len() * self.columns.len() + 4 * bins);
        let mut groups: Vec<_> = if work < PARALLEL_WORK {
            self.columns
                .chunks(GROUP)
                .zip(parent)
                .map(of_group)
                .collect()
        } else {
            self.columns
                .par_chunks(GROUP)
                .zip(parent)
                .map(of_group)
                .collect()
        };
        let open = |(side, &node): (usize, &usize)| {
            let cuts = groups.iter_mut().filter_map(|group| group[side].0.take());
            // The lower column wins a tie.
            let cut = cuts.reduce(|best, cut| if cut.gain > best.gain { cut } else { best })?;
            let histograms = groups
                .iter_mut()
                .map(|group| std::mem::take(&mut group[side].1));
            Some(Open {
                node,
                depth,
                cut,
                histograms: histograms.collect(),
            })
        };
        leaves.iter().enumerate().filter_map(open).collect()
    }

    /// The sums in each bin of some columns, one column after another.
    fn histograms(&self, columns: &[usize], entries: &[Entry], width: usize) -> Vec<Lanes> {
        let size = |column: usize| self.binned.edges[column].count() * width;
        let mut all = vec![[0.0; 4]; columns.iter().map(|&column| size(column)).sum()];
        let mut rest = all.as_mut_slice();
        let mut next = |&column: &usize| {
            let histogram = rest.split_off_mut(..size(column)).unwrap_or_default();
            (self.binned.columns[column].as_slice(), histogram)
        };
        let statistics = self.criterion.statistics();
        match (width, columns) {
            (1, [a, b, c, d]) => add_up([a, b, c, d].map(next), entries, statistics),
            (1, [a, b, c]) => add_up([a, b, c].map(next), entries, statistics),
            (1, [a, b]) => add_up([a, b].map(next), entries, statistics),
            _ => {
                for (bins, histogram) in columns.iter().map(&mut next) {
                    for entry in entries {
                        let bin = usize::from(bins[entry.row as usize]);
                        let row = &statistics[entry.position as usize * width..][..width];
                        add(&mut histogram[bin * width..], row);
                    }
                }
            }
        }
        all
    }

    /// Moves the entries of the first branch to the front, keeping their order, and counts them.
    fn partition(&self, cut: &Cut, entries: &mut [Entry], spare: &mut [Entry]) -> usize {
        let mut goes_first = [false; 256];
        for (low, high) in cut.first.spans() {
            goes_first[low.into()..=high.into()].fill(true);
        }
        let bins = self.binned.columns[cut.column].as_slice();
        crate::chunks::partition(entries, spare, |entry| {
            goes_first[usize::from(bins[entry.row as usize])]
        })
    }
}

/// The inner loop of boosting: each row's statistics go into its bin of each column.
fn add_up<const N: usize>(
    mut columns: [(&[u8], &mut [Lanes]); N],
    entries: &[Entry],
    statistics: &[Lanes],
) {
    let rows = columns[0].0.len();
    columns
        .iter_mut()
        .for_each(|(bins, _)| *bins = &bins[..rows]);
    for entry in entries {
        let row = statistics[entry.position as usize];
        for (bins, histogram) in &mut columns {
            let sum = &mut histogram[usize::from(bins[entry.row as usize])];
            *sum = [
                sum[0] + row[0],
                sum[1] + row[1],
                sum[2] + row[2],
                sum[3] + row[3],
            ];
        }
    }
}

#[inline(always)]
fn add(sums: &mut [Lanes], more: &[Lanes]) {
    for (a, b) in sums.iter_mut().zip(more) {
        *a = [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]];
    }
}

fn subtract(sums: &mut [Lanes], less: &[Lanes]) {
    let pairs = sums.as_flattened_mut().iter_mut().zip(less.as_flattened());
    pairs.for_each(|(sum, less)| *sum -= less);
}
