//! Boosted trees.

use learners::Malformed;
use learners::boosted::{Boosted, Fork, Node, RegressionTree};
use serde::{Deserialize, Serialize};

use super::Frame;
use super::trees::StoredFork;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredBoosted {
    base: Vec<f64>,
    self_distilled: bool,
    trees: Vec<StoredTree>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredTree {
    class: u32,
    /// Each node's value and, unless it is a leaf, its fork.
    nodes: Vec<(f64, Option<StoredFork>)>,
}

impl StoredBoosted {
    pub fn of(boosted: &Boosted) -> Self {
        let fork =
            |fork: &Fork| StoredFork::of(fork.split.clone(), fork.children.map(|at| at as i32));
        let node = |node: &Node| (node.value, node.fork.as_ref().map(fork));
        let tree = |tree: &RegressionTree| StoredTree {
            class: tree.class,
            nodes: tree.nodes.iter().map(node).collect(),
        };
        Self {
            base: boosted.base().to_vec(),
            self_distilled: boosted.is_self_distilled(),
            trees: boosted.trees().iter().map(tree).collect(),
        }
    }

    pub fn checked(self, frame: Frame) -> Result<Boosted, Malformed> {
        let fork = |stored: StoredFork| {
            let (split, children) = stored.into_parts();
            // A negative position is then the root's, which is refused as a cycle.
            let children = children.map(|at| at.max(0) as usize);
            Fork { split, children }
        };
        let node = |(value, stored): (f64, Option<StoredFork>)| Node {
            value,
            fork: stored.map(fork),
        };
        let tree = |StoredTree { class, nodes }| RegressionTree {
            class,
            nodes: nodes.into_iter().map(node).collect(),
        };
        let base = frame.by_class("base scores", self.base)?;
        let trees = self.trees.into_iter().map(tree).collect();
        Boosted::new(base, trees, self.self_distilled, frame.schema)
    }
}
