//! Round numbers for a model to hold in place of its rows' values.

/// No threshold, bound or category in a model rests on fewer rows than this.
pub const LEAST_ROWS: usize = 3;

/// The roundest number well inside `low..high`. Between neighbouring whole numbers it is `low`,
/// since "over 60" reads better than 60.5.
pub(crate) fn roundest_between(low: f64, high: f64) -> f64 {
    let margin = 0.1 * high - 0.1 * low;
    if margin <= 0.0 || (high - low == 1.0 && low.fract() == 0.0) {
        return low;
    }
    let round = table::roundest(low + margin, high - margin) + 0.0;
    if (low..high).contains(&round) {
        round
    } else {
        low
    }
}

/// A round number near `sorted[position]`, found from the values `reach` places to either side.
pub(crate) fn round_near(sorted: &[f64], position: usize, reach: usize) -> f64 {
    let below = sorted[position.saturating_sub(reach)];
    let above = sorted[(position + reach).min(sorted.len() - 1)];
    let value = sorted[position];
    let sharing = sorted.partition_point(|&other| other <= value)
        - sorted.partition_point(|&other| other < value);
    if sharing >= LEAST_ROWS.max(reach) {
        value
    } else {
        roundest_between(below, above)
    }
}

/// The known numbers in ascending order. Of a long column, an even sample.
pub(crate) fn sorted_sample(numbers: &[f64]) -> Vec<f64> {
    const MOST: usize = 60_000;
    let mut known: Vec<f64> = numbers.iter().copied().filter(|x| !x.is_nan()).collect();
    if known.len() > MOST {
        // Steps of the golden ratio cannot fall in with a period of the rows.
        let place = |draw: usize| (draw as f64 * 0.618_033_988_749_895).fract();
        let draw = |draw| known[(place(draw) * known.len() as f64) as usize];
        known = (0..MOST).map(draw).collect();
    }
    known.sort_unstable_by(f64::total_cmp);
    known
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_roundest_number_separates_its_neighbours() {
        for (low, high, expected) in [
            (0.1234, 0.2871, 0.2),
            (57.0, 64.0, 60.0),
            (61.0, 68.0, 65.0),
            (2.3, 2.4, 2.35),
            (-3.7, 11.2, 0.0),
            (3.0, 4.0, 3.0),
            (1.0, 1.0 + f64::EPSILON, 1.0),
            (-1e300, 1e300, 0.0),
        ] {
            assert_eq!(roundest_between(low, high), expected, "{low} to {high}");
        }
    }

    #[test]
    fn only_a_value_that_many_rows_share_is_kept_exactly() {
        let sorted = [0.5, 0.5, 0.5, 1.37, 2.71, 4321.0];
        assert_eq!(round_near(&sorted, 1, 1), 0.5);
        assert_eq!(round_near(&sorted, 3, 1), 2.0);
    }
}
