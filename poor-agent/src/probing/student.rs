//! Distillation: fitting the model that the user keeps to soft targets.

use learners::boosted::Boosted;
use learners::points::{self, PointScore};
use learners::scorecard::{self, Scorecard};
use learners::{Binned, Body, SoftTargets, distilled};
use table::{Probabilities, Table};

use super::surrogate::boosting;
use crate::{Settings, Student};

/// A readable model, its leaves or lines, and its squared error on the targets.
struct Candidate<T> {
    body: T,
    rules: usize,
    error: f64,
}

/// The model of the kind that `settings` ask for. A point score counts the risk of `class`.
pub fn distil(
    rows: &Table,
    targets: &SoftTargets,
    class: Option<u32>,
    settings: &Settings,
) -> Body {
    let (params, binned) = (&settings.params, Binned::new(rows));
    let weight = targets.weight().max(f32::MIN_POSITIVE);
    let shares = targets.class_weights().into_iter().map(f64::from);
    let shares = Probabilities::from_weights(targets.classes(), shares.collect());
    let without_model = squared_error(std::iter::repeat(shares.row(0)), targets);
    let candidate = |body: Body, rules| Candidate {
        error: squared_error(body.probabilities(rows, targets.classes()).iter(), targets),
        body,
        rules,
    };
    let tree = || {
        let params = distilled::Params {
            max_leaves: settings.max_rules,
            leaf_cost: params.x("leafcost", 0.0005) as _,
        };
        let tree = distilled::fit(&binned, targets, &params);
        let leaves = tree.leaf_count();
        vec![candidate(Body::Tree(tree), leaves)]
    };
    let scorecards = || {
        if targets.classes() == 2 {
            let params = points::Params {
                max_lines: settings.max_rules,
                max_points: params.x("pts", 9.0) as u8,
                line_cost: params.x("linecost", 0.002) * without_model
                    / (4.0 * shares.row(0)[0] * shares.row(0)[1]).max(1e-6),
                class,
                ..Default::default()
            };
            let score = PointScore::fit_soft(rows, targets, &params);
            let lines = score.lines.len();
            return vec![candidate(Body::Points(score), lines)];
        }
        let params = scorecard::Params {
            penalty: params.x("spen", 0.00005) as f32 * weight,
            max_lines: settings.max_rules,
        };
        let scorecard = Scorecard::fit_soft(rows, targets, &params);
        let lines = scorecard.terms.len();
        vec![candidate(Body::Scorecard(scorecard), lines)]
    };
    let boosted = || {
        Body::Boosted(Boosted::fit_binned(
            &binned,
            targets,
            &boosting(targets.classes(), params),
            0,
        ))
    };
    let candidates = match settings.student {
        Student::Boosted => Vec::new(),
        Student::Tree => tree(),
        Student::Scorecard => scorecards(),
        Student::Auto => {
            let (mut scorecards, tree): (Vec<_>, _) = rayon::join(scorecards, tree);
            scorecards.extend(tree);
            scorecards
        }
    };
    smallest_good(candidates, without_model, params.tolerance).unwrap_or_else(boosted)
}

/// The candidate with the fewest rules among those that lose at most `tolerance` of what the best
/// one explains. The first wins a tie.
fn smallest_good<T>(
    candidates: Vec<Candidate<T>>,
    without_model: f64,
    tolerance: f64,
) -> Option<T> {
    let best = candidates
        .iter()
        .map(|it| it.error)
        .fold(f64::MAX, f64::min);
    let allowed = best + tolerance * (without_model - best).max(0.0);
    let good = candidates.into_iter().filter(|it| it.error <= allowed);
    good.min_by_key(|it| it.rules).map(|it| it.body)
}

/// The Brier score against soft targets, summed with their weights.
fn squared_error<'a>(answers: impl Iterator<Item = &'a [f64]>, targets: &SoftTargets) -> f64 {
    let of_row = |(row, answer): (usize, &[f64])| {
        let weights = targets.row(row).iter().map(|&weight| f64::from(weight));
        let total = weights.clone().sum::<f64>().max(f64::MIN_POSITIVE);
        let errors = weights
            .zip(answer)
            .map(|(weight, p)| (weight / total - p).powi(2));
        total * errors.sum::<f64>()
    };
    (0..targets.rows()).zip(answers).map(of_row).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_model_within_the_tolerance_wins() {
        // The best explains 100, so a tolerance of 2% allows an error of 12.
        let path = [(3, 40.0), (9, 11.5), (20, 10.5), (60, 10.0)];
        let candidates = || {
            path.map(|(rules, error)| Candidate {
                body: rules,
                rules,
                error,
            })
            .into()
        };
        assert_eq!(smallest_good(candidates(), 110.0, 0.02), Some(9));
        assert_eq!(smallest_good(candidates(), 110.0, 0.0), Some(60));
    }

    #[test]
    fn the_squared_error_counts_each_row_by_its_weight() {
        let mut targets = SoftTargets::new(2);
        targets.push([3.0, 1.0]);
        assert_eq!(
            squared_error([[0.25, 0.75].as_slice()].into_iter(), &targets),
            2.0
        );
    }
}
