/// Why some parts do not make a table.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum TableError {
    #[error("two columns are named {0:?}; rename one")]
    DuplicateColumn(String),
    #[error("the schema has {expected} columns but {found} were given")]
    ColumnCount { expected: usize, found: usize },
    #[error("column {column:?} has {found} values but the table has {expected} rows")]
    Length {
        column: String,
        expected: usize,
        found: usize,
    },
    #[error("the values of column {0:?} are not of the kind that its schema gives")]
    WrongKind(String),
    #[error("row {row}, column {column:?}: the code is not in the column's list of names")]
    BadCode { column: String, row: usize },
    #[error("row {row}, column {column:?}: a number must be finite")]
    Infinite { column: String, row: usize },
}
