//! Squared distances between rows rounded to a grid of 16-bit integers, which x86 processors
//! multiply twice as fast as floats. It serves rows that are all known numbers.

use std::ops::Range;

use pulp::Simd;
use table::{Column, Table};

use super::Metric;
use crate::vector::widest;

/// Stored rows lie this many side by side, so that one instruction serves many of them.
const LANES: usize = 64;
/// Queries measured at once, which share each load of the stored rows.
pub(super) const GROUP: usize = 4;
/// Above every distance.
const FAR: u32 = u32::MAX;

/// Stored rows lie within this many steps of their mean, and queries within twice as many. Twice a
/// coordinate then fits in 16 bits, and a squared distance is below `FAR`.
const RADIUS: f64 = 15_000.0;

/// A word for each of `LANES` stored rows.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Block([u32; LANES]);

#[derive(Debug, Clone)]
pub(super) struct Grid {
    rows: usize,
    /// Each column's mean, and its steps to a unit.
    axes: Vec<(f64, f64)>,
    /// For each `LANES` rows: their squared lengths, then for each two columns their coordinates
    /// times -2.
    blocks: Vec<Block>,
}

/// Rows on the grid.
struct Points {
    /// For each two columns in turn, every row's coordinates.
    pairs: Vec<u32>,
    /// Infinite or NaN for a row that has no place on the grid.
    squared_lengths: Vec<f64>,
}

impl Grid {
    pub fn new(table: &Table, metric: &Metric) -> Option<Self> {
        Instructions::best()?;
        let (mut axes, mut squared_lengths) = (Vec::new(), vec![0.0; table.rows()]);
        for (column, &range) in table.columns().zip(metric.ranges()) {
            let (Column::Numbers(numbers), Some((low, high))) = (column, range) else {
                return None;
            };
            let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
            let per_unit = if low < high { 1.0 / (high - low) } else { 0.0 };
            (mean.is_finite() && (low == high || per_unit.is_normal())).then_some(())?;
            for (squared, number) in squared_lengths.iter_mut().zip(numbers) {
                *squared += ((number - mean) * per_unit).powi(2);
            }
            axes.push((mean, per_unit));
        }
        let steps = RADIUS / squared_lengths.into_iter().fold(0.0, f64::max).sqrt();
        axes.iter_mut().for_each(|(_, per_unit)| *per_unit *= steps);
        (steps.is_normal() && axes.iter().all(|axis| axis.1.is_finite())).then_some(())?;
        let mut grid = Self {
            rows: table.rows(),
            axes,
            blocks: Vec::new(),
        };
        let rows = table.rows().next_multiple_of(LANES);
        let points = grid.place(table, 0..table.rows(), rows, -2);
        for first in (0..rows).step_by(LANES) {
            let length = |lane| points.squared_lengths[first + lane] as u32;
            grid.blocks.push(Block(std::array::from_fn(length)));
            let block = |pairs: &[u32]| Block(std::array::from_fn(|lane| pairs[first + lane]));
            grid.blocks.extend(points.pairs.chunks(rows).map(block));
        }
        Some(grid)
    }

