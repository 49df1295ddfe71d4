use table::progress::Cancelled;
use table::source::SourceError;

/// Why a lesson ended without a taught trainee.
#[derive(Debug, thiserror::Error)]
pub enum TeachError {
    /// The teacher is no model at hand, and there is no table.
    #[error("a remote teacher reveals no ranges to draw examples from")]
    NeedsRows,
    /// It holds the names of the teacher's columns.
    #[error("the table has no column in common with the teacher, which has {0}")]
    NoCommonColumn(String),
    /// The summary holds no value of any column.
    #[error("the table has too few rows for examples to be drawn without giving a row away")]
    TooFewRows,
    /// The teacher labelled no row.
    #[error("there is no example to send: the teacher gave no class for any")]
    NoExamples,
    /// The examples would not fit in memory.
    #[error("a lesson with {columns} columns can hold at most {most} examples")]
    TooManyExamples {
        /// The lesson's columns.
        columns: usize,
        /// The limit for so many.
        most: usize,
    },
    /// It holds the names of the columns.
    #[error("the teacher takes another kind of value in {0}")]
    Unreadable(String),
    /// The teacher will label no more rows.
    #[error("your budget at the teacher is spent; ask its operator for more")]
    BudgetSpent,
    /// The balanced rule was asked of a source that does not offer it.
    #[error("this teacher gives only its usual labels, and no balanced ones")]
    NoBalancedLabels,
    /// A rule of recall was asked of a source of labels.
    #[error("a rule of recall needs probabilities, and this teacher gives only labels")]
    NoProbabilities,
    /// The teacher's model cannot follow the rule.
    #[error(transparent)]
    Rule(#[from] model::RuleError),
    /// A call to the teacher failed.
    #[error("the teacher failed: {0}")]
    Teacher(SourceError),
    /// A call to the trainee failed.
    #[error("{0}")]
    Trainee(SourceError),
    /// The progress sink stopped the lesson.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// Some rows do not make a table.
    #[error(transparent)]
    Table(#[from] table::TableError),
    /// A trainee in this process cannot fit its examples.
    #[error(transparent)]
    Fit(#[from] learners::FitError),
}
