//! The bins of a categorical column.

use table::{Column, Labels, Names, Schema, Table, recode};

use super::bins::{Bin, Binned, Marginal, NO_BIN};

/// How many rows of a column have each category, and how many are unknown.
pub struct Counts {
    by_code: Vec<usize>,
    pub unknown: usize,
}

impl Counts {
    pub fn of(table: &Table, column: usize) -> Self {
        let values = table.column(column);
        let by_code = match (values, table.schema().fields()[column].categories()) {
            (Column::Codes(codes), Some(names)) => Labels {
                classes: names.clone(),
                codes: codes.clone(),
            }
            .counts(),
            _ => Vec::new(),
        };
        let unknown = (0..table.rows())
            .filter(|&row| !values.is_known(row))
            .count();
        Self { by_code, unknown }
    }

    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.by_code.iter().copied().chain([self.unknown])
    }

    /// The codes whose count passes `is_common`, by name.
    pub fn common(&self, names: &Names, mut is_common: impl FnMut(usize) -> bool) -> Vec<usize> {
        let mut codes: Vec<usize> = (0..names.len()).collect();
        codes.retain(|&code| self.by_code[code] > 0);
        codes.sort_unstable_by_key(|&code| &names[code]);
        codes.retain(|&code| is_common(self.by_code[code]));
        codes
    }
}

/// For each column of `schema`, the categories that the `outside` schemas list for it.
pub fn listed(schema: &Schema, outside: &[&Schema]) -> Vec<Names> {
    let mut listed = vec![Names::default(); schema.len()];
    for other in outside {
        for (names, partner) in listed
            .iter_mut()
            .zip(schema.names().partners_in(other.names()))
        {
            if let Some(theirs) = partner.and_then(|column| other.fields()[column].categories()) {
                *names = names.union(theirs);
            }
        }
    }
    listed
}

/// A bin for each `common` code, and one for the other `listed` categories. No row counts towards
/// that one, and its names keep the list's spelling, so it says nothing about the own rows.
pub fn binned(
    codes: &[u32],
    names: &Names,
    common: &[usize],
    listed: &Names,
    with_unknown: bool,
) -> Binned {
    let own: Names = common.iter().map(|&code| &names[code]).collect();
    let mut others = own.union(listed)[own.len()..].to_vec();
    others.sort_unstable();
    let mut bins: Vec<Bin> = own.iter().cloned().map(Bin::Category).collect();
    bins.extend((!others.is_empty()).then_some(Bin::Listed(others)));
    let marginal = Marginal::new(bins, with_unknown, None);
    let mut bin_of_code = vec![NO_BIN; names.len()];
    (0..)
        .zip(common)
        .for_each(|(bin, &code)| bin_of_code[code] = bin);
    Binned {
        of_row: recode(codes, &bin_of_code, marginal.unknown_bin()),
        marginal,
    }
}
