//! Exact nearest rows, quickly: single-precision distances leave a short list that allows for
//! their rounding, and the metric itself decides among those.

use std::ops::Range;

use table::{Column, Table, UNKNOWN};

use super::Metric;
use super::kernel::{self, LANES, Lanes, Shape};
use crate::chunks::in_chunks;

/// Queries measured at once, which share each load of the stored rows.
const GROUP: usize = 4;
/// Scaled numbers are held within this, so that their squares add up in single precision.
const HUGE: f64 = 1e15;
/// About this many differences make a share of work worth giving to another thread.
const CHUNK_WORK: usize = 4_000_000;

/// Rows of a table, ready to be searched. Among equally near rows the earliest comes first.
#[derive(Debug, Clone)]
pub struct Neighbours {
    table: Table,
    metric: Metric,
    rows: Vec<usize>,
    /// The table's columns, numbers first.
    order: Vec<usize>,
    shape: Shape,
    blocks: Vec<Lanes>,
    /// No stored number is larger once scaled.
    magnitude: f32,
}

#[derive(Default)]
pub(super) struct Scratch {
    distances: Vec<Lanes>,
    short_list: Vec<usize>,
    exact: Vec<(f64, usize)>,
}

impl Neighbours {
    pub fn new(table: &Table, metric: Metric) -> Self {
        let mut neighbours = Self::among(table, metric);
        (0..table.rows()).for_each(|row| neighbours.push(row));
        neighbours
    }

