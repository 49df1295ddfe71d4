//! Squared distances in single precision, with the widest vectors that the processor has.

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

/// Stored rows are kept in blocks of this many, column by column.
pub(super) const LANES: usize = 32;
pub(super) type Lanes = [f32; LANES];

/// The columns of a row: scaled numbers, then category codes. Unknown values are NaN.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub numbers: usize,
    pub columns: usize,
    pub unknown_numbers: bool,
}

/// Fills `distances` with those from the first query to every block, then the second, and so on.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq+fma", "x86_64+avx2+fma"))]
pub(super) fn squared_distances<const QUERIES: usize>(
    shape: Shape,
    stored: &[Lanes],
    queries: &[[f32; QUERIES]],
    distances: &mut [Lanes],
) {
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let add_square = |sum: f32, x: f32| {
        if FUSED {
            x.mul_add(x, sum)
        } else {
            x * x + sum
        }
    };
    let farthest = |x: f32| {
        if x.is_nan() {
            1.0
        } else {
            0.5 + (x - 0.5).abs()
        }
    };
    let blocks = distances.len() / QUERIES;
    let (numbers, codes) = queries.split_at(shape.numbers);
    for block in 0..blocks {
        let columns = &stored[block * shape.columns..][..shape.columns];
        let mut sums = [[0.0; LANES]; QUERIES];
        if shape.unknown_numbers {
            for (stored, queries) in columns.iter().zip(numbers) {
                for query in 0..QUERIES {
                    let (value, far) = (queries[query], farthest(queries[query]));
                    for lane in 0..LANES {
                        let other = stored[lane];
                        let known = if value.is_nan() {
                            0.5 + (other - 0.5).abs()
                        } else {
                            value - other
                        };
                        let difference = if other.is_nan() { far } else { known };
                        sums[query][lane] = add_square(sums[query][lane], difference);
                    }
                }
            }
        } else {
            for (stored, queries) in columns.iter().zip(numbers) {
                for query in 0..QUERIES {
                    for lane in 0..LANES {
                        sums[query][lane] =
                            add_square(sums[query][lane], queries[query] - stored[lane]);
                    }
                }
            }
        }
        for (stored, queries) in columns[shape.numbers..].iter().zip(codes) {
            for query in 0..QUERIES {
                for lane in 0..LANES {
                    sums[query][lane] += if queries[query] == stored[lane] {
                        0.0
                    } else {
                        1.0
                    };
                }
            }
        }
        for query in 0..QUERIES {
            distances[query * blocks + block] = sums[query];
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq+fma", "x86_64+avx2+fma"))]
pub(super) fn least(distances: &[Lanes]) -> f32 {
    // Floats that are not negative order as their bits do, and integer minima vectorise.
    let bits = distances
        .as_flattened()
        .iter()
        .map(|distance| distance.to_bits());
    f32::from_bits(bits.fold(f32::INFINITY.to_bits(), u32::min))
}

/// Appends the positions of the distances that do not exceed `limit`.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq+fma", "x86_64+avx2+fma"))]
pub(super) fn within(distances: &[Lanes], limit: f32, positions: &mut Vec<usize>) {
    for (block, distances) in distances.iter().enumerate() {
        let mut close = 0_u32;
        for (lane, &distance) in distances.iter().enumerate() {
            close |= u32::from(distance <= limit) << lane;
        }
        while close != 0 {
            positions.push(block * LANES + close.trailing_zeros() as usize);
            close &= close - 1;
        }
    }
}
