//! Learning from the members' answers and the own cases together.

use std::borrow::Cow;
use std::collections::HashSet;

use learners::Binned;
use learners::tree::Tree;
use model::Model;
use table::holdout::Folds;
use table::progress::Progress;
use table::random::seeded;
use table::score::squared_error;
use table::{Dataset, Labels, Probabilities, Table, UNKNOWN, argmax};

use super::acquisition::Evidence;
use super::consensus::Voter;
use super::surrogate::{self, Surrogate};
use super::teacher::Teacher;
use super::transfer::Transfer;
use super::trust::Trust;
use super::{student, trust};
use crate::alone::OwnModel;
use crate::committee::Committee;
use crate::estimate::{Answer, Predictions};
use crate::{AgentError, Behaviour, Outcome, Settings, Summary};

const FOLDS: usize = 5;
/// One fold of this many cases gives a close enough estimate by itself.
const ENOUGH_TEST_CASES: usize = 400;
/// A fold's student learns from this share of the synthetic rows, which is quicker and errs low.
const FOLD_SHARE: f64 = 0.4;

pub fn learn(
    mut committee: Committee,
    evidence: &Evidence,
    labels: &Labels,
) -> Result<Outcome, AgentError> {
    let settings = committee.settings;
    let rows = committee.table.align(evidence.probes.schema());
    let labels = Labels {
        codes: labels.align(&evidence.classes),
        classes: evidence.classes.clone(),
    };
    let unlabelled: Vec<usize> = (0..rows.rows())
        .filter(|&row| labels.codes[row] == UNKNOWN)
        .collect();
    let site = Site {
        unlabelled: rows.take(&unlabelled),
        cases: Dataset::new(rows, &committee.target, labels)?,
        sent: committee.sent_columns(),
        settings,
    };
    let repeated = evidence.repeated();
    let learning = Learning::new(&site, &repeated);
    let (fitted, estimate) = rayon::join(
        || learning.fit(&site.cases, None),
        || {
            settings
                .estimate
                .then(|| learning.cross_validate(committee.progress))
                .transpose()
        },
    );
    let (model, estimate) = (fitted?.0, estimate?);

    let (cases, classes) = (&site.cases, evidence.classes.len());
    let shares = learning
        .surrogate
        .as_ref()
        .map(|surrogate| &surrogate.shares);
    for (at, member) in committee
        .members
        .iter_mut()
        .enumerate()
        .filter(|(_, it)| it.is_in())
    {
        let answers = learning.answers_of(at, cases.table());
        let pairs = cases.codes().iter().copied().zip(answers.iter().copied());
        member.summary.behaviour = Some(Behaviour::new(cases.classes(), pairs));
        member.summary.weight = Some(shares.map_or(0.0, |shares| shares[at]));
        if trust::is_chance(trust::log_score(&answers, cases.codes(), classes)) {
            member.point_out(committee.progress)?;
        }
    }
    let progress = committee.progress;
    let mut summary = Summary::new(committee, &model);
    summary.used_committee = shares.is_some();
    summary.asked_in_full = evidence.is_whole_space;
    if settings.label_next > 0 {
        let doubtful = most_doubtful(&model.probabilities(&site.unlabelled), settings.label_next);
        summary.label_next = doubtful
            .into_iter()
            .map(|row| unlabelled[row] + 1)
            .collect();
    }
    if let Some((asking, alone)) = estimate.flatten() {
        let accuracy = asking.estimate().accuracy;
        let trust = shares.map_or(0.0, |_| learning.trusted.chance);
        summary.judge(asking, &alone, Predictions::squared_errors, trust);
        summary.curve = super::curve(evidence, settings, accuracy, |earlier| {
            let estimate = Learning::new(&site, &earlier.repeated()).cross_validate(progress)?;
            Ok(estimate.map(|(asking, _)| asking.estimate().accuracy))
        })?;
    }
    Ok(Outcome { model, summary })
}

/// The own rows in the evidence's schema and classes.
struct Site<'a> {
    cases: Dataset,
    unlabelled: Table,
    /// By column, whether any member got it.
    sent: Vec<bool>,
    settings: &'a Settings,
}

/// What follows from the members' answers, and is the same for every fold of the own cases.
struct Learning<'a> {
    site: &'a Site<'a>,
    evidence: &'a Evidence,
    /// The probes as they were sent.
    probes: Binned,
    /// Each member's answers and weight, its agreement with others, and a tree of its answers.
    voters: Vec<Voter<'a>>,
    agreements: Vec<f64>,
    trees: Vec<Tree>,
    /// The members that all the own cases support, and their surrogate. A fold reuses it only if
    /// its own training cases support the very same members.
    trusted: Trust,
    surrogate: Option<Surrogate>,
}

impl<'a> Learning<'a> {
    fn new(site: &'a Site, evidence: &'a Evidence) -> Self {
        let classes = evidence.classes.len();
        let probes = Binned::new(&evidence.probes.select(|column| site.sent[column]));
        let voters = trust::voters(&evidence.answers, classes);
        let mut learning = Self {
            site,
            evidence,
            trees: surrogate::of_members(&probes, &voters, classes),
            probes,
            voters,
            agreements: trust::agreements(&evidence.answers, classes),
            trusted: Trust::default(),
            surrogate: None,
        };
        learning.trusted = learning.trust_of(&site.cases);
        learning.surrogate = learning.surrogate_of(&learning.trusted.is_heard, &evidence.weights());
        learning
    }

