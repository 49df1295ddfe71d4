//! Round numbers, for thresholds and bounds that read well and repeat no row's value.

/// The roundest number from `low` to `high`, both included: zero if it lies there, else a multiple
/// of the largest step among ..., 100, 50, 10, 5, 1, 0.5, ... that has one. Of several, the
/// nearest to the middle wins.
///
/// ```
/// use tutelage_table::roundest;
///
/// assert_eq!(roundest(37.2, 61.9), 50.0);
/// assert_eq!(roundest(0.271, 0.338), 0.3);
/// ```
pub fn roundest(low: f64, high: f64) -> f64 {
    /// A double holds no more decimal digits than this.
    const DIGITS: i32 = 16;
    if low <= 0.0 && 0.0 <= high {
        return 0.0;
    }
    let middle = low.midpoint(high);
    let largest = low.abs().max(high.abs()).log10().clamp(-290.0, 308.0) as i32 + 1;
    let nearest_multiple = |(exponent, factor): (i32, f64)| {
        // Powers below one are inexact, so small steps divide by a power above one.
        let power = 10_f64.powi(exponent.abs());
        if exponent < 0 {
            (middle * power / factor).round() * factor / power
        } else {
            (middle / power / factor).round() * factor * power
        }
    };
    let exponents = (largest - DIGITS..=largest).rev();
    exponents
        .flat_map(|exponent| [(exponent, 5.0), (exponent, 1.0)])
        .map(nearest_multiple)
        .find(|number| (low..=high).contains(number))
        .unwrap_or(middle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_coarsest_step_wins() {
        assert_eq!(roundest(-3.0, 8.0), 0.0);
        assert_eq!(roundest(51.0, 1_200.0), 1_000.0);
        assert_eq!(roundest(-0.047, -0.041), -0.045);
        assert_eq!(roundest(61.0, 64.5), 63.0);
        assert_eq!(roundest(0.123, 0.123), 0.123);
    }

    #[test]
    fn extremes_stay_inside() {
        for (low, high) in [
            (1e308, f64::MAX),
            (5e-324, 1e-320),
            (1.0, 1.0_f64.next_up()),
        ] {
            assert!((low..=high).contains(&roundest(low, high)));
        }
    }
}
