//! Stacking: one calibrated opinion out of several teachers'.

use crate::lbfgs::minimise;

/// How firmly the teachers' log weights, and the classes' intercepts, are held at their start.
const WEIGHT_PENALTY: f32 = 2.0;
const INTERCEPT_PENALTY: f32 = 1.0;
/// These few numbers are well known from this many rows.
const MOST_ROWS: usize = 20_000;

/// A logarithmic opinion pool. A class's score is its log share, plus an intercept, plus each
/// teacher's weight times how far that teacher moves it from its log share.
pub(super) struct Pool {
    log_shares: Vec<f32>,
    weights: Vec<f32>,
    intercepts: Vec<f32>,
}

impl Pool {
    /// Minimises the log loss on held-out rows. Each has every teacher's log probabilities, one
    /// teacher after another, and its true class.
    pub fn fit(mut held_out: Vec<(&[f32], u32)>, class_counts: &[usize]) -> Self {
        let (classes, rows) = (
            class_counts.len(),
            class_counts.iter().sum::<usize>() as f32,
        );
        let teachers = held_out.first().map_or(0, |row| row.0.len() / classes);
        let stride = held_out.len().div_ceil(MOST_ROWS).max(1);
        held_out = held_out.into_iter().step_by(stride).collect();
        let log_share = |&count: &usize| ((count as f32 + 0.01) / rows).ln();
        let at = |point: &[f32]| Self {
            log_shares: class_counts.iter().map(log_share).collect(),
            weights: point[..teachers]
                .iter()
                .map(|log| log.exp() / teachers as f32)
                .collect(),
            intercepts: point[teachers..].to_vec(),
        };
        let penalty = |place| {
            if place < teachers {
                WEIGHT_PENALTY
            } else {
                INTERCEPT_PENALTY
            }
        };
        let curvatures = std::iter::repeat_n(0.05 * rows, teachers)
            .chain(class_counts.iter().map(|&count| 0.2 * count as f32));
        let step_size = |(place, curvature)| 1.0 / (penalty(place) + curvature / stride as f32);
        let step_sizes: Vec<f32> = curvatures.enumerate().map(step_size).collect();
        at(&minimise(
            vec![0.0; step_sizes.len()],
            &step_sizes,
            |point, slope| {
                let mut loss = 0.0;
                for (place, (value, slope)) in point.iter().zip(slope.iter_mut()).enumerate() {
                    *slope = penalty(place) * value;
                    loss += f64::from(0.5 * *slope * value);
                }
                loss + at(point).log_loss(&held_out, slope)
            },
        ))
    }

    pub fn probabilities(&self, opinions: &[f32], temperature: f32) -> Vec<f32> {
        let mut scores: Vec<f32> = self
            .log_shares
            .iter()
            .zip(&self.intercepts)
            .map(|(a, b)| a + b)
            .collect();
        for (opinion, weight) in opinions.chunks(scores.len()).zip(&self.weights) {
            for ((score, log), log_share) in scores.iter_mut().zip(opinion).zip(&self.log_shares) {
                *score += weight * (log - log_share);
            }
        }
        let highest = scores.iter().copied().fold(f32::MIN, f32::max);
        scores
            .iter_mut()
            .for_each(|score| *score = ((*score - highest) / temperature).exp());
        let total: f32 = scores.iter().sum();
        scores.iter_mut().for_each(|score| *score /= total);
        scores
    }

    /// Also adds the loss's slope along the log weights and the intercepts to `slope`.
    fn log_loss(&self, held_out: &[(&[f32], u32)], slope: &mut [f32]) -> f64 {
        let (by_teacher, by_class) = slope.split_at_mut(self.weights.len());
        let mut loss = 0.0;
        for &(opinions, class) in held_out {
            let mut errors = self.probabilities(opinions, 1.0);
            loss -= f64::from(errors[class as usize].ln());
            errors[class as usize] -= 1.0;
            by_class
                .iter_mut()
                .zip(&errors)
                .for_each(|(slope, error)| *slope += error);
            let teachers = opinions.chunks(errors.len()).zip(&self.weights);
            for (slope, (opinion, weight)) in by_teacher.iter_mut().zip(teachers) {
                let moves = opinion
                    .iter()
                    .zip(&self.log_shares)
                    .map(|(log, share)| log - share);
                *slope += weight
                    * moves
                        .zip(&errors)
                        .map(|(moved, error)| moved * error)
                        .sum::<f32>();
            }
        }
        loss
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overconfident_teacher_is_toned_down() {
        // It says 99 to 1 either way, and is right three times in four.
        let said = [[0.99_f32, 0.01], [0.01, 0.99]].map(|said| said.map(f32::ln));
        let row = |row: usize| {
            (
                &said[row % 2][..],
                u32::from((row % 2 == 1) == (row % 8 >= 2)),
            )
        };
        let pool = Pool::fit((0..4000).map(row).collect(), &[2000, 2000]);
        assert!((pool.probabilities(&said[1], 1.0)[1] - 0.75).abs() < 0.01);
    }
}
