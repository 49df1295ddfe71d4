use table::matching::UnmatchedClasses;
use table::progress::Cancelled;
use table::source::SourceError;

/// Why a run ended without a model.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it all")]
pub enum AgentError {
    #[error("at least 2 usable rows are needed to ask about, and the table has {0}")]
    TooFewRows(usize),
    #[error("member {member} has no column in common with your table; it has {theirs}")]
    NoCommonColumn { member: String, theirs: String },
    #[error("member {member} has {classes}")]
    UnmatchedClasses {
        member: String,
        classes: UnmatchedClasses,
    },
    #[error("the column {0:?} is to be sent, but your table does not have it, or it was set aside")]
    UnknownColumn(String),
    #[error(
        "{answering} of {members} members answered and {needed} are needed, so there is no model{faults}"
    )]
    NoQuorum {
        answering: usize,
        members: usize,
        needed: usize,
        /// A line for each member that is out.
        faults: String,
        /// The errors behind those lines.
        errors: Vec<SourceError>,
    },
    #[error("the paper's method needs rows with a class")]
    PaperNeedsClasses,
    #[error(
        "only a model from the paper's method can be extended, since it keeps a theory for each member"
    )]
    NotExtendable,
    #[error("neither your table nor any member has the class {0:?}")]
    UnknownClass(String),
    #[error("the members gave no class for any probe, so there is nothing to learn from")]
    NoAnswers,
    #[error(
        "{queries} queries would not fit in memory with so many columns, classes and members; {most} would"
    )]
    TooManyQueries { queries: usize, most: usize },
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Rule(#[from] model::RuleError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(transparent)]
    Table(#[from] table::TableError),
    #[error(transparent)]
    Fit(#[from] learners::FitError),
}
