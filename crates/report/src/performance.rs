//! How a model does on cases that it did not learn from.

use table::score::{self, CalibrationBin, Evaluation, wilson};
use table::{Labels, Probabilities};

use crate::blocks::{Cell, Grid, Mark, Plot};
use crate::{Block, Section, percent};

/// A calibration plot has a point for about this many cases, and at most ten points.
const CASES_IN_A_POINT: usize = 20;

/// The rates at the model's rule, and plots of its probabilities.
///
/// All are of the same rows and in the same classes. `positive` is the class whose risk matters,
/// if there is one.
pub fn section(
    truth: &Labels,
    answers: &Labels,
    probabilities: &Probabilities,
    positive: Option<usize>,
) -> Section {
    let evaluation = Evaluation::new(truth, answers);
    let Some(class) = positive else {
        let confidences = score::confidences(probabilities, &truth.codes);
        let plot = calibration("Probability of the likeliest class", confidences);
        return Section::new(
            "Class by class",
            [by_class(&evaluation), Block::Plots(vec![plot])],
        );
    };
    let name = &truth.classes[class];
    let scores = score::one_against_rest(probabilities, &truth.codes, class as u32);
    let counts = Counts::new(&evaluation, class);
    let plots = [
        roc(&scores, &counts),
        Some(calibration(&format!("Predicted risk of {name}"), scores)),
    ];
    let note = "The ROC curve shows what every other threshold on the risk would find, and the dot \
                is the model's own rule. In the calibration plot, points on the diagonal mean that \
                the risks can be taken at face value; the lines are 95% intervals.";
    let blocks = [
        Block::Grid(counts.rates(name)),
        Block::Plots(plots.into_iter().flatten().collect()),
        Block::Note(note.to_owned()),
    ];
    Section::new(format!("Finding “{name}”"), blocks).in_terminal()
}

/// One class against the rest. Each pair is the right answers and all the cases of its kind.
#[derive(Debug, PartialEq)]
struct Counts {
    sensitivity: (usize, usize),
    specificity: (usize, usize),
    positive_predictive: (usize, usize),
    negative_predictive: (usize, usize),
}

impl Counts {
    /// A case without an answer counts against sensitivity or specificity.
    fn new(evaluation: &Evaluation, class: usize) -> Self {
        let others = || (0..evaluation.classes.len()).filter(|&other| other != class);
        let cleared = |truth: usize| {
            others()
                .map(|answer| evaluation.confusion[truth][answer])
                .sum::<usize>()
        };
        let (found, rightly_cleared) = (
            evaluation.confusion[class][class],
            others().map(cleared).sum(),
        );
        Self {
            sensitivity: (found, evaluation.rows_of(class)),
            specificity: (
                rightly_cleared,
                evaluation.rows() - evaluation.rows_of(class),
            ),
            positive_predictive: (found, evaluation.answers_of(class)),
            negative_predictive: (rightly_cleared, rightly_cleared + cleared(class)),
        }
    }

    fn rates(&self, class: &str) -> Grid {
        let row = |(name, (right, all)): (&str, (usize, usize))| {
            let (low, high) = wilson(right, all);
            let interval = format!("{:.0}% to {:.0}%", 100.0 * low, 100.0 * high);
            let cases = format!("{right} of {all}");
            vec![
                Cell::words(name),
                share((right, all)),
                Cell::figure(cases),
                Cell::figure(interval),
            ]
        };
        let rows = [
            ("Sensitivity", self.sensitivity),
            ("Specificity", self.specificity),
            ("Positive predictive value", self.positive_predictive),
            ("Negative predictive value", self.negative_predictive),
        ];
        let title = format!("Finding {class}, at the model's rule");
        Grid::new([&title, "Estimate", "Cases", "95% interval"], rows.map(row))
    }
}

fn ratio((right, all): (usize, usize)) -> Option<f64> {
    (all > 0).then(|| right as f64 / all as f64)
}

fn share(counts: (usize, usize)) -> Cell {
    Cell::figure(ratio(counts).map_or("–".to_owned(), percent))
}

fn by_class(evaluation: &Evaluation) -> Block {
    let row = |(class, name): (usize, &String)| {
        let counts = Counts::new(evaluation, class);
        let rates = [
            counts.sensitivity,
            counts.specificity,
            counts.positive_predictive,
            counts.negative_predictive,
        ];
        let opening = [Cell::words(name), Cell::figure(evaluation.rows_of(class))];
        opening.into_iter().chain(rates.map(share)).collect()
    };
    let header = [
        "Class",
        "Cases",
        "Sensitivity",
        "Specificity",
        "Positive predictive value",
        "Negative predictive value",
    ];
    Block::Grid(Grid::new(
        header,
        evaluation.classes.iter().enumerate().map(row),
    ))
}

fn roc(scores: &[(f64, bool)], counts: &Counts) -> Option<Plot> {
    let auc = score::auc(scores.iter().copied())?;
    let rule = Mark {
        x: 1.0 - ratio(counts.specificity)?,
        y: ratio(counts.sensitivity)?,
        interval: None,
    };
    Some(Plot {
        title: format!("ROC curve (AUC {auc:.2})"),
        across: "1 − specificity".to_owned(),
        up: "Sensitivity".to_owned(),
        reach: 1.0,
        line: score::roc_curve(scores.iter().copied()),
        marks: vec![rule],
    })
}

fn calibration(across: &str, scores: Vec<(f64, bool)>) -> Plot {
    let bins = (scores.len() / CASES_IN_A_POINT).clamp(2, 10);
    let mark = |bin: &CalibrationBin| Mark {
        x: bin.predicted,
        y: bin.observed(),
        interval: Some(wilson(bin.positives, bin.rows)),
    };
    let marks: Vec<Mark> = score::calibration(scores, bins).iter().map(mark).collect();
    let highest = marks
        .iter()
        .map(|mark| mark.x.max(mark.y))
        .fold(0.0, f64::max);
    Plot {
        title: "Calibration".to_owned(),
        across: across.to_owned(),
        up: "Observed share".to_owned(),
        // The risks of a rare outcome would otherwise crowd into one corner.
        reach: [0.25, 0.5]
            .into_iter()
            .find(|&reach| highest < 0.9 * reach)
            .unwrap_or(1.0),
        line: marks.iter().map(|mark| (mark.x, mark.y)).collect(),
        marks,
    }
}

#[cfg(test)]
mod tests {
    use table::{Names, UNKNOWN};

    use super::*;

    #[test]
    fn the_four_rates_of_a_table_worked_by_hand() {
        let labels = |codes: &[u32]| Labels {
            classes: Names::from_iter(["no", "yes"]),
            codes: codes.to_vec(),
        };
        let truth = labels(&[1, 1, 1, 0, 0, 0, 0, 0, 0, 0]);
        let answers = labels(&[1, 1, 0, 1, 1, 0, 0, 0, 0, UNKNOWN]);
        let expected = Counts {
            sensitivity: (2, 3),
            specificity: (4, 7),
            positive_predictive: (2, 4),
            negative_predictive: (4, 5),
        };
        assert_eq!(Counts::new(&Evaluation::new(&truth, &answers), 1), expected);
    }
}
