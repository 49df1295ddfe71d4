//! Histogram gradient boosting (Friedman, 2001), with Newton steps on the log loss.
//!
//! Each class has a score: its base plus a leaf's value from each of its trees. The probabilities
//! are the softmax of the scores. Of two classes only the second has trees.

mod fit;
mod newton;
mod route;

use table::{Probabilities, Schema, Table, argmax};

use crate::Malformed;
use crate::chunks::{by_row, in_chunks};
use crate::histogram::{Edges, MOST_BINS};
use crate::tree::{Split, Test, Unknowns};
use crate::vector::widest;
pub use fit::Params;
use route::{MOST_LEAVES, Route};

/// Rows are binned and scored this many at a time, which keeps them in the processor's cache.
const CHUNK_ROWS: usize = 1024;
/// Up to this many rows are quicker to follow one by one than to bin and pad to a whole block.
const FEW_ROWS: usize = 4;

/// Boosted trees.
#[derive(Debug, Clone, PartialEq)]
pub struct Boosted {
    base: Vec<f64>,
    trees: Vec<RegressionTree>,
    self_distilled: bool,
    schema: Schema,
    /// The thresholds or categories that the trees test in each column, if any.
    edges: Vec<Option<Edges>>,
    /// Each tree in terms of those.
    routes: Vec<Route>,
}

/// A tree that adds to one class's score.
#[derive(Debug, Clone, PartialEq)]
pub struct RegressionTree {
    /// The class whose score it adds to.
    pub class: u32,
    /// The root comes first, and every other node after its parent. At most 256 are leaves.
    pub nodes: Vec<Node>,
}

/// A node of a [`RegressionTree`].
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// What a leaf adds to the score. At a fork it serves only to explain answers.
    pub value: f64,
    /// `None` at a leaf.
    pub fork: Option<Fork>,
}

/// A two-way split, and the nodes that it leads to.
#[derive(Debug, Clone, PartialEq)]
pub struct Fork {
    /// A threshold, or a set of categories with unknown values on the second branch.
    pub split: Split,
    /// The node for each branch.
    pub children: [usize; 2],
}

impl Boosted {
    /// Checks parts that come from outside. `base` has a score for each class.
    pub fn new(
        base: Vec<f64>,
        trees: Vec<RegressionTree>,
        self_distilled: bool,
        schema: &Schema,
    ) -> Result<Self, Malformed> {
        Malformed::index("class", 0, base.len())?;
        let values = trees
            .iter()
            .flat_map(|tree| &tree.nodes)
            .map(|node| &node.value);
        if !values
            .chain(&base)
            .map(|value| value.abs())
            .sum::<f64>()
            .is_finite()
        {
            return Err(Malformed::BadNumber("score"));
        }
        trees
            .iter()
            .try_for_each(|tree| tree.check(schema, base.len()))?;
        let edges = edges_of(&trees, schema);
        if edges
            .iter()
            .flatten()
            .any(|edges| edges.count() > MOST_BINS + 2)
        {
            return Err(Malformed::BadNumber("column's number of tests"));
        }
        Ok(Self {
            self_distilled,
            ..Self::of_sound(base, trees, schema)
        })
    }

    fn of_sound(base: Vec<f64>, trees: Vec<RegressionTree>, schema: &Schema) -> Self {
        let edges = edges_of(&trees, schema);
        let binned = |Fork { split, children }: &Fork| {
            let first = edges[split.column].as_ref()?.first_bins(split);
            Some((split.column, first, *children))
        };
        let node = |node: &Node| (node.value, node.fork.as_ref().and_then(binned));
        Self {
            routes: trees
                .iter()
                .map(|tree| Route::new(tree.nodes.iter().map(node)))
                .collect(),
            base,
            trees,
            self_distilled: false,
            schema: schema.clone(),
            edges,
        }
    }

    /// Each class's score before any tree.
    pub fn base(&self) -> &[f64] {
        &self.base
    }

    /// The trees, in the order in which they were grown.
    pub fn trees(&self) -> &[RegressionTree] {
        &self.trees
    }

    /// Whether it was fitted to held-out probabilities, and so never saw a row's own class.
    pub fn is_self_distilled(&self) -> bool {
        self.self_distilled
    }

    pub(crate) fn marked_self_distilled(self) -> Self {
        Self {
            self_distilled: true,
            ..self
        }
    }

