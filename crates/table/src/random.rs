//! Seeded randomness that is the same on every platform and thread count.

use rand::SeedableRng;
use rand::seq::SliceRandom;

/// The generator behind every random choice.
pub type Random = rand::rngs::ChaCha8Rng;

/// A generator for one purpose. Give each tree, fold or round a `stream` of its own, so that no
/// result depends on the order in which they run.
pub fn seeded(seed: u64, stream: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(stream);
    random
}

/// The numbers below `count`, shuffled.
pub fn permutation(count: usize, random: &mut Random) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(random);
    order
}
