//! Single trees, and the terser trees of a forest.

use serde::{Deserialize, Serialize};

use super::{Frame, each};
use learners::Malformed;
use learners::forest::{Child, Forest, PackedTree};
use learners::tree::{Node, Split, Test, Tree, Unknowns};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredTree {
    nodes: Vec<StoredNode>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredNode {
    /// The weight of each class that has any.
    weights: Vec<(u32, f64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    split: Option<StoredSplit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSplit {
    column: usize,
    test: StoredTest,
    /// `null` spreads them over the branches.
    unknowns: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredTest {
    AtMost(f64),
    Category,
    OneOf(Vec<u32>),
}

impl StoredTree {
    pub fn of(tree: &Tree) -> Self {
        let node = |node: &Node| StoredNode {
            weights: (0..)
                .zip(node.weights.clone())
                .filter(|(_, weight)| *weight > 0.0)
                .collect(),
            split: node.split.clone().map(StoredSplit::of),
            children: node.children.clone(),
        };
        Self {
            nodes: tree.nodes().iter().map(node).collect(),
        }
    }

    pub fn checked(self, frame: Frame) -> Result<Tree, Malformed> {
        let nodes = each(self.nodes, |node| {
            let mut weights = vec![0.0; frame.classes];
            for (class, weight) in node.weights {
                weights[frame.class(class)? as usize] = weight;
            }
            Ok(Node {
                weights,
                split: node.split.map(StoredSplit::into_split),
                children: node.children,
            })
        })?;
        Tree::new(nodes, frame.schema, frame.classes)
    }
}

impl StoredSplit {
    fn of(split: Split) -> Self {
        Self {
            column: split.column,
            test: match split.test {
                Test::AtMost(threshold) => StoredTest::AtMost(threshold),
                Test::Category => StoredTest::Category,
                Test::OneOf(set) => StoredTest::OneOf(set),
            },
            unknowns: match split.unknowns {
                Unknowns::Spread => None,
                Unknowns::Branch(branch) => Some(branch),
            },
        }
    }

    fn into_split(self) -> Split {
        Split {
            column: self.column,
            test: match self.test {
                StoredTest::AtMost(threshold) => Test::AtMost(threshold),
                StoredTest::Category => Test::Category,
                StoredTest::OneOf(set) => Test::OneOf(set),
            },
            unknowns: self.unknowns.map_or(Unknowns::Spread, Unknowns::Branch),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredForest {
    trees: Vec<StoredForks>,
}

/// A child is the position of an earlier fork, or `-1 - class` for a leaf.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredForks {
    root: i32,
    forks: Vec<StoredFork>,
}

/// The column, what goes to the first child, the branch for unknowns, and the two children.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredFork(u32, StoredSide, u8, i32, i32);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredSide {
    AtMost(f64),
    OneOf(Box<[u32]>),
}

impl StoredFork {
    pub fn of(split: Split, [first, second]: [i32; 2]) -> Self {
        let side = match split.test {
            Test::AtMost(threshold) => StoredSide::AtMost(threshold),
            Test::OneOf(set) => StoredSide::OneOf(set.into()),
            Test::Category => StoredSide::OneOf(Box::default()),
        };
        let unknowns = u8::from(split.unknowns != Unknowns::Branch(0));
        Self(split.column as u32, side, unknowns, first, second)
    }

    pub fn into_parts(self) -> (Split, [i32; 2]) {
        let Self(column, side, unknowns, first, second) = self;
        let split = Split {
            column: column as usize,
            test: match side {
                StoredSide::AtMost(threshold) => Test::AtMost(threshold),
                StoredSide::OneOf(set) => Test::OneOf(set.into()),
            },
            unknowns: Unknowns::Branch(unknowns.into()),
        };
        (split, [first, second])
    }
}

impl StoredForest {
    pub fn of(forest: &Forest) -> Self {
        let child = |child: Child| match child.index() as i32 {
            fork if child.is_fork() => fork,
            class => -1 - class,
        };
        let tree = |tree: &PackedTree| {
            let forks = tree.forks.iter();
            let forks = forks.map(|fork| StoredFork::of(fork.split(), fork.children.map(child)));
            StoredForks {
                root: child(tree.root),
                forks: forks.collect(),
            }
        };
        Self {
            trees: forest.trees().iter().map(tree).collect(),
        }
    }

    pub fn checked(self, frame: Frame) -> Result<Forest, Malformed> {
        let child = |stored: i32| match u32::try_from(stored) {
            Ok(fork) => Child::fork(fork),
            Err(_) => Child::leaf((-1 - stored) as u32),
        };
        let split = |fork: StoredFork| {
            let (split, children) = fork.into_parts();
            (split, children.map(child))
        };
        let trees = each(self.trees, |tree| {
            let splits = tree.forks.into_iter().map(split);
            PackedTree::checked(splits, child(tree.root), frame.schema, frame.classes)
        })?;
        if trees.is_empty() {
            return Err(Malformed::Empty("forest"));
        }
        Ok(Forest::of_trees(trees, frame.schema, frame.classes))
    }
}
