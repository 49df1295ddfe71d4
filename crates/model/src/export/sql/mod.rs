//! One `SELECT` that adds probabilities and a prediction to each row of a table.
//!
//! For each row, `cell` holds its values as tidy text and `known` holds them in the model's terms
//! ([`reading`]). The body gives each class a weight ([`weights`]), and the rule picks one. SQLite
//! has no lateral join, so those results travel to the outer query as one JSON value.

mod reading;
mod weights;

use super::{Exportable, NotExportable, exportable, join, lines};
use crate::{Decision, Model};
use reading::Reader;
use weights::Writer;

/// The database that a query is for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    /// SQLite 3.38 or later, with its mathematical functions.
    #[default]
    Sqlite,
    /// PostgreSQL 12 or later.
    Postgres,
}

/// What a query reads, and what it calls its results.
#[derive(Debug, Clone, PartialEq)]
pub struct SqlOptions {
    /// The table. A dot separates a schema from the table's name.
    pub table: String,
    /// The database.
    pub dialect: Dialect,
    /// What the name of each added column begins with.
    pub prefix: String,
}

impl Default for SqlOptions {
    fn default() -> Self {
        Self {
            table: "data".to_owned(),
            dialect: Dialect::default(),
            prefix: String::new(),
        }
    }
}

/// A query that gives a table's rows with further columns: `probability_CLASS` for each class, and
/// last of all `prediction`.
pub fn sql(model: &Model, options: &SqlOptions) -> Result<String, NotExportable> {
    let (body, dialect) = (exportable(model)?, options.dialect);
    let answer = Reader::new(model, body, dialect).around(&decided(model, body, dialect));
    let names = model
        .classes()
        .iter()
        .map(|class| format!("probability_{class}"));
    let names: Vec<String> = (names.chain(["prediction".to_owned()]))
        .map(|name| identifier(&format!("{}{name}", options.prefix)))
        .collect();
    let places = 0..model.classes().len();
    let table = join(options.table.split('.').map(identifier), ".");
    let (results, from): (Vec<String>, _) = match dialect {
        Dialect::Sqlite => {
            let paths = places
                .map(|place| format!("$[1].{place}"))
                .chain(["$[0]".to_owned()]);
            let reserved = join(names.iter().map(|name| format!("NULL AS {name}")), ", ");
            (
                paths
                    .map(|path| format!("JSON_EXTRACT(answer.value, '{path}')"))
                    .collect(),
                format!(
                    "-- This join makes SQLite rename any column of the table that has a result's name.\n\
                     FROM (SELECT 1) AS once, ((SELECT {reserved}) AS reserved, {table} AS given)\n\
                     CROSS JOIN JSON_EACH(JSON_ARRAY(JSON({answer}))) AS answer"
                ),
            )
        }
        Dialect::Postgres => {
            let probability =
                |place| format!("CAST(answer.value -> 1 ->> '{place}' AS DOUBLE PRECISION)");
            (
                places
                    .map(probability)
                    .chain(["answer.value ->> 0".to_owned()])
                    .collect(),
                format!(
                    "FROM {table} AS given\nCROSS JOIN LATERAL (SELECT {answer} AS value OFFSET 0) AS answer"
                ),
            )
        }
    };
    let results = results
        .iter()
        .zip(&names)
        .map(|(result, name)| format!("{result} AS {name}"));
    Ok(format!(
        "-- A model exported by Tutelage. The prediction is NULL where there is no single answer, or\n\
         -- where a value is spelled in a way that this query cannot read.\n\
         SELECT given.*,\n{}\n{from};\n",
        lines(results, 2, ",")
    ))
}

/// A subquery over `known` that gives `[class, {place: probability}]`.
fn decided(model: &Model, body: Exportable, dialect: Dialect) -> String {
    let count = model.classes().len();
    let (factors, merit) = match *model.decision() {
        Decision::MostProbable => (vec![1.0; count], "probability".to_owned()),
        Decision::Weighted(ref weights) => (weights.clone(), "probability * factor".to_owned()),
        Decision::Threshold {
            class, threshold, ..
        } => (
            vec![1.0; count],
            format!(
                "CASE WHEN place <> {class} THEN probability WHEN probability >= {threshold:?} THEN 2 ELSE -1 END"
            ),
        ),
    };
    let classes = model.classes().iter().zip(factors).enumerate();
    let classes =
        classes.map(|(place, (class, factor))| format!("{place}, {}, {factor:?}", text(class)));
    let mut tables = Writer(model).tables(body);
    tables.extend([
        values("classes(place, class, factor)", classes),
        format!(
            "chances AS (SELECT place, class, factor, weight, COALESCE(COALESCE(weight, 0) / NULLIF(SUM(weight) \
             OVER (), 0), {:?}) AS probability\n      FROM classes LEFT JOIN weights USING (class))",
            1.0 / count as f64
        ),
        format!("merits AS (SELECT *, {merit} AS merit FROM chances)"),
        "gaps AS (SELECT *, MAX(merit) OVER () - merit AS gap FROM merits)".to_owned(),
        format!(
            "ranks AS (SELECT *, MIN(CASE WHEN gap <= {:?} THEN place END) OVER () AS chosen FROM gaps)",
            body.tie(model.decision())
        ),
    ]);
    let mut class = "MIN(CASE WHEN place = chosen THEN class END)".to_owned();
    if body.may_abstain() {
        class = format!("CASE WHEN COUNT(weight) = 1 THEN {class} END");
    }
    let (array, object) = match dialect {
        Dialect::Sqlite => ("JSON_ARRAY", "JSON_GROUP_OBJECT"),
        Dialect::Postgres => ("JSONB_BUILD_ARRAY", "JSONB_OBJECT_AGG"),
    };
    format!(
        "(WITH RECURSIVE\n{}\n    SELECT {array}({class}, {object}(CAST(place AS TEXT), probability)) FROM ranks)",
        lines(tables, 4, ",")
    )
}

/// A named list of rows, for a `WITH` clause. There must be at least one.
fn values(name: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rows = rows.into_iter().map(|row| format!("({row})"));
    format!("{name} AS (VALUES\n{})", lines(rows, 6, ","))
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Such as `('a', 'b')`.
fn texts(all: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!(
        "({})",
        join(all.into_iter().map(|one| text(one.as_ref())), ", ")
    )
}
