use std::path::PathBuf;

/// Why the demo or an experiment stopped.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it all")]
pub enum LabError {
    #[error("{rows} rows with a class are too few: the experiment needs at least {needed}")]
    TooFewRows { rows: usize, needed: usize },
    #[error("the table has no column {0:?} to take the sites from")]
    NoSiteColumn(String),
    #[error(
        "the experiment needs two sites or more, and {needed} rows with a class in one of them"
    )]
    SitesTooSmall { needed: usize },
    #[error("no split has test rows of more than one class: give the agent fewer own cases")]
    OneClassToTest,
    #[error(transparent)]
    Rule(#[from] model::RuleError),
    #[error("cannot write {path}: {cause}")]
    Write {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("cannot start `tutelage {role}`: {cause}")]
    Start { role: &'static str, cause: String },
    #[error(transparent)]
    Read(#[from] formats::read::ReadError),
    #[error(transparent)]
    Table(#[from] table::TableError),
    #[error(transparent)]
    Fit(#[from] learners::FitError),
    #[error(transparent)]
    Save(#[from] model::WriteError),
    #[error(transparent)]
    Load(#[from] model::LoadError),
    #[error(transparent)]
    Job(#[from] jobs::JobError),
    #[error(transparent)]
    Cancelled(#[from] table::progress::Cancelled),
    #[error(transparent)]
    Agent(#[from] poor_agent::AgentError),
    #[error(transparent)]
    Teach(#[from] trainer::TeachError),
    #[error(transparent)]
    Render(#[from] report::RenderError),
}
