use table::progress::Cancelled;
use table::source::SourceError;

use crate::StateError;

/// Why a job ended without its result.
#[derive(Debug, thiserror::Error)]
pub enum JobError {
    /// The table lacks columns that the model uses.
    #[error("the table lacks {} of the columns that the model uses: {}", .0.len(), crate::predict::quoted(.0))]
    MissingColumns(Vec<String>),
    /// The true classes and the model's have none in common. It holds one of the model's.
    #[error("the class column has none of the model's classes, such as {0:?}")]
    OtherClasses(String),
    /// The named source is no model file, so it has no probabilities.
    #[error("{0} gives only labels, and no probabilities")]
    OnlyLabels(String),
    /// A model cannot follow a decision rule.
    #[error(transparent)]
    Rule(#[from] model::RuleError),
    /// Two members have this name.
    #[error("the member {0} is given twice, and would vote twice; give each once")]
    RepeatedMember(String),
    /// The quorum is larger than the committee.
    #[error("{needed} members must answer, but there are only {members}")]
    ImpossibleQuorum {
        /// The members that must answer.
        needed: usize,
        /// The members that there are.
        members: usize,
    },
    /// The table, of so many rows, is too small to hold rows out of.
    #[error("{0} rows are too few to audit; it takes at least {least} with a class, and more if few share any value", least = crate::audit::LEAST_ROWS)]
    TooFewToAudit(usize),
    /// The system refused the threads that networking needs.
    #[error("cannot start the network's threads: {0}")]
    Runtime(std::io::Error),
    /// The saved answers cannot be used.
    #[error(transparent)]
    State(#[from] StateError),
    /// A source cannot be opened or asked.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// A model file cannot be read.
    #[error(transparent)]
    Load(#[from] model::LoadError),
    /// A learner cannot fit the table.
    #[error(transparent)]
    Fit(#[from] learners::FitError),
    /// Learning from a committee failed.
    #[error(transparent)]
    Agent(#[from] poor_agent::AgentError),
    /// Teaching failed.
    #[error(transparent)]
    Teach(#[from] trainer::TeachError),
    /// The progress sink stopped the job.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
