//! Puertas & Armengol's method: ask about the own cases, keep a behaviour table and a theory for
//! each member, and let the theories vote.

mod aggregation;

use learners::voting::{self, Voter};
use learners::{Body, indie};
use model::Model;
use table::random::{permutation, seeded};
use table::source::Labelling;
use table::{Dataset, Labels, Table, UNKNOWN};

use crate::alone::OwnModel;
use crate::committee::Committee;
use crate::estimate::{Answer, Predictions};
use crate::{AgentError, Behaviour, Outcome, Summary};
use table::holdout::{Folds, HeldOut};

pub use aggregation::Aggregate;

const FOLDS: usize = 5;
const OWN_VOTER: &str = "own cases";
/// With `best`, the share of the own cases that every member is asked before the choice.
const SELECTION_SHARE: usize = 3;

/// The paper's future work. The defaults are the paper itself.
#[derive(Debug, Clone, Default)]
pub struct PaperOptions {
    /// How the theories' votes are settled.
    pub aggregate: Aggregate,
    /// Lets the theory of the own cases vote beside the members'.
    pub own_voter: bool,
    /// Asks only this many members about all the cases: those that do best on the first third.
    pub best: Option<usize>,
    /// A model from an earlier run, whose theories are kept beside the new members'.
    pub extend: Option<Model>,
}

/// The own cases in the order that they are sent.
fn shuffled_cases(committee: &Committee) -> Result<Dataset, AgentError> {
    let cases = committee
        .own_cases()?
        .ok_or(AgentError::PaperNeedsClasses)?;
    Ok(cases.take(&permutation(
        cases.rows(),
        &mut seeded(committee.settings.seed, 0),
    )))
}

pub(crate) fn first_round(
    committee: &Committee,
    options: &PaperOptions,
) -> Result<Table, AgentError> {
    let cases = shuffled_cases(committee)?;
    let rows = if options.best.is_some() {
        cases.rows().div_ceil(SELECTION_SHARE)
    } else {
        cases.rows()
    };
    Ok(cases.table().slice(0..rows))
}

pub(crate) fn learn(
    mut committee: Committee,
    options: &PaperOptions,
) -> Result<Outcome, AgentError> {
    let kept = options
        .extend
        .as_ref()
        .map(saved_voters)
        .transpose()?
        .unwrap_or_default();
    let answers = acquire(&mut committee, options)?;
    committee.report_learning()?;

    let mut cases = shuffled_cases(&committee)?;
    if let Some(saved) = &options.extend {
        // The saved theories are written in the saved model's codes, so those must stand.
        let classes = saved.classes().union(cases.classes());
        let labels = Labels {
            codes: cases.labels().align(&classes),
            classes,
        };
        cases = Dataset::new(cases.table().align(saved.schema()), cases.target(), labels)?;
    }
    let mut heard = Vec::new();
    for (member, codes) in committee.members.iter_mut().zip(answers) {
        let answers = Labels {
            classes: committee.classes.clone(),
            codes,
        }
        .align(cases.classes());
        if !answers.is_empty() {
            let pairs = cases.codes().iter().copied().zip(answers.iter().copied());
            member.summary.behaviour = Some(Behaviour::new(cases.classes(), pairs));
            heard.push((member.summary.name.clone(), answers));
        }
    }
    if options.own_voter {
        heard.push((OWN_VOTER.to_owned(), cases.codes().to_vec()));
    }
    let evidence = Evidence {
        cases: &cases,
        answers: heard,
        kept,
    };
    let seed = committee.settings.seed;
    let committee_from = |rows: &[usize]| -> Result<voting::Committee, AgentError> {
        Ok(voting::Committee {
            voters: evidence.voters(rows),
            aggregation: options.aggregate.fit(&evidence, rows, seed)?,
        })
    };
    let all: Vec<usize> = (0..cases.rows()).collect();
    let settings = committee.settings;
    let finished = |theories, cases: &Dataset| {
        Model::new(Body::Committee(theories), cases).with_rule(&settings.rule)
    };
    let model = finished(committee_from(&all)?, &cases)?;

    let mut summary = Summary::new(committee, &model);
    let folds = Folds::new(&cases, FOLDS, &mut seeded(seed, 1));
    if settings.estimate && options.extend.is_none() && folds.count() > 1 {
        let held_out = folds.validate(&cases, FOLDS, |training, positions, test| {
            let theories = finished(committee_from(positions)?, training)?;
            let asking = Answer::each(&theories.probabilities(test), theories.predict(test).codes);
            let alone = OwnModel::fit(training, seed).probabilities(test);
            let alone = Answer::each(&alone, theories.decision().labels(&alone));
            Ok::<_, AgentError>(asking.into_iter().zip(alone).collect())
        })?;
        // The cases on which the best members were chosen cannot also judge that choice.
        let chosen_on = options
            .best
            .map_or(0, |_| cases.rows().div_ceil(SELECTION_SHARE));
        let others = (chosen_on..cases.rows()).collect();
        let others = HeldOut::among(cases.table(), others, &cases.table().slice(0..chosen_on));
        let held_out = held_out.within(&others);
        let asking = Predictions::new(&cases, &held_out, |(asking, _)| asking);
        let alone = Predictions::new(&cases, &held_out, |(_, alone)| alone);
        summary.judge(asking, &alone, Predictions::mistakes, 1.0);
    }
    Ok(Outcome { model, summary })
}

