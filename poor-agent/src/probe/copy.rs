//! Copying the members from rows that have no class, where nothing can tell who is right.

use learners::student::SoftTargets;
use model::Model;
use rayon::prelude::*;
use table::UNKNOWN;

use super::acquire::Evidence;
use super::distil::Distillery;
use crate::committee::Committee;
use crate::select::Form;
use crate::{AgentError, Estimate, Outcome, Settings, Summary};

/// One probe in this many is held out to choose the model and to measure agreement.
const HOLD_OUT_ONE_IN: usize = 8;

pub fn learn(committee: Committee, evidence: &Evidence) -> Result<Outcome, AgentError> {
    let (settings, classes) = (committee.settings, committee.classes.len());
    let targets = pluralities(evidence, classes);
    if targets.weight() == 0.0 {
        return Err(AgentError::NoAnswers);
    }
    let (form, agreement) = best_form(evidence, classes, settings);
    let body = Distillery::new(evidence.probes.clone(), settings.max_rules).student(form, &targets);
    // The model records the ranges of the real rows, not of the probes.
    let own_rows = committee.dataset(committee.table.clone(), body.predict(&committee.table))?;
    let model = Model::new(body, &own_rows);

    let mut summary = Summary::new(committee, &model);
    summary.agreement = Some(agreement.accuracy);
    summary.interval = Some(agreement.interval);
    if settings.curve {
        summary.curve = super::curve(evidence, agreement.accuracy, |earlier| {
            Ok(best_form(earlier, classes, settings).1.accuracy)
        })?;
    }
    Ok(Outcome { model, summary })
}

fn pluralities(evidence: &Evidence, classes: usize) -> SoftTargets {
    let mut targets = SoftTargets::new(classes);
    for (probe, &weight) in evidence.weights.iter().enumerate() {
        targets.push_label(
            evidence
                .plurality(probe, classes)
                .map_or(UNKNOWN, |(class, _)| class),
            weight,
        );
    }
    targets
}

/// The form that agrees best on held-out probes; a tree wins a tie.
fn best_form(evidence: &Evidence, classes: usize, settings: &Settings) -> (Form, Estimate) {
    let is_held_out: Vec<bool> = (0..evidence.probes.rows())
        .map(|probe| probe % HOLD_OUT_ONE_IN == 0)
        .collect();
    let targets = pluralities(evidence, classes).without(&is_held_out);
    let distillery = Distillery::new(evidence.probes.clone(), settings.max_rules);
    let trial = |form: Form| {
        let answers = distillery.student(form, &targets).predict(&evidence.probes);
        let agrees = |probe: usize| Some(evidence.plurality(probe, classes)?.0 == answers[probe]);
        let results: Vec<bool> = (0..answers.len())
            .filter(|&probe| is_held_out[probe])
            .filter_map(agrees)
            .collect();
        (form, Estimate::of(&results))
    };
    let trials: Vec<(Form, Estimate)> = Form::allowed_by(settings.student)
        .into_par_iter()
        .map(trial)
        .collect();
    let best = trials
        .into_iter()
        .min_by(|a, b| b.1.accuracy.total_cmp(&a.1.accuracy));
    best.unwrap_or((Form::Tree, Estimate::of(&[])))
}
