//! Probing: ask the members about synthetic rows, and distil their vote into one readable model.

mod acquire;
mod copy;
mod distil;
mod vote;

use learners::student::SoftTargets;
use model::Model;
use rayon::prelude::*;
use table::random::seeded;
use table::{Dataset, Table};

use crate::committee::Committee;
use crate::estimate::Folds;
use crate::select::{Candidate, Contest, Entry};
use crate::{AgentError, Behaviour, CurvePoint, Estimate, Outcome, Settings, Summary, alone};
use acquire::{Acquisition, Evidence};
use distil::Distillery;
use vote::{OwnVoter, Panel};

/// The share of all the probes' weight that each own case carries as a training row, until the
/// own cases together weigh as much as the probes.
const CASE_WEIGHT: f32 = 0.002;
/// The earlier points of the curve, as fractions of the queries.
const CURVE: [usize; 3] = [16, 4, 2];

pub fn first_round(committee: &Committee) -> Result<Table, AgentError> {
    Ok(Acquisition::begin(committee)?.first_round().clone())
}

pub fn learn(mut committee: Committee) -> Result<Outcome, AgentError> {
    let evidence = Acquisition::begin(&committee)?.complete(&mut committee)?;
    committee.report_learning()?;
    let Some(cases) = committee.own_cases()? else {
        return copy::learn(committee, &evidence);
    };
    let settings = committee.settings;
    let folds = Folds::new(&cases, &mut seeded(settings.seed, 1));
    let own_answers = OwnVoter::held_out(&cases, &folds, settings.seed)?;
    let knows: Vec<Vec<bool>> = committee
        .members
        .iter()
        .map(|member| member.knows(cases.classes()))
        .collect();
    let study = |evidence: &Evidence| Study::new(evidence, &cases, &knows, &own_answers, settings);

    let whole = study(&evidence);
    let candidates = Candidate::all(settings.student);
    let contest = whole.contest(&folds, &candidates)?;
    let winner = contest.winner();
    let everything: Vec<usize> = (0..cases.rows()).collect();
    let body = whole.entries(&everything, &[winner]).swap_remove(0).body;
    let model = Model::new(body, &cases);

    let shares = whole.panel.shares(&cases, &everything);
    for (position, member) in committee
        .members
        .iter_mut()
        .enumerate()
        .filter(|(_, member)| member.is_in())
    {
        let pairs = cases
            .codes()
            .iter()
            .copied()
            .zip(whole.panel.on_own_cases[position].iter().copied());
        let behaviour = Behaviour::new(cases.classes(), pairs);
        member.summary.behaviour = Some(behaviour);
        member.summary.weight = Some(shares[position]);
    }
    let mut summary = Summary::new(committee, &model);
    summary.used_committee = winner.asks;
    let results = contest.outer_results(|_| true);
    summary.judge(
        &results,
        &contest.outer_results(|candidate| !candidate.asks),
    );
    if settings.curve {
        let asking: Vec<Candidate> = candidates
            .into_iter()
            .filter(|candidate| candidate.asks)
            .collect();
        summary.curve = curve(&evidence, Estimate::of(&results).accuracy, |earlier| {
            Ok(Estimate::of(
                &study(earlier)
                    .contest(&folds, &asking)?
                    .outer_results(|_| true),
            )
            .accuracy)
        })?;
    }
    Ok(Outcome { model, summary })
}

/// What `score` gives on the first few answers, ending in the run's own `last` score.
fn curve(
    evidence: &Evidence,
    last: f64,
    score: impl Fn(&Evidence) -> Result<f64, AgentError>,
) -> Result<Vec<CurvePoint>, AgentError> {
    let queries = evidence.probes.rows();
    let earlier = CURVE
        .iter()
        .map(|fraction| queries / fraction)
        .filter(|&queries| queries >= 10);
    let earlier = earlier.map(|queries| {
        Ok(CurvePoint {
            queries,
            score: score(&evidence.first(queries))?,
        })
    });
    earlier
        .chain([Ok(CurvePoint {
            queries,
            score: last,
        })])
        .collect()
}

/// Everything that follows from the answers and some of the own cases, without asking again.
struct Study<'a> {
    evidence: Evidence,
    cases: &'a Dataset,
    /// Holds the probes and then the own cases.
    distillery: Distillery,
    panel: Panel<'a>,
    settings: &'a Settings,
}

impl<'a> Study<'a> {
    fn new(
        evidence: &Evidence,
        cases: &'a Dataset,
        knows: &'a [Vec<bool>],
        own_answers: &'a [u32],
        settings: &'a Settings,
    ) -> Self {
        let mut rows = evidence.probes.clone();
        rows.append(cases.table());
        let distillery = Distillery::new(rows, settings.max_rules);
        let theory_on_own_cases = |answers: &Vec<u32>| {
            distillery
                .theory(&SoftTargets::from_labels(answers, cases.classes().len()))
                .predict(cases.table())
        };
        let panel = Panel {
            on_own_cases: evidence
                .answers
                .par_iter()
                .map(theory_on_own_cases)
                .collect(),
            knows,
            own_answers,
        };
        Self {
            evidence: evidence.clone(),
            cases,
            distillery,
            panel,
            settings,
        }
    }

    fn contest<'f>(
        &self,
        folds: &'f Folds,
        candidates: &[Candidate],
    ) -> Result<Contest<'f>, AgentError> {
        Contest::hold(self.cases, folds, candidates.to_vec(), |learn_from| {
            self.entries(learn_from, candidates)
        })
    }

    /// Fits the candidates on the given cases. The other cases weigh no member and teach no model,
    /// and the probes that started from them serve only to measure fidelity.
    fn entries(&self, learn_from: &[usize], candidates: &[Candidate]) -> Vec<Entry> {
        let own = self.cases.take(learn_from);
        let votes = self.panel.vote(
            &self.evidence,
            self.cases,
            learn_from,
            &OwnVoter::fit(&own, self.settings.seed),
        );
        let mut is_learned = vec![false; self.cases.rows()];
        learn_from.iter().for_each(|&case| is_learned[case] = true);
        let is_held_out: Vec<bool> = self
            .evidence
            .anchors
            .iter()
            .map(|anchor| anchor.is_some_and(|case| !is_learned[case]))
            .collect();

        let mut targets = vote::balanced(&votes.without(&is_held_out), own.labels());
        let weight = targets.weight();
        let case_weight = weight.max(1.0) * CASE_WEIGHT.min(1.0 / own.rows() as f32);
        for (&class, is_learned) in self.cases.codes().iter().zip(is_learned) {
            targets.push_label(class, if is_learned { case_weight } else { 0.0 });
        }
        let entry = |candidate: &Candidate| {
            let body = match candidate.asks {
                true => self.distillery.student(candidate.form, &targets),
                false => alone::fit(&own, candidate.form, self.settings),
            };
            let fidelity =
                vote::fidelity(&body.predict(&self.evidence.probes), &votes, &is_held_out);
            Entry { body, fidelity }
        };
        candidates.par_iter().map(entry).collect()
    }
}
