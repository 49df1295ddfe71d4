//! The penalised log loss of a scorecard, and its slope.

use super::design::Design;
use crate::vector::{decay, widest};
use crate::{SoftTargets, lbfgs};

/// The number of points for each position of the design. The classes are padded to whole vectors,
/// so that the inner loops have no remainder.
pub fn stride(classes: usize) -> usize {
    classes.next_multiple_of(if classes <= 4 { 4 } else { 8 })
}

/// The best points for each position of the design in turn, from `start` or else from zero.
pub fn minimise(
    design: &Design,
    targets: &SoftTargets,
    penalty: f32,
    mut start: Vec<f32>,
) -> Vec<f32> {
    let loss = Loss {
        design,
        targets,
        penalty,
        stride: stride(targets.classes()),
    };
    let step_sizes = loss.step_sizes();
    start.resize(step_sizes.len(), 0.0);
    lbfgs::minimise(start, &step_sizes, |points, slope| {
        widest(
            #[inline(always)]
            || match loss.stride {
                4 => loss.evaluate::<4>(points, slope),
                stride if stride % 24 == 0 => loss.evaluate::<24>(points, slope),
                stride if stride % 16 == 0 => loss.evaluate::<16>(points, slope),
                _ => loss.evaluate::<8>(points, slope),
            },
        )
    })
}

struct Loss<'a> {
    design: &'a Design,
    targets: &'a SoftTargets,
    penalty: f32,
    stride: usize,
}

impl Loss<'_> {
    /// The inverse of a rough curvature along each parameter, which lets rare categories and rare
    /// classes move as fast as common ones.
    fn step_sizes(&self) -> Vec<f32> {
        let mut curvature = vec![self.penalty; (self.design.inputs.len() + 1) * self.stride];
        for (row, entries) in self.design.rows().enumerate() {
            let target = self.targets.row(row);
            let even = target.iter().sum::<f32>() / target.len() as f32;
            for &(position, value) in entries {
                let sums = &mut curvature[position as usize * self.stride..];
                for (sum, weight) in sums.iter_mut().zip(target) {
                    *sum += 0.1 * value * value * (weight + even);
                }
            }
        }
        curvature.into_iter().map(f32::recip).collect()
    }

    /// Takes the classes `LANES` at a time.
    #[inline(always)]
    fn evaluate<const LANES: usize>(&self, points: &[f32], slope: &mut [f32]) -> f64 {
        let mut loss = 0.0;
        for (position, (&point, slope)) in points.iter().zip(slope.iter_mut()).enumerate() {
            // The base is only just held, so that a class without rows stays finite.
            let penalty = self.penalty * if position < self.stride { 0.01 } else { 1.0 };
            *slope = penalty * point;
            loss += f64::from(0.5 * penalty * point * point);
        }
        let (points, slope) = (
            points.as_chunks::<LANES>().0,
            slope.as_chunks_mut::<LANES>().0,
        );
        let width = self.stride / LANES;
        let mut scores = vec![[0.0; LANES]; width];
        for (row, entries) in self.design.rows().enumerate() {
            let target = self.targets.row(row);
            if target.iter().all(|&weight| weight == 0.0) {
                continue;
            }
            for (block, scores) in scores.iter_mut().enumerate() {
                let mut sum = [0.0; LANES];
                for &(position, value) in entries {
                    add_scaled(&mut sum, value, points[position as usize * width + block]);
                }
                *scores = sum;
            }
            loss += f64::from(turn_into_errors(&mut scores, target));
            for (block, &errors) in scores.iter().enumerate() {
                for &(position, value) in entries {
                    add_scaled(&mut slope[position as usize * width + block], value, errors);
                }
            }
        }
        loss
    }
}

#[inline(always)]
fn add_scaled<const LANES: usize>(sum: &mut [f32; LANES], factor: f32, values: [f32; LANES]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// Replaces one row's scores by the loss's slope along them, and returns the row's loss.
#[inline(always)]
fn turn_into_errors<const LANES: usize>(scores: &mut [[f32; LANES]], target: &[f32]) -> f32 {
    let (mut highest, mut weight, mut earned) = (f32::MIN, 0.0, 0.0);
    for (&score, target) in scores.as_flattened().iter().zip(target) {
        highest = if score > highest { score } else { highest };
        weight += target;
        earned += target * score;
    }
    for block in scores.iter_mut() {
        for score in block {
            *score = decay((highest - *score).clamp(0.0, 30.0));
        }
    }
    let (odds, padding) = scores.as_flattened_mut().split_at_mut(target.len());
    padding.fill(0.0);
    let total: f32 = odds.iter().sum();
    for (odds, target) in odds.iter_mut().zip(target) {
        *odds = *odds * (weight / total) - target;
    }
    weight * (total.ln() + highest) - earned
}