    /// With none of the table's rows stored yet.
    pub(super) fn among(table: &Table, metric: Metric) -> Self {
        let is_numeric = |&column: &usize| matches!(table.column(column), Column::Numbers(_));
        let (mut order, coded): (Vec<_>, Vec<_>) = (0..table.schema().len()).partition(is_numeric);
        let shape = Shape {
            numbers: order.len(),
            columns: table.schema().len(),
            unknown_numbers: false,
        };
        order.extend(coded);
        Self {
            table: table.clone(),
            metric,
            rows: Vec::new(),
            order,
            shape,
            blocks: Vec::new(),
            magnitude: 1.0,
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
        if self.rows.len().is_multiple_of(LANES) {
            let block = std::iter::repeat_n([0.0; LANES], self.shape.columns);
            self.blocks.extend(block);
        }
        self.rows.push(row);
        (0..self.shape.columns).for_each(|slot| self.store(self.rows.len() - 1, slot));
    }

    /// Stretches the metric's ranges over one of the table's rows.
    pub(super) fn widen_to(&mut self, row: usize) {
        for slot in 0..self.shape.numbers {
            let column = self.order[slot];
            let range = &mut self.metric.ranges[column];
            if let Column::Numbers(numbers) = self.table.column(column)
                && let number = numbers[row]
                && !number.is_nan()
                && range.is_none_or(|(low, high)| number < low || number > high)
            {
                let (low, high) = range.unwrap_or((number, number));
                *range = Some((low.min(number), high.max(number)));
                (0..self.rows.len()).for_each(|position| self.store(position, slot));
            }
        }
    }

    fn store(&mut self, position: usize, slot: usize) {
        let mut value = [0.0];
        self.read(
            &self.table,
            self.order[slot],
            self.rows[position],
            &mut value,
        );
        self.blocks[position / LANES * self.shape.columns + slot][position % LANES] = value[0];
        if slot < self.shape.numbers {
            self.shape.unknown_numbers |= value[0].is_nan();
            self.magnitude = self.magnitude.max(value[0].abs());
        }
    }

    /// The values of a column from row `first` on, as the kernel takes them.
    #[inline]
    fn read(&self, table: &Table, column: usize, first: usize, values: &mut [f32]) {
        match table.column(column) {
            Column::Numbers(numbers) => {
                for (value, &number) in values.iter_mut().zip(&numbers[first..]) {
                    *value = self.metric.scaled(column, number).clamp(-HUGE, HUGE) as f32;
                }
            }
            Column::Codes(codes) => {
                for (value, &code) in values.iter_mut().zip(&codes[first..]) {
                    *value = if code == UNKNOWN {
                        f32::NAN
                    } else {
                        code as f32
                    };
                }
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
        let work = (self.rows.len() + LANES) * (self.shape.columns + 2);
        let size = (CHUNK_WORK / work).clamp(1, 256) * GROUP;
        in_chunks(queries.rows(), size, |rows| {
            let (mut scratch, mut found) = (Scratch::default(), Vec::new());
            match rows.len() {
                1 => self.search::<1>(queries, rows, k, &mut scratch, &mut found),
                _ => self.search::<GROUP>(queries, rows, k, &mut scratch, &mut found),
            }
            found
        })
    }

    pub(super) fn search<const QUERIES: usize>(
        &self,
        queries: &Table,
        rows: Range<usize>,
        k: usize,
        scratch: &mut Scratch,
        found: &mut Vec<usize>,
    ) {
        let (stored, k) = (self.rows.len(), k.min(self.rows.len()));
        if k == 0 {
            return;
        }
        let blocks = stored.div_ceil(LANES);
        scratch.distances.resize(QUERIES * blocks, [0.0; LANES]);
        let mut group = vec![[0.0; QUERIES]; self.shape.columns];
        for first in rows.clone().step_by(QUERIES) {
            for (values, &column) in group.iter_mut().zip(&self.order) {
                self.read(queries, column, first, values);
            }
            let (mut shape, mut magnitudes) = (self.shape, [0.0_f32; QUERIES]);
            for values in &group[..shape.numbers] {
                for (magnitude, value) in magnitudes.iter_mut().zip(values) {
                    shape.unknown_numbers |= value.is_nan();
                    *magnitude = magnitude.max(value.abs());
                }
            }
            kernel::squared_distances(shape, &self.blocks, &group, &mut scratch.distances);
            let each = scratch.distances.chunks_mut(blocks).zip(magnitudes);
            for (row, (distances, magnitude)) in (first..rows.end).zip(each) {
                distances.as_flattened_mut()[stored..].fill(f32::INFINITY);
                let limit = self.allowing_for_rounding(kth_least(distances, k), magnitude);
                scratch.short_list.clear();
                kernel::within(distances, limit, &mut scratch.short_list);
                if let [only] = scratch.short_list[..] {
                    found.push(self.rows[only]);
                    continue;
                }
                let measure = |&at: &usize| {
                    (
                        self.metric
                            .squared(queries, row, &self.table, self.rows[at]),
                        at,
                    )
                };
                scratch.exact.clear();
                scratch.exact.extend(scratch.short_list.iter().map(measure));
                scratch.exact.sort_by(|a, b| a.0.total_cmp(&b.0));
                found.extend(scratch.exact.iter().take(k).map(|&(_, at)| self.rows[at]));
            }
        }
    }

    /// The most that a row's rounded distance can be if its true one is no more than that of a row
    /// whose rounded distance is `squared`.
    fn allowing_for_rounding(&self, squared: f32, query_magnitude: f32) -> f32 {
        let Shape {
            numbers, columns, ..
        } = self.shape;
        let in_values = 4.0 * f32::EPSILON * (query_magnitude + self.magnitude);
        let in_sums = 1.0 + (columns as f32 + 8.0) * f32::EPSILON;
        let distance = (squared.sqrt() + in_values * (numbers as f32).sqrt()) * in_sums;
        (distance * distance).min(f32::MAX)
    }
}

fn kth_least(distances: &[Lanes], k: usize) -> f32 {
    if k == 1 {
        return kernel::least(distances);
    }
    let mut least = vec![f32::INFINITY; k];
    for &distance in distances.as_flattened() {
        if distance < least[k - 1] {
            least.pop();
            least.insert(least.partition_point(|&other| other < distance), distance);
        }
    }
    least[k - 1]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::noisy_mixed;

    #[test]
    fn the_search_finds_what_the_metric_does() {
        for seed in 0..6 {
            // Without the continuous column, many distances tie.
            let keep = |column| column > 0 || seed < 3;
            let stored = noisy_mixed(150, seed).table().select(keep);
            let queries = noisy_mixed(101, 7 * seed + 8).table().select(keep);
            let metric = Metric::of(&stored.slice(0..20));
            let neighbours = Neighbours::new(&stored, metric.clone());
            for k in [1, 5] {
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
