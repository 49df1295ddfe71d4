//! Stored rows side by side, so that one vector instruction serves many of them.

use pulp::{Arch, Simd, WithSimd};

pub(super) const LANES: usize = 64;
/// Queries measured at once, which share each load of the stored rows.
pub(super) const GROUP: usize = 4;
/// Above every distance.
pub(super) const FAR: u32 = f32::INFINITY.to_bits();

/// A word for each of `LANES` stored rows. Distances are whole numbers or the bits of floats, which
/// order alike.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Block(pub [u32; LANES]);

impl Block {
    pub const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::u32s] {
        S::as_simd_u32s(&self.0).0
    }

    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::u32s] {
        S::as_mut_simd_u32s(&mut self.0).0
    }
}

/// Sets `positions` to those whose distance is at most `limit` of some distance that `k` of them do
/// not exceed.
pub(super) fn short_list(
    distances: &[Block],
    k: usize,
    limit: impl Fn(u32) -> u32,
    positions: &mut Vec<usize>,
) {
    Arch::new().dispatch(ShortList {
        distances,
        k,
        limit,
        positions,
    });
}

struct ShortList<'a, F> {
    distances: &'a [Block],
    k: usize,
    limit: F,
    positions: &'a mut Vec<usize>,
}

impl<F: Fn(u32) -> u32> WithSimd for ShortList<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let mut minima = Block([FAR; LANES]);
        for block in self.distances {
            for (least, &vector) in minima
                .vectors_mut::<S>()
                .iter_mut()
                .zip(block.vectors::<S>())
            {
                *least = simd.min_u32s(*least, vector);
            }
        }
        let kth = |mut all: Vec<u32>| *all.select_nth_unstable(self.k - 1).1;
        let bound = match self.k {
            1 => minima.0.into_iter().fold(FAR, u32::min),
            few if few <= LANES / 2 => kth(minima.0.to_vec()),
            _ => kth(self.distances.iter().flat_map(|block| block.0).collect()),
        };
        let limit = (self.limit)(bound).min(FAR - 1);
        let mut lanes = 0_u64;
        for (lane, &least) in minima.0.iter().enumerate() {
            lanes |= u64::from(least <= limit) << lane;
        }
        self.positions.clear();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            // Writing every position and keeping some spares a branch that cannot be predicted.
            let mut kept = self.positions.len();
            self.positions.resize(kept + self.distances.len(), 0);
            let positions = self.positions.as_mut_slice();
            for (block, distances) in self.distances.iter().enumerate() {
                positions[kept] = block * LANES + lane;
                kept += usize::from(distances.0[lane] <= limit);
            }
            self.positions.truncate(kept);
        }
    }
}
