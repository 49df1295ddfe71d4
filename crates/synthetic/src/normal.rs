//! The standard normal distribution.

use rand::RngExt;
use table::random::Random;

/// One draw, by the Box-Muller transform.
pub fn draw(random: &mut Random) -> f64 {
    let radius = (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt();
    radius * (std::f64::consts::TAU * random.random::<f64>()).cos()
}

/// The share of draws below `z`, to within 0.0002.
pub fn cdf(z: f64) -> f64 {
    1.0 / (1.0 + (-z * (1.5976 + 0.070_566 * z * z)).exp())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_distribution_matches_its_tables() {
        for (z, share) in [(0.0, 0.5), (1.0, 0.8413), (-1.96, 0.025), (3.0, 0.9987)] {
            assert!((super::cdf(z) - share).abs() < 2e-4);
        }
    }
}