    /// Gives `visit` each query with the stored rows that may be its nearest, allowing for the
    /// rounding. The list is empty for a query that has no place on the grid.
    pub fn short_lists(
        &self,
        table: &Table,
        rows: Range<usize>,
        mut visit: impl FnMut(usize, &[usize]),
    ) {
        // The odd multiple keeps a group's columns from sharing a few lines of the cache.
        let (padded, blocks) = (
            (rows.len().div_ceil(16) | 1) * 16,
            self.rows.div_ceil(LANES),
        );
        let (mut distances, mut listed) = (vec![Block([0; LANES]); GROUP * blocks], Vec::new());
        let instructions = Instructions::best();
        widest(
            #[inline(always)]
            || {
                let queries = &self.place(table, rows.clone(), padded, 1);
                for first in (0..rows.len()).step_by(GROUP) {
                    let measure = Measure {
                        stored: &self.blocks,
                        queries,
                        first,
                        distances: &mut distances,
                    };
                    let measured = instructions.map(|instructions| instructions.run(measure));
                    for (query, distances) in (first..rows.len()).zip(distances.chunks_mut(blocks))
                    {
                        listed.clear();
                        let fits = queries.squared_lengths[query] <= 4.0 * RADIUS * RADIUS;
                        if fits && measured.is_some() {
                            distances[blocks - 1].0[self.rows - (blocks - 1) * LANES..].fill(FAR);
                            self.list_nearest(distances, &mut listed);
                        }
                        visit(rows.start + query, &listed);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn list_nearest(&self, distances: &[Block], listed: &mut Vec<usize>) {
        let mut minima = [FAR; LANES];
        for block in distances {
            for (least, &distance) in minima.iter_mut().zip(&block.0) {
                *least = distance.min(*least);
            }
        }
        let (mut nearest, mut lanes) = (FAR, 0_u64);
        for &least in &minima {
            nearest = nearest.min(least);
        }
        // Each coordinate of the query and of both rows has moved by up to half a step.
        let reach = f64::from(nearest).sqrt() + 2.0 * (self.axes.len() as f64).sqrt() + 0.01;
        let limit = ((reach * reach) as u32).min(FAR - 1);
        for (lane, &least) in minima.iter().enumerate() {
            lanes |= u64::from(least <= limit) << lane;
        }
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let near = (0..distances.len()).filter(|&block| distances[block].0[lane] <= limit);
            listed.extend(near.map(|block| block * LANES + lane));
        }
    }

    #[inline(always)]
    fn place(&self, table: &Table, rows: Range<usize>, padded: usize, factor: i16) -> Points {
        // Adding this rounds to a whole number, and leaves it in the low bits.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let mut points = Points {
            pairs: vec![0; padded * self.axes.len().div_ceil(2)],
            squared_lengths: vec![0.0; padded],
        };
        for (column, &(mean, steps)) in self.axes.iter().enumerate() {
            let Column::Numbers(numbers) = table.column(column) else {
                continue;
            };
            let pairs = &mut points.pairs[column / 2 * padded..];
            let places = pairs.iter_mut().zip(&mut points.squared_lengths);
            for ((pair, squared), number) in places.zip(&numbers[rows.clone()]) {
                let rounded = (number - mean) * steps + ROUNDER;
                *squared += (rounded - ROUNDER) * (rounded - ROUNDER);
                let coordinate = (rounded.to_bits() as i16).wrapping_mul(factor);
                *pair |= u32::from(coordinate as u16) << (column % 2 * 16);
            }
        }
        points
    }
}

struct Measure<'a> {
    stored: &'a [Block],
    queries: &'a Points,
    first: usize,
    distances: &'a mut [Block],
}

impl Measure<'_> {
    /// `products` multiplies 16-bit numbers and adds each two neighbouring results.
    #[inline(always)]
    fn in_tiles<S: Simd, const WIDTH: usize>(
        self,
        simd: S,
        products: impl Fn(S::u32s, S::u32s) -> S::u32s,
    ) {
        let (blocks, padded) = (
            self.distances.len() / GROUP,
            self.queries.squared_lengths.len(),
        );
        let lengths = &self.queries.squared_lengths[self.first..][..GROUP];
        let lengths: [u32; GROUP] = std::array::from_fn(|query| lengths[query] as u32);
        let width = self.stored.len() / blocks;
        for (block, stored) in self.stored.chunks_exact(width).enumerate() {
            for tile in (0..LANES / S::U32_LANES).step_by(WIDTH) {
                let mut sums = [[simd.splat_u32s(0); WIDTH]; GROUP];
                for (sums, length) in sums.iter_mut().zip(lengths) {
                    for (sum, &stored) in sums
                        .iter_mut()
                        .zip(&S::as_simd_u32s(&stored[0].0).0[tile..])
                    {
                        *sum = simd.add_u32s(stored, simd.splat_u32s(length));
                    }
                }
                for (pair, stored) in stored[1..].iter().enumerate() {
                    let vectors = &S::as_simd_u32s(&stored.0).0[tile..][..WIDTH];
                    let values = &self.queries.pairs[pair * padded + self.first..][..GROUP];
                    for query in 0..GROUP {
                        let value = simd.splat_u32s(values[query]);
                        for (sum, &vector) in sums[query].iter_mut().zip(vectors) {
                            *sum = simd.add_u32s(*sum, products(vector, value));
                        }
                    }
                }
                for (query, sums) in sums.iter().enumerate() {
                    let vectors =
                        S::as_mut_simd_u32s(&mut self.distances[query * blocks + block].0).0;
                    vectors[tile..][..WIDTH].copy_from_slice(sums);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
}

impl Instructions {
    fn best() -> Option<Self> {
        match pulp::Arch::new() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(simd) => Some(Self::Avx512(simd)),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3(simd) => Some(Self::Avx2(simd)),
            _ => None,
        }
    }

    fn run(self, measure: Measure) {
        use pulp::cast;
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.vectorize(
                #[inline(always)]
                || {
                    measure.in_tiles::<_, 4>(
                        simd,
                        #[inline(always)]
                        |a, b| cast(simd.avx512bw._mm512_madd_epi16(cast(a), cast(b))),
                    )
                },
            ),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.vectorize(
                #[inline(always)]
                || {
                    measure.in_tiles::<_, 2>(
                        simd,
                        #[inline(always)]
                        |a, b| cast(simd.avx2._mm256_madd_epi16(cast(a), cast(b))),
                    )
                },
            ),
        }
    }
}
