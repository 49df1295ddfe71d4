//! Theories: unordered rules, any number of which may cover a row.

mod condition;
mod row_index;

use std::ops::Range;

use table::{Probabilities, Table, UNKNOWN};

use crate::chunks::in_chunks;
pub use condition::{Check, Condition};
pub(crate) use row_index::{RowIndex, RowSet};

/// Below this many rows, or rules, testing each pair costs less than an index.
const WORTH_INDEXING: usize = 32;
/// Rows are matched against rules this many at a time.
pub const CHUNK_ROWS: usize = 8192;

/// A conjunction of conditions, and the class that it proposes.
#[derive(Debug, Clone, PartialEq)]
pub struct Rule {
    /// The class that it proposes.
    pub class: u32,
    /// All must hold; a rule with none covers every row.
    pub conditions: Vec<Condition>,
    /// The training cases that it covers.
    pub support: usize,
}

impl Rule {
    /// Whether a row passes every condition.
    pub fn covers(&self, table: &Table, row: usize) -> bool {
        let holds = |condition: &Condition| condition.holds(table, row);
        self.conditions.iter().all(holds)
    }
}

/// A domain theory: rules for each class.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Theory {
    /// In no order that matters.
    pub rules: Vec<Rule>,
}

impl Theory {
    /// The classes whose rules cover each row, ascending. The table is in the theory's schema.
    pub fn covering(&self, table: &Table) -> Vec<Vec<u32>> {
        in_chunks(table.rows(), CHUNK_ROWS, |rows| {
            Coverage::new(table, rows, self.rules.len()).classes(self)
        })
    }

    /// The one class that covers each row, or [`UNKNOWN`].
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        in_chunks(table.rows(), CHUNK_ROWS, |rows| {
            let covering = Coverage::new(table, rows, self.rules.len()).classes(self);
            covering.iter().map(|classes| single(classes)).collect()
        })
    }
}

/// Equal shares among the classes listed for each row, or among all where none is.
pub(crate) fn equal_shares(classes: usize, listed: &[Vec<u32>]) -> Probabilities {
    let mut weights = vec![0.0; classes * listed.len()];
    for (row, listed) in listed.iter().enumerate() {
        listed
            .iter()
            .for_each(|&class| weights[row * classes + class as usize] = 1.0);
    }
    Probabilities::from_weights(classes, weights)
}

/// The only class in a list, or [`UNKNOWN`].
pub fn single(classes: &[u32]) -> u32 {
    match classes {
        [class] => *class,
        _ => UNKNOWN,
    }
}

/// Some rows, ready to be matched against any number of theories.
pub struct Coverage {
    table: Table,
    index: Option<(RowIndex, RowSet)>,
}

impl Coverage {
    /// For these rows, and about this many rules in all.
    pub fn new(table: &Table, rows: Range<usize>, rules: usize) -> Self {
        let table = table.slice(rows);
        let indexed = table.rows().min(rules) >= WORTH_INDEXING;
        let index = indexed.then(|| (RowIndex::new(&table), RowSet::of(0..table.rows())));
        Self { table, index }
    }

    /// The classes whose rules cover each row, ascending.
    pub fn classes(&self, theory: &Theory) -> Vec<Vec<u32>> {
        let mut covering: Vec<Vec<u32>> = vec![Vec::new(); self.table.rows()];
        self.for_each(theory, |row, rule| {
            if let Err(place) = covering[row].binary_search(&rule.class) {
                covering[row].insert(place, rule.class);
            }
        });
        covering
    }

    /// Visits each row that each rule covers, rule by rule.
    pub fn for_each<'a>(&self, theory: &'a Theory, mut visit: impl FnMut(usize, &'a Rule)) {
        for rule in &theory.rules {
            let visit = |row| visit(row, rule);
            match &self.index {
                Some((index, all)) => index.matching(all, &rule.conditions).for_each(visit),
                None => (0..self.table.rows())
                    .filter(|&row| rule.covers(&self.table, row))
                    .for_each(visit),
            }
        }
    }
}
