//! Recoding a table into another party's schema.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Column, Kind, Names, Schema, Table, UNKNOWN, dates};

impl Table {
    /// The same rows under `schema`, matched by name.
    ///
    /// Whatever `schema` cannot express becomes unknown: a column that this table lacks, a
    /// category that `schema` does not list, a word where it wants a number. Extra columns are
    /// dropped. Callers who must report such gaps use [`Names::partners_in`] first.
    pub fn align(&self, schema: &Schema) -> Table {
        if self.schema == *schema {
            return self.clone();
        }
        let partners = schema.names().partners_in(self.schema.names());
        // The columns that this table lacks share their values: one set of numbers, one of codes.
        let mut unknown = [None, None];
        let columns = schema
            .fields()
            .iter()
            .zip(partners)
            .map(|(field, partner)| match partner {
                Some(column) => self.convert(column, &field.kind),
                None => unknown[usize::from(field.categories().is_some())]
                    .get_or_insert_with(|| Arc::new(Column::unknown(&field.kind, self.rows)))
                    .clone(),
            });
        Table {
            schema: schema.clone(),
            columns: columns.collect(),
            rows: self.rows,
        }
    }

    /// The names of the columns that `schema` has too, but of whose values it can express none.
    pub fn unreadable_in(&self, schema: &Schema) -> Vec<String> {
        let partners = self.schema.names().partners_in(schema.names());
        let any_known = |values: &Column| (0..self.rows).any(|row| values.is_known(row));
        let is_lost = |&column: &usize| {
            let wanted = partners[column].map(|partner| &schema.fields()[partner]);
            // A party that lists no category may know them all and withhold them.
            wanted.is_some_and(|wanted| {
                wanted.categories().is_none_or(|names| !names.is_empty())
                    && any_known(self.column(column))
                    && !any_known(&self.convert(column, &wanted.kind))
            })
        };
        let lost = (0..self.schema.len()).filter(is_lost);
        lost.map(|column| self.schema.names()[column].clone())
            .collect()
    }

    /// A column's categories or, for numbers, its distinct values as text, sorted.
    pub fn values_as_categories(&self, column: usize) -> Names {
        if let Some(categories) = self.schema.fields()[column].categories() {
            return categories.clone();
        }
        let values = self.column(column);
        let mut seen = std::collections::HashSet::new();
        let mut spellings: Vec<String> = (0..self.rows)
            .filter(|&row| values.is_known(row) && seen.insert(values.key(row)))
            .map(|row| self.cell(row, column).to_string())
            .collect();
        // Moments within one second share a spelling.
        spellings.sort_unstable();
        spellings.dedup();
        Names::new(spellings).sorted()
    }

    fn convert(&self, column: usize, wanted: &Kind) -> Arc<Column> {
        let kind = &self.schema.fields()[column].kind;
        // A time of day travels as a plain number.
        let is_number = |kind: &Kind| matches!(kind, Kind::Numeric | Kind::Time);
        if kind == wanted || is_number(kind) && is_number(wanted) {
            return self.columns[column].clone();
        }
        Arc::new(match (self.column(column), kind, wanted) {
            (Column::Codes(codes), Kind::Categorical(names), Kind::Categorical(target)) => {
                Column::Codes(recode(codes, &names.codes_in(target), UNKNOWN))
            }
            (Column::Codes(codes), Kind::Categorical(names), _) => {
                let read = |name: &String| match wanted {
                    Kind::Date => dates::parse(name),
                    Kind::Time => dates::parse_time(name),
                    _ => name
                        .trim()
                        .parse()
                        .ok()
                        .filter(|number: &f64| number.is_finite()),
                };
                let numbers: Vec<f64> = names
                    .iter()
                    .map(|name| read(name).unwrap_or(f64::NAN))
                    .collect();
                Column::Numbers(recode(codes, &numbers, f64::NAN))
            }
            (values, _, Kind::Categorical(target)) => {
                let mut found = HashMap::new();
                let code_of = |row| {
                    let find = || target.find(&self.cell(row, column).to_string());
                    let code = found.entry(values.key(row)).or_insert_with(find);
                    code.filter(|_| values.is_known(row)).unwrap_or(UNKNOWN)
                };
                Column::Codes((0..self.rows).map(code_of).collect())
            }
            // A date says nothing about a plain number, nor the reverse.
            _ => Column::unknown(wanted, self.rows),
        })
    }
}

/// The value behind each code, or `unknown` where `values` has none.
pub fn recode<T: Copy>(codes: &[u32], values: &[T], unknown: T) -> Vec<T> {
    let value_of = |&code: &u32| values.get(code as usize).copied().unwrap_or(unknown);
    codes.iter().map(value_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cell, Field};

    fn one_column(field: Field, values: Column, rows: usize) -> Table {
        Table::new(Schema::new(vec![field]).unwrap(), vec![values], rows).unwrap()
    }

    #[test]
    fn numbers_meet_categories_in_both_directions() {
        let numbers = one_column(
            Field::numeric("Doors"),
            Column::Numbers(vec![4.0, 2.0, 3.0]),
            3,
        );
        let categories = one_column(
            Field::categorical("doors", Names::from_iter(["5more", "2.0", "4"])),
            Column::Codes(vec![0, 1, UNKNOWN]),
            3,
        );
        assert_eq!(
            *numbers.align(categories.schema()).column(0),
            Column::Codes(vec![2, 1, UNKNOWN])
        );
        assert_eq!(
            *categories.align(numbers.schema()).column(0),
            Column::Numbers(vec![f64::NAN, 2.0, f64::NAN])
        );
    }

    #[test]
    fn a_missing_column_is_unknown_and_an_extra_one_is_dropped() {
        let table = one_column(Field::numeric("extra"), Column::Numbers(vec![1.0]), 1);
        let wanted = Schema::new(vec![Field::numeric("missing")]).unwrap();
        let aligned = table.align(&wanted);
        assert_eq!(
            (aligned.schema(), aligned.cell(0, 0)),
            (&wanted, Cell::Unknown)
        );
    }
}
