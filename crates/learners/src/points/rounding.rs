//! Turning a regression's coefficients into whole points.

use super::logistic::Fit;

/// Smaller points are preferred unless they add more to the loss than this share of what the lines
/// gain, on top of what the best rounding adds.
const TOLERANCE: f64 = 0.002;

/// Points for each term after the intercept. Each scale is rounded and then improved a point at a
/// time, judged by the loss's quadratic approximation, so that one line's error can offset another's.
pub(super) fn whole_points(fit: &Fit, max_points: u8) -> Vec<i32> {
    let (exact, most) = (&fit.coefficients[1..], i32::from(max_points.max(1)));
    // The curvature that is left once the intercept has adjusted.
    let all = &fit.curvature;
    let entry = |a: usize, b: usize| all[a][b] - all[a][0] * all[0][b] / all[0][0];
    let row = |a| (1..all.len()).map(|b| entry(a, b)).collect();
    let curvature: Vec<Vec<f64>> = (1..all.len()).map(row).collect();
    let times =
        |vector: &[f64]| -> Vec<f64> { curvature.iter().map(|row| dot(row, vector)).collect() };
    let pull = times(exact);
    let gained = dot(exact, &pull);
    // What points keep of that gain at their best slope.
    let kept = |points: &[f64]| {
        dot(points, &pull).max(0.0).powi(2) / dot(points, &times(points)).max(1e-300)
    };

    let largest = exact
        .iter()
        .fold(1e-300, |largest: f64, x| largest.max(x.abs()));
    let at_scale = |halves: i32| {
        let unit = largest / (f64::from(halves) / 2.0);
        let mut points: Vec<f64> = exact.iter().map(|x| (x / unit).round()).collect();
        for line in (0..3).flat_map(|_| 0..exact.len()) {
            let slack = pull[line] / unit - dot(&curvature[line], &points);
            let better = points[line] + (slack / curvature[line][line]).round();
            points[line] = better.clamp(f64::from(-most), f64::from(most));
        }
        (kept(&points), points)
    };
    let roundings: Vec<(f64, Vec<f64>)> = (2..=2 * most).map(at_scale).collect();
    let best = roundings.iter().map(|(kept, _)| *kept).fold(0.0, f64::max);
    let good_enough = roundings
        .into_iter()
        .find(|(kept, _)| *kept >= best - TOLERANCE * gained);
    let points = good_enough.map_or(vec![0.0; exact.len()], |(_, points)| points);
    points.into_iter().map(|points| points as i32).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_points_in_the_right_proportions_win() {
        let identity = (0..4).map(|a| (0..4).map(|b| f64::from(a == b)).collect());
        let fit = Fit {
            coefficients: vec![5.0, 0.81, -0.4, 1.19],
            loss: 0.0,
            curvature: identity.collect(),
        };
        assert_eq!(whole_points(&fit, 9), [2, -1, 3]);
        assert_eq!(whole_points(&fit, 1), [1, 0, 1]);
    }
}
