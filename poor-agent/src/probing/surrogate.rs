//! Models of the members' answers, which can be run on the own rows without sending them.

use std::borrow::Borrow;

use learners::boosted::{self, Boosted};
use learners::tree::Tree;
use learners::{Binned, SoftTargets, distilled};
use rayon::prelude::*;
use table::Table;

use super::Params;
use super::consensus::{self, Voter};

/// A tree of each member's answers to the first rows of `probes`.
pub fn of_members(probes: &Binned, voters: &[Voter], classes: usize) -> Vec<Tree> {
    let columns = promising_columns(probes, || {
        let beliefs = consensus::beliefs(voters, probes.table().rows(), classes, 1.0);
        SoftTargets::from_probabilities(&beliefs)
    });
    let of_member = |voter: &Voter| {
        let targets = SoftTargets::from_labels(voter.answers, classes);
        distilled::fit_among(probes, &columns, &targets, &distilled::Params::default())
    };
    voters.par_iter().map(of_member).collect()
}

/// The columns that a tree or a point score may use, ascending. Each of their rules is a search of
/// all of those, so a wide table is first narrowed to the ones that tiny boosted trees use.
pub fn promising_columns<T: Borrow<SoftTargets>>(
    rows: &Binned,
    targets: impl FnOnce() -> T,
) -> Vec<usize> {
    const WIDE: usize = 300;
    let columns = rows.table().schema().len();
    if columns <= WIDE {
        return (0..columns).collect();
    }
    let targets = targets();
    let tiny = boosted::Params {
        max_leaves: 3,
        column_share: 0.25,
        ..boosting(targets.borrow())
    };
    let tiny = Boosted::fit_binned(rows, targets.borrow(), &tiny, 0);
    tiny.used_columns().collect()
}

/// A model of what some members say together.
#[derive(Clone)]
pub struct Surrogate {
    /// Each member's share of the vote.
    pub shares: Vec<f64>,
    trees: Boosted,
}

impl Surrogate {
    /// From the answers of the `trusted` voters; `None` if there are none. The `probes` are in the
    /// columns that were sent, and each counts by its entry in `weights`.
    pub fn fit(
        (voters, trusted): (&[Voter], &[bool]),
        (probes, weights): (&Binned, &[f64]),
        classes: usize,
        params: &Params,
    ) -> Option<Self> {
        let heard = voters
            .iter()
            .zip(trusted)
            .filter(|(_, is_trusted)| **is_trusted);
        let heard: Vec<Voter> = heard.map(|(voter, _)| *voter).collect();
        let answered = heard.iter().map(|voter| voter.answers.len()).max();
        let answered = answered.filter(|&most| most > 0)?;
        let beliefs = consensus::beliefs(&heard, answered, classes, params.sharpness);
        let mut targets = SoftTargets::new(classes);
        for (belief, weight) in beliefs.iter().zip(weights) {
            targets.push(belief.iter().map(|p| (p * weight) as f32));
        }
        let total: f64 = heard.iter().map(|voter| voter.weight).sum();
        let share =
            |(voter, &is_trusted): (&Voter, &bool)| f64::from(is_trusted) * voter.weight / total;
        Some(Self {
            shares: voters.iter().zip(trusted).map(share).collect(),
            trees: Boosted::fit_binned(probes, &targets, &boosting(&targets), 0),
        })
    }

    /// Each row's log-odds for each class in turn.
    pub fn scores(&self, rows: &Table) -> Vec<f64> {
        self.trees.scores(rows)
    }
}

/// Soft targets have little noise, so the steps are long and there is no early stopping. One risk
/// is nearly a sum of effects, while many classes need deeper trees to tell them apart.
pub fn boosting(targets: &SoftTargets) -> boosted::Params {
    const MOST_TREES: usize = 1_200;
    boosted::Params {
        rounds: (MOST_TREES / targets.classes()).clamp(8, 100),
        learning_rate: 0.3,
        max_leaves: if targets.classes() == 2 { 5 } else { 12 },
        least_leaf_weight: 8.0,
        early_stopping: false,
        ..Default::default()
    }
}
