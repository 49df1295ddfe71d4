//! Decision trees, whoever grew them.

pub(crate) mod grow;
mod predict;
mod split;

use table::{Schema, Table};

use crate::Malformed;
use crate::rules::Condition;
use predict::Cut;
pub use split::{Split, Test, Unknowns};

/// No tree is deeper, so code may recurse on one.
pub const MAX_DEPTH: usize = 500;
/// Weights closer than this are equal, as in Weka.
pub const EPSILON: f64 = 1e-6;

/// A leaf or an inner node.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// The weight of the training cases that came here, by class.
    pub weights: Vec<f64>,
    /// `None` at a leaf.
    pub split: Option<Split>,
    /// The node for each branch of the split.
    pub children: Vec<usize>,
}

impl Node {
    /// A node without a split.
    pub fn leaf(weights: Vec<f64>) -> Self {
        Self {
            weights,
            split: None,
            children: Vec::new(),
        }
    }

    /// The weight of all its cases.
    pub fn weight(&self) -> f64 {
        self.weights.iter().sum()
    }
}

/// The root is node 0, and every other node comes after its one parent.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    nodes: Vec<Node>,
    classes: Vec<u32>,
    cuts: Vec<Cut>,
    schema: Schema,
}

/// A place where rows stop, read as a rule.
#[derive(Debug, Clone, PartialEq)]
pub struct Leaf {
    /// Its position among the nodes.
    pub node: usize,
    /// The way from the root, less what later tests make redundant.
    pub conditions: Vec<Condition>,
    /// The class that it gives.
    pub class: u32,
    /// The weight of all its cases.
    pub cases: f64,
    /// The weight of its cases of other classes.
    pub errors: f64,
}

impl Tree {
    /// Checks nodes that come from outside.
    pub fn new(nodes: Vec<Node>, schema: &Schema, classes: usize) -> Result<Self, Malformed> {
        let mut depths = vec![None; nodes.len()];
        *depths.first_mut().ok_or(Malformed::Empty("tree"))? = Some(0);
        for (at, node) in nodes.iter().enumerate() {
            let depth = depths[at].ok_or(Malformed::NotATree(at))?;
            Malformed::count("class weights", node.weights.len(), classes)?;
            if !node.weight().is_finite() || node.weights.iter().any(|&weight| weight < 0.0) {
                return Err(Malformed::BadNumber("class weight"));
            }
            let branches = node
                .split
                .as_ref()
                .map_or(Ok(0), |s| s.checked_branches(schema))?;
            Malformed::count("children", node.children.len(), branches)?;
            for &child in &node.children {
                match depths.get_mut(child) {
                    Some(None) if depth == MAX_DEPTH => return Err(Malformed::TooDeep),
                    Some(unreached @ None) => *unreached = Some(depth + 1),
                    _ => return Err(Malformed::NotATree(at)),
                }
            }
        }
        Ok(Self::of_sound(nodes, schema))
    }

    pub(crate) fn of_sound(nodes: Vec<Node>, schema: &Schema) -> Self {
        let mut classes = vec![0; nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            let total = node.weight();
            if total >= EPSILON {
                classes[at] = first_maximum(node.weights.iter().map(|weight| weight / total));
            }
            for &child in &node.children {
                classes[child] = classes[at];
            }
        }
        Self {
            cuts: Cut::of_each(&nodes),
            nodes,
            classes,
            schema: schema.clone(),
        }
    }

    /// Its nodes, the root first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// A node's commonest class; the first wins a tie. A node without cases has its parent's.
    pub fn class_at(&self, node: usize) -> u32 {
        self.classes[node]
    }

    /// The number of leaves.
    pub fn leaf_count(&self) -> usize {
        self.nodes
            .iter()
            .filter(|node| node.split.is_none())
            .count()
    }

    /// The leaves from left to right.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        let mut pending = vec![(0, Vec::new())];
        while let Some((at, conditions)) = pending.pop() {
            let node = &self.nodes[at];
            let Some(split) = &node.split else {
                leaves.push(self.leaf(at, conditions));
                continue;
            };
            for (branch, &child) in node.children.iter().enumerate().rev() {
                let mut conditions = conditions.clone();
                split.condition(branch, &self.schema).join(&mut conditions);
                pending.push((child, conditions));
            }
        }
        leaves
    }

    /// The test that leads into each node, less what the tests above it rule out. The root has none.
    pub fn entrances(&self) -> Vec<Option<Condition>> {
        let mut entrances: Vec<Option<Condition>> = vec![None; self.nodes.len()];
        let mut parents = vec![None; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate() {
            let Some(split) = &node.split else { continue };
            for (branch, &child) in node.children.iter().enumerate() {
                let above = std::iter::successors(Some(at), |&node| parents[node])
                    .filter_map(|node| entrances[node].as_ref());
                let test = above.fold(split.condition(branch, &self.schema), Condition::after);
                (entrances[child], parents[child]) = (Some(test), Some(at));
            }
        }
        entrances
    }

    /// Where a row stops, and the way there: at a leaf, or at a split that spreads unknowns.
    pub fn trace(&self, table: &Table, row: usize) -> Leaf {
        let (mut at, mut conditions) = (0, Vec::new());
        while let Some(split) = &self.nodes[at].split
            && let Some(branch) = split.branch(table.column(split.column), row)
        {
            split.condition(branch, &self.schema).join(&mut conditions);
            at = self.nodes[at].children[branch];
        }
        self.leaf(at, conditions)
    }

    /// A node read as a leaf that these conditions lead to.
    pub fn leaf(&self, node: usize, conditions: Vec<Condition>) -> Leaf {
        let (cases, class) = (self.nodes[node].weight(), self.classes[node]);
        Leaf {
            node,
            conditions,
            class,
            cases,
            errors: cases - self.nodes[node].weights[class as usize],
        }
    }
}

/// [`table::argmax`] with Weka's tolerance: a later value wins only by more than [`EPSILON`], so
/// that the order in which fractional weights were added cannot decide a tie.
pub fn first_maximum(values: impl Iterator<Item = f64>) -> u32 {
    let (mut best, mut highest) = (0, f64::MIN);
    for (at, value) in (0..).zip(values) {
        if value - highest > EPSILON {
            (best, highest) = (at, value);
        }
    }
    best
}
