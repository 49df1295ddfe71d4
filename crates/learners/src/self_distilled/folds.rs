//! Which rows are used, and which are held out together.

use std::collections::HashMap;

use rand::RngExt;
use table::Dataset;
use table::random::{Random, permutation};

/// Up to this many equal rows may be one person who is listed several times.
const MOST_REPEATS: usize = 4;

/// Each row's fold. Every fold gets its share of each class.
///
/// A few equal rows stay together, or each would tell the teachers about the others. More than a
/// few are a kind of person, and are spread. That is where these folds differ from
/// [`table::holdout::Folds`], with which a table of few different rows could not be learned.
pub(super) fn deal(data: &Dataset, folds: usize, random: &mut Random) -> Vec<usize> {
    let mut keys = vec![0_u64; data.rows()];
    for column in data.table().columns() {
        for (row, key) in keys.iter_mut().enumerate() {
            let mixed = u128::from(*key ^ column.key(row) ^ 1) * 0x9E37_79B9_7F4A_7C15;
            *key = mixed as u64 ^ (mixed >> 64) as u64;
        }
    }
    let mut equals: HashMap<u64, (usize, Option<usize>)> = HashMap::new();
    keys.iter()
        .for_each(|&key| equals.entry(key).or_default().0 += 1);

    let mut order = permutation(data.rows(), random);
    let is_common = |row: usize| equals[&keys[row]].0 > MOST_REPEATS;
    order.sort_by_cached_key(|&row| (data.codes()[row], is_common(row).then_some(keys[row])));
    let (mut fold_of, mut dealt) = (vec![0; data.rows()], 0);
    for row in order {
        let (count, earlier) = equals.entry(keys[row]).or_default();
        fold_of[row] = earlier
            .filter(|_| *count <= MOST_REPEATS)
            .unwrap_or_else(|| {
                dealt += 1;
                dealt % folds
            });
        *earlier = Some(fold_of[row]);
    }
    fold_of
}

/// About `most` rows, with the commonest classes thinned, and the share that each class kept.
pub(super) fn thinned(data: &Dataset, most: usize, random: &mut Random) -> (Dataset, Vec<f64>) {
    let counts = data.labels().counts();
    if data.rows() <= most {
        return (data.clone(), vec![1.0; counts.len()]);
    }
    let cap = class_cap(&counts, most).max(100);
    let shares: Vec<f64> = counts
        .iter()
        .map(|&count| (cap as f64 / count as f64).min(1.0))
        .collect();
    let kept =
        (0..data.rows()).filter(|&row| random.random_bool(shares[data.codes()[row] as usize]));
    (data.take(&kept.collect::<Vec<_>>()), shares)
}

/// The most rows that any class may keep if all together keep `most`.
fn class_cap(counts: &[usize], most: usize) -> usize {
    let mut ascending = counts.to_vec();
    ascending.sort_unstable();
    let (mut left, mut cap) = (most, most);
    for (count, sharing) in ascending.into_iter().zip((1..=counts.len()).rev()) {
        cap = left / sharing;
        left -= count.min(cap);
    }
    cap
}

#[cfg(test)]
mod tests {
    use table::random::seeded;

    use super::*;
    use crate::samples::noisy_mixed;

    #[test]
    fn a_repeated_row_stays_in_one_fold_and_a_common_one_is_spread() {
        let rows: Vec<usize> = (0..50).chain(1..50).chain([0; 9]).collect();
        let folds = deal(&noisy_mixed(50, 1).take(&rows), 5, &mut seeded(0, 0));
        assert_eq!(folds[1..50], folds[50..99]);
        assert!((0..5).all(|fold| folds[99..].contains(&fold)));
    }

    #[test]
    fn a_rare_class_keeps_its_rows_and_the_others_share_the_rest() {
        assert_eq!(class_cap(&[5000, 100, 900], 1000), 450);
    }
}
