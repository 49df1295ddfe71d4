//! Learns one readable model by questioning a committee.
//!
//! [`learn`] holds the logic and does no I/O: each [`Member`] is a source of labels. It blocks
//! while they answer, so a caller whose members need a runtime enters that runtime first.

mod alone;
mod behaviour;
mod committee;
mod error;
mod estimate;
mod journal;
mod own;
pub mod paper;
mod probe;
mod select;
mod settings;
mod summary;

use model::Model;
use table::Table;
use table::progress::Progress;

pub use behaviour::{Behaviour, ClassBehaviour};
pub use committee::Member;
pub use error::AgentError;
pub use estimate::Estimate;
pub use journal::{Journal, NoJournal};
pub use own::Own;
pub use settings::{Method, Settings, Student};
pub use summary::{CurvePoint, MemberSummary, Summary, Verdict};

use committee::Committee;

/// The model that a run ends in, and what to say about it.
pub struct Outcome {
    pub model: Model,
    pub summary: Summary,
}

/// Questions the members, and learns one model from their answers and the own rows.
pub fn learn(
    own: &Own,
    members: &[Member],
    settings: &Settings,
    journal: &dyn Journal,
    progress: &dyn Progress,
) -> Result<Outcome, AgentError> {
    let committee = Committee::open(own, members, settings, journal, progress)?;
    match &settings.method {
        Method::Probe => probe::learn(committee),
        Method::Paper(options) => paper::learn(committee, options),
    }
}

/// The rows that [`learn`] would send in its first round, in the columns that any member gets.
/// Members are asked to describe themselves and nothing more.
pub fn first_round(
    own: &Own,
    members: &[Member],
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Table, AgentError> {
    let committee = Committee::open(own, members, settings, &NoJournal, progress)?;
    let rows = match &settings.method {
        Method::Probe => probe::first_round(&committee)?,
        Method::Paper(options) => paper::first_round(&committee, options)?,
    };
    Ok(committee.as_sent(&rows))
}