    /// The columns that some tree tests, ascending.
    pub fn used_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.edges.len()).filter(|&column| self.edges[column].is_some())
    }

    /// The model whose score for each class is `slope` times this one's plus that class's intercept.
    pub fn recalibrate(&self, slope: f64, intercepts: &[f64]) -> Self {
        let mut trees = self.trees.clone();
        let nodes = trees.iter_mut().flat_map(|tree| &mut tree.nodes);
        nodes.for_each(|node| node.value = shortened(slope * node.value));
        let base = crate::recalibrated(&self.base, slope, intercepts);
        Self {
            self_distilled: self.self_distilled,
            ..Self::of_sound(base, trees, &self.schema)
        }
    }

    /// Each row's score for each class in turn. The table is in the model's own schema.
    pub fn scores(&self, table: &Table) -> Vec<f64> {
        self.with_scores(table, |scores| scores)
    }

    /// The softmax of the scores.
    pub fn probabilities(&self, table: &Table) -> Probabilities {
        let classes = self.base.len();
        let softmax = |scores| Probabilities::from_scores(classes, scores).into_values();
        Probabilities::new(classes, self.with_scores(table, softmax))
    }

    /// The class with the highest score; the first wins a tie.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        self.with_scores(table, |scores| {
            scores.chunks(self.base.len()).map(argmax).collect()
        })
    }

    /// How far each column moves each class's score for one row: each step of the row's path
    /// through a tree is credited to the column that was tested.
    pub fn contributions(&self, table: &Table, row: usize) -> Vec<Vec<f64>> {
        let mut moved = vec![vec![0.0; self.base.len()]; self.edges.len()];
        for tree in &self.trees {
            let path = tree.path(table, row);
            for (node, child) in path.clone().zip(path.skip(1)) {
                if let Some(Fork { split, .. }) = &node.fork {
                    moved[split.column][tree.class as usize] += child.value - node.value;
                }
            }
        }
        moved
    }

    fn with_scores<T: Send>(
        &self,
        table: &Table,
        finish: impl Fn(Vec<f64>) -> Vec<T> + Sync,
    ) -> Vec<T> {
        if table.rows() <= FEW_ROWS {
            let mut scores = self.base.repeat(table.rows());
            for (row, scores) in scores.chunks_mut(self.base.len()).enumerate() {
                for tree in &self.trees {
                    let leaf = tree.path(table, row).last();
                    scores[tree.class as usize] += leaf.map_or(0.0, |leaf| leaf.value);
                }
            }
            return finish(scores);
        }
        in_chunks(table.rows(), CHUNK_ROWS, |rows| {
            let bins = |(edges, column): (&Option<Edges>, _)| {
                edges
                    .as_ref()
                    .map(|edges| edges.bins(column, rows.clone()))
                    .unwrap_or_default()
            };
            let columns: Vec<Vec<u8>> = self.edges.iter().zip(table.columns()).map(bins).collect();
            let mut by_class: Vec<_> = self
                .base
                .iter()
                .map(|&base| vec![base; rows.len()])
                .collect();
            widest(
                #[inline(always)]
                || {
                    for (tree, route) in self.trees.iter().zip(&self.routes) {
                        let scores = &mut by_class[tree.class as usize];
                        route.apply(&columns, scores, |score, value| *score += value);
                    }
                },
            );
            finish(by_row(&by_class))
        })
    }
}

impl RegressionTree {
    /// The nodes that a row passes, from the root to its leaf.
    fn path<'a>(&'a self, table: &'a Table, row: usize) -> impl Iterator<Item = &'a Node> + Clone {
        std::iter::successors(self.nodes.first(), move |node| {
            let Fork { split, children } = node.fork.as_ref()?;
            let branch = split.branch(table.column(split.column), row).unwrap_or(1);
            Some(&self.nodes[children[branch]])
        })
    }

    fn check(&self, schema: &Schema, classes: usize) -> Result<(), Malformed> {
        Malformed::index("class", self.class as usize, classes)?;
        Malformed::index("leaf", self.nodes.len() / 2, MOST_LEAVES)?;
        let mut reached = vec![false; self.nodes.len()];
        *reached.first_mut().ok_or(Malformed::Empty("tree"))? = true;
        for (at, node) in self.nodes.iter().enumerate() {
            if !reached[at] {
                return Err(Malformed::NotATree(at));
            }
            let Some(Fork { split, children }) = &node.fork else {
                continue;
            };
            split.checked_branches(schema)?;
            match (&split.test, split.unknowns) {
                (Test::AtMost(_), Unknowns::Branch(_)) | (Test::OneOf(_), Unknowns::Branch(1)) => {}
                _ => return Err(Malformed::WrongKind(schema.names()[split.column].clone())),
            }
            for &child in children {
                match reached.get_mut(child) {
                    Some(reached @ false) => *reached = true,
                    _ => return Err(Malformed::NotATree(at)),
                }
            }
        }
        Ok(())
    }
}

