//! Fixes for the errors of the jobs.

use jobs::JobError;
use poor_agent::AgentError;
use trainer::TeachError;

pub fn job(error: &JobError) -> Option<String> {
    let hint = match error {
        JobError::MissingColumns(_) => {
            "add them, match them with --rename OLD=NEW, or take them as unknown with --allow-missing"
        }
        JobError::OtherClasses(_) => "name the class with --target",
        JobError::OnlyLabels(_) => "--recall needs a model file; a server may take --balanced",
        JobError::ImpossibleQuorum { .. } => "lower --min-members",
        JobError::State(_) => "fix that, or choose another --state folder",
        _ => return None,
    };
    Some(hint.to_owned())
}

pub fn committee(error: &AgentError) -> Option<String> {
    let hint = match error {
        AgentError::NoCommonColumn { .. } => {
            "match your columns with --rename or in a --committee file, or leave the member out"
        }
        AgentError::UnmatchedClasses { classes, .. } => {
            return Some(super::network::unmatched_classes(classes));
        }
        AgentError::UnknownColumn(_) => "correct --send, or --keep the column",
        AgentError::NoQuorum { .. } => "bring the others back or lower --min-members",
        AgentError::PaperNeedsClasses => "drop --method paper or --unlabelled",
        AgentError::UnknownClass(_) => "correct --positive",
        AgentError::TooManyQueries { .. } => "lower --queries",
        AgentError::NotExtendable => "give --extend a model from --method paper",
        _ => return None,
    };
    Some(hint.to_owned())
}

pub fn teaching(error: &TeachError) -> Option<String> {
    let hint = match error {
        TeachError::NeedsRows => "give --data with some typical rows (classes are optional)",
        TeachError::NoCommonColumn(_) => "rename yours to match with --rename",
        TeachError::NoExamples => "give --data with more varied rows",
        TeachError::TooFewRows => {
            "give --data with more rows, or --real-rows if the trainee may see them"
        }
        TeachError::TooManyExamples { .. } => "lower --examples",
        TeachError::NoBalancedLabels => "leave out --balanced",
        TeachError::NoProbabilities => "give --teacher a model file, or try --balanced",
        TeachError::Unreadable(_) => "spell yours as it does, give --type, or --drop the column",
        _ => return None,
    };
    Some(hint.to_owned())
}

pub fn export(_: &model::export::NotExportable) -> Option<String> {
    let hint = "fit one with --learner c45 or scorecard, or copy this one into rules by giving it \
                to poor-agent as a --member";
    Some(hint.to_owned())
}
