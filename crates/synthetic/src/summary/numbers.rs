//! The bins of a numeric column. Every edge is the roundest number in a wide window of ranks, and
//! the windows lie at random, so no edge follows one row.

use rand::RngExt;
use table::random::Random;
use table::roundest;

use super::bins::{Bin, Binned, Marginal, NO_BIN};
use super::blur::Blur;

const MAX_RANGES: usize = 16;
/// Whole numbers whose bounds are at most this far apart get a bin each.
const MAX_WHOLE_SPAN: f64 = 12.0;
const MAX_DECIMALS: u8 = 6;

pub fn binned(values: &[f64], with_unknown: bool, blur: &Blur, random: &mut Random) -> Binned {
    let known = values.iter().filter(|value| !value.is_nan());
    let mut sorted: Vec<f64> = known.map(|value| value + 0.0).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    // A table of three or four rows still gives the order of magnitude of its numbers.
    let marginal = if sorted.len() < blur.many.min(values.len()).max(blur.few + 1) {
        Marginal::new(Vec::new(), true, None)
    } else {
        let decimals = decimals(&sorted, blur.few);
        Marginal::new(cut(&sorted, decimals, blur, random), with_unknown, decimals)
    };
    let (mut points, mut ranges) = (Vec::new(), Vec::new());
    for (bin, kind) in (0..).zip(&marginal.bins) {
        match *kind {
            Bin::Value(value) => points.push((value, bin)),
            Bin::Range(low, ..) => ranges.push((low, bin)),
            _ => {}
        }
    }
    let bin_of = |&value: &f64| {
        if value.is_nan() {
            return marginal.unknown_bin();
        }
        let at_or_below = |bins: &[(f64, u32)]| {
            let after = bins.partition_point(|bin| bin.0 <= value);
            bins.get(after.saturating_sub(1)).copied()
        };
        let point = at_or_below(&points).filter(|point| point.0 == value);
        point
            .or_else(|| at_or_below(&ranges))
            .map_or(NO_BIN, |bin| bin.1)
    };
    Binned {
        of_row: values.iter().map(bin_of).collect(),
        marginal,
    }
}

/// The fewest decimal places that suit all but a `few` of the values.
fn decimals(values: &[f64], few: usize) -> Option<u8> {
    (0..=MAX_DECIMALS).find(|&places| {
        let scale = 10_f64.powi(places.into());
        let finer = |value: &&f64| (**value * scale).round() / scale != **value;
        values.iter().filter(finer).nth(few).is_none()
    })
}

fn cut(sorted: &[f64], decimals: Option<u8>, blur: &Blur, random: &mut Random) -> Vec<Bin> {
    let flag = || vec![Bin::Value(0.0), Bin::Value(1.0)];
    let is_no_flag = |value: &&f64| **value != 0.0 && **value != 1.0;
    if sorted.iter().filter(is_no_flag).nth(blur.few).is_none() {
        return flag();
    }
    let bin_rows = blur.bin_rows().max(sorted.len() / MAX_RANGES);
    let least = bin_rows.min(sorted.len() / 4).max(blur.many);
    let ramp = least.max((blur.rows as usize).min(sorted.len() / 2));
    let slack = blur.slack(sorted.len());
    let (mut masses, mut rest) = (Vec::new(), Vec::new());
    for tied in sorted.chunk_by(|a, b| a == b) {
        if tied.len() >= least && tied.len() >= least + random.random_range(0..ramp) {
            masses.push(tied[0]);
        } else {
            rest.extend(tied);
        }
    }
    if decimals == Some(0) {
        let (low, high) = bounds(sorted, &masses, slack, blur, random);
        let (low, high) = (low.ceil(), high.floor());
        if (0.0..=MAX_WHOLE_SPAN).contains(&(high - low)) {
            let level = |step: u32| Bin::Value(low + f64::from(step));
            return (0..=(high - low) as u32).map(level).collect();
        }
    }
    let mut bins: Vec<Bin> = masses.iter().copied().map(Bin::Value).collect();
    let ramp = blur.rows.min(sorted.len() as f64 / 2.0);
    if masses.is_empty() || blur.is_enough(rest.len(), ramp, random) {
        let bounds = bounds(&rest, &masses, slack, blur, random);
        if sorted.len() < blur.bin_rows() && bounds.0 < bounds.1 {
            bins.push(Bin::Range(bounds.0, bounds.0.midpoint(bounds.1), bounds.1));
        } else {
            bins.extend(ranges(&rest, bounds, bin_rows, blur.few, random));
        }
    } else if masses == [0.0] {
        // Whether a few rows have another value must not show.
        return flag();
    }
    let centre = |bin: &Bin| bin.ends().map_or(0.0, |(low, high)| low.midpoint(high));
    bins.sort_by(|a, b| centre(a).total_cmp(&centre(b)));
    bins
}

