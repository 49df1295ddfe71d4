//! Learns one readable model by questioning a committee.
//!
//! [`learn`] holds the logic and does no I/O: each [`Member`] is a source of labels. It blocks
//! while they answer, so a caller whose members need a runtime enters that runtime first.
//!
//! ```
//! use std::sync::Arc;
//!
//! use learners::Learner;
//! use model::Model;
//! use table::progress::Silent;
//! use table::{Column, Dataset, Field, Labels, Names, Schema, Table};
//! use tutelage_poor_agent::{Member, NoJournal, Own, Settings, learn};
//!
//! // Everyone over 60 is at risk. The member has seen many people, and the agent 25.
//! let ages: Vec<f64> = (0..400).map(|person| f64::from(20 + person * 7 % 61)).collect();
//! let codes = ages.iter().map(|&age| u32::from(age > 60.0)).collect();
//! let table = Table::new(Schema::new(vec![Field::numeric("age")])?, vec![Column::Numbers(ages)], 400)?;
//! let people = Dataset::new(table, "risk", Labels { classes: Names::from_iter(["low", "high"]), codes })?;
//! let source = Arc::new(Model::fit(Learner::default(), &people, 0)?);
//! let members = [Member { name: "north".to_owned(), source }];
//! let own = Own::labelled(people.take(&Vec::from_iter(0..25)));
//!
//! let outcome = learn(&own, &members, &Settings::default(), &NoJournal, &Silent)?;
//! let answers = outcome.model.predict(people.table());
//! assert!(table::score::Evaluation::new(people.labels(), &answers).accuracy() > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod alone;
mod behaviour;
mod committee;
mod error;
mod estimate;
mod journal;
mod own;
pub mod paper;
mod probing;
mod settings;
mod summary;

use model::Model;
use table::Table;
use table::progress::Progress;

pub use behaviour::{Behaviour, ClassBehaviour};
pub use committee::Member;
pub use error::AgentError;
pub use estimate::{Estimate, Predictions, Verdict};
pub use journal::{Journal, NoJournal};
pub use own::Own;
pub use probing::Params;
pub use settings::{Method, QUERIES, Settings, Student};
pub use summary::{CurvePoint, MemberSummary, Summary};

use committee::Committee;

/// The model that a run ends in, and what to say about it.
pub struct Outcome {
    /// What the user keeps.
    pub model: Model,
    /// What was asked, and how well the model can be expected to do.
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
        Method::Probe => probing::learn(committee),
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
        Method::Probe => probing::first_round(&committee)?,
        Method::Paper(options) => paper::first_round(&committee, options)?,
    };
    Ok(committee.as_sent(&rows))
}

/// Asks all that probing would ask, and learns nothing from it. An audit's members record the questions.
pub fn rehearse(own: &Own, members: &[Member], settings: &Settings) -> Result<(), AgentError> {
    let silent = &table::progress::Silent;
    probing::rehearse(Committee::open(own, members, settings, &NoJournal, silent)?)
}
