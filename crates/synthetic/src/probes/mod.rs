//! Synthetic rows to ask about.
//!
//! A probe starts from an anchor row and a few of its nearest neighbours, takes each column from
//! one of them, redraws some columns from the whole table, and perturbs its numbers. The smaller
//! the table, the further probes stray, since a few rows leave most of the space unseen.

mod margin;
mod neighbours;
mod space;

use std::collections::HashSet;

use rand::RngExt;
use rand::seq::IndexedRandom;
use table::random::{Random, permutation};
use table::{Column, Table, TableError};

pub use crate::Seen;
use margin::Margin;
pub use space::{from_quantiles, whole_space};

/// A larger table is sampled down to this, which bounds the neighbour search.
const MAX_ANCHORS: usize = 5_000;
/// In a space of at most this many possible rows, never sending the table's own would give them
/// away by their absence. There a probe may equal one by chance, as it may equal any other row.
const SMALL_SPACE: usize = 20_000;
/// Up to this many rows, a probe may have this share of its columns redrawn; beyond, ever fewer.
const FEW_ROWS: f64 = 200.0;
const MAX_STRAY: f64 = 0.8;
/// The share of redrawn categories that come from the schema rather than from the rows.
const FROM_SCHEMA: f64 = 0.3;
/// After this many refused draws in a row, the table has no more probes to give.
const PATIENCE: usize = 500;

pub struct Probes {
    pub table: Table,
    /// For each probe, the row of the sampler's table that it started from.
    pub anchors: Vec<usize>,
}

pub struct Sampler {
    rows: Table,
    /// Where each of `rows` stands in the table that the caller gave.
    positions: Vec<usize>,
    /// Each row followed by its nearest neighbours.
    neighbourhoods: Vec<Vec<u32>>,
    margins: Vec<Margin>,
    digests: Vec<u64>,
    /// The rows that no probe may equal; empty in a small space.
    withheld: HashSet<u64>,
    /// The highest share of a probe's columns that is redrawn.
    stray: f64,
}

impl Sampler {
    /// With `classes`, neighbours of a row's own class are preferred.
    pub fn new(table: &Table, classes: Option<&[u32]>, random: &mut Random) -> Self {
        let mut positions = permutation(table.rows(), random);
        positions.truncate(MAX_ANCHORS);
        let rows = table.take(&positions);
        let classes: Option<Vec<u32>> =
            classes.map(|classes| positions.iter().map(|&row| classes[row]).collect());
        let margins = Margin::of_each_column(&rows);
        let size = rows.rows().max(1) as f64;
        let neighbours = (size.ln() - 0.5).clamp(3.0, 8.0) as usize;
        let withheld = match space::size(table) {
            Some(size) if size <= SMALL_SPACE => HashSet::new(),
            _ => space::digests(table).into_iter().collect(),
        };
        Self {
            neighbourhoods: neighbours::nearest(&rows, &margins, classes.as_deref(), neighbours),
            digests: space::digests(&rows),
            rows,
            positions,
            margins,
            withheld,
            stray: MAX_STRAY * (FEW_ROWS / size).powf(0.75).min(1.0),
        }
    }

    /// Draws `count` probes, or fewer from a table so uniform that mixing gives only its own rows.
    /// Some may repeat, which says how likely they are.
    pub fn draw(&self, count: usize, random: &mut Random) -> Result<Probes, TableError> {
        self.draw_while(count, random, |_| true)
    }

    /// Draws up to `count` probes that differ from each other and from those `seen` before.
    pub fn draw_unseen(
        &self,
        count: usize,
        seen: &mut Seen,
        random: &mut Random,
    ) -> Result<Probes, TableError> {
        let mut kept = self.draw(0, random)?;
        while kept.anchors.len() < count {
            let missing = count - kept.anchors.len();
            let drawn = self.draw(missing.max(PATIENCE), random)?;
            let new = seen.admit(&drawn.table, missing);
            if new.is_empty() {
                break;
            }
            kept.table.append(&drawn.table.take(&new));
            kept.anchors
                .extend(new.iter().map(|&row| drawn.anchors[row]));
        }
        Ok(kept)
    }

    /// Each probe has an anchor of its own choosing, so the order says nothing about the table.
    fn draw_while(
        &self,
        count: usize,
        random: &mut Random,
        mut accept: impl FnMut(u64) -> bool,
    ) -> Result<Probes, TableError> {
        let mut columns: Vec<Column> = Table::empty(self.rows.schema())
            .columns()
            .cloned()
            .collect();
        let mut anchors = Vec::new();
        let mut probe = vec![0.0; self.margins.len()];
        let mut failures = 0;
        while anchors.len() < count && failures < PATIENCE && self.rows.rows() > 0 {
            let anchor = random.random_range(0..self.rows.rows());
            let sources = &self.neighbourhoods[anchor];
            self.mix(sources, &mut probe, random);
            let digest = self
                .rows
                .columns()
                .zip(&probe)
                .map(|(column, &value)| margin::key(column, value))
                .fold(0, space::absorb);
            let is_a_source = sources
                .iter()
                .any(|&row| self.digests[row as usize] == digest);
            if is_a_source || self.withheld.contains(&digest) || !accept(digest) {
                failures += 1;
                continue;
            }
            failures = 0;
            columns
                .iter_mut()
                .zip(&probe)
                .for_each(|(column, &value)| margin::push(column, value));
            anchors.push(self.positions[anchor]);
        }
        let table = Table::new(self.rows.schema().clone(), columns, anchors.len())?;
        Ok(Probes { table, anchors })
    }

    fn mix(&self, sources: &[u32], probe: &mut [f64], random: &mut Random) {
        let redraw = self.stray * random.random::<f64>();
        for (value, margin) in probe.iter_mut().zip(&self.margins) {
            *value = if random.random::<f64>() >= redraw {
                let source = sources.choose(random).map_or(0, |&row| row as usize);
                margin.near(source, random)
            } else if random.random_bool(FROM_SCHEMA) {
                margin.anywhere(random)
            } else {
                margin.near(random.random_range(0..self.rows.rows()), random)
            };
        }
    }
}
