//! Distillation: fitting the model that the user keeps to soft targets.

use learners::boosted::Boosted;
use learners::points::{self, PointScore};
use learners::scorecard::{self, Scorecard};
use learners::{Binned, Body, SoftTargets, distilled};
use table::{Probabilities, Table};

use super::surrogate::{boosting, promising_columns};
use crate::{Settings, Student};

/// The ridge penalty of a scorecard of many classes, as a share of the targets' weight.
const PENALTY: f32 = 5e-5;

/// Rows, and what a student should say about them.
pub struct Examples {
    pub rows: Table,
    pub targets: SoftTargets,
}

/// A proper score: the loss of giving these probabilities to a row of this class.
pub type Loss = fn(&[f64], u32) -> f64;

/// Unlike the squared error, it tells a risk of 1% from one of 5%.
pub fn log_loss(probabilities: &[f64], class: u32) -> f64 {
    const LEAST: f64 = 1e-3;
    -probabilities[class as usize].max(LEAST).ln()
}

/// A readable model, its leaves or lines, and its loss.
struct Candidate<T> {
    body: T,
    rules: usize,
    loss: f64,
}

/// The model of the kind that `settings` ask for. If they leave that open, the candidates are
/// judged by their `loss` on `validation`. A point score counts the risk of `class`.
pub fn distil(
    training: &Examples,
    (validation, loss): (&Examples, Loss),
    class: Option<u32>,
    settings: &Settings,
) -> Body {
    let Examples { rows, targets } = training;
    if settings.student == Student::Boosted {
        return Body::Boosted(Boosted::fit_soft(rows, targets, &boosting(targets), 0));
    }
    let binned = Binned::new(rows);
    let columns = promising_columns(&binned, || targets);
    let tree = || {
        let params = distilled::Params {
            max_leaves: settings.max_rules,
            leaf_cost: settings.params.leaf_cost,
        };
        let tree = distilled::fit_among(&binned, &columns, targets, &params);
        (tree.leaf_count(), Body::Tree(tree))
    };
    let scorecard = || scorecard(training, &columns, class, settings);
    match settings.student {
        Student::Tree => tree().1,
        Student::Scorecard => scorecard().1,
        _ => {
            let judged = |(rules, body): (usize, Body)| {
                let answers = body.probabilities(&validation.rows, targets.classes());
                let loss = expected(loss, answers.iter(), &validation.targets);
                Candidate { body, rules, loss }
            };
            let (scorecard, tree) = rayon::join(|| judged(scorecard()), || judged(tree()));
            let without_model = without_model(loss, &validation.targets);
            smaller_if_good(scorecard, tree, without_model, settings.params.tolerance)
        }
    }
}

/// Whole-number points on these `columns` for two classes, and otherwise a multinomial regression;
/// with its lines.
fn scorecard(
    training: &Examples,
    columns: &[usize],
    class: Option<u32>,
    settings: &Settings,
) -> (usize, Body) {
    let Examples { rows, targets } = training;
    if targets.classes() == 2 {
        let own = targets_as_probabilities(targets);
        let removable = without_model(log_loss, targets) - expected(log_loss, own.iter(), targets);
        let params = points::Params {
            max_lines: settings.max_rules,
            line_cost: settings.params.line_cost * removable.max(0.0),
            class,
            ..Default::default()
        };
        let rows = rows.select(|column| columns.binary_search(&column).is_ok());
        let mut score = PointScore::fit_soft(&rows, targets, &params);
        for line in &mut score.lines {
            line.condition.column = columns[line.condition.column];
        }
        return (score.lines.len(), Body::Points(score));
    }
    let params = scorecard::Params {
        penalty: PENALTY * targets.weight(),
        max_lines: settings.max_rules,
    };
    let scorecard = Scorecard::fit_soft(rows, targets, &params);
    (scorecard.terms.len(), Body::Scorecard(scorecard))
}

/// The candidate with fewer rules, unless it loses more than `tolerance` of what the other
/// explains. The first counts as the smaller in a tie.
fn smaller_if_good<T>(
    first: Candidate<T>,
    second: Candidate<T>,
    without_model: f64,
    tolerance: f64,
) -> T {
    let (smaller, larger) = match first.rules <= second.rules {
        true => (first, second),
        false => (second, first),
    };
    let allowed = larger.loss + tolerance * (without_model - larger.loss).max(0.0);
    if smaller.loss <= allowed {
        smaller.body
    } else {
        larger.body
    }
}

/// The loss of one answer for each row, summed over the targets' weights.
fn expected<'a>(
    loss: Loss,
    answers: impl Iterator<Item = &'a [f64]>,
    targets: &SoftTargets,
) -> f64 {
    // Skipping the classes of next to no weight keeps this linear in the classes.
    const NEGLIGIBLE: f32 = 1e-4;
    let of_row = |(row, answer): (usize, &[f64])| -> f64 {
        let likely = (0..)
            .zip(targets.row(row))
            .filter(|(_, weight)| **weight > NEGLIGIBLE);
        likely
            .map(|(class, &weight)| f64::from(weight) * loss(answer, class))
            .sum()
    };
    (0..targets.rows()).zip(answers).map(of_row).sum()
}

/// The loss of giving every row the classes' shares.
fn without_model(loss: Loss, targets: &SoftTargets) -> f64 {
    let weights = targets.class_weights().into_iter().map(f64::from);
    let shares = Probabilities::from_weights(targets.classes(), weights.collect());
    expected(loss, std::iter::repeat(shares.row(0)), targets)
}

fn targets_as_probabilities(targets: &SoftTargets) -> Probabilities {
    let weights = (0..targets.rows()).flat_map(|row| targets.row(row));
    Probabilities::from_weights(
        targets.classes(),
        weights.map(|&it| f64::from(it)).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smaller_model_wins_within_the_tolerance() {
        // The larger explains 100, so a tolerance of 2% allows a loss of 12.
        let candidate = |rules, loss| Candidate {
            body: rules,
            rules,
            loss,
        };
        let winner =
            |tolerance| smaller_if_good(candidate(60, 10.0), candidate(9, 11.5), 110.0, tolerance);
        assert_eq!((winner(0.02), winner(0.01)), (9, 60));
    }

    #[test]
    fn a_loss_counts_each_class_by_its_weight() {
        let mut targets = SoftTargets::new(2);
        targets.push([3.0, 1.0]);
        let by_hand = -3.0 * 0.75_f64.ln() - 0.25_f64.ln();
        assert!((without_model(log_loss, &targets) - by_hand).abs() < 1e-12);
    }
}
