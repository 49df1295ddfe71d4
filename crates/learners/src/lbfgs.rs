//! L-BFGS for a smooth convex loss.

use std::collections::VecDeque;

const MAX_STEPS: usize = 100;
const MAX_HALVINGS: usize = 25;
const REMEMBERED_STEPS: usize = 8;
/// A step that gains less than this share of the loss changes next to no prediction.
const SETTLED: f64 = 2e-4;

struct Step {
    moved: Vec<f32>,
    slope_change: Vec<f32>,
    curvature: f32,
}

/// Descends from `at`. `loss` returns its value at a point and writes its slope there;
/// `step_sizes` is a first guess at the inverse curvature along each parameter.
pub fn minimise(
    mut at: Vec<f32>,
    step_sizes: &[f32],
    loss: impl Fn(&[f32], &mut [f32]) -> f64,
) -> Vec<f32> {
    let (mut slope, mut next_slope) = (at.clone(), at.clone());
    let mut value = loss(&at, &mut slope);
    let mut history = VecDeque::new();
    for _ in 0..MAX_STEPS {
        let uphill = newton_direction(&slope, step_sizes, &history);
        let promised = f64::from(dot(&uphill, &slope));
        let first_length = if history.is_empty() {
            (value / promised).min(1.0) as f32
        } else {
            1.0
        };
        let lengths = std::iter::successors(Some(first_length), |length| Some(length / 2.0));
        let accepted = lengths.take(MAX_HALVINGS).find_map(|length| {
            let mut next = at.clone();
            add_scaled(&mut next, -length, &uphill);
            let next_value = loss(&next, &mut next_slope);
            (next_value < value - 1e-4 * f64::from(length) * promised).then_some((next, next_value))
        });
        let Some((next, next_value)) = accepted else {
            break;
        };
        let (moved, slope_change) = (difference(&next, &at), difference(&next_slope, &slope));
        let curvature = dot(&moved, &slope_change);
        let settled = value - next_value < SETTLED * next_value && history.len() > 2;
        (at, value) = (next, next_value);
        if settled || curvature <= 0.0 {
            break;
        }
        slope.copy_from_slice(&next_slope);
        history.truncate(REMEMBERED_STEPS - 1);
        history.push_front(Step {
            moved,
            slope_change,
            curvature,
        });
    }
    at
}

/// The slope times the inverse curvature that `history` (newest first) implies.
fn newton_direction(slope: &[f32], step_sizes: &[f32], history: &VecDeque<Step>) -> Vec<f32> {
    let mut direction = slope.to_vec();
    let mut shares = Vec::with_capacity(history.len());
    for step in history {
        let share = dot(&step.moved, &direction) / step.curvature;
        add_scaled(&mut direction, -share, &step.slope_change);
        shares.push(share);
    }
    let stretch = history.front().map_or(1.0, |newest| {
        let changes = newest.slope_change.iter().zip(step_sizes);
        newest.curvature
            / changes
                .map(|(change, size)| change * change * size)
                .sum::<f32>()
    });
    for (direction, size) in direction.iter_mut().zip(step_sizes) {
        *direction *= stretch * size;
    }
    for (step, share) in history.iter().zip(shares).rev() {
        let correction = dot(&step.slope_change, &direction) / step.curvature;
        add_scaled(&mut direction, share - correction, &step.moved);
    }
    direction
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn add_scaled(sum: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_bottom_of_a_narrow_bowl() {
        let found = super::minimise(vec![0.0; 2], &[1.0, 1.0], |at, slope| {
            let (x, y) = (at[0] - 3.0, at[1] + 2.0);
            slope.copy_from_slice(&[2.0 * x, 200.0 * y]);
            f64::from(x * x + 100.0 * y * y)
        });
        assert!(
            (found[0] - 3.0).abs() < 1e-3 && (found[1] + 2.0).abs() < 1e-3,
            "{found:?}"
        );
    }
}
