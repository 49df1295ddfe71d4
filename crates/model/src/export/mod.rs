//! Models as SQL, Python and Graphviz text.
//!
//! The SQL and the Python stand alone and give the model's own answers, for unknown values and
//! unseen categories too. Names reach them only as quoted literals, never in comments.

mod dot;
mod python;
mod sql;

use crate::Model;
use learners::Body;
use learners::rules::Theory;
use learners::scorecard::Scorecard;
use learners::tree::{EPSILON, Tree, Unknowns};
use learners::voting::Committee;

pub use dot::dot;
pub use python::python;
pub use sql::{Dialect, sql};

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

enum Exportable<'a> {
    Tree(&'a Tree),
    Theory(&'a Theory),
    Committee(&'a Committee),
    Scorecard(&'a Scorecard),
}

fn exportable(model: &Model) -> Result<Exportable<'_>, NotExportable> {
    match model.body() {
        Body::Tree(tree) => Ok(Exportable::Tree(tree)),
        Body::Theory(theory) => Ok(Exportable::Theory(theory)),
        Body::Committee(committee) => Ok(Exportable::Committee(committee)),
        Body::Scorecard(scorecard) => Ok(Exportable::Scorecard(scorecard)),
        other => Err(NotExportable::Kind(other.kind())),
    }
}

/// What a tree node means to a row that an unknown value has spread over several branches.
#[derive(Clone, Default)]
struct Spreading {
    /// The part of such a row that comes here from the parent, if the parent spreads unknowns.
    share: f64,
    /// At a leaf, each class that has cases and its part of them.
    frequencies: Vec<(usize, f64)>,
}

fn spreading(tree: &Tree) -> Vec<Spreading> {
    let nodes = tree.nodes();
    let mut spreading = vec![Spreading::default(); nodes.len()];
    for parent in nodes {
        let spreads = parent
            .split
            .as_ref()
            .is_some_and(|split| split.unknowns == Unknowns::Spread);
        for &child in &parent.children {
            let has_cases = nodes[child].weight() >= EPSILON;
            if spreads && has_cases {
                spreading[child].share = nodes[child].weight() / parent.weight().max(EPSILON);
            }
            if nodes[child].split.is_none() {
                let node = if has_cases { &nodes[child] } else { parent };
                let total = node.weight().max(EPSILON);
                let frequencies = node.weights.iter().map(|weight| weight / total).enumerate();
                spreading[child].frequencies =
                    frequencies.filter(|&(_, part)| part > 0.0).collect();
            }
        }
    }
    spreading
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
