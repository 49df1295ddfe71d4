//! The space of possible rows: its size, all of it, draws from it, and which rows have come up.

use rand::RngExt;
use table::random::Random;
use table::{Column, Field, Schema, Table, TableError, UNKNOWN};

use super::margin::{self, Ranks};

/// The values that a column can take, or `None` for a measurement. Whole numbers count as
/// discrete over their range.
fn levels(column: &Column, field: &Field) -> Option<Vec<f64>> {
    const MAX_WHOLE_RANGE: f64 = 20.0;
    match column {
        Column::Codes(codes) => {
            let count = field.categories().map_or(0, |names| names.len() as u32);
            let unknown = codes.contains(&UNKNOWN).then_some(UNKNOWN);
            Some((0..count).chain(unknown).map(f64::from).collect())
        }
        Column::Numbers(numbers) => {
            let low = numbers.iter().copied().fold(f64::NAN, f64::min);
            let high = numbers.iter().copied().fold(f64::NAN, f64::max);
            if high - low > MAX_WHOLE_RANGE
                || numbers.iter().any(|number| number.fract().abs() > 0.0)
            {
                return None;
            }
            let known = (0..=MAX_WHOLE_RANGE as u32)
                .map(|step| low + f64::from(step))
                .filter(|&level| level <= high);
            Some(
                known
                    .chain(numbers.iter().copied().find(|number| number.is_nan()))
                    .collect(),
            )
        }
    }
}

fn all_levels(table: &Table) -> Option<Vec<Vec<f64>>> {
    table
        .columns()
        .zip(table.schema().fields())
        .map(|(column, field)| levels(column, field))
        .collect()
}

/// The number of possible rows, if every column is discrete.
pub(super) fn size(table: &Table) -> Option<usize> {
    all_levels(table)?
        .iter()
        .try_fold(1_usize, |size, levels| size.checked_mul(levels.len()))
}

/// Every possible row, if there are at most `limit`. Asking them all says nothing about which
/// ones the table holds.
pub fn whole_space(table: &Table, limit: usize) -> Option<Table> {
    let rows = size(table).filter(|&size| size <= limit)?;
    let mut columns: Vec<Column> = Table::empty(table.schema()).columns().cloned().collect();
    let mut period = 1;
    for (column, levels) in columns.iter_mut().zip(all_levels(table)?) {
        for row in 0..rows {
            margin::push(column, levels[row / period % levels.len()]);
        }
        period *= levels.len();
    }
    Table::new(table.schema().clone(), columns, rows).ok()
}

/// Rows for when there is no table: each column drawn on its own, a number from between its
/// `quantiles` and a category from the schema's list.
pub fn from_quantiles(
    schema: &Schema,
    quantiles: &[Vec<f64>],
    rows: usize,
    random: &mut Random,
) -> Result<Table, TableError> {
    let draw = |(field, quantiles): (&Field, &Vec<f64>)| match field
        .categories()
        .map(|names| names.len() as u32)
    {
        Some(0) => Column::unknown(&field.kind, rows),
        Some(count) => Column::Codes((0..rows).map(|_| random.random_range(0..count)).collect()),
        None => {
            let ranks = Ranks::new(quantiles);
            Column::Numbers((0..rows).map(|_| ranks.value_at(random.random())).collect())
        }
    };
    Table::new(
        schema.clone(),
        schema.fields().iter().zip(quantiles).map(draw).collect(),
        rows,
    )
}

/// Folds one more value into a row's digest, the same on every platform.
pub(super) fn absorb(digest: u64, key: u64) -> u64 {
    let mixed = u128::from(digest ^ key ^ 0x9e37_79b9_7f4a_7c15) * 0xd6e8_feb8_6659_fd93;
    (mixed >> 64) as u64 ^ mixed as u64
}

pub(super) fn digests(table: &Table) -> Vec<u64> {
    let mut digests = vec![0; table.rows()];
    for column in table.columns() {
        for (row, digest) in digests.iter_mut().enumerate() {
            *digest = absorb(*digest, column.key(row));
        }
    }
    digests
}
