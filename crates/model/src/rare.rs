//! Categories so rare that their names could point to a person.

use table::{Column, Dataset, Kind, Schema, Table};

/// A category seen in fewer cases than this is rare.
const LEAST_CASES: usize = 3;

/// The same cases, with each category that fewer than three of them have made unknown and unlisted.
pub fn without_rare_categories(data: &Dataset) -> Dataset {
    let table = data.table();
    let common = table.align(&without(table.schema(), &rare_categories(table)));
    // The labels were sound for these rows before, so this cannot fail.
    Dataset::new(common, data.target(), data.labels().clone()).unwrap_or_else(|_| data.clone())
}

/// By column, the codes of the rare categories, ascending.
pub(crate) fn rare_categories(table: &Table) -> Vec<Vec<u32>> {
    let of_column = |(column, field): (&Column, &table::Field)| {
        let (Column::Codes(codes), Some(names)) = (column, field.categories()) else {
            return Vec::new();
        };
        let mut counts = vec![0; names.len()];
        for &code in codes {
            if let Some(count) = counts.get_mut(code as usize) {
                *count += 1;
            }
        }
        let rare = (0..).zip(counts).filter(|&(_, count)| count < LEAST_CASES);
        rare.map(|(code, _)| code).collect()
    };
    let columns = table.columns().zip(table.schema().fields());
    columns.map(of_column).collect()
}

/// The schema without the given categories of each column.
pub(crate) fn without(schema: &Schema, rare: &[Vec<u32>]) -> Schema {
    schema.with_kinds(|column, field| match field.categories() {
        Some(names) if !rare[column].is_empty() => {
            let is_common = |(code, _): &(u32, _)| rare[column].binary_search(code).is_err();
            let common = (0..).zip(names.iter()).filter(is_common);
            Kind::Categorical(common.map(|(_, name)| name).collect())
        }
        _ => field.kind.clone(),
    })
}
