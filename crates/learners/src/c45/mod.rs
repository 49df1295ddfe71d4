//! C4.5 (Quinlan), with the defaults, tolerances and tie rules of Weka's J48.
//!
//! J48 never cuts between numbers less than 1e-5 apart. That depends on their unit, so it is left out.

mod choose;
mod prune;

use table::{Dataset, Schema};

use crate::counting::{Case, Present, Ranked};
use crate::tree::grow::{Router, Strategy, grow};
use crate::tree::{EPSILON, Node, Split, Tree, first_maximum};
use choose::Chooser;

/// The least weight that at least two branches of a split must have.
const MIN_LEAF: f64 = 2.0;

/// Grows and prunes a tree.
pub fn fit(data: &Dataset) -> Tree {
    fit_with(data, true)
}

/// As in Quinlan's book. Release 8, of 1996, began to charge a numeric split for the number of cuts
/// tried, and so grows much smaller trees from few cases.
pub fn fit_as_of_1993(data: &Dataset) -> Tree {
    fit_with(data, false)
}

fn fit_with(data: &Dataset, charge_for_cuts: bool) -> Tree {
    let (table, classes) = (data.table(), data.classes().len());
    let router = &mut Router::new(table);
    let mut draft = {
        let ranked = Ranked::new(table);
        let mut chooser = Chooser::new(&ranked, classes, charge_for_cuts);
        grow(&mut chooser, router, &mut Case::all(data.codes()), classes)
    };
    prune::collapse(&mut draft);
    let mut cases = Case::all(data.codes());
    prune::prune(&mut draft, router, &mut cases, classes);
    let mut nodes = Vec::new();
    draft.flatten(&mut nodes, table.schema(), classes);
    Tree::of_sound(nodes, table.schema())
}

fn exceeds(a: f64, b: f64) -> bool {
    a - b > EPSILON
}

fn reaches(a: f64, b: f64) -> bool {
    b - a < EPSILON
}

/// The weight outside the commonest class.
fn errors(weights: &[f64]) -> f64 {
    let majority = weights.get(first_maximum(weights.iter().copied()) as usize);
    weights.iter().sum::<f64>() - majority.unwrap_or(&0.0)
}

/// A tree before pruning. It leaves out empty branches and absent classes, which may be thousands.
struct Draft {
    present: Present,
    split: Option<Split>,
    children: Vec<(usize, Draft)>,
    /// The estimated errors, once it is pruned.
    estimate: f64,
}

impl Draft {
    fn leaf(present: Present) -> Self {
        Self {
            present,
            split: None,
            children: Vec::new(),
            estimate: 0.0,
        }
    }

    fn make_leaf(&mut self) {
        (self.split, self.children) = (None, Vec::new());
    }

    fn flatten(self, nodes: &mut Vec<Node>, schema: &Schema, classes: usize) {
        let at = nodes.len();
        nodes.push(Node::leaf(vec![0.0; classes]));
        for (&class, weight) in self.present.classes.iter().zip(self.present.weights) {
            nodes[at].weights[class as usize] = weight;
        }
        let mut children = self.children.into_iter().peekable();
        for branch in 0..self
            .split
            .as_ref()
            .map_or(0, |split| split.branches(schema))
        {
            let child = nodes.len();
            nodes[at].children.push(child);
            match children.next_if(|(taken, _)| *taken == branch) {
                Some((_, child)) => child.flatten(nodes, schema, classes),
                None => nodes.push(Node::leaf(vec![0.0; classes])),
            }
        }
        nodes[at].split = self.split;
    }
}

impl Strategy for Chooser<'_> {
    type Subtree = Draft;

    fn choose(&mut self, cases: &[Case], present: &Present) -> Option<Split> {
        if exceeds(2.0 * MIN_LEAF, present.total()) || errors(&present.weights) < EPSILON {
            return None;
        }
        self.best_split(cases, &present.weights)
    }

    fn leaf(&mut self, present: Present) -> Draft {
        Draft::leaf(present)
    }

    fn join(&mut self, present: Present, split: Split, children: Vec<(usize, Draft)>) -> Draft {
        Draft {
            split: Some(split),
            children,
            ..Draft::leaf(present)
        }
    }
}
