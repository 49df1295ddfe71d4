//! A table of questions as the JSON that the database keeps.

use serde::{Deserialize, Serialize};
use table::{Column, Field, Names, Schema, Table};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stored {
    Numbers {
        name: String,
        values: Vec<Option<f64>>,
    },
    Categories {
        name: String,
        categories: Vec<String>,
        codes: Vec<u32>,
    },
}

pub fn encode(table: &Table) -> serde_json::Result<String> {
    let stored = |(field, column): (&Field, &Column)| {
        let name = field.name.clone();
        match column {
            Column::Numbers(numbers) => {
                let known = |&number: &f64| (!number.is_nan()).then_some(number);
                Stored::Numbers {
                    name,
                    values: numbers.iter().map(known).collect(),
                }
            }
            Column::Codes(codes) => Stored::Categories {
                name,
                categories: field
                    .categories()
                    .map(|names| names.to_vec())
                    .unwrap_or_default(),
                codes: codes.clone(),
            },
        }
    };
    let columns = table.schema().fields().iter().zip(table.columns());
    serde_json::to_string(&(table.rows(), columns.map(stored).collect::<Vec<_>>()))
}

/// The questions under `schema`, which also tells dates from plain numbers.
pub fn decode(
    text: &str,
    schema: &Schema,
) -> Result<Table, Box<dyn std::error::Error + Send + Sync>> {
    let (rows, stored): (usize, Vec<Stored>) = serde_json::from_str(text)?;
    let restored = |stored| match stored {
        Stored::Numbers { name, values } => {
            let field = schema
                .names()
                .find(&name)
                .map(|column| &schema.fields()[column as usize]);
            let field = field.filter(|field| field.categories().is_none()).cloned();
            let numbers = values.into_iter().map(|value| value.unwrap_or(f64::NAN));
            (
                field.unwrap_or(Field::numeric(name)),
                Column::Numbers(numbers.collect()),
            )
        }
        Stored::Categories {
            name,
            categories,
            codes,
        } => (
            Field::categorical(name, Names::new(categories)),
            Column::Codes(codes),
        ),
    };
    let (fields, columns) = stored.into_iter().map(restored).unzip();
    Ok(Table::new(Schema::new(fields)?, columns, rows)?.align(schema))
}