fn edges_of(trees: &[RegressionTree], schema: &Schema) -> Vec<Option<Edges>> {
    fn insert<T: PartialOrd + Copy>(ascending: &mut Vec<T>, value: T) {
        let place = ascending.partition_point(|&other| other < value);
        if ascending.get(place) != Some(&value) {
            ascending.insert(place, value);
        }
    }
    let mut all = vec![None; schema.len()];
    let forks = trees
        .iter()
        .flat_map(|tree| &tree.nodes)
        .filter_map(|node| node.fork.as_ref());
    for Fork { split, .. } in forks {
        let edges = all[split.column].get_or_insert_with(|| match split.test {
            Test::AtMost(_) => Edges::Thresholds(Vec::new()),
            Test::OneOf(_) | Test::Category => Edges::Categories(Vec::new()),
        });
        match (edges, &split.test) {
            (Edges::Thresholds(known), Test::AtMost(threshold)) => insert(known, *threshold),
            (Edges::Categories(known), Test::OneOf(set)) => {
                set.iter().for_each(|&category| insert(known, category));
            }
            _ => {}
        }
    }
    all
}

/// Five decimals lose nothing that matters, and halve the size of a model file or a query.
fn shortened(value: f64) -> f64 {
    (value * 1e5).round() / 1e5 + 0.0
}

#[cfg(test)]
mod tests {
    use table::{Column, Field};

    use super::*;
    use crate::SoftTargets;
    use crate::samples::noisy_mixed;

    fn fitted(rows: usize, params: &Params) -> Boosted {
        let data = noisy_mixed(rows, 1);
        Boosted::fit_soft(
            data.table(),
            &SoftTargets::from_labels(data.codes(), 3),
            params,
            0,
        )
    }

    #[test]
    fn one_stump_takes_a_newton_step_worked_by_hand() {
        // The base gives 1/2 everywhere. Each side has gradient 4 x 0.25 and curvature 4 x 0.25.
        let numbers = Column::Numbers([[1.0; 4], [9.0; 4]].concat());
        let table = Table::new(
            Schema::new(vec![Field::numeric("x")]).unwrap(),
            vec![numbers],
            8,
        );
        let (table, mut targets) = (table.unwrap(), SoftTargets::new(2));
        (0..8).for_each(|row| targets.push(if row < 4 { [0.75, 0.25] } else { [0.25, 0.75] }));
        let params = Params {
            rounds: 1,
            learning_rate: 0.5,
            l2: 1.0,
            least_leaf_weight: 1.0,
            ..Params::default()
        };
        let scores = Boosted::fit_soft(&table, &targets, &params, 0).scores(&table);
        assert_eq!(
            [scores[1] - scores[0], scores[15] - scores[14]],
            [-0.25, 0.25]
        );
    }

    #[test]
    fn the_vector_route_reaches_the_leaves_that_the_splits_do() {
        let (model, queries) = (fitted(600, &Params::default()), noisy_mixed(300, 5));
        for (row, scores) in model.scores(queries.table()).chunks(3).enumerate() {
            assert_eq!(model.scores(&queries.table().take(&[row])), scores);
            let moved = model.contributions(queries.table(), row);
            for (class, score) in scores.iter().enumerate() {
                let trees = model
                    .trees
                    .iter()
                    .filter(|tree| tree.class as usize == class);
                let roots: f64 = trees.map(|tree| tree.nodes[0].value).sum();
                let steps: f64 = moved.iter().map(|column| column[class]).sum();
                assert!((model.base[class] + roots + steps - score).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn early_stopping_ends_long_before_the_last_round_on_noisy_rows() {
        let params = Params {
            rounds: 1000,
            ..Params::default()
        };
        assert!(fitted(600, &params).trees.len() < 3 * 200);
    }

    #[test]
    fn recalibration_is_linear_in_the_scores() {
        let (model, rows) = (fitted(200, &Params::default()), noisy_mixed(5, 2));
        let after = model
            .recalibrate(2.0, &[0.0, 1.0, 2.0])
            .scores(rows.table());
        for (at, before) in model.scores(rows.table()).into_iter().enumerate() {
            assert!((after[at] - 2.0 * before - (at % 3) as f64).abs() < 1e-9);
        }
    }

    #[test]
    fn a_cycle_is_refused() {
        let Boosted {
            base,
            mut trees,
            schema,
            ..
        } = fitted(200, &Params::default());
        assert!(Boosted::new(base.clone(), trees.clone(), false, &schema).is_ok());
        trees[0].nodes[0].fork.as_mut().unwrap().children[1] = 0;
        assert_eq!(
            Boosted::new(base, trees, false, &schema),
            Err(Malformed::NotATree(0))
        );
    }
}
