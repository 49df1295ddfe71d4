//! Learning from the own cases alone: the baseline, and the fallback when asking does not help.

use learners::Body;
use learners::scorecard::Scorecard;
use learners::student::{SoftTargets, Student};
use table::Dataset;

use crate::estimate::Folds;
use crate::select::{Candidate, Contest, Entry, Form};
use crate::{AgentError, Settings};

/// A leaf must set more than one case right, or it only memorises that case.
const LEAF_COST: f32 = 0.9;

pub fn fit(cases: &Dataset, form: Form, settings: &Settings) -> Body {
    match form {
        Form::Scorecard => Body::Scorecard(Scorecard::fit(cases)),
        Form::Tree => {
            let targets = SoftTargets::from_labels(cases.codes(), cases.classes().len());
            Body::Tree(Student::new(cases.table()).grow(&targets, settings.max_rules, LEAF_COST))
        }
    }
}

/// Which cases the better of the two forms gets right without having learned from them.
pub fn held_out(
    cases: &Dataset,
    folds: &Folds,
    settings: &Settings,
) -> Result<Vec<bool>, AgentError> {
    let candidates = Candidate::alone(settings.student);
    let contest = Contest::hold(cases, folds, candidates.clone(), |learn_from| {
        let own = cases.take(learn_from);
        candidates
            .iter()
            .map(|candidate| Entry {
                body: fit(&own, candidate.form, settings),
                fidelity: 0.0,
            })
            .collect()
    })?;
    Ok(contest.outer_results(|_| true))
}
