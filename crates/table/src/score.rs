//! Comparing answers with true classes.

use std::collections::HashSet;

use crate::{Labels, Names, Probabilities, UNKNOWN, argmax};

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

/// The corners of the ROC curve, from (0, 0) to (1, 1): the share of negative rows and the share of
/// positive rows that reach each score. Empty without a row of each kind.
pub fn roc_curve(scores: impl IntoIterator<Item = (f64, bool)>) -> Vec<(f64, f64)> {
    let mut scores: Vec<(f64, bool)> = scores.into_iter().collect();
    scores.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut negatives, mut positives, mut corners) = (0.0, 0.0, vec![(0.0, 0.0)]);
    for tied in scores.chunk_by(|a, b| a.0 == b.0) {
        let positive = tied.iter().filter(|(_, positive)| *positive).count() as f64;
        (negatives, positives) = (
            negatives + tied.len() as f64 - positive,
            positives + positive,
        );
        corners.push((negatives, positives));
    }
    if negatives * positives == 0.0 {
        return Vec::new();
    }
    let shares = |(x, y): (f64, f64)| (x / negatives, y / positives);
    corners.into_iter().map(shares).collect()
}

/// Each row's probability of `class`, and whether the row belongs to it.
pub fn one_against_rest(
    probabilities: &Probabilities,
    truth: &[u32],
    class: u32,
) -> Vec<(f64, bool)> {
    let pair = |(row, &actual): (&[f64], &u32)| (row[class as usize], actual == class);
    probabilities.iter().zip(truth).map(pair).collect()
}

/// Each row's highest probability, and whether that class is the true one.
pub fn confidences(probabilities: &Probabilities, truth: &[u32]) -> Vec<(f64, bool)> {
    let pair = |(row, &actual): (&[f64], &u32)| {
        let best = argmax(row);
        (row[best as usize], best == actual)
    };
    probabilities.iter().zip(truth).map(pair).collect()
}

/// The mean [`auc`] of each class against the rest, over the classes that have one.
pub fn mean_auc(probabilities: &Probabilities, truth: &[u32]) -> Option<f64> {
    // Two classes have one curve, and the first's probabilities may round into false ties.
    let classes = u32::from(probabilities.classes() == 2)..probabilities.classes() as u32;
    mean(classes.filter_map(|class| auc(one_against_rest(probabilities, truth, class))))
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Some rows of about the same predicted probability: one line of a calibration table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CalibrationBin {
    /// The number of rows.
    pub rows: usize,
    /// Those for which the predicted event happened.
    pub positives: usize,
    /// Their mean predicted probability.
    pub predicted: f64,
}

impl CalibrationBin {
    /// The share of the rows for which the event happened.
    pub fn observed(&self) -> f64 {
        self.positives as f64 / self.rows.max(1) as f64
    }
}

/// Groups the rows at the quantiles of their probabilities, lowest first. Equal probabilities stay
/// together, so there may be fewer than `bins` groups.
pub fn calibration(
    scores: impl IntoIterator<Item = (f64, bool)>,
    bins: usize,
) -> Vec<CalibrationBin> {
    let mut scores: Vec<(f64, bool)> = scores.into_iter().collect();
    scores.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let Some(last) = scores.len().checked_sub(1) else {
        return Vec::new();
    };
    let edges: Vec<f64> = (1..bins).map(|bin| scores[last * bin / bins].0).collect();
    let bin_of = |score: f64| edges.partition_point(|&edge| edge < score);
    let summarise = |rows: &[(f64, bool)]| CalibrationBin {
        rows: rows.len(),
        positives: rows.iter().filter(|(_, positive)| *positive).count(),
        predicted: mean(rows.iter().map(|row| row.0)).unwrap_or_default(),
    };
    let groups = scores.chunk_by(|a, b| bin_of(a.0) == bin_of(b.0));
    groups.map(summarise).collect()
}

/// One row's squared error, summed over the classes. With two classes it is halved, as is usual.
pub fn squared_error(probabilities: &[f64], class: u32) -> f64 {
    let errors = (0..).zip(probabilities);
    let sum: f64 = (errors.map(|(other, p)| (p - f64::from(other == class)).powi(2))).sum();
    // A class that the model lacks was given no probability at all.
    let sum = sum + f64::from(class as usize >= probabilities.len());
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

/// The Brier score of giving every row each class's share of `truth`.
pub fn baseline_brier(truth: &[u32], classes: usize) -> f64 {
    let mut shares = vec![0.0; classes];
    for &class in truth {
        if let Some(share) = shares.get_mut(class as usize) {
            *share += 1.0 / truth.len() as f64;
        }
    }
    mean(truth.iter().map(|&class| squared_error(&shares, class))).unwrap_or_default()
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
    /// Compares two labellings of the same rows.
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

    /// The number of rows that have a true class.
    pub fn rows(&self) -> usize {
        (0..self.classes.len())
            .map(|class| self.rows_of(class))
            .sum()
    }

    /// The number of rows that truly belong to `class`.
    pub fn rows_of(&self, class: usize) -> usize {
        self.confusion[class].iter().sum::<usize>() + self.unanswered[class]
    }

    /// The number of right answers.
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

    /// The number of rows that were answered with `class`.
    pub fn answers_of(&self, class: usize) -> usize {
        self.confusion.iter().map(|answers| answers[class]).sum()
    }

    /// The share of the answers of `class` that were right, if there were any.
    pub fn precision(&self, class: usize) -> Option<f64> {
        let answers = self.answers_of(class);
        (answers > 0).then(|| self.confusion[class][class] as f64 / answers as f64)
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        mean((0..self.classes.len()).filter_map(|class| self.recall(class))).unwrap_or_default()
    }

    /// The class with the most rows, and the accuracy of always giving it.
    pub fn baseline(&self) -> (usize, f64) {
        let rows = || (0..self.classes.len()).map(|class| self.rows_of(class));
        let share = rows().max().unwrap_or(0) as f64 / self.rows().max(1) as f64;
        (argmax(rows()) as usize, share)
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
        assert_eq!(
            [1, 2].map(|class| evaluation.precision(class)),
            [Some(1.0), Some(0.0)]
        );
        assert_eq!(
            (evaluation.balanced_accuracy(), evaluation.baseline()),
            (0.5, (0, 0.5))
        );
    }

    #[test]
    fn tied_scores_make_one_corner_and_share_a_bin() {
        let scores = [(0.25, false), (0.5, true), (0.5, false), (0.75, true)];
        assert_eq!(
            roc_curve(scores),
            [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]
        );
        let line = |bin: &CalibrationBin| (bin.rows, bin.predicted, bin.observed());
        let table: Vec<_> = calibration(scores, 4).iter().map(line).collect();
        assert_eq!(table, [(1, 0.25, 0.0), (2, 0.5, 0.5), (1, 0.75, 1.0)]);
    }
}