    fn surrogate_of(&self, trusted: &[bool], weights: &[f64]) -> Option<Surrogate> {
        let (classes, params) = (self.evidence.classes.len(), &self.site.settings.params);
        Surrogate::fit(
            (&self.voters, trusted),
            (&self.probes, weights),
            classes,
            params,
        )
    }

    /// What a member would say about some own rows.
    fn answers_of(&self, member: usize, rows: &Table) -> Vec<u32> {
        self.trees[member].predict(&rows.select(|column| self.site.sent[column]))
    }

    fn trust_of(&self, cases: &Dataset) -> Trust {
        let chance = |(member, voter): (usize, &Voter)| {
            if voter.answers.is_empty() || !self.site.settings.params.screen_members {
                return f64::from(!voter.answers.is_empty());
            }
            let answers = self.answers_of(member, cases.table());
            let log_score = trust::log_score(&answers, cases.codes(), cases.classes().len());
            trust::chance(self.agreements[member], log_score)
        };
        Trust::new(&Vec::from_iter(self.voters.iter().enumerate().map(chance)))
    }

    /// The model from these cases, and the teacher's model of them alone. Any `hidden` row that
    /// was sent as a real row teaches nothing.
    fn fit(
        &self,
        cases: &Dataset,
        hidden: Option<&Table>,
    ) -> Result<(Model, OwnModel), AgentError> {
        let (site, evidence, settings) = (self.site, self.evidence, self.site.settings);
        let params = &settings.params;
        let mut weights = evidence.weights();
        let share = if hidden.is_some() { FOLD_SHARE } else { 1.0 };
        let hidden = hidden.filter(|_| evidence.real_rows > 0);
        if let Some(hidden) = hidden {
            let keys: HashSet<_> = (0..hidden.rows()).map(|row| hidden.row_key(row)).collect();
            let is_hidden = |&probe: &usize| keys.contains(&evidence.probes.row_key(probe));
            (0..evidence.real_rows)
                .filter(is_hidden)
                .for_each(|probe| weights[probe] = 0.0);
        }
        let trust = self.trust_of(cases);
        let surrogate = match trust.is_heard == self.trusted.is_heard && hidden.is_none() {
            true => Cow::Borrowed(&self.surrogate),
            false => Cow::Owned(self.surrogate_of(&trust.is_heard, &weights)),
        };
        let own = OwnModel::fit(cases, settings.seed);
        let committee = (*surrogate).as_ref().map(|it| (it, trust.chance));
        let teacher = Teacher::fit(own, committee, evidence, &site.sent, params);

        let taught = (0..weights.len()).filter(|&probe| weights[probe] > 0.0);
        let probes = evidence.probes.take(&Vec::from_iter(taught));
        let transfer = Transfer::new(&teacher, cases, &site.unlabelled, &probes, share, settings);
        let rarest = || argmax(cases.labels().counts().into_iter().map(std::cmp::Reverse));
        let class = super::positive_class(settings, cases.classes()).unwrap_or_else(rarest);
        // A risk must rank the unlikely rows too. Among many classes the likeliest matters most.
        let loss: student::Loss = if cases.classes().len() == 2 {
            student::log_loss
        } else {
            squared_error
        };
        let judge = (&transfer.validation, loss);
        let body = student::distil(&transfer.training, judge, Some(class), settings);
        let model = Model::new(body, cases);
        let model = super::finished(model, &transfer.own_rows, &transfer.own_beliefs, settings)?;
        Ok((model, teacher.own))
    }

    /// What this way of learning, and learning alone, say about held-out own cases.
    fn cross_validate(
        &self,
        progress: &dyn Progress,
    ) -> Result<Option<(Predictions, Predictions)>, AgentError> {
        let cases = &self.site.cases;
        let folds = Folds::new(cases, FOLDS, &mut seeded(self.site.settings.seed, 1));
        if folds.count() < 2 {
            return Ok(None);
        }
        let enough = (ENOUGH_TEST_CASES * FOLDS).div_ceil(cases.rows());
        let held_out = folds.validate(cases, enough, |training, _, test| {
            progress.step(4, 5, "Learning from the answers")?;
            let (model, own) = self.fit(training, Some(test))?;
            let (asking, alone) = (model.probabilities(test), own.probabilities(test));
            let answers = |of: &Probabilities| Answer::each(of, model.decision().labels(of));
            Ok::<_, AgentError>(answers(&asking).into_iter().zip(answers(&alone)).collect())
        })?;
        Ok(Some((
            Predictions::new(cases, &held_out, |(asking, _)| asking),
            Predictions::new(cases, &held_out, |(_, alone)| alone),
        )))
    }
}

/// Uncertainty sampling: the `count` rows whose most probable class is least sure.
fn most_doubtful(probabilities: &Probabilities, count: usize) -> Vec<usize> {
    let sureness = |row: usize| probabilities.row(row).iter().copied().fold(0.0, f64::max);
    let mut rows: Vec<usize> = (0..probabilities.rows()).collect();
    rows.sort_by(|&a, &b| sureness(a).total_cmp(&sureness(b)));
    rows.truncate(count);
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_nearest_to_even_odds_come_first() {
        let risks = Probabilities::new(2, vec![0.9, 0.1, 0.45, 0.55, 0.7, 0.3]);
        assert_eq!(most_doubtful(&risks, 2), [1, 2]);
    }
}
