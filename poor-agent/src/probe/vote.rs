//! Turning the members' answers, and the own model's, into a soft target for each probe.

use learners::forest::Forest;
use learners::scorecard::Scorecard;
use learners::student::{SoftTargets, first_highest};
use table::{Dataset, Labels, Table};

use super::acquire::Evidence;
use crate::estimate::Folds;
use crate::{AgentError, Behaviour};

const OWN_TREES: usize = 50;
/// A voter weighs its odds of being right, `skill / (ceiling - skill)`. The ceiling is above 1 so
/// that a perfect record on a few cases does not silence the others.
const SKILL_CEILING: f64 = 1.3;
/// The own model spreads its vote over the classes while a member stakes all on one.
const OWN_VOICE: f64 = 1.3;
const LEAST_OWN_WEIGHT: f64 = 0.1;
/// How far the probes' class frequencies are pulled towards those of the own cases, from 0 to 1.
const BALANCE: f32 = 0.8;

/// What the own cases alone say: a forest and a scorecard, which fail in different ways.
pub struct OwnVoter {
    forest: Forest,
    scorecard: Scorecard,
    knows: Vec<bool>,
}

impl OwnVoter {
    pub fn fit(cases: &Dataset, seed: u64) -> Self {
        Self {
            forest: Forest::fit(cases, OWN_TREES, seed),
            scorecard: Scorecard::fit(cases),
            knows: cases
                .labels()
                .counts()
                .iter()
                .map(|&count| count > 0)
                .collect(),
        }
    }

    /// Its answer to each own case without having learned from it.
    pub fn held_out(cases: &Dataset, folds: &Folds, seed: u64) -> Result<Vec<u32>, AgentError> {
        folds.held_out(|learn_from, held_out| {
            let beliefs =
                Self::fit(&cases.take(learn_from), seed).beliefs(&cases.table().take(held_out));
            Ok(beliefs.iter().map(|belief| first_highest(belief)).collect())
        })
    }

    /// For each row, one vote spread over the classes.
    fn beliefs(&self, rows: &Table) -> Vec<Vec<f32>> {
        let points = self.scorecard.points(rows, 0..rows.rows());
        let belief = |(votes, points): (&[u32], &[f64])| {
            let highest = points.iter().copied().fold(f64::MIN, f64::max);
            let card = scaled_to(
                0.5,
                points
                    .iter()
                    .map(|points| ((points - highest) as f32).exp())
                    .collect(),
            );
            let forest = scaled_to(
                0.5,
                votes.iter().map(|&votes| (votes * votes) as f32).collect(),
            );
            card.iter()
                .zip(forest)
                .map(|(card, forest)| card + forest)
                .collect()
        };
        self.forest
            .votes(rows)
            .chunks(self.knows.len())
            .zip(points.chunks(self.knows.len()))
            .map(belief)
            .collect()
    }
}

/// The voters' records on the own cases.
pub struct Panel<'a> {
    /// What each member's theory says about each own case.
    pub on_own_cases: Vec<Vec<u32>>,
    /// By member, the classes that it can answer.
    pub knows: &'a [Vec<bool>],
    /// What the own model says about each own case.
    pub own_answers: &'a [u32],
}

