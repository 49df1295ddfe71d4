//! Rows stored by column.

use std::ops::Range;

use prost::Message;
use table::{Column, Field, Kind, Names, Schema, Table, TableError, UNKNOWN, dates};

use crate::labels::{decode_codes, encode_codes};
use crate::schema::{NO_KIND, decode_schema, encode_kind};
use crate::{WireError, limits, v1};

pub(crate) const UNLISTED: &str = "there is no such column; Describe lists those that there are";
pub(crate) const REPEATED: &str = "it is given twice";

/// Encodes a leading part of `rows`: as much as fits in `max_bytes`, and at least one row.
/// The result's `count` says how much that was.
pub fn encode_rows(table: &Table, mut rows: Range<usize>, max_bytes: usize) -> v1::Rows {
    loop {
        let columns = table.schema().fields().iter().zip(table.columns());
        let encoded = v1::Rows {
            count: rows.len() as u32,
            columns: columns
                .map(|(field, column)| encode_values(field, column, rows.clone()))
                .collect(),
        };
        if rows.len() <= 1 || encoded.encoded_len() <= max_bytes {
            return encoded;
        }
        rows.end = rows.start + rows.len() / 2;
    }
}

fn encode_values(field: &Field, column: &Column, rows: Range<usize>) -> v1::Values {
    let mut values = v1::Values {
        name: field.name.clone(),
        kind: encode_kind(&field.kind).into(),
        ..v1::Values::default()
    };
    match (column, field.categories()) {
        (Column::Codes(codes), Some(names)) => {
            (values.categories, values.codes) = encode_codes(names, &codes[rows]);
        }
        (Column::Numbers(numbers), _) => values.numbers = numbers[rows].to_vec(),
        (Column::Codes(_), None) => {}
    }
    values
}

/// Reads rows into the columns of `schema`; an empty schema takes whatever columns are sent.
///
/// A column that holds a category which `schema` does not list keeps the sender's dictionary,
/// since the model behind a schema may know categories that it withholds.
pub fn decode_rows(rows: Option<v1::Rows>, schema: &Schema) -> Result<Table, WireError> {
    let v1::Rows { count, columns } = rows.unwrap_or_default();
    let schema = match schema.is_empty() {
        true => &decode_schema(columns.iter().map(declaration).collect())?,
        false => schema,
    };
    let count = count as usize;
    check_count(count, schema)?;
    let mut placed = vec![None; schema.len()];
    for (sent, values) in columns.into_iter().enumerate() {
        let position = locate(schema, &values.name, sent)
            .ok_or_else(|| WireError::column(&values.name, UNLISTED))?;
        if placed[position].is_some() {
            return Err(WireError::column(&values.name, REPEATED));
        }
        placed[position] = Some(values);
    }
    assemble(schema, placed, count)
}

fn declaration(values: &v1::Values) -> v1::Column {
    v1::Column {
        name: values.name.clone(),
        kind: values.kind,
        categories: vec![],
    }
}

pub(crate) fn check_count(rows: usize, schema: &Schema) -> Result<(), WireError> {
    limits::check("rows in one message", rows, limits::rows_for(schema.len()))
}

/// The position of a column, trying `guess` before the index.
fn locate(schema: &Schema, name: &str, guess: usize) -> Option<usize> {
    match schema.names().get(guess) {
        Some(listed) if listed == name => Some(guess),
        _ => schema.names().find(name).map(|position| position as usize),
    }
}

/// Makes a table from the values sent for each of the schema's columns.
pub(crate) fn assemble(
    schema: &Schema,
    sent: Vec<Option<v1::Values>>,
    rows: usize,
) -> Result<Table, WireError> {
    let mut columns = Vec::with_capacity(schema.len());
    let mut dictionaries = Vec::new();
    for (position, (field, values)) in schema.fields().iter().zip(sent).enumerate() {
        let Some(values) = values else {
            columns.push(Column::unknown(&field.kind, rows));
            continue;
        };
        let (column, dictionary) = decode_values(field, values, rows)?;
        columns.push(column);
        dictionaries.extend(dictionary.map(|names| (position, names)));
    }
    if dictionaries.is_empty() {
        return Ok(Table::new(schema.clone(), columns, rows)?);
    }
    let mut dictionaries = dictionaries.into_iter().peekable();
    let schema = schema.with_kinds(|position, field| {
        match dictionaries.next_if(|(owner, _)| *owner == position) {
            Some((_, names)) => Kind::Categorical(names),
            None => field.kind.clone(),
        }
    });
    Ok(Table::new(schema, columns, rows)?)
}

