//! Collapsing, pessimistic pruning and subtree raising.

use super::{Draft, errors, reaches};
use crate::counting::{Case, Present, class_weights};
use crate::tree::EPSILON;
use crate::tree::grow::Router;

const CONFIDENCE: f64 = 0.25;
/// The normal quantile at `1 - CONFIDENCE`.
const Z: f64 = 0.674_489_750_196_081_6;
/// A simpler tree is preferred even when it is estimated to make this many more errors.
const SLACK: f64 = 0.1;

/// Removes the subtrees that make no fewer training errors than a leaf would.
pub(super) fn collapse(node: &mut Draft) {
    if sum_over_leaves(node, errors) >= errors(&node.present.weights) - 1e-3 {
        node.make_leaf();
    }
    node.children
        .iter_mut()
        .for_each(|(_, child)| collapse(child));
}

fn sum_over_leaves(node: &Draft, measure: fn(&[f64]) -> f64) -> f64 {
    match node.split {
        None => measure(&node.present.weights),
        Some(_) => (node.children.iter())
            .map(|(_, child)| sum_over_leaves(child, measure))
            .sum(),
    }
}

/// Prunes a subtree for the cases that now reach it, and estimates its errors.
pub(super) fn prune(node: &mut Draft, router: &mut Router, cases: &mut [Case], classes: usize) {
    let weights = class_weights(cases, classes);
    let as_leaf = estimate(&weights);
    let occurring = (0..).zip(weights).filter(|(_, weight)| *weight > 0.0);
    (node.present.classes, node.present.weights) = occurring.unzip();
    while let Some(split) = &node.split {
        let mut earlier = std::mem::take(&mut node.children).into_iter().peekable();
        let mut as_tree = 0.0;
        router.route(split, cases, |router, branch, cases| {
            while earlier.next_if(|(taken, _)| *taken < branch).is_some() {}
            let mut child = match earlier.next_if(|(taken, _)| *taken == branch) {
                Some((_, child)) => child,
                None => Draft::leaf(Present::narrow(&mut [], &[])),
            };
            prune(&mut child, router, cases, classes);
            as_tree += child.estimate;
            node.children.push((branch, child));
        });
        let Some(heaviest) = heaviest(node) else {
            break;
        };
        let (branch, child) = &node.children[heaviest];
        // Only unknown values make the way of one case depend on the others.
        let raised = if router.has_unknowns() {
            estimate_for(child, OwnCases::Replaced, router, cases, classes)
        } else {
            let others = &mut router.outside(split, *branch, cases);
            estimate_for(child, OwnCases::Kept, router, others, classes)
        };
        if reaches(as_tree + SLACK, as_leaf) && reaches(raised + SLACK, as_leaf) {
            break;
        }
        if !reaches(as_tree + SLACK, raised) {
            node.estimate = as_tree;
            return;
        }
        let (_, child) = node.children.swap_remove(heaviest);
        (node.split, node.children) = (child.split, child.children);
    }
    node.make_leaf();
    node.estimate = as_leaf;
}

/// The last child wins a tie.
fn heaviest(node: &Draft) -> Option<usize> {
    let (mut best, mut most) = (None, 0.0);
    for (at, (_, child)) in node.children.iter().enumerate() {
        if reaches(child.present.total(), most) {
            (best, most) = (Some(at), child.present.total());
        }
    }
    best
}

/// What becomes of a subtree's own cases when it gets others.
#[derive(Clone, Copy, PartialEq)]
enum OwnCases {
    Replaced,
    Kept,
}

/// The estimated errors of a pruned subtree, were it to get these cases.
fn estimate_for(
    node: &Draft,
    own: OwnCases,
    router: &mut Router,
    cases: &mut [Case],
    classes: usize,
) -> f64 {
    let own_estimate = |node: &Draft| {
        if own == OwnCases::Kept {
            node.estimate
        } else {
            0.0
        }
    };
    let Some(split) = &node.split else {
        let mut weights = class_weights(cases, classes);
        if own == OwnCases::Kept {
            for (&class, weight) in node.present.classes.iter().zip(&node.present.weights) {
                weights[class as usize] += weight;
            }
        }
        return estimate(&weights);
    };
    let mut sum = own_estimate(node);
    router.route(split, cases, |router, branch, cases| {
        sum += match node.children.binary_search_by_key(&branch, |child| child.0) {
            Ok(at) => {
                let child = &node.children[at].1;
                estimate_for(child, own, router, cases, classes) - own_estimate(child)
            }
            Err(_) => estimate(&class_weights(cases, classes)),
        };
    });
    sum
}

fn estimate(weights: &[f64]) -> f64 {
    let (total, errors) = (weights.iter().sum(), errors(weights));
    if total < EPSILON {
        0.0
    } else {
        errors + extra_errors(total, errors)
    }
}

/// How far the upper confidence limit lies above `e` errors in `n` cases.
fn extra_errors(n: f64, e: f64) -> f64 {
    if e < 1.0 {
        let base = n * (1.0 - CONFIDENCE.powf(1.0 / n));
        return if e == 0.0 {
            base
        } else {
            base + e * (extra_errors(n, 1.0) - base)
        };
    }
    if e + 0.5 >= n {
        return (n - e).max(0.0);
    }
    let rate = (e + 0.5) / n;
    let spread = Z * (rate / n - rate * rate / n + Z * Z / (4.0 * n * n)).sqrt();
    n * (rate + Z * Z / (2.0 * n) + spread) / (1.0 + Z * Z / n) - e
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_errors_match_weka() {
        for (n, e, expected) in [
            (1.0, 0.0, 0.75),
            (6.0, 0.0, 1.237_796_844),
            (2.0, 1.0, 0.791_493_043),
            (16.0, 1.0, 1.475_714_632),
            (14.0, 5.0, 1.761_119_807),
            (4.0, 0.5, 1.171_781_996),
        ] {
            assert!((extra_errors(n, e) - expected).abs() < 1e-8, "U({n}, {e})");
        }
    }
}
