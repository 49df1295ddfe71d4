//! The distilled tree: a small decision tree fitted to soft targets.
//!
//! It grows to several times the leaves that it may keep, and is then cut back to the best subtree,
//! which finds the splits that only pay further down. Both steps minimise the squared error of the
//! leaves' probabilities (Gini impurity), so a rare class shapes the tree even where it never wins.

mod prune;

use crate::histogram::{Criterion, Entry, Grower, Lanes, WEIGHT};
use crate::tree::{MAX_DEPTH, Node, Tree};
use crate::{Binned, SoftTargets};

const OVERGROWTH: usize = 4;
/// Categories are lined up by their share of each of this many leading classes.
const LEADING_CLASSES: usize = 4;
/// Where a row's statistics hold its own [`purity`], and then its class weights.
const PURITY: usize = 2;
const CLASSES: usize = 3;

/// The size of a distilled tree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Params {
    /// It has at most this many leaves.
    pub max_leaves: usize,
    /// Each leaf must save at least this share of the squared error of a single leaf.
    pub leaf_cost: f32,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            max_leaves: 64,
            leaf_cost: 0.002,
        }
    }
}

/// Fits a tree. `targets` may cover only the first rows of the table.
pub fn fit(binned: &Binned, targets: &SoftTargets, params: &Params) -> Tree {
    let all = Vec::from_iter(0..binned.columns.len());
    fit_among(binned, &all, targets, params)
}

/// Fits a tree that tests only these `columns`, which are ascending.
pub fn fit_among(
    binned: &Binned,
    columns: &[usize],
    targets: &SoftTargets,
    params: &Params,
) -> Tree {
    let (criterion, mut entries) = SquaredError::new(binned, targets, params.leaf_cost);
    let grower = Grower {
        binned,
        criterion: &criterion,
        columns,
        max_leaves: params.max_leaves.saturating_mul(OVERGROWTH).max(1),
        max_depth: MAX_DEPTH,
    };
    let grown = grower.grow(&mut entries);
    let errors = grown.iter().map(|node| {
        let first_child = node.fork.as_ref().map(|fork| fork.1);
        (criterion.error(&node.sums), first_child)
    });
    let stays_split = prune::keep_split(
        &Vec::from_iter(errors),
        params.max_leaves,
        criterion.leaf_cost,
    );

    let (mut order, mut nodes) = (vec![0], Vec::new());
    while let Some(&at) = order.get(nodes.len()) {
        // Sums that came from subtraction are not exactly zero for an absent class.
        let sums = criterion.sum(&entries[grown[at].entries.clone()]);
        let weights = criterion.class_weights(&sums).iter();
        let mut node = Node::leaf(weights.map(|&weight| f64::from(weight)).collect());
        if let Some((cut, first)) = grown[at].fork.as_ref().filter(|_| stays_split[at]) {
            node.split = Some(binned.edges[cut.column].split(cut.column, &cut.first));
            node.children = vec![order.len(), order.len() + 1];
            order.extend([*first, first + 1]);
        }
        nodes.push(node);
    }
    Tree::of_sound(nodes, binned.table().schema())
}

struct SquaredError {
    classes: usize,
    /// In units of weight.
    leaf_cost: f32,
    statistics: Vec<Lanes>,
}

impl SquaredError {
    /// With an entry for each row that has any weight.
    fn new(binned: &Binned, targets: &SoftTargets, leaf_cost: f32) -> (Self, Vec<Entry>) {
        let mut criterion = Self {
            classes: targets.classes(),
            leaf_cost,
            statistics: Vec::new(),
        };
        let (mut entries, mut lanes) = (Vec::new(), criterion.zero());
        for row in 0..targets.rows().min(binned.table().rows()) {
            let weights = targets.row(row);
            let (head, tail) = lanes.as_flattened_mut().split_at_mut(CLASSES);
            head.copy_from_slice(&[1.0, weights.iter().sum(), purity(weights.iter().copied())]);
            tail[..weights.len()].copy_from_slice(weights);
            if head[WEIGHT] > 0.0 {
                criterion.statistics.extend(&lanes);
                entries.push(Entry {
                    row: row as u32,
                    position: entries.len() as u32,
                });
            }
        }
        let all = criterion.sum(&entries);
        criterion.leaf_cost = (leaf_cost * criterion.error(&all)).max(1e-6 * all[0][WEIGHT]);
        (criterion, entries)
    }

