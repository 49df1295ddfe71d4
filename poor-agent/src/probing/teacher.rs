//! The best estimate of each row's class: the committee and the own cases, weighed and calibrated.
//! It is never saved; the student learns from it.

use learners::SoftTargets;
use table::{Probabilities, Table};

use super::Params;
use super::acquisition::{Evidence, UsualRound};
use super::stacking::{Observed, Prior, Stack, deviation};
use super::surrogate::Surrogate;
use crate::alone::{INTERCEPT_SPREAD, OwnModel};

/// The standard deviations of the logarithms of the two weights, before the own cases are heard.
const COMMITTEE_DOUBT: f64 = 0.5;
const OWN_DOUBT: f64 = 0.8;
/// The whole round of usual labels counts as this many cases, since members share their mistakes.
const USUAL_ROUND_WEIGHT: f64 = 15.0;
/// A usual label turns from no to yes this many times more steeply than the risk rises.
const USUAL_STEEPNESS: f64 = 3.0;
/// The usual labels are dropped if they lower the own cases' log-likelihood by more than this, as
/// they do where the outcome is far more or less common than at the members' sites.
const MOST_CONFLICT: f64 = 1.0;

/// The committee's surrogate and the own model, stacked.
pub struct Teacher<'a> {
    pub own: OwnModel,
    committee: Option<Calibrated<'a>>,
    /// Which columns the surrogate takes.
    sent: &'a [bool],
}

struct Calibrated<'a> {
    surrogate: &'a Surrogate,
    stack: Stack,
    /// The chance that the committee is useful. The own model alone has the rest of the say.
    chance: f64,
}

impl<'a> Teacher<'a> {
    /// The `committee` is its surrogate, and the chance that it is useful.
    pub fn fit(
        own: OwnModel,
        committee: Option<(&'a Surrogate, f64)>,
        evidence: &Evidence,
        sent: &'a [bool],
        params: &Params,
    ) -> Self {
        let committee = committee.map(|(surrogate, chance)| Calibrated {
            surrogate,
            stack: calibrate(&own, surrogate, evidence, sent, params),
            chance,
        });
        Self {
            own,
            committee,
            sent,
        }
    }

    pub fn probabilities(&self, rows: &Table) -> Probabilities {
        let own = self.own.scores(rows);
        let alone = self.own.calibration.probabilities(&[&own], rows.rows());
        let Some(committee) = &self.committee else {
            return alone;
        };
        let scores = (committee.surrogate).scores(&rows.select(|column| self.sent[column]));
        let both = committee.stack.probabilities(&[&scores, &own], rows.rows());
        let average = |(both, alone)| committee.chance * both + (1.0 - committee.chance) * alone;
        let classes = both.classes();
        let pairs = both.into_values().into_iter().zip(alone.into_values());
        Probabilities::new(classes, pairs.map(average).collect())
    }
}

/// Weighs the surrogate's scores and the own model's, by the own cases and any usual labels.
fn calibrate(
    own: &OwnModel,
    surrogate: &Surrogate,
    evidence: &Evidence,
    sent: &[bool],
    params: &Params,
) -> Stack {
    let classes = own.log_shares.len();
    let scores_of = |rows: &Table| surrogate.scores(&rows.select(|column| sent[column]));
    let scores = scores_of(own.cases.table());
    // Labels do not show how steeply the risk rises, so the prior is on its spread.
    let steepness = params.risk_spread / deviation(&scores, classes).max(1.0);
    let priors =
        [(steepness, COMMITTEE_DOUBT), (params.own_weight, OWN_DOUBT)].map(|(median, spread)| {
            Prior {
                median: median.max(1e-9),
                spread,
            }
        });
    // Balanced labels leave out how common each class is.
    let shares = surrogate.shares.iter().zip(&evidence.is_balanced);
    let balanced_share: f64 = shares.map(|(share, &is)| share * f64::from(is)).sum();
    let intercepts = Vec::from_iter(own.log_shares.iter().map(|log| balanced_share * log));
    let fit = |observed: &[Observed]| Stack::fit(&priors, observed, &intercepts, INTERCEPT_SPREAD);
    if !params.calibrate {
        return fit(&[]);
    }
    let cases = Observed {
        scores: vec![&scores, &own.held_out_scores],
        classes: &SoftTargets::from_labels(own.cases.codes(), classes),
        steepness: 1.0,
    };
    let by_cases = fit(std::slice::from_ref(&cases));
    let Some(round) = &evidence.usual_round else {
        return by_cases;
    };
    let scores = scores_of(&round.probes);
    let silent = vec![0.0; scores.len()];
    let votes = Observed {
        scores: vec![&scores, &silent],
        classes: &usual_votes(round, &surrogate.shares, classes),
        steepness: USUAL_STEEPNESS,
    };
    let observed = [cases, votes];
    let by_both = fit(&observed);
    let conflict = by_cases.log_likelihood(&observed[0]) - by_both.log_likelihood(&observed[0]);
    if conflict > MOST_CONFLICT {
        by_cases
    } else {
        by_both
    }
}

/// Each probe's votes, where each member has its entry in `shares` of the round's weight.
fn usual_votes(round: &UsualRound, shares: &[f64], classes: usize) -> SoftTargets {
    let weight = USUAL_ROUND_WEIGHT / round.probes.rows() as f64;
    let mut targets = SoftTargets::new(classes);
    for probe in 0..round.probes.rows() {
        let mut votes = vec![0.0; classes];
        for (answers, share) in round.answers.iter().zip(shares) {
            if let Some(votes) = answers
                .get(probe)
                .and_then(|&it| votes.get_mut(it as usize))
            {
                *votes += (weight * share) as f32;
            }
        }
        targets.push(votes);
    }
    targets
}
