use table::{Field, Schema, TableError};

/// Why some parts do not make a model.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Malformed {
    #[error("it refers to {what} {index} but has only {count}")]
    BadIndex {
        what: &'static str,
        index: usize,
        count: usize,
    },
    #[error("it has {found} {what} where {expected} belong")]
    WrongCount {
        what: &'static str,
        found: usize,
        expected: usize,
    },
    #[error("a {0} is out of range")]
    BadNumber(&'static str),
    #[error("its {0} is empty")]
    Empty(&'static str),
    #[error("it lists {0:?} twice")]
    Duplicate(String),
    #[error("a test does not suit the kind of column {0:?}")]
    WrongKind(String),
    #[error(
        "its nodes do not form a tree: node {0} is cut off, or has a child that is missing, shared or part of a cycle"
    )]
    NotATree(usize),
    #[error("its tree is more than {} levels deep", crate::tree::MAX_DEPTH)]
    TooDeep,
    #[error(transparent)]
    Table(#[from] TableError),
}

impl Malformed {
    pub fn index(what: &'static str, index: usize, count: usize) -> Result<(), Self> {
        if index >= count {
            return Err(Self::BadIndex { what, index, count });
        }
        Ok(())
    }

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

    pub fn field(schema: &Schema, column: usize) -> Result<&Field, Self> {
        Self::index("column", column, schema.len())?;
        Ok(&schema.fields()[column])
    }

    pub fn threshold(schema: &Schema, column: usize, threshold: f64) -> Result<(), Self> {
        let field = Self::field(schema, column)?;
        match field.categories() {
            Some(_) => Err(Self::WrongKind(field.name.clone())),
            None if threshold.is_finite() => Ok(()),
            None => Err(Self::BadNumber("threshold")),
        }
    }

    pub fn categories(schema: &Schema, column: usize, codes: &[u32]) -> Result<(), Self> {
        let field = Self::field(schema, column)?;
        let wrong_kind = || Self::WrongKind(field.name.clone());
        let count = field.categories().ok_or_else(wrong_kind)?.len();
        let check = |&code: &u32| Self::index("category", code as usize, count);
        codes.iter().try_for_each(check)
    }
}
