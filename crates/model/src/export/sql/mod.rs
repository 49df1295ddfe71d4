//! One `SELECT` that adds a prediction to each row of a table.
//!
//! A subquery named `known` first turns a row into the model's terms, with NULL for whatever is
//! unknown. Nothing nests with the model's depth or chains with its size, since SQLite limits both.

mod answer;

use table::{Field, Kind, Names};

use super::{Exportable, NotExportable, exportable, join, lines};
use crate::Model;
use answer::Writer;

/// The database that a query is for. The two differ only in how they read dates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

/// A query that gives the rows of `table` with a further column, `prediction`. A dot in `table`
/// separates a schema from the table's name.
pub fn sql(model: &Model, table: &str, dialect: Dialect) -> Result<String, NotExportable> {
    let writer = Writer(model);
    let answer = match exportable(model)? {
        Exportable::Tree(tree) => writer.tree(tree),
        Exportable::Theory(theory) => writer.theory(theory),
        Exportable::Committee(committee) => writer.committee(committee),
        Exportable::Scorecard(scorecard) => writer.scorecard(scorecard),
    };
    let mut known: Vec<String> = model
        .used_columns()
        .into_iter()
        .map(|column| reading(&model.schema().fields()[column], dialect))
        .collect();
    if known.is_empty() {
        known.push("1".into());
    }
    Ok(format!(
        "-- A model exported by Tutelage. The prediction is NULL where there is no single answer.\n\
         SELECT given.*, (\n  SELECT {answer}\n  FROM (SELECT\n{}\n  ) AS known\n\
         ) AS prediction\nFROM {} AS given;\n",
        lines(known, 4, ","),
        join(table.split('.').map(identifier), "."),
    ))
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Columns may be of any type, since an imported CSV file is all text.
fn reading(field: &Field, dialect: Dialect) -> String {
    let name = identifier(&field.name);
    let spelled = format!("TRIM(CAST(given.{name} AS TEXT))");
    let value = match &field.kind {
        Kind::Numeric => format!(
            "CASE WHEN LTRIM({spelled}, '0123456789+-.eE') = '' AND LTRIM({spelled}, '+-.eE') <> '' \
             THEN CAST(given.{name} AS DOUBLE PRECISION) END"
        ),
        Kind::Date => match dialect {
            Dialect::Sqlite => format!("strftime('%s', {spelled}) / 86400.0"),
            Dialect::Postgres => format!(
                "CAST(FLOOR(EXTRACT(EPOCH FROM CAST(NULLIF({spelled}, '') AS TIMESTAMP))) AS \
                 DOUBLE PRECISION) / 86400"
            ),
        },
        Kind::Time => match dialect {
            Dialect::Sqlite => format!("strftime('%s', '1970-01-01 ' || {spelled}) / 86400.0"),
            Dialect::Postgres => format!(
                "CAST(FLOOR(EXTRACT(EPOCH FROM CAST(NULLIF({spelled}, '') AS TIME))) AS \
                 DOUBLE PRECISION) / 86400"
            ),
        },
        Kind::Categorical(names) => category(&spelled, names),
    };
    format!("{value} AS {name}")
}

/// Finds a category exactly, or else by another spelling that only it has.
fn category(spelled: &str, names: &Names) -> String {
    let spellings = |name: &String| {
        let key = Names::loose_key(name);
        let stored = match key.as_str() {
            // SQLite stores truth as a number, and pandas stores whole numbers beside a NULL as reals.
            "1" => vec!["true".to_owned(), "1.0".to_owned()],
            "0" => vec!["false".to_owned(), "0.0".to_owned()],
            _ if key.parse::<i64>().is_ok() => vec![format!("{key}.0")],
            _ => Vec::new(),
        };
        let is_ours = |spelling: &String| {
            names
                .find(spelling)
                .map_or(*spelling != key, |code| names[code as usize] == *name)
        };
        let all = [key.clone()].into_iter().chain(stored).filter(is_ours);
        all.map(|spelling| format!("WHEN {} THEN {}", text(&spelling), text(name)))
            .collect::<Vec<_>>()
    };
    if names.is_empty() {
        return "CAST(NULL AS TEXT)".into();
    }
    let exact = format!(
        "WHEN {spelled} IN ({}) THEN {spelled}",
        join(names.iter().map(|name| text(name)), ", ")
    );
    // Names that differ only in case are found exactly or not at all.
    let unambiguous = names
        .iter()
        .filter(|name| names.find(&format!(" {name}")).is_some());
    match join(unambiguous.flat_map(spellings), " ").as_str() {
        "" => format!("CASE {exact} END"),
        loose => format!("CASE {exact}\n      ELSE CASE LOWER({spelled}) {loose} END END"),
    }
}
