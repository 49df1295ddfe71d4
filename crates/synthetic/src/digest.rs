//! Digests of rows: to tell which have come up, and to key random streams.

use std::collections::HashMap;

use rand::SeedableRng;
use table::random::Random;
use table::{Column, Table};

/// Folds one more value into a digest, the same on every platform.
pub(crate) fn absorb(digest: u64, key: u64) -> u64 {
    let mixed = u128::from(digest ^ key ^ 0x9e37_79b9_7f4a_7c15) * 0xd6e8_feb8_6659_fd93;
    (mixed >> 64) as u64 ^ mixed as u64
}

/// A digest of each row. Categories count by name, so their codes play no part.
pub(crate) fn digests(table: &Table) -> Vec<u64> {
    let mut digests = vec![0; table.rows()];
    for (column, field) in table.columns().zip(table.schema().fields()) {
        let of_name = |name: &String| name.bytes().map(u64::from).fold(1, absorb);
        let names = field
            .categories()
            .into_iter()
            .flat_map(|names| names.iter());
        let names: Vec<u64> = names.map(of_name).collect();
        for (row, digest) in digests.iter_mut().enumerate() {
            let key = match column {
                Column::Codes(codes) => names.get(codes[row] as usize).copied().unwrap_or(0),
                Column::Numbers(_) => column.key(row),
            };
            *digest = absorb(*digest, key);
        }
    }
    digests
}

/// A generator that only the holder of `table` can replay.
///
/// Its key comes from every cell and from `seed`, so runs repeat although the seed is no secret.
/// The order of the rows plays no part. Give each purpose a `stream` of its own.
pub fn private_random(table: &Table, seed: u64, stream: u64) -> Random {
    let mut random = keyed(&digests(table), absorb(1, seed));
    random.set_stream(stream);
    random
}

/// A generator whose 256-bit key is four sums over the rows' digests.
pub(crate) fn keyed(digests: &[u64], salt: u64) -> Random {
    let mut key = [0; 32];
    for (lane, bytes) in (0..).zip(key.as_chunks_mut().0) {
        let salt = absorb(salt, lane);
        let mixed = digests.iter().map(|&digest| absorb(salt, digest));
        *bytes = mixed.fold(salt, u64::wrapping_add).to_le_bytes();
    }
    Random::from_seed(key)
}

/// Numbers distinct rows in the order in which they first come up. The tables must have the same
/// columns in the same order; their lists of categories may differ.
#[derive(Debug, Default, Clone)]
pub struct Seen(HashMap<u64, usize>);

impl Seen {
    /// The positions of the first `limit` rows that have not come up before, which now have.
    pub fn admit(&mut self, rows: &Table, limit: usize) -> Vec<usize> {
        let digests = digests(rows);
        let new = (0..rows.rows()).filter(|&row| self.insert(digests[row]));
        new.take(limit).collect()
    }

    /// Each row's number, if it has come up.
    pub fn find(&self, rows: &Table) -> Vec<Option<usize>> {
        let number = |digest| self.0.get(&digest).copied();
        digests(rows).into_iter().map(number).collect()
    }

    /// Whether the row is new.
    fn insert(&mut self, digest: u64) -> bool {
        let before = self.0.len();
        self.0.entry(digest).or_insert(before);
        self.0.len() > before
    }
}
