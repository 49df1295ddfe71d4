//! Each column cut into at most a hundred or so bins, so that a split costs one pass and no sort.

use table::{Column, UNKNOWN};

const MAX_BINS: usize = 127;

pub enum Edges {
    /// Bin `b` holds the numbers above threshold `b - 1` and up to threshold `b`.
    Thresholds(Vec<f64>),
    /// The category in each bin. Beyond [`MAX_BINS`], the rarest count as unknown.
    Categories(Vec<u32>),
}

pub struct Binned {
    pub edges: Edges,
    pub bin_of: Vec<u8>,
    /// The bin of unknown values, which is the last.
    pub unknown: usize,
}

impl Binned {
    pub fn new(column: &Column) -> Self {
        match column {
            Column::Numbers(numbers) => {
                let thresholds = thresholds(numbers);
                let unknown = thresholds.len() + 1;
                let bin = |&number: &f64| {
                    if number.is_nan() {
                        unknown
                    } else {
                        thresholds.partition_point(|&edge| edge < number)
                    }
                };
                let bin_of = numbers.iter().map(|number| bin(number) as u8).collect();
                Self {
                    edges: Edges::Thresholds(thresholds),
                    bin_of,
                    unknown,
                }
            }
            Column::Codes(codes) => {
                let categories = commonest(codes);
                let unknown = categories.len();
                let bin_of = codes
                    .iter()
                    .map(|code| categories.binary_search(code).unwrap_or(unknown) as u8)
                    .collect();
                Self {
                    edges: Edges::Categories(categories),
                    bin_of,
                    unknown,
                }
            }
        }
    }
}

fn thresholds(numbers: &[f64]) -> Vec<f64> {
    let mut known: Vec<f64> = numbers
        .iter()
        .copied()
        .filter(|number| !number.is_nan())
        .collect();
    known.sort_unstable_by(f64::total_cmp);
    let distinct = known.chunk_by(|a, b| a == b).count();
    let mut thresholds = Vec::new();
    let mut bin_start = 0;
    for next in (1..known.len()).filter(|&next| known[next - 1] < known[next]) {
        // The rows that are left share the bins that are left, so a spike costs only one.
        let bins_left = MAX_BINS - thresholds.len();
        if distinct <= MAX_BINS || (next - bin_start) * bins_left >= known.len() - bin_start {
            // Any number a little further on cuts about as well, and may read better.
            let reach =
                (next + (next - bin_start).min(known.len() / MAX_BINS) / 4).min(known.len() - 1);
            let high = if distinct <= MAX_BINS {
                known[next]
            } else {
                known[reach]
            };
            let threshold = roundest(known[next - 1], high);
            if thresholds.last().is_none_or(|&last| last < threshold) {
                thresholds.push(threshold);
            }
            bin_start = next;
        }
    }
    thresholds
}

/// The number with the fewest digits in the middle half of `low..high`; for neighbouring whole
/// numbers, `low` itself.
fn roundest(low: f64, high: f64) -> f64 {
    if high - low == 1.0 && low.fract() == 0.0 {
        return low;
    }
    let (middle, slack) = (low.midpoint(high), high / 4.0 - low / 4.0);
    (0..17)
        .filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok())
        .find(|rounded| (rounded - middle).abs() <= slack && *rounded < high)
        .unwrap_or(low)
}

/// In code order.
fn commonest(codes: &[u32]) -> Vec<u32> {
    let mut known: Vec<u32> = codes
        .iter()
        .copied()
        .filter(|&code| code != UNKNOWN)
        .collect();
    known.sort_unstable();
    let mut runs: Vec<&[u32]> = known.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let mut kept: Vec<u32> = runs.iter().take(MAX_BINS).map(|run| run[0]).collect();
    kept.sort_unstable();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_are_short_and_separate_their_neighbours() {
        assert_eq!(roundest(0.1234, 0.2871), 0.2);
        assert_eq!(roundest(3.0, 4.0), 3.0);
        assert_eq!(roundest(1.0, 1.0 + f64::EPSILON), 1.0);
    }

    #[test]
    fn many_values_fit_the_bins() {
        let numbers: Vec<f64> = (0..10_000).map(|n| f64::from(n).sqrt()).collect();
        let binned = Binned::new(&Column::Numbers(numbers));
        assert!(
            (100..=MAX_BINS).contains(&binned.unknown),
            "{}",
            binned.unknown
        );
        assert!(binned.bin_of.is_sorted());
    }
}
