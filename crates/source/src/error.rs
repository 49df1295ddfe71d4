use transport::CallError;

/// Why a source gave no labels. Each message names the source.
#[derive(Debug, Clone, thiserror::Error)]
pub enum SourceError {
    #[error(transparent)]
    Call(#[from] CallError),
    /// A model file cannot be read.
    #[error("{0}")]
    File(String),
    /// The source answered, but with something that cannot be right.
    #[error("{address} gave a faulty answer: {problem}")]
    BadReply { address: String, problem: String },
    #[error("{address} changed its model while it was being asked; run again")]
    Changed { address: String },
    /// The source cannot take these rows, or cannot be used as it was named.
    #[error("{address}: {problem}")]
    Unusable { address: String, problem: String },
    #[error("the model stopped before it had answered")]
    Interrupted,
}
