use table::TableError;
use tonic::Status;

/// Why a message does not make a table. Rows are counted from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum WireError {
    #[error("row {row}, column {column:?}: {problem}")]
    Cell {
        row: usize,
        column: String,
        problem: &'static str,
    },
    #[error("column {column:?}: {problem}")]
    Column {
        column: String,
        problem: &'static str,
    },
    #[error("{found} {what} are too many; the limit is {limit}")]
    PastLimit {
        what: &'static str,
        found: usize,
        limit: usize,
    },
    #[error("there are {found} labels for {rows} rows")]
    LabelCount { found: usize, rows: usize },
    #[error("row {row}: the label's code is not in the list of classes")]
    LabelCode { row: usize },
    #[error("class {0:?} is listed twice")]
    DuplicateClass(String),
    #[error("the class {0:?} is not among those described")]
    UnlistedClass(String),
    #[error(
        "this model does not list its columns and may take them in order, which JSON objects \
         lack; use ClassifyBatch"
    )]
    Unordered,
    #[error(transparent)]
    Table(#[from] TableError),
}

impl WireError {
    /// `index` counts from 0.
    pub fn cell(index: usize, column: &str, problem: &'static str) -> Self {
        Self::Cell {
            row: index + 1,
            column: column.to_owned(),
            problem,
        }
    }

    pub(crate) fn column(column: &str, problem: &'static str) -> Self {
        Self::Column {
            column: column.to_owned(),
            problem,
        }
    }
}

impl From<WireError> for Status {
    fn from(error: WireError) -> Self {
        // A status travels in a header, and clients drop the connection over a large one.
        const MESSAGE_BYTES: usize = 1000;
        let mut message = error.to_string();
        message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
        Status::invalid_argument(message)
    }
}
