use std::path::PathBuf;

/// Why a run ended without a model.
#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("at least 2 usable rows are needed to ask about, and the table has {0}")]
    TooFewRows(usize),
    #[error(
        "member {member} has no column in common with your table; it has {theirs}. Rename your columns to match with --rename, or leave the member out"
    )]
    NoCommonColumn { member: String, theirs: String },
    #[error(
        "member {member} has no class in common with your table: it has {theirs} and you have {ours}. Check --target, spell the classes alike, or give --unlabelled if your rows have no class"
    )]
    NoCommonClass {
        member: String,
        theirs: String,
        ours: String,
    },
    #[error(
        "--send names the column {0:?}, which your table does not have, or which was set aside and needs --keep"
    )]
    UnknownColumn(String),
    #[error(
        "{answering} of {members} members answered and {needed} are needed, so no model was written. Bring the others back or lower --min-members{faults}"
    )]
    NoQuorum {
        answering: usize,
        members: usize,
        needed: usize,
        faults: String,
    },
    #[error("the paper's method needs rows with a class; use --method probe with --unlabelled")]
    PaperNeedsClasses,
    #[error(
        "only a model from --method paper can be extended, since it keeps a theory for each member"
    )]
    NotExtendable,
    #[error(
        "your rows are so alike that every mix of them is one of them; add rows that differ, or send them as they are with --method paper"
    )]
    NoProbes,
    #[error("the members gave no class for any probe, so there is nothing to copy")]
    NoAnswers,
    #[error(
        "cannot use the saved answers in {path}: {cause}. Fix that, or choose another --state folder"
    )]
    State { path: PathBuf, cause: String },
    #[error(transparent)]
    Table(#[from] table::TableError),
    #[error(transparent)]
    Fit(#[from] learners::FitError),
}
