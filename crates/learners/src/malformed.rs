use table::{Field, Schema, TableError};

/// Why some parts do not make a model.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Malformed {
    /// A position lies beyond the end of a list.
    #[error("it refers to {what} {index} but has only {count}")]
    BadIndex {
        /// What the list holds.
        what: &'static str,
        /// The position.
        index: usize,
        /// The list's length.
        count: usize,
    },
    /// A list has the wrong length.
    #[error("it has {found} {what} where {expected} belong")]
    WrongCount {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The right length.
        expected: usize,
    },
    /// A number is infinite, negative or too large.
    #[error("a {0} is out of range")]
    BadNumber(&'static str),
    /// A part that must hold something does not.
    #[error("its {0} is empty")]
    Empty(&'static str),
    /// A name is repeated.
    #[error("it lists {0:?} twice")]
    Duplicate(String),
    /// A number is tested as a category, or the reverse.
    #[error("a test does not suit the kind of column {0:?}")]
    WrongKind(String),
    /// The links between nodes are wrong.
    #[error(
        "its nodes do not form a tree: node {0} is cut off, or has a child that is missing, shared or part of a cycle"
    )]
    NotATree(usize),
    /// A tree is too deep to recurse on.
    #[error("its tree is more than {} levels deep", crate::tree::MAX_DEPTH)]
    TooDeep,
    /// The stored cases are no table.
    #[error(transparent)]
    Table(#[from] TableError),
}

impl Malformed {
    /// Checks a position in a list of `count` items.
    pub fn index(what: &'static str, index: usize, count: usize) -> Result<(), Self> {
        if index >= count {
            return Err(Self::BadIndex { what, index, count });
        }
        Ok(())
    }

    /// Checks the length of a list.
    pub fn count(what: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found != expected {
            return Err(Self::WrongCount {
                what,
                found,
                expected,
            });
        }
        Ok(())
    }

    /// The field of a column that must exist.
    pub fn field(schema: &Schema, column: usize) -> Result<&Field, Self> {
        Self::index("column", column, schema.len())?;
        Ok(&schema.fields()[column])
    }

    /// Checks that a column is numeric and a threshold finite.
    pub fn threshold(schema: &Schema, column: usize, threshold: f64) -> Result<(), Self> {
        let field = Self::field(schema, column)?;
        match field.categories() {
            Some(_) => Err(Self::WrongKind(field.name.clone())),
            None if threshold.is_finite() => Ok(()),
            None => Err(Self::BadNumber("threshold")),
        }
    }

    /// Checks that a column has these categories.
    pub fn categories(schema: &Schema, column: usize, codes: &[u32]) -> Result<(), Self> {
        let field = Self::field(schema, column)?;
        let wrong_kind = || Self::WrongKind(field.name.clone());
        let count = field.categories().ok_or_else(wrong_kind)?.len();
        let check = |&code: &u32| Self::index("category", code as usize, count);
        codes.iter().try_for_each(check)
    }
}
