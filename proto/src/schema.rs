use table::{Field, Kind, Names, Schema};

use crate::{WireError, limits, v1};

/// Each column's name, kind and categories.
pub fn encode_schema(schema: &Schema) -> Vec<v1::Column> {
    let column = |field: &Field| v1::Column {
        name: field.name.clone(),
        kind: encode_kind(&field.kind).into(),
        categories: field.categories().map_or(vec![], |names| names.to_vec()),
    };
    schema.fields().iter().map(column).collect()
}

/// Reads columns with distinct names, each with distinct categories.
pub fn decode_schema(columns: Vec<v1::Column>) -> Result<Schema, WireError> {
    limits::check("columns", columns.len(), limits::COLUMNS)?;
    let field = |column: v1::Column| {
        let kind = decode_kind(&column.name, column.kind(), column.categories)?;
        let name = column.name;
        match &kind {
            Kind::Categorical(names) if names.first_duplicate().is_some() => {
                Err(WireError::column(&name, "a category is listed twice"))
            }
            _ => Ok(Field { name, kind }),
        }
    };
    let fields = columns.into_iter().map(field).collect::<Result<_, _>>()?;
    Ok(Schema::new(fields)?)
}

pub(crate) fn encode_kind(kind: &Kind) -> v1::Kind {
    match kind {
        Kind::Numeric | Kind::Time => v1::Kind::Numeric,
        Kind::Date => v1::Kind::Date,
        Kind::Categorical(_) => v1::Kind::Categorical,
    }
}

pub(crate) const NO_KIND: &str = "its kind must be numeric, categorical or date";

fn decode_kind(column: &str, kind: v1::Kind, categories: Vec<String>) -> Result<Kind, WireError> {
    match kind {
        v1::Kind::Numeric => Ok(Kind::Numeric),
        v1::Kind::Date => Ok(Kind::Date),
        v1::Kind::Categorical => Ok(Kind::Categorical(Names::new(categories))),
        v1::Kind::Unspecified => Err(WireError::column(column, NO_KIND)),
    }
}
