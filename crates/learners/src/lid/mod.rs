//! Lazy Induction of Descriptions (Armengol and Plaza).
//!
//! For each query LID keeps adding the query's own most telling feature to a description, the
//! similitude term, until the cases that share the description agree on a class. How telling a
//! feature is depends only on the cases still in play, so queries share that work through a tree
//! of steps that grows as they come, up to a fixed size.

mod step;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use table::{Column, Probabilities, Table};

use crate::chunks::in_chunks;
use crate::counting::Ranked;
use crate::rules::{Check, Condition};
use step::{CaseBase, Feature, Step, Workspace};

/// The steps kept may take this much, plus `KEPT_BYTES_PER_CELL` for each cell of the cases.
const KEPT_BYTES: usize = 32 << 20;
const KEPT_BYTES_PER_CELL: usize = 64;
/// Dropping the steps recurses once per level.
const KEPT_DEPTH: usize = 1000;

/// A case base. Clones share the steps worked out so far.
#[derive(Debug, Clone)]
pub struct Lid(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    cases: CaseBase,
    first: Step,
    bytes_left: AtomicUsize,
}

/// Why LID gave its answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Similitude {
    /// What the query has in common with the cases that decided it.
    pub conditions: Vec<Condition>,
    /// Each class among those cases, with its count.
    pub classes: Vec<(u32, usize)>,
    /// The commonest of those classes.
    pub answer: u32,
}

impl Lid {
    /// `labels` has a class below `classes` for each row.
    pub fn new(table: &Table, labels: &[u32], classes: usize) -> Self {
        let cases = CaseBase::new(Ranked::new(table), labels, classes);
        let first = Step::new(
            &cases,
            (0..table.rows() as u32).collect(),
            &mut Workspace::default(),
        );
        let bytes = KEPT_BYTES + KEPT_BYTES_PER_CELL * table.rows() * table.schema().len();
        Self(Arc::new(Shared {
            cases,
            first,
            bytes_left: AtomicUsize::new(bytes),
        }))
    }

    /// The cases and their classes.
    pub fn cases(&self) -> (&Table, &[u32]) {
        (&self.0.cases.ranked.table, &self.0.cases.labels)
    }

    /// The commonest class among the cases left. A tie goes to the class that is commoner in the
    /// whole case base, then to the first.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        let columns: Vec<&Column> = table.columns().collect();
        in_chunks(table.rows(), 2048, |rows| {
            let mut scratch = Default::default();
            let answer = |row| {
                let mut answer = 0;
                self.walk(&columns, row, &mut scratch, |step, _| answer = step.answer);
                answer
            };
            rows.map(answer).collect()
        })
    }

    /// Each class's share of the cases left.
    pub fn probabilities(&self, table: &Table) -> Probabilities {
        let (columns, classes) = (Vec::from_iter(table.columns()), self.0.cases.classes.len());
        let counts = in_chunks(table.rows(), 2048, |rows| {
            let (mut counts, mut scratch) = (vec![0.0; rows.len() * classes], Default::default());
            for (row, counts) in rows.zip(counts.chunks_mut(classes.max(1))) {
                self.walk(&columns, row, &mut scratch, |step, taken| {
                    for &(class, count) in step.classes.iter().filter(|_| taken.is_none()) {
                        counts[class as usize] = count as f64;
                    }
                });
            }
            counts
        });
        Probabilities::from_weights(classes, counts)
    }

    /// The description that answers one row, and the cases that share it.
    pub fn similitude(&self, table: &Table, row: usize) -> Similitude {
        let columns: Vec<&Column> = table.columns().collect();
        let mut term = Similitude {
            conditions: Vec::new(),
            classes: Vec::new(),
            answer: 0,
        };
        self.walk(&columns, row, &mut Default::default(), |step, taken| {
            for &(column, category) in step.shared_before(taken) {
                let shared = Condition::new(column, Check::Is(category));
                if shared.holds(table, row) {
                    shared.join(&mut term.conditions);
                }
            }
            match taken {
                Some(choice) => choice.feature.condition().join(&mut term.conditions),
                None => (term.classes, term.answer) = (step.classes.clone(), step.answer),
            }
        });
        term
    }

    /// Shows `visit` each step of one query with the choice taken there, which is none at the last.
    #[inline]
    fn walk(
        &self,
        columns: &[&Column],
        row: usize,
        (path, space): &mut (Vec<Feature>, Workspace),
        mut visit: impl FnMut(&Step, Option<&step::Choice>),
    ) {
        let Shared { cases, first, .. } = &*self.0;
        let mut passing;
        let (mut step, mut keeping, mut depth) = (first, true, 0);
        // The cases in play are those of `listed` that have every feature in `path`.
        let mut listed: &[u32] = &[];
        loop {
            let choice = step.choose(columns, row);
            visit(step, choice);
            let Some(choice) = choice else { return };
            if !step.rows.is_empty() {
                listed = &step.rows;
                path.clear();
            }
            path.push(choice.feature);
            depth += 1;
            if let Some(next) = choice.next.get() {
                step = next;
                continue;
            }
            let rows = cases.having(listed, path);
            // Listing the rows only when they have halved keeps long paths small.
            let halved = 2 * rows.len() <= listed.len();
            let mut next = Step::new(cases, rows, space);
            let unlisted_bytes = if halved { 0 } else { 4 * next.rows.len() };
            keeping = keeping && depth < KEPT_DEPTH && self.reserve(next.bytes() - unlisted_bytes);
            if keeping {
                if !halved {
                    next.rows = Box::default();
                }
                step = choice.next.get_or_init(|| Box::new(next));
            } else {
                listed = &[];
                passing = next;
                step = &passing;
            }
        }
    }

    fn reserve(&self, bytes: usize) -> bool {
        let spend = |left: usize| left.checked_sub(bytes);
        let left = &self.0.bytes_left;
        left.try_update(Ordering::Relaxed, Ordering::Relaxed, spend)
            .is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::noisy_mixed;

    #[test]
    fn answers_do_not_depend_on_how_much_is_kept() {
        let data = noisy_mixed(400, 1);
        let queries = noisy_mixed(300, 2);
        let answers = |bytes: usize| {
            let lid = Lid::new(data.table(), data.codes(), data.classes().len());
            lid.0.bytes_left.store(bytes, Ordering::Relaxed);
            lid.predict(queries.table())
        };
        assert_eq!(answers(0), answers(usize::MAX));
        assert_eq!(answers(20_000), answers(usize::MAX));
    }
}
