//! The best estimate of each row's class: the committee and the own cases, weighed and calibrated.
//! It is never saved; the student learns from it.

use table::{Probabilities, Table};

use super::Params;
use super::stacking::{Expert, Prior, Stack, deviation};
use super::surrogate::Surrogate;
use crate::alone::{INTERCEPT_SPREAD, OwnModel};

/// The standard deviations of the logarithms of the two weights, before the own cases are heard.
const COMMITTEE_DOUBT: f64 = 0.5;
const OWN_DOUBT: f64 = 0.8;

/// The committee's surrogate and the own model, stacked.
pub struct Teacher<'a> {
    pub own: OwnModel,
    committee: Option<(&'a Surrogate, Stack)>,
    /// Which columns the surrogate takes.
    sent: &'a [bool],
}

impl<'a> Teacher<'a> {
    /// `balanced_share` of the surrogate's votes were balanced labels, which leave out how common
    /// each class is.
    pub fn fit(
        own: OwnModel,
        surrogate: Option<&'a Surrogate>,
        sent: &'a [bool],
        balanced_share: f64,
        params: &Params,
    ) -> Self {
        let stack = |surrogate: &'a Surrogate| {
            let scores = surrogate.scores(&own.cases.table().select(|column| sent[column]));
            // Labels do not show how steeply the risk rises, so the prior is on its spread.
            let spread = deviation(&scores, own.log_shares.len()).max(1.0);
            let expert = |scores, median: f64, spread| Expert {
                scores,
                prior: Prior {
                    median: median.max(1e-9),
                    spread,
                },
            };
            let experts = [
                expert(&scores, params.risk_spread / spread, COMMITTEE_DOUBT),
                expert(&own.held_out_scores, params.own_weight, OWN_DOUBT),
            ];
            let intercepts = own.log_shares.iter().map(|log| balanced_share * log);
            let truth = if params.calibrate {
                own.cases.codes()
            } else {
                &[]
            };
            let stack = Stack::fit(
                &experts,
                truth,
                &Vec::from_iter(intercepts),
                INTERCEPT_SPREAD,
            );
            (surrogate, stack)
        };
        Self {
            committee: surrogate.map(stack),
            own,
            sent,
        }
    }

    pub fn probabilities(&self, rows: &Table) -> Probabilities {
        let Some((surrogate, stack)) = &self.committee else {
            return self.own.probabilities(rows);
        };
        let committee = surrogate.scores(&rows.select(|column| self.sent[column]));
        stack.probabilities(&[&committee, &self.own.scores(rows)], rows.rows())
    }
}
