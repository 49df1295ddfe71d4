//! Class probabilities, and the one rule for picking the highest of some values.

/// The position of the highest value. The first wins a tie, and no values give 0.
pub fn argmax<T: PartialOrd>(values: impl IntoIterator<Item = T>) -> u32 {
    let mut best: Option<(u32, T)> = None;
    for (position, value) in (0..).zip(values) {
        if best.as_ref().is_none_or(|(_, highest)| value > *highest) {
            best = Some((position, value));
        }
    }
    best.map_or(0, |(position, _)| position)
}

/// For each row, a probability for each class, in the order of the model's classes.
#[derive(Debug, Clone, PartialEq)]
pub struct Probabilities {
    classes: usize,
    values: Vec<f64>,
}

impl Probabilities {
    /// Takes the rows one after another. Each must already sum to 1.
    pub fn new(classes: usize, values: Vec<f64>) -> Self {
        Self {
            classes: classes.max(1),
            values,
        }
    }

    /// Scales each row of votes or weights to sum to 1. A row of zeros becomes uniform.
    pub fn from_weights(classes: usize, weights: Vec<f64>) -> Self {
        let mut all = Self::new(classes, weights);
        for row in all.values.chunks_mut(all.classes) {
            let total: f64 = row.iter().sum();
            if total > 0.0 {
                row.iter_mut().for_each(|weight| *weight /= total);
            } else {
                row.fill(1.0 / row.len() as f64);
            }
        }
        all
    }

    /// The softmax of each row of scores.
    pub fn from_scores(classes: usize, mut scores: Vec<f64>) -> Self {
        for row in scores.chunks_mut(classes.max(1)) {
            let highest = row.iter().copied().fold(f64::MIN, f64::max);
            row.iter_mut()
                .for_each(|score| *score = (*score - highest).exp());
        }
        Self::from_weights(classes, scores)
    }

    /// Certainty in each row's class. A row without one is uniform.
    pub fn from_codes(classes: usize, codes: &[u32]) -> Self {
        let row = |&code: &u32| (0..classes as u32).map(move |class| f64::from(class == code));
        Self::from_weights(classes, codes.iter().flat_map(row).collect())
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.classes
    }

    /// One row's probabilities.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.classes..][..self.classes]
    }

    /// Each row in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.values.chunks_exact(self.classes)
    }

    /// Each row's probability of one class.
    pub fn of_class(&self, class: usize) -> Vec<f64> {
        self.iter().map(|row| row[class]).collect()
    }

    /// Each row's most probable class.
    pub fn most_probable(&self) -> Vec<u32> {
        self.iter().map(argmax).collect()
    }

    /// The rows one after another.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_highest_wins() {
        assert_eq!(argmax([1, 3, 3, 2]), 1);
        assert_eq!(argmax::<u8>([]), 0);
    }

    #[test]
    fn rows_sum_to_one() {
        let votes = Probabilities::from_weights(2, vec![1.0, 3.0, 0.0, 0.0]);
        assert_eq!(votes.into_values(), [0.25, 0.75, 0.5, 0.5]);
        let scores = Probabilities::from_scores(2, vec![900.0, 900.0 + 3.0_f64.ln()]);
        assert!((scores.row(0)[1] - 0.75).abs() < 1e-12);
    }
}
