//! Models as SQL, Python and Graphviz text.
//!
//! The SQL and the Python stand alone. They read cells as the model's own table was read, give its
//! probabilities, and follow its rule. Names reach them only as quoted literals, never in comments.

mod dot;
mod python;
mod sql;

use learners::Body;
use learners::boosted::Boosted;
use learners::points::PointScore;
use learners::rules::{Check, Condition, Theory};
use learners::scorecard::Scorecard;
use learners::tree::{EPSILON, Split, Test, Tree, Unknowns};
use learners::voting::Committee;
use table::Kind;

use crate::{Decision, Model};
pub use dot::dot;
pub use python::python;
pub use sql::{Dialect, SqlOptions, sql};

/// Why a model cannot be written in some form.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum NotExportable {
    /// The model is of the named kind, which has no rules to write down.
    #[error("a model of kind {0} cannot be exported")]
    Kind(&'static str),
    /// The model is of boosted trees.
    #[error("boosted trees are too many to draw")]
    TooLargeToDraw,
}

/// The bodies that can be written as a program.
#[derive(Clone, Copy)]
enum Exportable<'a> {
    Tree(&'a Tree),
    Theory(&'a Theory),
    Committee(&'a Committee),
    Scorecard(&'a Scorecard),
    Points(&'a PointScore),
    Boosted(&'a Boosted),
}

fn exportable(model: &Model) -> Result<Exportable<'_>, NotExportable> {
    Ok(match model.body() {
        Body::Tree(tree) => Exportable::Tree(tree),
        Body::Theory(theory) => Exportable::Theory(theory),
        Body::Committee(committee) => Exportable::Committee(committee),
        Body::Scorecard(scorecard) => Exportable::Scorecard(scorecard),
        Body::Points(score) => Exportable::Points(score),
        Body::Boosted(boosted) => Exportable::Boosted(boosted),
        other => return Err(NotExportable::Kind(other.kind())),
    })
}

impl Exportable<'_> {
    /// Whether a row gets an answer only if exactly one class is proposed for it.
    fn may_abstain(self) -> bool {
        matches!(self, Self::Theory(_) | Self::Committee(_))
    }

    /// How close two classes must be for the first to win, as the model itself judges that.
    fn tie(self, decision: &Decision) -> f64 {
        match (self, decision) {
            // Another program adds in an order of its own, which can part sums that are equal.
            (Self::Scorecard(_) | Self::Boosted(_), Decision::MostProbable) => 1e-12,
            _ => EPSILON,
        }
    }

    /// Each number that a column is compared with, beside that column.
    fn thresholds(self) -> Vec<(usize, f64)> {
        let of_split = |split: &Split| match split.test {
            Test::AtMost(threshold) => Some((split.column, threshold)),
            _ => None,
        };
        let of_condition = |condition: &Condition| match condition.check {
            Check::AtMost(bound) | Check::Above(bound) => Some((condition.column, bound)),
            _ => None,
        };
        let of_theory = |theory: &Theory| -> Vec<_> {
            let conditions = theory.rules.iter().flat_map(|rule| &rule.conditions);
            conditions.filter_map(of_condition).collect()
        };
        match self {
            Self::Tree(tree) => (tree.nodes().iter())
                .filter_map(|node| of_split(node.split.as_ref()?))
                .collect(),
            Self::Theory(theory) => of_theory(theory),
            Self::Committee(committee) => committee.theories().flat_map(of_theory).collect(),
            Self::Scorecard(_) => Vec::new(),
            Self::Points(score) => (score.lines.iter())
                .filter_map(|line| of_condition(&line.condition))
                .collect(),
            Self::Boosted(boosted) => {
                let nodes = boosted.trees().iter().flat_map(|tree| &tree.nodes);
                nodes
                    .filter_map(|node| of_split(&node.fork.as_ref()?.split))
                    .collect()
            }
        }
    }
}

/// By column, each widened number that is across a threshold from its decimal, and that decimal.
///
/// The single-precision number 0.1 is 0.1 in a Parquet file, but 0.10000000149 once SQLite or pandas
/// has widened it, which would put it on the wrong side of a threshold of 0.1.
fn widened_thresholds(model: &Model, body: Exportable) -> Vec<Vec<(f64, f64)>> {
    let mut by_column = vec![Vec::new(); model.schema().len()];
    for (column, threshold) in body.thresholds() {
        let single = threshold as f32;
        let pair = (
            f64::from(single),
            single.to_string().parse().unwrap_or(threshold),
        );
        if model.schema().fields()[column].kind == Kind::Numeric
            && pair.0 != threshold
            && (pair.0 > threshold) != (pair.1 > threshold)
            && !by_column[column].contains(&pair)
        {
            by_column[column].push(pair);
        }
    }
    by_column
}

/// For each node, the part of a row that comes to it when its parent spreads an unknown value.
fn spread_shares(tree: &Tree) -> Vec<f64> {
    let nodes = tree.nodes();
    let mut shares = vec![0.0; nodes.len()];
    for parent in nodes {
        let spreads =
            (parent.split.as_ref()).is_some_and(|split| split.unknowns == Unknowns::Spread);
        for &child in &parent.children {
            if spreads && nodes[child].weight() >= EPSILON {
                shares[child] = nodes[child].weight() / parent.weight().max(EPSILON);
            }
        }
    }
    shares
}

/// The classes that have a share, each with its position.
fn present(shares: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    let each = shares.iter().copied().enumerate();
    each.filter(|&(_, share)| share > 0.0)
}

fn category(model: &Model, column: usize, code: u32) -> &str {
    let categories = model.schema().fields()[column].categories();
    categories
        .and_then(|names| names.name(code))
        .unwrap_or_default()
}

fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

/// Each part on an indented line, with `ending` between them.
fn lines(parts: impl IntoIterator<Item = String>, indent: usize, ending: &str) -> String {
    let margin = " ".repeat(indent);
    join(
        parts.into_iter().map(|part| format!("{margin}{part}")),
        &format!("{ending}\n"),
    )
}
