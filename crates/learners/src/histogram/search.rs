//! The best two-way split that some histograms offer.

use super::{COUNT, Criterion, Edges, FirstBins, Grower, Lanes, WEIGHT, add};

/// A split of one binned column.
#[derive(Debug, Clone)]
pub(crate) struct Cut {
    pub column: usize,
    pub first: FirstBins,
    pub gain: f32,
}

impl<C: Criterion> Grower<'_, C> {
    /// `histograms` are those of `columns`, for rows whose sums are `all`.
    pub(super) fn best_cut(
        &self,
        columns: &[usize],
        mut histograms: &[Lanes],
        all: &C::Sums,
        to_beat: f32,
    ) -> Option<Cut> {
        let mut search = Search {
            criterion: self.criterion,
            all,
            best: to_beat,
        };
        let mut cut = None;
        for &column in columns {
            let edges = &self.binned.edges[column];
            let histogram = histograms.split_off(..edges.count() * all.as_ref().len())?;
            let first = match edges {
                Edges::Thresholds(_) => search.numbers(histogram),
                Edges::Categories(_) => search.categories(histogram),
            };
            let gain = search.best - to_beat;
            cut = first
                .map(|first| Cut {
                    column,
                    first,
                    gain,
                })
                .or(cut);
        }
        cut
    }
}

/// Each search gives a split only if it beats the best score so far.
struct Search<'a, C: Criterion> {
    criterion: &'a C,
    all: &'a C::Sums,
    best: f32,
}

impl<C: Criterion> Search<'_, C> {
    /// Tries unknown values on each side. If there are none, they will take the heavier branch.
    fn numbers(&mut self, histogram: &[Lanes]) -> Option<FirstBins> {
        let width = self.all.as_ref().len();
        let (unknown, known) = histogram.split_at(width);
        let has_unknowns = unknown[0][COUNT] > 0.0;
        let mut found = self
            .best_prefix(&[], known.chunks_exact(width))
            .map(|(length, heavier)| (length, heavier && !has_unknowns));
        if has_unknowns {
            let with_unknowns = self.best_prefix(unknown, known.chunks_exact(width));
            found = with_unknowns.map(|(length, _)| (length, true)).or(found);
        }
        let (length, unknowns_first) = found?;
        // The threshold goes halfway across a gap that holds none of the node's rows.
        let mut later = known.chunks_exact(width).skip(length);
        let last = match later.position(|bin| bin[0][COUNT] > 0.0) {
            Some(gap) => length + gap / 2,
            None => known.len() / width,
        };
        Some(FirstBins::Span(u8::from(!unknowns_first), last as u8))
    }

    /// Lines the categories up and cuts that order (Fisher, 1958). The first branch is the side
    /// without unknown values, or else the lighter, so that unseen categories go with the most.
    fn categories(&mut self, histogram: &[Lanes]) -> Option<FirstBins> {
        let (criterion, width) = (self.criterion, self.all.as_ref().len());
        let sums = |bin: u8| &histogram[usize::from(bin) * width..][..width];
        // Most columns have few categories, and need no allocation.
        let (bins, mut few, mut many) = (histogram.len() / width, [(0.0, 0); 16], Vec::new());
        let filled = few.get_mut(..bins).unwrap_or_else(|| {
            many.resize(bins, (0.0, 0));
            &mut many
        });
        let mut count = 0;
        for bin in (0..bins).map(|bin| bin as u8) {
            filled[count].1 = bin;
            count += usize::from(sums(bin)[0][COUNT] > 0.0);
        }
        let (filled, mut found) = (&mut filled[..count], None);
        let orders = if count > 2 {
            usize::MAX
        } else {
            count.saturating_sub(1)
        };
        let (before, cost) = (
            self.best,
            criterion.category_cost() * count.saturating_sub(2) as f32,
        );
        self.best += cost;
        for order in criterion.orders(self.all.as_ref()).take(orders) {
            if count > 2 {
                for (rank, bin) in filled.iter_mut() {
                    *rank = criterion.rank(sums(*bin), order);
                }
                filled.sort_by(|a: &(f32, u8), b| a.0.total_cmp(&b.0));
            }
            let lined_up = filled.iter().map(|&(_, bin)| sums(bin));
            if let Some((length, heavier)) = self.best_prefix(&[], lined_up) {
                let (prefix, suffix) = filled.split_at(length);
                let has_unknowns = |side: &[(f32, u8)]| side.iter().any(|&(_, bin)| bin == 0);
                let lists_suffix = has_unknowns(prefix) || (heavier && !has_unknowns(suffix));
                let listed = if lists_suffix { suffix } else { prefix };
                found = Some(listed.iter().map(|&(_, bin)| bin).collect::<Vec<u8>>());
            }
        }
        self.best = if found.is_some() {
            self.best - cost
        } else {
            before
        };
        let mut listed = found?;
        listed.sort_unstable();
        Some(FirstBins::Set(listed))
    }

    /// How many of `bins` are best put with `start` on one side, and whether that is the heavier.
    #[inline]
    fn best_prefix<'b>(
        &mut self,
        start: &[Lanes],
        bins: impl Iterator<Item = &'b [Lanes]>,
    ) -> Option<(usize, bool)> {
        let all = self.all.as_ref();
        let mut sums = self.criterion.zero();
        let first = sums.as_mut();
        add(first, start);
        let (mut best, mut length, mut weight) = (self.best, 0, 0.0);
        for (taken, bin) in (1..).zip(bins) {
            if bin[0][COUNT] == 0.0 {
                continue;
            }
            add(first, bin);
            if first[0][COUNT] >= all[0][COUNT] {
                break;
            }
            if let Some(score) = self.criterion.score(first, all)
                && score > best
            {
                (best, length, weight) = (score, taken, first[0][WEIGHT]);
            }
        }
        self.best = best;
        (length > 0).then_some((length, 2.0 * weight > all[0][WEIGHT]))
    }
}
