//! Exact nearest rows, quickly: rounded distances leave a short list that allows for their
//! rounding, and the metric itself decides among those.

use std::ops::Range;

use table::{Column, Table};

use super::Metric;
use super::blocks::{Block, FAR, GROUP, LANES, short_list};
use super::floats::Floats;
use super::grid::Grid;
use crate::chunks::in_chunks;

/// About this many differences make a share of work worth giving to another thread.
const CHUNK_WORK: usize = 10_000_000;

/// Rows of a table, ready to be searched. Among equally near rows the earliest comes first.
#[derive(Debug, Clone)]
pub struct Neighbours {
    table: Table,
    metric: Metric,
    rows: Vec<usize>,
    floats: Floats,
    grid: Option<Grid>,
}

/// Working space, and the rows found so far.
#[derive(Default)]
pub(super) struct Search {
    pub found: Vec<usize>,
    distances: Vec<Block>,
    listed: Vec<usize>,
    exact: Vec<(f64, usize)>,
}

impl Neighbours {
    pub fn new(table: &Table, metric: Metric) -> Self {
        let mut neighbours = Self::among(table, metric);
        (0..table.rows()).for_each(|row| neighbours.push(row));
        neighbours.grid = Grid::new(table, &neighbours.metric);
        neighbours
    }

    /// With none of the table's rows stored yet.
    pub(super) fn among(table: &Table, metric: Metric) -> Self {
        Self {
            table: table.clone(),
            metric,
            rows: Vec::new(),
            floats: Floats::for_rows_of(table),
            grid: None,
        }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    pub(super) fn rows(&self) -> &[usize] {
        &self.rows
    }

    pub(super) fn push(&mut self, row: usize) {
        for slot in 0..self.table.schema().len() {
            self.floats
                .store(self.rows.len(), slot, &self.metric, &self.table, row);
        }
        self.rows.push(row);
    }

    /// Stretches the metric's ranges over one of the table's rows.
    pub(super) fn widen_to(&mut self, row: usize) {
        let mut widened = Vec::new();
        for (slot, column) in self.floats.numeric_slots() {
            let range = &mut self.metric.ranges[column];
            if let Column::Numbers(numbers) = self.table.column(column)
                && let number = numbers[row]
                && !number.is_nan()
                && range.is_none_or(|(low, high)| number < low || number > high)
            {
                let (low, high) = range.unwrap_or((number, number));
                *range = Some((low.min(number), high.max(number)));
                widened.push(slot);
            }
        }
        for slot in widened {
            for (position, &row) in self.rows.iter().enumerate() {
                self.floats
                    .store(position, slot, &self.metric, &self.table, row);
            }
        }
    }

    /// The nearest stored row to each query; nothing if no row is stored.
    pub fn nearest(&self, queries: &Table) -> Vec<usize> {
        self.k_nearest(queries, 1)
    }

    /// For each query in turn, its `k` nearest rows (or all, if there are fewer), nearest first.
    /// The queries are in the stored table's schema.
    pub fn k_nearest(&self, queries: &Table, k: usize) -> Vec<usize> {
        let work = (self.rows.len() + LANES) * (self.table.schema().len() + 2);
        let size = (CHUNK_WORK / work).clamp(16, 1024).next_multiple_of(GROUP);
        in_chunks(queries.rows(), size, |rows| {
            let mut search = Search::default();
            match rows.len() {
                1 => self.search::<1>(queries, rows, k, &mut search),
                _ => self.search::<GROUP>(queries, rows, k, &mut search),
            }
            search.found
        })
    }

    pub(super) fn search<const QUERIES: usize>(
        &self,
        queries: &Table,
        rows: Range<usize>,
        k: usize,
        search: &mut Search,
    ) {
        let (stored, k) = (self.rows.len(), k.min(self.rows.len()));
        if k == 0 {
            return;
        }
        let blocks = stored.div_ceil(LANES);
        search.distances.resize(QUERIES * blocks, Block::ZERO);
        let grid = self.grid.as_ref().filter(|_| QUERIES == GROUP);
        let grid = grid.map(|grid| (grid, grid.queries(queries, rows.clone())));
        for first in rows.clone().step_by(QUERIES) {
            let grid = grid
                .as_ref()
                .filter(|(_, points)| points.group_fits(first - rows.start));
            let mut errors = [0.0; QUERIES];
            match grid {
                Some((grid, points)) => {
                    grid.measure(points, first - rows.start, &mut search.distances)
                }
                None => {
                    errors =
                        self.floats
                            .measure(&self.metric, queries, first, &mut search.distances)
                }
            }
            for (query, row) in (0..QUERIES).zip(first..rows.end) {
                let distances = &mut search.distances[query * blocks..][..blocks];
                distances[blocks - 1].0[stored - (blocks - 1) * LANES..].fill(FAR);
                let limit = |squared| match grid {
                    Some((grid, _)) => grid.limit(squared),
                    None => self.floats.limit(squared, errors[query]),
                };
                short_list(distances, k, limit, &mut search.listed);
                self.decide(queries, row, k, search);
            }
        }
    }

    fn decide(&self, queries: &Table, row: usize, k: usize, search: &mut Search) {
        search.listed.sort_unstable();
        let listed = search.listed.iter().map(|&at| self.rows[at]);
        if listed.len() == 1 {
            return search.found.extend(listed);
        }
        let measure = |stored| {
            (
                self.metric.squared(queries, row, &self.table, stored),
                stored,
            )
        };
        search.exact.clear();
        search.exact.extend(listed.map(measure));
        search.exact.sort_by(|a, b| a.0.total_cmp(&b.0));
        search
            .found
            .extend(search.exact.iter().take(k).map(|&(_, stored)| stored));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::noisy_mixed;

    #[test]
    fn the_search_finds_what_the_metric_does() {
        for seed in 0..16 {
            // Without the continuous column, many distances tie. Numbers alone go on the grid.
            let keep = |column| (column > 0 || seed % 8 < 4) && (column < 3 || seed < 8);
            let stored = noisy_mixed(150, seed).table().select(keep);
            let queries = noisy_mixed(101, seed + seed / 2 + 20).table().select(keep);
            let metric = Metric::of(&stored.slice(0..20));
            let neighbours = Neighbours::new(&stored, metric.clone());
            for k in [1, 5, 40, 200] {
                let plainly = (0..queries.rows()).flat_map(|query| {
                    let distance = |&row: &usize| metric.squared(&queries, query, &stored, row);
                    let mut rows: Vec<usize> = (0..stored.rows()).collect();
                    rows.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
                    rows.into_iter().take(k)
                });
                assert_eq!(
                    neighbours.k_nearest(&queries, k),
                    plainly.collect::<Vec<_>>()
                );
            }
        }
    }
}
