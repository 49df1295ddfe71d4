use table::progress::Cancelled;
use table::source::SourceError;

/// Why a lesson ended without a taught trainee.
#[derive(Debug, thiserror::Error)]
pub enum TeachError {
    #[error("a remote teacher reveals no ranges to draw examples from")]
    NeedsRows,
    #[error("the table has no column in common with the teacher, which has {0}")]
    NoCommonColumn(String),
    #[error(
        "there is no example to send: the teacher gave no class for any, or the rows are too few or too alike to mix"
    )]
    NoExamples,
    #[error("the teacher takes another kind of value in {0}")]
    Unreadable(String),
    #[error("your budget at the teacher is spent; ask its operator for more")]
    BudgetSpent,
    #[error("the teacher failed: {0}")]
    Teacher(SourceError),
    #[error("{0}")]
    Trainee(SourceError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    Table(#[from] table::TableError),
    #[error(transparent)]
    Fit(#[from] learners::FitError),
}
