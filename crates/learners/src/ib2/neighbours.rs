//! The exact nearest stored row, found by measuring them all a column at a time.

use std::ops::Range;

use table::{Column, Table, UNKNOWN, argmax};

use super::Metric;
use super::grid::{GROUP, Grid};
use super::metric::difference;
use crate::chunks::in_chunks;
use crate::vector::widest;

/// About this many differences make a share of work worth giving to another thread.
const CHUNK_WORK: usize = 10_000_000;

/// Rows of a table, ready to be searched. Among equally near rows the earliest comes first.
#[derive(Debug, Clone)]
pub struct Neighbours {
    table: Table,
    metric: Metric,
    /// The rows that are stored, and their values with the numbers scaled.
    rows: Vec<usize>,
    scaled: Vec<Column>,
    /// Whether each column stores an unknown value.
    has_unknowns: Vec<bool>,
    grid: Option<Grid>,
}

impl Neighbours {
    /// Stores every row.
    pub fn new(table: &Table, metric: Metric) -> Self {
        let mut neighbours = Self::among(table, metric);
        (0..table.rows()).for_each(|row| neighbours.push(row));
        neighbours.grid = Grid::new(table, &neighbours.metric);
        neighbours
    }

    /// With none of the table's rows stored yet.
    pub(super) fn among(table: &Table, metric: Metric) -> Self {
        Self {
            scaled: Table::empty(table.schema()).columns().cloned().collect(),
            has_unknowns: vec![false; table.schema().len()],
            table: table.clone(),
            metric,
            rows: Vec::new(),
            grid: None,
        }
    }

    /// The table whose rows are searched.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The distance between rows.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    pub(super) fn rows(&self) -> &[usize] {
        &self.rows
    }

    pub(super) fn push(&mut self, row: usize) {
        for (column, values) in self.table.columns().enumerate() {
            match (&mut self.scaled[column], values) {
                (Column::Numbers(stored), Column::Numbers(numbers)) => {
                    stored.push(self.metric.scaled(column, numbers[row]));
                }
                (Column::Codes(stored), Column::Codes(codes)) => stored.push(codes[row]),
                _ => {}
            }
            self.has_unknowns[column] |= !values.is_known(row);
        }
        self.rows.push(row);
    }

    /// Stretches the metric's ranges over one of the table's rows.
    pub(super) fn widen_to(&mut self, row: usize) {
        for (column, values) in self.table.columns().enumerate() {
            let range = &mut self.metric.ranges[column];
            if let Column::Numbers(numbers) = values
                && let number = numbers[row]
                && !number.is_nan()
                && range.is_none_or(|(low, high)| number < low || number > high)
            {
                let (low, high) = range.unwrap_or((number, number));
                *range = Some((low.min(number), high.max(number)));
                let rescaled = self
                    .rows
                    .iter()
                    .map(|&row| self.metric.scaled(column, numbers[row]));
                self.scaled[column] = Column::Numbers(rescaled.collect());
            }
        }
    }

    /// The nearest stored row to each query; nothing if no row is stored. The queries are in the
    /// stored table's schema.
    pub fn nearest(&self, queries: &Table) -> Vec<usize> {
        let work = (self.rows.len() + 64) * (self.table.schema().len() + 2);
        let size = (CHUNK_WORK / work).clamp(16, 1024).next_multiple_of(GROUP);
        in_chunks(queries.rows(), size, |rows| match &self.grid {
            Some(grid) if rows.len() > 1 => self.nearest_on(grid, queries, rows),
            _ => rows
                .filter_map(|row| self.nearest_to(queries, row))
                .collect(),
        })
    }

    /// The grid leaves a short list, and the metric itself decides among those.
    fn nearest_on(&self, grid: &Grid, queries: &Table, rows: Range<usize>) -> Vec<usize> {
        let mut found = Vec::with_capacity(rows.len());
        grid.short_lists(queries, rows, |row, listed| match listed {
            [] => found.extend(self.nearest_to(queries, row)),
            [only] => found.push(*only),
            several => {
                let measure =
                    |&stored: &usize| self.metric.squared(queries, row, &self.table, stored);
                let standings = several
                    .iter()
                    .map(|stored| std::cmp::Reverse((measure(stored), stored)));
                found.push(several[argmax(standings) as usize]);
            }
        });
        found
    }

    pub(super) fn nearest_to(&self, queries: &Table, row: usize) -> Option<usize> {
        let mut squares = vec![0.0; self.rows.len()];
        widest(
            #[inline(always)]
            || {
                for (column, pair) in self.scaled.iter().zip(queries.columns()).enumerate() {
                    match pair {
                        (Column::Numbers(stored), Column::Numbers(asked)) => {
                            let asked = self.metric.scaled(column, asked[row]);
                            if asked.is_nan() || self.has_unknowns[column] {
                                add_squares(&mut squares, stored, |value| difference(asked, value));
                            } else {
                                add_squares(&mut squares, stored, |value| asked - value);
                            }
                        }
                        (Column::Codes(stored), Column::Codes(asked)) => {
                            let (asked, unknown) = (asked[row], asked[row] == UNKNOWN);
                            add_squares(&mut squares, stored, |code| {
                                f64::from((code != asked) | unknown)
                            });
                        }
                        _ => {}
                    }
                }
            },
        );
        self.rows
            .get(argmax(squares.iter().map(|square| -square)) as usize)
            .copied()
    }
}

#[inline(always)]
fn add_squares<T: Copy>(squares: &mut [f64], stored: &[T], difference: impl Fn(T) -> f64) {
    for (square, &value) in squares.iter_mut().zip(stored) {
        *square += difference(value) * difference(value);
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
            let plainly = (0..queries.rows()).filter_map(|query| {
                let distance = |&row: &usize| metric.squared(&queries, query, &stored, row);
                (0..stored.rows()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
            });
            let found = Neighbours::new(&stored, metric.clone()).nearest(&queries);
            assert_eq!(found, plainly.collect::<Vec<_>>());
        }
    }
}