/// Round bounds that no extreme value moves. From a rank some way in from each end, they reach out
/// about as far as evenly spread values would, and up to `slack` spreads more. They pass neither zero nor a point mass unless
/// more than a few values do.
fn bounds(
    sorted: &[f64],
    masses: &[f64],
    slack: f64,
    blur: &Blur,
    random: &mut Random,
) -> (f64, f64) {
    let last = sorted.len() - 1;
    let few = blur.few.min(last / 2);
    let inset = few + (random.random::<f64>() * blur.rows.min(last as f64 / 8.0)) as usize;
    let inset = inset.min(last / 2);
    let (low, high) = (sorted[inset], sorted[last - inset]);
    let spread = if high > low { high - low } else { high.abs() };
    let spread = spread.min(f64::MAX / 16.0);
    let gap = spread * ((inset + 1) as f64 / (last - 2 * inset).max(1) as f64).min(1.0);
    let [below, above] = [0; 2].map(|_| gap / 2.0 + slack * spread * random.random::<f64>());
    let window = 2.5 * gap + spread / 10.0;
    let within =
        |from: f64, to: f64| roundest(from.clamp(f64::MIN, f64::MAX), to.clamp(f64::MIN, f64::MAX));
    let barriers = || masses.iter().copied().chain([0.0]);
    let floors = barriers().filter(|&barrier| barrier <= sorted[few]);
    let ceilings = barriers().filter(|&barrier| barrier >= sorted[last - few]);
    (
        floors.fold(within(low - below - window, low - below), f64::max),
        ceilings.fold(within(high + above, high + above + window), f64::min),
    )
}

/// Ranges of about equal counts, each of at least `bin_rows`.
fn ranges(
    sorted: &[f64],
    (low, high): (f64, f64),
    bin_rows: usize,
    few: usize,
    random: &mut Random,
) -> Vec<Bin> {
    let last = sorted.len() - 1;
    let few = few.min(last / 2);
    // A round number near the one at `rank`, among `width` rows; none if one row would decide it.
    let mut near = |rank: usize, width: usize| {
        let reach = (width / 4).max(few);
        let rank = (rank + random.random_range(0..=2 * reach)).saturating_sub(reach);
        let [from, to] =
            [rank.saturating_sub(reach), rank + reach].map(|at| at.clamp(few, last - few));
        (to - from >= few).then(|| roundest(sorted[from], sorted[to]))
    };
    let count = (sorted.len() / bin_rows).clamp(1, MAX_RANGES);
    let width = sorted.len() / count;
    let inner = (1..count).filter_map(|edge| near(edge * sorted.len() / count, width));
    let mut edges: Vec<f64> = inner.filter(|&edge| low < edge && edge < high).collect();
    edges.extend([low, high]);
    edges.sort_unstable_by(f64::total_cmp);
    edges.dedup();
    if edges.len() == 1 {
        return vec![Bin::Value(low)];
    }
    let range = |ends: &[f64]| {
        let [from, to] = [0, 1].map(|end| sorted.partition_point(|&value| value < ends[end]));
        let median = near(from.midpoint(to), to - from);
        let median = median.filter(|&median| ends[0] < median && median < ends[1]);
        Bin::Range(
            ends[0],
            median.unwrap_or(ends[0].midpoint(ends[1])),
            ends[1],
        )
    };
    edges.windows(2).map(range).collect()
}

#[cfg(test)]
mod tests {
    use table::random::seeded;

    use super::*;

    #[test]
    fn a_few_finer_values_do_not_count() {
        assert_eq!(decimals(&[1.0, 2.0, 3.25, 4.125, 5.0], 2), Some(0));
        assert_eq!(decimals(&[1.5, 2.1, 3.25, 4.125, 5.0], 2), Some(1));
        assert_eq!(decimals(&[1.0 / 3.0; 3], 2), None);
    }

    #[test]
    fn bounds_are_round_and_ignore_the_extremes() {
        let mut ages: Vec<f64> = (31..=71).map(f64::from).collect();
        (ages[0], ages[40]) = (-900.0, 117.0);
        // From 33 and 69 the gap is 36 * 3 / 36, so the windows reach from 1.5 to 12.6 further out.
        let found = bounds(&ages, &[], 0.0, &Blur::OF_QUANTILES, &mut seeded(0, 0));
        assert_eq!(found, (30.0, 80.0));
        let capped = bounds(&ages, &[69.0], 0.0, &Blur::OF_QUANTILES, &mut seeded(0, 0));
        assert_eq!(capped, (30.0, 69.0));
    }
}
