//! The penalised log loss of a scorecard, and its slope.

use super::design::Design;
use crate::SoftTargets;

/// Classes are padded to whole vectors of this many, so that the inner loops have no remainder.
const LANES: usize = 4;

pub struct Loss<'a> {
    design: &'a Design,
    targets: &'a SoftTargets,
    penalty: f32,
}

impl<'a> Loss<'a> {
    pub fn new(design: &'a Design, targets: &'a SoftTargets, penalty: f32) -> Self {
        Self {
            design,
            targets,
            penalty,
        }
    }

    /// The number of parameters for each position of the design.
    pub fn stride(&self) -> usize {
        self.targets.classes().next_multiple_of(LANES)
    }

    /// The inverse of a rough curvature along each parameter, which lets rare categories and rare
    /// classes move as fast as common ones.
    pub fn step_sizes(&self) -> Vec<f32> {
        let stride = self.stride();
        let mut curvature = vec![self.penalty; (self.design.inputs.len() + 1) * stride];
        for (row, entries) in self.design.rows().enumerate() {
            let target = self.targets.row(row);
            let even = target.iter().sum::<f32>() / target.len() as f32;
            for &(position, value) in entries {
                for (sum, weight) in curvature[position as usize * stride..]
                    .iter_mut()
                    .zip(target)
                {
                    *sum += 0.1 * value * value * (weight + even);
                }
            }
        }
        curvature
            .iter()
            .map(|curvature| curvature.recip())
            .collect()
    }

    pub fn evaluate(&self, points: &[f32], slope: &mut [f32]) -> f64 {
        let mut loss = 0.0;
        for (position, (&point, slope)) in points.iter().zip(slope.iter_mut()).enumerate() {
            // The base is only just held, so that a class without rows stays finite.
            let penalty = self.penalty * if position < self.stride() { 0.01 } else { 1.0 };
            *slope = penalty * point;
            loss += f64::from(0.5 * penalty * point * point);
        }
        let (points, slope) = (
            points.as_chunks::<LANES>().0,
            slope.as_chunks_mut::<LANES>().0,
        );
        let width = self.stride() / LANES;
        let mut scores = vec![[0.0; LANES]; width];
        for (row, entries) in self.design.rows().enumerate() {
            if self.targets.row(row).iter().all(|&weight| weight == 0.0) {
                continue;
            }
            for (block, scores) in scores.iter_mut().enumerate() {
                let mut sum = [0.0; LANES];
                for &(position, value) in entries {
                    add_scaled(&mut sum, value, &points[position as usize * width + block]);
                }
                *scores = sum;
            }
            loss += f64::from(turn_into_errors(
                scores.as_flattened_mut(),
                self.targets.row(row),
            ));
            for &(position, value) in entries {
                for (slope, errors) in slope[position as usize * width..].iter_mut().zip(&scores) {
                    add_scaled(slope, value, errors);
                }
            }
        }
        loss
    }
}

fn add_scaled(sum: &mut [f32; LANES], factor: f32, values: &[f32; LANES]) {
    *sum = std::array::from_fn(|lane| sum[lane] + factor * values[lane]);
}

/// Replaces one row's scores by the loss's slope along them, and returns the row's loss.
fn turn_into_errors(scores: &mut [f32], target: &[f32]) -> f32 {
    let scores = &mut scores[..target.len()];
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let (mut weight, mut earned, mut total) = (0.0, 0.0, 0.0);
    for (score, target) in scores.iter_mut().zip(target) {
        weight += target;
        earned += target * (*score - highest);
        *score = (*score - highest).exp();
        total += *score;
    }
    let share = weight / total;
    for (score, target) in scores.iter_mut().zip(target) {
        *score = *score * share - target;
    }
    weight * total.ln() - earned
}
