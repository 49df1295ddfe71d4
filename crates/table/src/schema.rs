use std::sync::Arc;

use crate::{Names, TableError};

/// What a column holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// Finite numbers.
    Numeric,
    /// Days since 1970-01-01. Learners treat these as numbers; people read them as dates.
    Date,
    /// A time of day, as a fraction of the day. It too is a number to learners.
    Time,
    /// Names without an order.
    Categorical(Names),
}

/// A column's name and kind.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    /// Unique in its schema.
    pub name: String,
    /// What the column holds.
    pub kind: Kind,
}

impl Field {
    /// A column of numbers.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Numeric,
        }
    }

    /// A column of the given categories.
    pub fn categorical(name: impl Into<String>, categories: Names) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Categorical(categories),
        }
    }

    /// `None` unless the column is categorical.
    pub fn categories(&self) -> Option<&Names> {
        match &self.kind {
            Kind::Categorical(categories) => Some(categories),
            Kind::Numeric | Kind::Date | Kind::Time => None,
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
    /// Refuses two fields of one name.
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

    /// The columns, in order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The columns' names, in order.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Whether there are no columns.
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// The same columns with their categories in the order of [`Names::sorted`].
    pub fn sorted(&self) -> Self {
        self.with_kinds(|_, field| match &field.kind {
            Kind::Categorical(categories) => Kind::Categorical(categories.sorted()),
            other => other.clone(),
        })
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