    /// The squared error of one leaf for these rows.
    fn error(&self, sums: &[Lanes]) -> f32 {
        sums[0][PURITY] - purity(self.class_weights(sums).iter().copied())
    }

    fn class_weights<'a>(&self, sums: &'a [Lanes]) -> &'a [f32] {
        &sums.as_flattened()[CLASSES..][..self.classes]
    }
}

impl Criterion for SquaredError {
    type Sums = Vec<Lanes>;

    fn zero(&self) -> Vec<Lanes> {
        vec![[0.0; 4]; (CLASSES + self.classes).div_ceil(4)]
    }

    fn statistics(&self) -> &[Lanes] {
        &self.statistics
    }

    fn score_to_beat(&self, all: &[Lanes]) -> Option<f32> {
        let unsplit = purity(self.class_weights(all).iter().copied());
        // Where two columns matter only together, the first split gains nothing, so that is allowed.
        (self.error(all) > self.leaf_cost).then_some(0.999_999 * unsplit)
    }

    fn score(&self, first: &[Lanes], all: &[Lanes]) -> Option<f32> {
        let (first, all) = (self.class_weights(first), self.class_weights(all));
        let second = all.iter().zip(first).map(|(all, first)| all - first);
        Some(purity(first.iter().copied()) + purity(second))
    }

    fn orders(&self, all: &[Lanes]) -> impl Iterator<Item = usize> {
        let weights = self.class_weights(all);
        let mut leading: Vec<usize> = (0..self.classes).collect();
        leading.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        leading.truncate(if self.classes > 2 { LEADING_CLASSES } else { 1 });
        leading.into_iter()
    }

    fn rank(&self, category: &[Lanes], class: usize) -> f32 {
        self.class_weights(category)[class] / category[0][WEIGHT]
    }
}

/// The weight less the Gini impurity: the sum of the squared class weights, over their total.
fn purity(weights: impl Iterator<Item = f32>) -> f32 {
    let (total, squares) = weights.fold((0.0, 0.0), |(total, squares), w| {
        (total + w, squares + w * w)
    });
    if total > 0.0 { squares / total } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use table::{Column, Field, Names, Schema, Table, UNKNOWN};

    use super::*;

    #[test]
    fn a_class_that_never_wins_still_gets_its_split() {
        let numbers = Column::Numbers((0..100).map(f64::from).collect());
        let table = Table::new(
            Schema::new(vec![Field::numeric("x")]).unwrap(),
            vec![numbers],
            100,
        )
        .unwrap();
        let mut targets = SoftTargets::new(2);
        (0..100).for_each(|row| targets.push(if row < 60 { [1.0, 0.0] } else { [0.75, 0.25] }));
        let tree = fit(&Binned::new(&table), &targets, &Params::default());
        assert_eq!(
            (tree.leaf_count(), tree.probabilities(&table).row(99)),
            (2, &[0.75, 0.25][..])
        );
    }

    #[test]
    fn finds_a_category_set_a_threshold_and_where_unknowns_belong() {
        let colour = |row: usize| [0, 1, 2, 3, UNKNOWN][row % 5];
        let size = |row: usize| {
            if row.is_multiple_of(7) {
                f64::NAN
            } else {
                (row % 31) as f64
            }
        };
        let class = |row: usize| u32::from([1, 3].contains(&colour(row)) && size(row) > 9.0);
        let fields = vec![
            Field::categorical("colour", Names::from_iter(["r", "g", "b", "y"])),
            Field::numeric("size"),
        ];
        let columns = vec![
            Column::Codes((0..600).map(colour).collect()),
            Column::Numbers((0..600).map(size).collect()),
        ];
        let table = Table::new(Schema::new(fields).unwrap(), columns, 600).unwrap();
        let classes: Vec<u32> = (0..600).map(class).collect();
        let targets = SoftTargets::from_labels(&classes, 2);

        let grown = |max_leaves| {
            fit(
                &Binned::new(&table),
                &targets,
                &Params {
                    max_leaves,
                    ..Params::default()
                },
            )
        };
        let tree = grown(64);
        assert_eq!((tree.leaf_count(), tree.predict(&table)), (3, classes));
        assert_eq!(grown(1).leaf_count(), 1);
    }
}
