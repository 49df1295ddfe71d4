//! The libraries' errors as Python exceptions, with fixes that name Python's arguments.

use jobs::JobError;
use poor_agent::AgentError;
use pyo3::prelude::*;
use trainer::TeachError;

pyo3::import_exception!(tutelage.errors, InputError);
pyo3::import_exception!(tutelage.errors, SourceError);

/// The command's flags that are arguments here under the same name. Longer ones come first.
const SHARED_OPTIONS: [&str; 22] = [
    "insecure-listen",
    "insecure-dial",
    "max-connections",
    "admin-listen",
    "min-members",
    "rate-limit",
    "audit-log",
    "max-rules",
    "real-rows",
    "committee",
    "positive",
    "examples",
    "queries",
    "timeout",
    "recall",
    "listen",
    "budget",
    "state",
    "keep",
    "send",
    "wait",
    "tls",
];

/// A `SourceError` if another party failed, and else an `InputError`.
pub fn raise(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    let job = error.downcast_ref::<JobError>();
    let message = match job.and_then(own_hint) {
        Some(hint) => format!("{error:#}; {hint}"),
        None => in_arguments(&tutelage::explain(&error)),
    };
    let message = message.replace(|c: char| c.is_control() && c != '\n', " ");
    match job {
        Some(
            JobError::Source(
                table::source::SourceError::Call(_) | table::source::SourceError::BadReply { .. },
            )
            | JobError::Agent(AgentError::NoQuorum { .. })
            | JobError::Teach(TeachError::Teacher(_) | TeachError::Trainee(_)),
        ) => SourceError::new_err(message),
        _ => InputError::new_err(message),
    }
}

/// The fixes that differ from the command's in more than the spelling of an option.
fn own_hint(error: &JobError) -> Option<&'static str> {
    Some(match error {
        JobError::MissingColumns(_) => {
            "add them to X, or take them as unknown with the model's allow_missing=True"
        }
        JobError::Agent(AgentError::NoCommonColumn { .. })
        | JobError::Teach(TeachError::NoCommonColumn(_)) => {
            "make X a data frame whose columns have those names"
        }
        JobError::Agent(AgentError::PaperNeedsClasses) => "pass y, or leave method= out",
        JobError::Teach(TeachError::NeedsRows) => "pass X, with some typical rows",
        JobError::Teach(TeachError::NoExamples) => "pass an X with more varied rows",
        JobError::Teach(TeachError::Unreadable(_)) => "change that column's dtype in X, or drop it",
        _ => return None,
    })
}

/// Writes `--min-members` as `min_members=`, and so on.
fn in_arguments(text: &str) -> String {
    let special = [
        ("--tls-ca", "tls={'ca': ...}"),
        ("--tls-cert", "tls={'certificate': ...}"),
        ("--tls-key", "tls={'key': ...}"),
        ("--allow-missing", "allow_missing=True"),
        ("--allow", "allow="),
        ("--balanced", "balanced=True"),
        ("--data", "X"),
        ("name it with --target", "pass it as y"),
        ("pass --unlabelled", "leave y out"),
        ("--target", "y"),
    ];
    let text = (special.iter()).fold(text.to_owned(), |text, (flag, argument)| {
        text.replace(flag, argument)
    });
    SHARED_OPTIONS.iter().fold(text, |text, option| {
        text.replace(
            &format!("--{option}"),
            &format!("{}=", option.replace('-', "_")),
        )
    })
}
