//! Small trees grown on soft targets.
//!
//! A tree grows best split first to several times the leaves that it may keep, and is then cut
//! back to the subtree with the least error. That finds the splits which only pay further down.

mod bins;
mod prune;
mod split;
mod targets;

use table::Table;

use crate::tree::{self, MAX_DEPTH, Node, Test, Tree, Unknowns};
use bins::{Binned, Edges};
use split::{Search, Split};
pub use targets::{SoftTargets, first_highest};

const OVERGROWTH: usize = 4;

/// A table made ready once for growing any number of trees.
pub struct Student {
    table: Table,
    columns: Vec<Binned>,
}

struct Shoot {
    rows: Vec<u32>,
    totals: Vec<f32>,
    depth: usize,
    split: Option<Split>,
    /// The first of its two adjacent children, once the split is made.
    children: Option<usize>,
}

impl Student {
    pub fn new(table: &Table) -> Self {
        Self {
            table: table.clone(),
            columns: table.columns().map(Binned::new).collect(),
        }
    }

    /// The tree of at most `max_leaves` leaves in which each leaf saves at least `leaf_cost` of
    /// misclassified weight. `targets` may cover only the first rows of the table.
    pub fn grow(&self, targets: &SoftTargets, max_leaves: usize, leaf_cost: f32) -> Tree {
        let counts = |&row: &u32| targets.row(row as usize).iter().any(|&weight| weight > 0.0);
        let rows = (0..targets.rows().min(self.table.rows()) as u32)
            .filter(counts)
            .collect();
        let mut shoots = vec![self.shoot(rows, 0, targets, leaf_cost)];
        for _ in 1..max_leaves.saturating_mul(OVERGROWTH) {
            let open = shoots
                .iter()
                .enumerate()
                .filter(|(_, shoot)| shoot.children.is_none());
            let gains = open.filter_map(|(at, shoot)| Some((at, shoot.split.as_ref()?)));
            // The earlier shoot wins a tie.
            let Some((at, split)) = gains.min_by(|a, b| b.1.gain.total_cmp(&a.1.gain)) else {
                break;
            };
            let bin_of = &self.columns[split.column].bin_of;
            let mut goes_first = [false; 256];
            split.first.iter().for_each(|&bin| goes_first[bin] = true);
            let rows = std::mem::take(&mut shoots[at].rows);
            let (first, second) = rows
                .into_iter()
                .partition(|&row| goes_first[usize::from(bin_of[row as usize])]);
            shoots[at].children = Some(shoots.len());
            let depth = shoots[at].depth + 1;
            shoots.extend([first, second].map(|rows| self.shoot(rows, depth, targets, leaf_cost)));
        }
        let errors: Vec<_> = shoots
            .iter()
            .map(|shoot| (error(&shoot.totals), shoot.children))
            .collect();
        self.assemble(&shoots, &prune::keep_split(&errors, max_leaves, leaf_cost))
    }

    fn shoot(&self, rows: Vec<u32>, depth: usize, targets: &SoftTargets, leaf_cost: f32) -> Shoot {
        let mut totals = vec![0.0; targets.classes()];
        for &row in &rows {
            totals
                .iter_mut()
                .zip(targets.row(row as usize))
                .for_each(|(sum, weight)| *sum += weight);
        }
        // No subtree can remove the error that each row's own doubt leaves.
        let unavoidable: f32 = rows
            .iter()
            .map(|&row| error(targets.row(row as usize)))
            .sum();
        let mut search = Search::new(targets, &rows, &totals);
        if depth < MAX_DEPTH && error(&totals) - unavoidable > leaf_cost {
            self.columns
                .iter()
                .enumerate()
                .for_each(|(column, binned)| search.try_column(column, binned));
        }
        let split = search.best;
        Shoot {
            rows,
            totals,
            depth,
            split,
            children: None,
        }
    }

    fn assemble(&self, shoots: &[Shoot], keep_split: &[bool]) -> Tree {
        let (mut order, mut nodes) = (vec![0], Vec::new());
        while let Some(&at) = order.get(nodes.len()) {
            let shoot = &shoots[at];
            let mut node = Node::leaf(
                shoot
                    .totals
                    .iter()
                    .map(|&weight| f64::from(weight))
                    .collect(),
            );
            if let (true, Some(split), Some(first)) = (keep_split[at], &shoot.split, shoot.children)
            {
                let weight = |child: usize| shoots[child].totals.iter().sum::<f32>();
                node.split =
                    Some(self.stated(split, usize::from(weight(first + 1) > weight(first))));
                node.children = vec![order.len(), order.len() + 1];
                order.extend([first, first + 1]);
            }
            nodes.push(node);
        }
        Tree::of_sound(nodes, self.table.schema())
    }

    /// A split in the column's own values. Where no row had an unknown value to learn from,
    /// unknown numbers take the `heavier` branch.
    fn stated(&self, split: &Split, heavier: usize) -> tree::Split {
        let binned = &self.columns[split.column];
        let (test, unknowns) = match &binned.edges {
            Edges::Categories(categories) => {
                let mut listed: Vec<u32> = split.first.iter().map(|&bin| categories[bin]).collect();
                listed.sort_unstable();
                (Test::OneOf(listed), 1)
            }
            Edges::Thresholds(thresholds) => {
                let unknowns = if split.saw_unknowns {
                    usize::from(!split.first.contains(&binned.unknown))
                } else {
                    heavier
                };
                (Test::AtMost(thresholds[split.middle_bin]), unknowns)
            }
        };
        tree::Split {
            column: split.column,
            test,
            unknowns: Unknowns::Branch(unknowns),
        }
    }
}

fn error(weights: &[f32]) -> f32 {
    weights.iter().sum::<f32>() - weights.iter().copied().fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use table::{Column, Field, Names, Schema, UNKNOWN};

    use super::*;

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

        let tree = Student::new(&table).grow(&targets, 64, 0.5);
        assert_eq!((tree.leaf_count(), tree.predict(&table)), (3, classes));
        assert_eq!(Student::new(&table).grow(&targets, 1, 0.5).leaf_count(), 1);
    }
}
