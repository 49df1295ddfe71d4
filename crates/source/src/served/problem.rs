//! What can be wrong with a served model's address, its inputs or its answers.

/// Each message names the setting of the address that helps.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error(
        "{0:?} is no setting; there are columns=A,B:text, classes=A,B, labels=index, labels=value, \
         layout=matrix, layout=columns, output=NAME, unknown=TEXT, version=VERSION, \
         token-env=VARIABLE, header=NAME:VALUE and header-env=NAME:VARIABLE"
    )]
    Setting(String),
    #[error(transparent)]
    Columns(#[from] table::TableError),
    #[error("the class {0:?} is listed twice")]
    DuplicateClass(String),
    #[error("a token is sent only over TLS; use oips:// or https://")]
    SecretInPlaintext,
    #[error("the environment variable {0} is not set")]
    UnsetVariable(String),
    #[error("cannot read the token in {}: {}", .0.display(), .1)]
    TokenFile(std::path::PathBuf, std::io::Error),
    #[error("the header {0:?} needs a plain name and a value of one line")]
    Header(String),

    #[error("the model takes neither one matrix nor one tensor for each column")]
    Inputs,
    #[error(
        "the model takes {wanted} columns, not these {found}; list them in its order, as in ?columns=A,B"
    )]
    Width { wanted: i64, found: usize },
    #[error(
        "the column {0:?} holds no numbers; if the model takes it as text, list it as {0}:text"
    )]
    NoNumbers(String),
    #[error("the column {column:?} has {what}, which the model's {datatype} input cannot take")]
    Value {
        column: String,
        what: &'static str,
        datatype: String,
    },
    #[error(
        "the column {0:?} has unknown text, for which this server has no null; say what stands \
         for it, as in ?unknown=missing, or ?unknown= for empty text"
    )]
    UnknownText(String),

    #[error("its reply is not {0}")]
    Malformed(&'static str),
    #[error("its outputs are {0:?}; name the one with the labels, as in ?output=NAME")]
    WhichOutput(Vec<String>),
    #[error(
        "its output {0:?} is not one label for each row; choose another with ?output=predict, or \
         for scores name their classes with ?classes=A,B"
    )]
    NotLabels(String),
    #[error(
        "{0} is no class, nor the probability of the second of two; the model must be a classifier"
    )]
    Measurement(f64),
    #[error("the class {0:?} is not among those in the address")]
    UnlistedClass(String),
    #[error(
        "its answers, such as {0}, are neither the classes in the address nor their positions, \
         counted from 0"
    )]
    UnlistedNumber(f64),
    #[error(
        "its answer {0} may be that class, or a position among the classes counted from 0; add \
         &labels=value (as for scikit-learn) or &labels=index (as for XGBoost)"
    )]
    IndexOrValue(f64),
}
