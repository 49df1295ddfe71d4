use std::sync::Arc;

use crate::{Names, TableError};

/// What a column holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Numeric,
    /// Days since 1970-01-01. Learners treat these as numbers; people read them as dates.
    Date,
    Categorical(Names),
}

/// A column's name and kind.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
}

impl Field {
    pub fn numeric(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Numeric,
        }
    }

    pub fn categorical(name: impl Into<String>, categories: Names) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Categorical(categories),
        }
    }

    pub fn categories(&self) -> Option<&Names> {
        match &self.kind {
            Kind::Categorical(categories) => Some(categories),
            Kind::Numeric | Kind::Date => None,
        }
    }
}

/// The columns of a table, without its class. Clones share the fields.
#[derive(Debug, Clone, PartialEq)]
pub struct Schema {
    fields: Arc<[Field]>,
    names: Names,
}

impl Schema {
    pub fn new(fields: Vec<Field>) -> Result<Self, TableError> {
        let schema = Self::of_distinct(fields);
        match schema.names.first_duplicate() {
            Some(name) => Err(TableError::DuplicateColumn(name.to_owned())),
            None => Ok(schema),
        }
    }

    pub(crate) fn of_distinct(fields: Vec<Field>) -> Self {
        Self {
            names: fields.iter().map(|field| field.name.as_str()).collect(),
            fields: fields.into(),
        }
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn len(&self) -> usize {
        self.fields.len()
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// The same columns, each with the kind that `kind_of` gives for its position and field.
    pub fn with_kinds(&self, mut kind_of: impl FnMut(usize, &Field) -> Kind) -> Self {
        let retyped = |(column, field): (usize, &Field)| Field {
            name: field.name.clone(),
            kind: kind_of(column, field),
        };
        Self {
            fields: self.fields.iter().enumerate().map(retyped).collect(),
            names: self.names.clone(),
        }
    }
}
