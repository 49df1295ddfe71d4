//! Comparing answers with true classes.

use std::collections::HashSet;

use crate::{Labels, Names, Probabilities, UNKNOWN};

/// Wilson's 95% interval for the share `right / total`.
pub fn wilson(right: usize, total: usize) -> (f64, f64) {
    const Z: f64 = 1.959_963_984_540_054;
    if total == 0 {
        return (0.0, 1.0);
    }
    let (share, total) = (right as f64 / total as f64, total as f64);
    let pull = Z * Z / total;
    let centre = share + pull / 2.0;
    let reach = Z * (share * (1.0 - share) / total + pull / (4.0 * total)).sqrt();
    let bound = |value: f64| (value / (1.0 + pull)).clamp(0.0, 1.0);
    (bound(centre - reach), bound(centre + reach))
}

/// The area under the ROC curve: the chance that a positive row scores above a negative one, with
/// ties counted as half. `None` without a row of each kind.
pub fn auc(scores: impl IntoIterator<Item = (f64, bool)>) -> Option<f64> {
    let mut scores: Vec<(f64, bool)> = scores.into_iter().collect();
    scores.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut positives, mut negatives, mut ordered) = (0.0, 0.0, 0.0);
    for tied in scores.chunk_by(|a, b| a.0 == b.0) {
        let positive = tied.iter().filter(|(_, positive)| *positive).count() as f64;
        let negative = tied.len() as f64 - positive;
        ordered += positive * (negatives + negative / 2.0);
        (positives, negatives) = (positives + positive, negatives + negative);
    }
    (positives * negatives > 0.0).then(|| ordered / (positives * negatives))
}

/// One row's squared error, summed over the classes. With two classes it is halved, as is usual.
pub fn squared_error(probabilities: &[f64], class: u32) -> f64 {
    let errors = (0..).zip(probabilities);
    let sum: f64 = (errors.map(|(other, p)| (p - f64::from(other == class)).powi(2))).sum();
    if probabilities.len() == 2 {
        sum / 2.0
    } else {
        sum
    }
}

/// The Brier score: the mean [`squared_error`].
pub fn brier(probabilities: &Probabilities, truth: &[u32]) -> f64 {
    let errors = probabilities.iter().zip(truth);
    let sum: f64 = errors.map(|(row, &class)| squared_error(row, class)).sum();
    sum / truth.len().max(1) as f64
}

/// How answers compare with the truth, matched by class name. A row without a single answer
/// counts as wrong, and a row without a true class is left out.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// The true classes, then any that only the answers list.
    pub classes: Names,
    /// Rows by true class, then by answer.
    pub confusion: Vec<Vec<usize>>,
    /// Rows without a single answer, by true class.
    pub unanswered: Vec<usize>,
}

impl Evaluation {
    pub fn new(truth: &Labels, answers: &Labels) -> Self {
        // Spellings that all match one of the answers' classes are one class.
        let mut matched = HashSet::new();
        let is_new = |name: &&String| {
            answers
                .classes
                .find(name)
                .is_none_or(|code| matched.insert(code))
        };
        let classes = truth
            .classes
            .iter()
            .filter(is_new)
            .collect::<Names>()
            .union(&answers.classes);
        let mut confusion = vec![vec![0; classes.len()]; classes.len()];
        let mut unanswered = vec![0; classes.len()];
        for (class, answer) in truth
            .align(&classes)
            .into_iter()
            .zip(answers.align(&classes))
        {
            match (class, answer) {
                (UNKNOWN, _) => {}
                (_, UNKNOWN) => unanswered[class as usize] += 1,
                _ => confusion[class as usize][answer as usize] += 1,
            }
        }
        Self {
            classes,
            confusion,
            unanswered,
        }
    }

    pub fn rows(&self) -> usize {
        (0..self.classes.len())
            .map(|class| self.rows_of(class))
            .sum()
    }

    /// The number of rows that truly belong to `class`.
    pub fn rows_of(&self, class: usize) -> usize {
        self.confusion[class].iter().sum::<usize>() + self.unanswered[class]
    }

    pub fn right(&self) -> usize {
        (0..self.classes.len())
            .map(|class| self.confusion[class][class])
            .sum()
    }

    /// From 0 to 1; 0 when there are no rows.
    pub fn accuracy(&self) -> f64 {
        self.right() as f64 / self.rows().max(1) as f64
    }

    /// The 95% interval of [`Evaluation::accuracy`].
    pub fn interval(&self) -> (f64, f64) {
        wilson(self.right(), self.rows())
    }

    /// The share of a class's rows that were answered rightly, if it has any rows.
    pub fn recall(&self, class: usize) -> Option<f64> {
        let rows = self.rows_of(class);
        (rows > 0).then(|| self.confusion[class][class] as f64 / rows as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        let (low, high) = wilson(81, 263);
        assert!((low - 0.2553).abs() < 5e-5 && (high - 0.3662).abs() < 5e-5);
    }

    #[test]
    fn auc_counts_ordered_pairs_and_half_of_the_ties() {
        let scores = [(0.1, false), (0.4, true), (0.4, false), (0.8, true)];
        assert_eq!(auc(scores), Some(3.5 / 4.0));
        assert_eq!(auc([(0.5, true)]), None);
    }

    #[test]
    fn the_brier_score_of_two_classes_is_the_squared_error_of_the_risk() {
        let risks = Probabilities::new(2, vec![0.75, 0.25, 0.5, 0.5]);
        assert_eq!(brier(&risks, &[0, 1]), (0.0625 + 0.25) / 2.0);
    }

    #[test]
    fn classes_meet_by_name_and_silence_is_wrong() {
        let truth = Labels {
            classes: Names::from_iter(["yes", "no"]),
            codes: vec![0, 0, 1, 1, UNKNOWN],
        };
        let answers = Labels {
            classes: Names::from_iter(["maybe", "No", "Yes"]),
            codes: vec![2, UNKNOWN, 1, 0, 1],
        };
        let evaluation = Evaluation::new(&truth, &answers);
        assert_eq!(evaluation.confusion, [[1, 0, 0], [0, 1, 1], [0, 0, 0]]);
        assert_eq!(evaluation.unanswered, [1, 0, 0]);
        assert_eq!((evaluation.accuracy(), evaluation.recall(2)), (0.5, None));
    }
}