/// Each member's answers to the first of the shuffled cases; none for a member that is out.
fn acquire(committee: &mut Committee, options: &PaperOptions) -> Result<Vec<Vec<u32>>, AgentError> {
    let cases = shuffled_cases(committee)?;
    let first = first_round(committee, options)?;
    let rounds = 1 + usize::from(options.best.is_some());
    let mut answers = vec![Vec::new(); committee.members.len()];
    committee.report_round(1, rounds, &first)?;
    committee.ask(&first, Labelling::Usual, &mut answers)?;
    let Some(best) = options.best else {
        return Ok(answers);
    };
    // The sort is stable, so the member named first wins a tie.
    let mut ranking: Vec<usize> = (0..answers.len())
        .filter(|&member| committee.members[member].is_in())
        .collect();
    let solved = |member: usize| {
        answers[member]
            .iter()
            .zip(cases.codes())
            .filter(|(answer, truth)| answer == truth)
            .count()
    };
    ranking.sort_by_key(|&member| std::cmp::Reverse(solved(member)));
    for &member in ranking.iter().skip(best.max(1)) {
        committee.members[member].allowance = 0;
        answers[member].clear();
    }
    let rest = cases.table().slice(first.rows()..cases.rows());
    committee.report_round(2, rounds, &rest)?;
    committee.ask(&rest, Labelling::Usual, &mut answers)?;
    if answers.iter().all(Vec::is_empty) {
        return Err(AgentError::NoAnswers);
    }
    Ok(answers)
}

fn saved_voters(model: &Model) -> Result<Vec<Voter>, AgentError> {
    match model.body() {
        Body::Committee(committee) => Ok(committee.voters.clone()),
        _ => Err(AgentError::NotExtendable),
    }
}

/// What the acquisition phase leaves, from which theories are induced without asking again.
struct Evidence<'a> {
    cases: &'a Dataset,
    /// Each voter's name and its answers to the first cases.
    answers: Vec<(String, Vec<u32>)>,
    kept: Vec<Voter>,
}

impl Evidence<'_> {
    /// The learning phase on the given cases. A new theory replaces a kept one of the same name.
    fn voters(&self, rows: &[usize]) -> Vec<Voter> {
        let classes = self.cases.classes();
        let is_replaced = |voter: &Voter| self.answers.iter().any(|(name, _)| *name == voter.name);
        let mut voters: Vec<Voter> = self
            .kept
            .iter()
            .filter(|voter| !is_replaced(voter))
            .cloned()
            .collect();
        voters
            .iter_mut()
            .for_each(|voter| voter.confidence.resize(classes.len(), 0.0));
        for (name, answers) in &self.answers {
            let asked: Vec<usize> = rows
                .iter()
                .copied()
                .filter(|&row| row < answers.len())
                .collect();
            let pairs = || {
                asked
                    .iter()
                    .map(|&row| (self.cases.codes()[row], answers[row]))
            };
            // A case that the member failed is a negative example for every class.
            let solved: Vec<u32> = pairs()
                .map(|(truth, answer)| if truth == answer { truth } else { UNKNOWN })
                .collect();
            voters.push(Voter {
                name: name.clone(),
                theory: indie::induce(&self.cases.table().take(&asked), &solved, classes.len()),
                confidence: Behaviour::new(classes, pairs())
                    .0
                    .iter()
                    .map(|row| row.confidence)
                    .collect(),
            });
        }
        voters
    }
}
