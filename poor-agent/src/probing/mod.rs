//! Probing: ask the members about synthetic rows, and distil their answers into one model.
//!
//! 1. [`acquisition`] draws the questions.
//! 2. [`trust`] judges how likely each member is to know anything about the own rows.
//! 3. [`consensus`] turns the likely ones' labels into beliefs, and [`surrogate`] fits a model to those.
//! 4. [`teacher`] calibrates that model on the own cases, and weighs it against a model of them.
//! 5. [`student`] distils the teacher into the model that the user keeps, on a [`transfer`] set.

mod acquisition;
mod consensus;
mod copying;
mod labelled;
mod params;
pub(crate) mod stacking;
mod student;
mod surrogate;
mod teacher;
mod transfer;
mod trust;

use model::{DecisionRule, Model};
use table::{Names, Probabilities, Table};

use crate::committee::Committee;
use crate::{AgentError, CurvePoint, Outcome, Settings};
use acquisition::{Acquisition, Evidence};
pub use params::Params;

/// The earlier points of the curve, as fractions of the queries.
const CURVE: [usize; 3] = [16, 4, 2];

pub fn first_round(committee: &Committee) -> Result<Table, AgentError> {
    Ok(Acquisition::begin(committee)?.first_questions())
}

pub fn rehearse(mut committee: Committee) -> Result<(), AgentError> {
    Acquisition::begin(&committee)?.complete(&mut committee)?;
    Ok(())
}

pub fn learn(mut committee: Committee) -> Result<Outcome, AgentError> {
    let (settings, labels) = (committee.settings, committee.labels.clone());
    let evidence = Acquisition::begin(&committee)?.complete(&mut committee)?;
    committee.report_learning()?;
    let disclosure = settings
        .estimate
        .then(|| acquisition::disclosure(&committee, &evidence));
    let mut outcome = match labels {
        Some(labels) => labelled::learn(committee, &evidence, &labels),
        None => copying::learn(committee, evidence),
    }?;
    outcome.summary.disclosure = disclosure.flatten();
    Ok(outcome)
}

/// The class that the decision rule looks for, if it names one.
fn positive_class(settings: &Settings, classes: &Names) -> Option<u32> {
    match &settings.rule {
        DecisionRule::Recall { class, .. } => classes.find(class),
        _ => None,
    }
}

/// The model with its decision rule, which rests on the `beliefs` about the site's own `rows`.
/// Those say more than a few known classes do about how common each class is, and how it scores.
fn finished(
    model: Model,
    rows: &Table,
    beliefs: &Probabilities,
    settings: &Settings,
) -> Result<Model, AgentError> {
    let share = |class| beliefs.of_class(class).iter().sum::<f64>() / rows.rows() as f64;
    let shares: Vec<f64> = (0..beliefs.classes()).map(share).collect();
    let predicted = model.probabilities(rows);
    let model = model
        .with_public_categories()
        .with_class_shares(&shares)
        .with_recall_curves(&predicted, beliefs);
    Ok(model.with_rule(&settings.rule)?)
}

/// What `score` gives on the first few answers, ending in the run's own `last` score.
fn curve(
    evidence: &Evidence,
    settings: &Settings,
    last: f64,
    score: impl Fn(&Evidence) -> Result<Option<f64>, AgentError>,
) -> Result<Vec<CurvePoint>, AgentError> {
    let (all, mut points) = (evidence.probes.rows(), Vec::new());
    if !settings.curve {
        return Ok(points);
    }
    for queries in CURVE
        .map(|fraction| all / fraction)
        .into_iter()
        .filter(|&queries| queries >= 16)
    {
        points.extend(score(&evidence.first(queries))?.map(|score| CurvePoint { queries, score }));
    }
    points.push(CurvePoint {
        queries: evidence.queries(),
        score: last,
    });
    Ok(points)
}
