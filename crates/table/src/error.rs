/// Why some parts do not make a table.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum TableError {
    /// The name stands twice.
    #[error("two columns are named {0:?}; rename one")]
    DuplicateColumn(String),
    /// The columns and the schema's fields differ in number.
    #[error("the schema has {expected} columns but {found} were given")]
    ColumnCount { expected: usize, found: usize },
    /// A column is too long or too short.
    #[error("column {column:?} has {found} values but the table has {expected} rows")]
    Length {
        column: String,
        expected: usize,
        found: usize,
    },
    /// A column holds numbers for categories, or the reverse.
    #[error("the values of column {0:?} are not of the kind that its schema gives")]
    WrongKind(String),
    /// A code stands for no name. Rows count from 1.
    #[error("row {row}, column {column:?}: the code is not in the column's list of names")]
    BadCode { column: String, row: usize },
    /// A number is infinite. Rows count from 1.
    #[error("row {row}, column {column:?}: a number must be finite")]
    Infinite { column: String, row: usize },
}
