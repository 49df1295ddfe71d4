//! Learning from a committee.

use std::path::Path;

use poor_agent::{Member, NoJournal, Outcome, Own, Settings};
use table::progress::Progress;
use table::{Names, Table};

use crate::state::State;
use crate::{JobError, Session};

/// Questions the members and learns one model. Questions and answers are kept in the folder
/// `state`, if there is one, so that a rerun pays for none of them twice.
pub fn learn(
    session: &Session,
    own: &Own,
    members: &[Member],
    settings: &Settings,
    state: Option<&Path>,
    progress: &dyn Progress,
) -> Result<Outcome, JobError> {
    check_members(members, settings)?;
    let Some(folder) = state else {
        return session.run(|| poor_agent::learn(own, members, settings, &NoJournal, progress));
    };
    let state = State::open(folder, own, settings)?;
    let members: Vec<Member> = members
        .iter()
        .map(|member| state.remembering(member))
        .collect();
    let outcome = session.run(|| poor_agent::learn(own, &members, settings, &*state, progress));
    for member in state.replaced() {
        progress.note(&format!(
            "{member} answers differently now, so its saved answers were not used."
        ))?;
    }
    state
        .failure()
        .map_or(outcome, |failure| Err(failure.into()))
}

/// The rows that [`learn`] would send first. None is sent.
pub fn first_round(
    session: &Session,
    own: &Own,
    members: &[Member],
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Table, JobError> {
    check_members(members, settings)?;
    session.run(|| poor_agent::first_round(own, members, settings, progress))
}

fn check_members(members: &[Member], settings: &Settings) -> Result<(), JobError> {
    let names: Names = members.iter().map(|member| &member.name).collect();
    if let Some(name) = names.first_duplicate() {
        return Err(JobError::RepeatedMember(name.to_owned()));
    }
    match (settings.min_members.unwrap_or(0), members.len()) {
        (needed, members) if needed > members => {
            Err(JobError::ImpossibleQuorum { needed, members })
        }
        _ => Ok(()),
    }
}
