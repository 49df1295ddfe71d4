/// Why a lesson ended without a taught trainee.
#[derive(Debug, thiserror::Error)]
pub enum TeachError {
    #[error(
        "a remote teacher reveals no ranges to draw examples from; give --data with some typical rows (classes are optional)"
    )]
    NeedsRows,
    #[error(
        "the table has no column in common with the teacher, which has {0}; rename yours to match with --rename"
    )]
    NoCommonColumn(String),
    #[error(
        "there is no example to send: the teacher gave no class for any, or the rows are too few or too alike to mix. Give --data with more varied rows"
    )]
    NoExamples,
    #[error(
        "the teacher takes another kind of value in {0}; spell yours as it does, give --type, or --drop the column"
    )]
    Unreadable(String),
    #[error("your budget at the teacher is spent; ask its operator for more")]
    BudgetSpent,
    #[error("the teacher failed: {0}")]
    Teacher(String),
    #[error("{0}")]
    Trainee(String),
    #[error(transparent)]
    Table(#[from] table::TableError),
    #[error(transparent)]
    Fit(#[from] learners::FitError),
}