impl Panel<'_> {
    /// Each member's share of the vote, and last the own model's, by skill on the given cases.
    pub fn shares(&self, cases: &Dataset, judged_on: &[usize]) -> Vec<f64> {
        let weight = |answers: &[u32]| {
            let pairs = judged_on
                .iter()
                .map(|&case| (cases.codes()[case], answers[case]));
            let skill = Behaviour::new(cases.classes(), pairs).skill().max(0.0);
            skill / (SKILL_CEILING - skill)
        };
        let mut weights: Vec<f64> = self
            .on_own_cases
            .iter()
            .map(|answers| weight(answers))
            .collect();
        // Where nobody shows any skill, the own model still has a voice.
        let own = if has_one_class(cases.labels()) {
            0.0
        } else {
            weight(self.own_answers)
        };
        weights.push(OWN_VOICE * own.max(LEAST_OWN_WEIGHT));
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }

    pub fn vote(
        &self,
        evidence: &Evidence,
        cases: &Dataset,
        judged_on: &[usize],
        own: &OwnVoter,
    ) -> SoftTargets {
        let shares: Vec<f32> = self
            .shares(cases, judged_on)
            .iter()
            .map(|&share| share as f32)
            .collect();
        let own_share = shares[shares.len() - 1];
        // A voter's silence on a class that it never saw is no evidence against that class, so
        // the votes for a class count in proportion to the voters who could have cast them.
        let could_vote = |class: usize| -> f32 {
            let knowledge = self.knows.iter().chain([&own.knows]);
            let able = shares
                .iter()
                .zip(knowledge)
                .filter(|(_, knows)| knows[class]);
            able.map(|(share, _)| share).sum::<f32>() + 1.0 / shares.len() as f32
        };
        let could_vote: Vec<f32> = (0..cases.classes().len()).map(could_vote).collect();
        let mut targets = SoftTargets::new(could_vote.len());
        for (probe, belief) in own.beliefs(&evidence.probes).into_iter().enumerate() {
            let mut votes = scaled_to(own_share, belief);
            evidence
                .votes_on(probe)
                .for_each(|(member, class)| votes[class] += shares[member]);
            // Squaring favours the majority and still keeps its doubt.
            let sharpened = votes
                .iter()
                .zip(&could_vote)
                .map(|(votes, could_vote)| (votes / could_vote).powi(2));
            // Voters disagree most about probes that are like no real row, so those count less.
            let lead = votes.iter().copied().fold(0.0, f32::max);
            let weight = evidence.weights[probe] * lead * lead;
            targets.push(scaled_to(weight, sharpened.collect()));
        }
        targets
    }
}

/// Probes fall into classes in other proportions than real rows do; this corrects much of that.
pub fn balanced(votes: &SoftTargets, own: &Labels) -> SoftTargets {
    if has_one_class(own) {
        return votes.clone();
    }
    let real = scaled_to(
        1.0,
        own.counts()
            .iter()
            .map(|&count| count as f32 + 1.0)
            .collect(),
    );
    let probed = scaled_to(
        1.0,
        votes
            .class_weights()
            .iter()
            .map(|weight| weight + 1.0)
            .collect(),
    );
    let factors: Vec<f32> = real
        .iter()
        .zip(probed)
        .map(|(real, probed)| (real / probed).powf(BALANCE))
        .collect();
    let mut balanced = SoftTargets::new(votes.classes());
    for probe in 0..votes.rows() {
        balanced.push(
            votes
                .row(probe)
                .iter()
                .zip(&factors)
                .map(|(weight, factor)| weight * factor),
        );
    }
    balanced
}

/// Such cases show neither what tells the classes apart nor how common each is.
fn has_one_class(own: &Labels) -> bool {
    own.codes.windows(2).all(|pair| pair[0] == pair[1])
}

/// The share of the vote that a model's `answers` win, on the held-out probes if there are any.
pub fn fidelity(answers: &[u32], votes: &SoftTargets, is_held_out: &[bool]) -> f64 {
    let any_held_out = is_held_out.contains(&true);
    let (mut won, mut cast) = (0.0, 0.0);
    for (probe, &answer) in answers
        .iter()
        .enumerate()
        .filter(|&(probe, _)| is_held_out[probe] == any_held_out)
    {
        won += f64::from(votes.row(probe)[answer as usize]);
        cast += f64::from(votes.row(probe).iter().sum::<f32>());
    }
    if cast > 0.0 { won / cast } else { 0.0 }
}

pub fn scaled_to(total: f32, mut weights: Vec<f32>) -> Vec<f32> {
    let sum: f32 = weights.iter().sum();
    if sum > 0.0 {
        weights.iter_mut().for_each(|weight| *weight *= total / sum);
    }
    weights
}
