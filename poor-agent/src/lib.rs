//! Learns one readable model by questioning a committee.
//!
//! [`learn`] holds the logic and does no I/O: it reaches the members through a [`Committee`].
//! [`RemoteCommittee`] is one over any sources of labels, and a slice of models is one in-process.

mod alone;
mod behaviour;
mod committee;
mod error;
mod estimate;
mod interview;
mod line_up;
mod own;
pub mod paper;
mod probe;
mod remote;
mod select;
mod settings;
mod summary;

use model::Model;
use table::Table;

pub use behaviour::{Behaviour, ClassBehaviour};
pub use committee::{Committee, Introduction, LocalCommittee, Member, Question};
pub use error::AgentError;
pub use estimate::Estimate;
pub use line_up::{LineUp, abridged};
pub use own::Own;
pub use remote::{RemoteCommittee, SavedAnswers};
pub use settings::{Method, Settings, Student};
pub use summary::{CurvePoint, Event, MemberSummary, Summary, Verdict};

use interview::Interview;

/// The model that a run ends in, and what to say about it.
pub struct Outcome {
    pub model: Model,
    pub summary: Summary,
}

pub fn learn(
    own: &Own,
    committee: &mut dyn Committee,
    settings: &Settings,
    progress: &dyn Fn(Event),
) -> Result<Outcome, AgentError> {
    let interview = Interview::open(own, committee, settings, progress)?;
    match &settings.method {
        Method::Probe => probe::learn(interview),
        Method::Paper(options) => paper::learn(interview, options),
    }
}

/// The rows that [`learn`] would send in its first round, in the columns that any member gets.
/// Members are asked to describe themselves and nothing more.
pub fn first_round(
    own: &Own,
    committee: &mut dyn Committee,
    settings: &Settings,
    progress: &dyn Fn(Event),
) -> Result<Table, AgentError> {
    let interview = Interview::open(own, committee, settings, progress)?;
    let rows = match &settings.method {
        Method::Probe => probe::first_round(&interview)?,
        Method::Paper(options) => paper::first_round(&interview, options)?,
    };
    Ok(interview.as_sent(&rows))
}
