//! The best estimate of each row's class: the committee and the own cases, weighed and calibrated.
//! It is never saved; the student learns from it.

use table::{Probabilities, Table};

use super::Params;
use super::stacking::{Expert, Prior, Stack, deviation};
use super::surrogate::Surrogate;
use crate::alone::{INTERCEPT_SPREAD, OwnModel};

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
            let spread = deviation(&scores, own.log_shares.len()).max(params.x("floor", 1.0));
            let committee = Prior {
                median: params.x("b", 1.4) / spread,
                spread: params.x("bs", 0.5),
            };
            let beside = Prior {
                median: if params.own_model {
                    params.x("g", 0.2)
                } else {
                    1e-9
                },
                spread: params.x("gs", 0.7),
            };
            let experts = [(&scores, committee), (&own.held_out_scores, beside)];
            let experts = experts.map(|(scores, prior)| Expert { scores, prior });
            let intercepts: Vec<f64> = own
                .log_shares
                .iter()
                .map(|log| params.x("a", 1.0) * balanced_share * log)
                .collect();
            let truth = if params.calibrate {
                own.cases.codes()
            } else {
                &[]
            };
            (
                surrogate,
                Stack::fit(
                    &experts,
                    truth,
                    &intercepts,
                    params.x("as", INTERCEPT_SPREAD),
                ),
            )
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
