//! Squared distances in single precision, for columns of every kind.

use pulp::{Arch, Simd, WithSimd};
use table::{Column, Table, UNKNOWN};

use super::Metric;
use super::blocks::{Block, LANES};

/// Scaled numbers are held within this, so that their squares add up in single precision.
const HUGE: f64 = 1e15;

/// Stored rows as scaled numbers and category codes, with NaN for unknown.
#[derive(Debug, Clone)]
pub(super) struct Floats {
    /// The table's columns, numbers first.
    order: Vec<usize>,
    numbers: usize,
    /// For each `LANES` rows, a block for each column.
    blocks: Vec<Block>,
    unknown_numbers: bool,
    /// No stored number is larger.
    magnitude: f32,
}

impl Floats {
    pub fn for_rows_of(table: &Table) -> Self {
        let is_numeric = |&column: &usize| matches!(table.column(column), Column::Numbers(_));
        let (numeric, coded): (Vec<_>, Vec<_>) = (0..table.schema().len()).partition(is_numeric);
        Self {
            numbers: numeric.len(),
            order: [numeric, coded].concat(),
            blocks: Vec::new(),
            unknown_numbers: false,
            magnitude: 1.0,
        }
    }

    /// The numeric columns, each with the slot that holds it.
    pub fn numeric_slots(&self) -> impl Iterator<Item = (usize, usize)> {
        self.order[..self.numbers].iter().copied().enumerate()
    }

    /// Puts one value of a row at a position among the stored rows.
    pub fn store(
        &mut self,
        position: usize,
        slot: usize,
        metric: &Metric,
        table: &Table,
        row: usize,
    ) {
        let first = position / LANES * self.order.len();
        if first == self.blocks.len() {
            self.blocks.resize(first + self.order.len(), Block::ZERO);
        }
        let [value] = read(metric, table, self.order[slot], row);
        self.blocks[first + slot].0[position % LANES] = value.to_bits();
        if slot < self.numbers {
            self.unknown_numbers |= value.is_nan();
            self.magnitude = self.magnitude.max(value.abs());
        }
    }

    /// Fills `distances` with those from row `first` to every stored row, then from the next row,
    /// and so on. Gives for each query how far rounding its values can have moved a distance.
    pub fn measure<const QUERIES: usize>(
        &self,
        metric: &Metric,
        queries: &Table,
        first: usize,
        distances: &mut [Block],
    ) -> [f32; QUERIES] {
        let read = |&column: &usize| read::<QUERIES>(metric, queries, column, first);
        let queries: Vec<_> = self.order.iter().map(read).collect();
        let (mut unknown_numbers, mut magnitudes) = (self.unknown_numbers, [0.0_f32; QUERIES]);
        for values in &queries[..self.numbers] {
            for (magnitude, value) in magnitudes.iter_mut().zip(values) {
                unknown_numbers |= value.is_nan();
                *magnitude = magnitude.max(value.abs());
            }
        }
        Arch::new().dispatch(Measure {
            stored: self,
            queries: &queries,
            unknown_numbers,
            distances,
        });
        let per_unit = 2.0 * f32::EPSILON * (self.numbers as f32).sqrt();
        magnitudes.map(|magnitude| per_unit * (magnitude + self.magnitude))
    }

    /// The most that a row can measure if it is truly no farther than one that measures `squared`.
    pub fn limit(&self, squared: u32, error: f32) -> u32 {
        let in_sums = 1.0 + (self.order.len() as f32 + 8.0) * f32::EPSILON;
        let distance = (f32::from_bits(squared).sqrt() + 2.0 * error) * in_sums;
        (distance * distance).to_bits()
    }
}

/// A column's values from row `first` on.
#[inline]
fn read<const ROWS: usize>(
    metric: &Metric,
    table: &Table,
    column: usize,
    first: usize,
) -> [f32; ROWS] {
    let mut values = [0.0; ROWS];
    match table.column(column) {
        Column::Numbers(numbers) => {
            for (value, &number) in values.iter_mut().zip(&numbers[first..]) {
                *value = metric.scaled(column, number).clamp(-HUGE, HUGE) as f32;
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
    values
}

struct Measure<'a, const QUERIES: usize> {
    stored: &'a Floats,
    queries: &'a [[f32; QUERIES]],
    unknown_numbers: bool,
    distances: &'a mut [Block],
}

impl<const QUERIES: usize> WithSimd for Measure<'_, QUERIES> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // As many running sums as fit in the registers.
        if S::REGISTER_COUNT >= 32 || QUERIES == 1 {
            self.in_tiles::<S, 4>(simd);
        } else {
            self.in_tiles::<S, 2>(simd);
        }
    }
}

impl<const QUERIES: usize> Measure<'_, QUERIES> {
    /// Closures would not be compiled for the wider instructions, hence the plain loops.
    #[inline(always)]
    fn in_tiles<S: Simd, const WIDTH: usize>(self, simd: S) {
        let (blocks, width) = (self.distances.len() / QUERIES, self.queries.len());
        let (numbers, codes) = self.queries.split_at(self.stored.numbers);
        let (half, one) = (simd.splat_f32s(0.5), simd.splat_f32s(1.0));
        for block in 0..blocks {
            let columns = &self.stored.blocks[block * width..][..width];
            for tile in (0..LANES / S::F32_LANES).step_by(WIDTH) {
                let mut sums = [[simd.splat_f32s(0.0); WIDTH]; QUERIES];
                macro_rules! for_each_pair {
                    ($columns:expr, $queries:expr, |$sum:ident, $stored:ident, $query:ident| $add:expr) => {
                        for (column, values) in $columns.iter().zip($queries) {
                            let vectors = &column.vectors::<S>()[tile..][..WIDTH];
                            for query in 0..QUERIES {
                                let $query = simd.splat_f32s(values[query]);
                                for at in 0..WIDTH {
                                    let $stored = simd.transmute_f32s_u32s(vectors[at]);
                                    let $sum = sums[query][at];
                                    sums[query][at] = $add;
                                }
                            }
                        }
                    };
                }
                if self.unknown_numbers {
                    for_each_pair!(columns, numbers, |sum, stored, query| {
                        // An unknown number is half a range beyond the other's distance from 0.5.
                        let known = [
                            simd.equal_f32s(stored, stored),
                            simd.equal_f32s(query, query),
                        ];
                        let a = simd.select_f32s(known[0], stored, half);
                        let b = simd.select_f32s(known[1], query, half);
                        let beyond = simd.add_f32s(
                            simd.select_f32s(known[0], simd.splat_f32s(0.0), half),
                            simd.select_f32s(known[1], simd.splat_f32s(0.0), half),
                        );
                        let apart = simd.add_f32s(simd.abs_f32s(simd.sub_f32s(a, b)), beyond);
                        simd.mul_add_e_f32s(apart, apart, sum)
                    });
                } else {
                    for_each_pair!(columns, numbers, |sum, stored, query| {
                        let apart = simd.sub_f32s(stored, query);
                        simd.mul_add_e_f32s(apart, apart, sum)
                    });
                }
                for_each_pair!(columns[numbers.len()..], codes, |sum, stored, query| {
                    simd.select_f32s(simd.equal_f32s(stored, query), sum, simd.add_f32s(sum, one))
                });
                for (query, sums) in sums.into_iter().enumerate() {
                    let vectors = self.distances[query * blocks + block].vectors_mut::<S>();
                    for (vector, sum) in vectors[tile..].iter_mut().zip(sums) {
                        *vector = simd.transmute_u32s_f32s(sum);
                    }
                }
            }
        }
    }
}