/// The column, and its dictionary where that is not the field's.
fn decode_values(
    field: &Field,
    mut values: v1::Values,
    rows: usize,
) -> Result<(Column, Option<Names>), WireError> {
    let name = &field.name;
    let sent = values.kind();
    let found = match sent {
        v1::Kind::Unspecified => return Err(WireError::column(name, NO_KIND)),
        v1::Kind::Categorical => values.codes.len(),
        v1::Kind::Numeric | v1::Kind::Date => values.numbers.len(),
    };
    if found != rows {
        return Err(WireError::Table(TableError::Length {
            column: name.clone(),
            expected: rows,
            found,
        }));
    }
    decode_codes(&mut values.codes, values.categories.len())
        .map_err(|index| WireError::cell(index, name, "the code is not in the dictionary"))?;

    match (sent, &field.kind) {
        (v1::Kind::Categorical, Kind::Categorical(listed)) => {
            Ok(categorical(listed, values.categories, values.codes))
        }
        (v1::Kind::Categorical, _) => {
            let read = |text: &String| read_number(&field.kind, text);
            let known: Vec<_> = values.categories.iter().map(read).collect();
            let number = |(index, &code): (usize, &u32)| {
                let number = known.get(code as usize).copied().unwrap_or(Ok(f64::NAN));
                number.map_err(|problem| WireError::cell(index, name, problem))
            };
            let numbers = values.codes.iter().enumerate().map(number);
            Ok((Column::Numbers(numbers.collect::<Result<_, _>>()?), None))
        }
        (_, Kind::Categorical(listed)) => {
            let mut words = Vec::new();
            let mut spell = |number: f64| {
                words.push(match sent {
                    v1::Kind::Date => dates::format(number),
                    _ => number.to_string(),
                });
                words.len() as u32 - 1
            };
            let code = |&number: &f64| match number.is_nan() {
                true => UNKNOWN,
                false => spell(number),
            };
            let codes = values.numbers.iter().map(code).collect();
            Ok(categorical(listed, words, codes))
        }
        (sent, wanted) if sent == encode_kind(wanted) => {
            Ok((Column::Numbers(values.numbers), None))
        }
        _ => Err(WireError::column(name, "dates and numbers do not mix")),
    }
}

fn categorical(listed: &Names, words: Vec<String>, mut codes: Vec<u32>) -> (Column, Option<Names>) {
    // A loose match among the listed categories could hide an exact one that is withheld.
    let exactly = |word: &String| {
        let code = listed.find(word)?;
        (listed[code as usize] == *word).then_some(code)
    };
    let Some(recoded) = words.iter().map(exactly).collect::<Option<Vec<u32>>>() else {
        return (Column::Codes(codes), Some(Names::new(words)));
    };
    for code in &mut codes {
        *code = recoded.get(*code as usize).copied().unwrap_or(UNKNOWN);
    }
    (Column::Codes(codes), None)
}

pub(crate) const NOT_A_DATE: &str = "expected a date such as \"2024-03-01\"";
pub(crate) const NOT_A_NUMBER: &str = "expected a number";

/// Text that stands in a column of numbers or dates.
pub(crate) fn read_number(kind: &Kind, text: &str) -> Result<f64, &'static str> {
    match kind {
        Kind::Date => dates::parse(text).ok_or(NOT_A_DATE),
        Kind::Time if text.contains(':') => dates::parse_time(text).ok_or(NOT_A_NUMBER),
        _ => (text.trim().parse().ok())
            .filter(|number: &f64| number.is_finite())
            .ok_or(NOT_A_NUMBER),
    }
}
