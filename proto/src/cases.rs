//! Rows written as JSON objects. They are regrouped by column and then read like any others.

use std::collections::BTreeMap;

use prost_types::Struct;
use prost_types::value::Kind as Json;
use table::{Field, Kind, Names, Schema, Table};

use crate::rows::{
    NOT_A_DATE, NOT_A_NUMBER, REPEATED, UNLISTED, assemble, check_count, read_number,
};
use crate::schema::encode_kind;
use crate::{WireError, limits, v1};

/// Reads cases into the columns of `schema`, as [`crate::decode_rows`] reads rows.
pub fn decode_cases(cases: Vec<Struct>, schema: &Schema) -> Result<Table, WireError> {
    let schema = match schema.is_empty() {
        true => &infer_schema(&cases)?,
        false => schema,
    };
    let rows = cases.len();
    check_count(rows, schema)?;
    let mut columns: Vec<Option<v1::Values>> = vec![None; schema.len()];
    let mut last_row = vec![usize::MAX; schema.len()];
    for (row, case) in cases.into_iter().enumerate() {
        for (name, value) in case.fields {
            let refuse = |problem| WireError::cell(row, &name, problem);
            let position = schema.names().find(&name).ok_or_else(|| refuse(UNLISTED))? as usize;
            if std::mem::replace(&mut last_row[position], row) == row {
                return Err(refuse(REPEATED));
            }
            let kind = &schema.fields()[position].kind;
            let values = columns[position].get_or_insert_with(|| unknown_values(kind, rows));
            set(values, row, kind, value.kind).map_err(refuse)?;
        }
    }
    assemble(schema, columns, rows)
}

fn unknown_values(kind: &Kind, rows: usize) -> v1::Values {
    let mut values = v1::Values::default();
    values.set_kind(encode_kind(kind));
    match kind {
        Kind::Categorical(_) => values.codes = vec![0; rows],
        Kind::Numeric | Kind::Date | Kind::Time => values.numbers = vec![f64::NAN; rows],
    }
    values
}

fn set(
    values: &mut v1::Values,
    row: usize,
    kind: &Kind,
    value: Option<Json>,
) -> Result<(), &'static str> {
    let mut set_category = |name: String| {
        values.categories.push(name);
        values.codes[row] = values.categories.len() as u32;
    };
    match (value, kind) {
        (None | Some(Json::NullValue(_)), _) => {}
        (Some(Json::StringValue(text)), _) if text.is_empty() => {}
        (Some(Json::ListValue(_) | Json::StructValue(_)), _) => {
            return Err("expected a single value, not a list or an object");
        }
        (Some(Json::StringValue(text)), Kind::Categorical(_)) => set_category(text),
        (Some(Json::NumberValue(number)), Kind::Categorical(_)) => set_category(number.to_string()),
        (Some(Json::BoolValue(truth)), Kind::Categorical(_)) => set_category(truth.to_string()),
        (Some(Json::StringValue(text)), _) => values.numbers[row] = read_number(kind, &text)?,
        (Some(Json::NumberValue(number)), Kind::Numeric | Kind::Time) => {
            values.numbers[row] = number
        }
        (_, Kind::Numeric | Kind::Time) => return Err(NOT_A_NUMBER),
        (_, Kind::Date) => return Err(NOT_A_DATE),
    }
    Ok(())
}

/// For a model that lists no columns: a column is numeric unless it holds something else.
fn infer_schema(cases: &[Struct]) -> Result<Schema, WireError> {
    let mut has_words = BTreeMap::new();
    for (name, value) in cases.iter().flat_map(|case| &case.fields) {
        let is_word = matches!(value.kind, Some(Json::StringValue(_) | Json::BoolValue(_)));
        *has_words.entry(name).or_insert(false) |= is_word;
    }
    limits::check("columns", has_words.len(), limits::COLUMNS)?;
    if has_words.len() > 1 && !has_words.values().any(|&words| words) {
        return Err(WireError::Unordered);
    }
    let field = |(name, words): (&String, bool)| match words {
        true => Field::categorical(name, Names::default()),
        false => Field::numeric(name),
    };
    Ok(Schema::new(has_words.into_iter().map(field).collect())?)
}
