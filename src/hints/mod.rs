//! The option that fixes each error. Libraries say what is wrong as a type, and name no flag.

mod jobs;
mod network;
pub mod reading;

use std::error::Error;

use ::jobs::JobError;
use poor_agent::AgentError;
use trainer::TeachError;

use crate::commands::WrongUsage;

/// The error and its causes, followed by the fix if one is known.
pub fn explain(error: &anyhow::Error) -> String {
    let text = format!("{error:#}");
    let mut hints: Vec<String> = Vec::new();
    for hint in error.chain().flat_map(with_wrapped).filter_map(hint) {
        if !hints.contains(&hint) {
            hints.push(hint);
        }
    }
    let separator = if text.contains('\n') {
        "\nTo fix this, "
    } else {
        "; "
    };
    hints
        .iter()
        .fold(text, |text, hint| text + separator + hint)
}

/// Whether the options themselves are at fault, which the exit code 2 tells.
pub fn is_wrong_usage(error: &anyhow::Error) -> bool {
    let job = error.downcast_ref();
    error.is::<WrongUsage>()
        || network::is_wrong_usage(error)
        || matches!(
            job,
            Some(JobError::RepeatedMember(_) | JobError::ImpossibleQuorum { .. })
        )
}

/// What to do about one error, as a clause in the imperative.
fn hint(error: &(dyn Error + 'static)) -> Option<String> {
    None.or_else(|| jobs::job(error.downcast_ref()?))
        .or_else(|| reading::error(error.downcast_ref()?))
        .or_else(|| jobs::committee(error.downcast_ref()?))
        .or_else(|| jobs::export(error.downcast_ref()?))
        .or_else(|| jobs::teaching(error.downcast_ref()?))
        .or_else(|| network::hint(error))
}

/// An error and those that it wraps. `Error::source` skips a wrapped error that gives the message.
fn with_wrapped<'a>(error: &'a (dyn Error + 'static)) -> Vec<&'a (dyn Error + 'static)> {
    let wrapped: Vec<&(dyn Error + 'static)> = match (
        error.downcast_ref(),
        error.downcast_ref(),
        error.downcast_ref(),
    ) {
        (Some(JobError::Agent(inner)), ..) => vec![inner],
        (Some(JobError::Teach(inner)), ..) => vec![inner],
        (Some(JobError::Source(inner)), ..) => vec![inner],
        (Some(JobError::Load(inner)), ..) => vec![inner],
        (Some(JobError::Fit(inner)), ..) => vec![inner],
        (_, Some(AgentError::NoQuorum { errors, .. }), _) => {
            errors.iter().map(|inner| inner as _).collect()
        }
        (_, Some(AgentError::Source(inner)), _) => vec![inner],
        (.., Some(TeachError::Teacher(inner) | TeachError::Trainee(inner))) => vec![inner],
        _ => Vec::new(),
    };
    std::iter::once(error)
        .chain(wrapped.into_iter().flat_map(with_wrapped))
        .collect()
}
