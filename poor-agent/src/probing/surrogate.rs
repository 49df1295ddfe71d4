//! Models of the members' answers, which can be run on the own rows without sending them.

use learners::boosted::{self, Boosted};
use learners::scorecard::{self, Scorecard};
use learners::tree::Tree;
use learners::{Binned, SoftTargets, distilled};
use table::Table;

use super::Params;
use super::acquisition::Evidence;
use super::consensus::Consensus;

/// One member's surrogate is never shown, so it may be larger than a readable tree.
const MEMBER_LEAVES: usize = 64;

/// A tree of one member's answers to the first rows of `probes`.
pub fn of_member(probes: &Binned, answers: &[u32], classes: usize) -> Tree {
    let params = distilled::Params {
        max_leaves: MEMBER_LEAVES,
        ..Default::default()
    };
    distilled::fit(probes, &SoftTargets::from_labels(answers, classes), &params)
}

/// A model of what some members say together: the mean of a regression and boosted trees.
#[derive(Clone)]
pub struct Surrogate {
    /// Each member's share of the vote.
    pub shares: Vec<f64>,
    linear: Option<Scorecard>,
    trees: Option<Boosted>,
    linear_share: f64,
}

impl Surrogate {
    /// From the answers of the `trusted` members; `None` if there are none. `probes` are the
    /// evidence's, in the columns that were sent, and each counts by its entry in `weights`.
    pub fn fit(
        evidence: &Evidence,
        probes: &Binned,
        weights: &[f64],
        trusted: &[bool],
        params: &Params,
    ) -> Option<Self> {
        let heard = evidence.answers.iter().zip(trusted);
        let answers: Vec<&[u32]> = heard
            .map(|(all, &is)| if is { all.as_slice() } else { &[] })
            .collect();
        let answered = answers
            .iter()
            .map(|answers| answers.len())
            .max()
            .filter(|&most| most > 0)?;
        let classes = evidence.classes.len();
        let consensus = Consensus::new(&answers, answered, classes, params.independent);
        let mut targets = SoftTargets::new(classes);
        for (belief, weight) in consensus.beliefs.iter().zip(weights) {
            let weight = weight
                * belief
                    .iter()
                    .copied()
                    .fold(0.0, f64::max)
                    .powf(params.x("lead", 0.0));
            targets.push(belief.iter().map(|p| (p * weight) as f32));
        }
        (answered..probes.table().rows()).for_each(|_| targets.push([]));
        let reliabilities: Vec<f64> = consensus
            .annotators
            .iter()
            .map(|it| it.reliability())
            .collect();
        let total = reliabilities.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let linear_share = params.x("lin", 0.4);
        let (linear, trees) = rayon::join(
            || {
                (linear_share > 0.0).then(|| {
                    Scorecard::fit_soft(
                        probes.table(),
                        &targets,
                        &scorecard::Params {
                            penalty: params.x("pen", 0.5) as f32,
                            ..Default::default()
                        },
                    )
                })
            },
            || {
                (linear_share < 1.0)
                    .then(|| Boosted::fit_binned(probes, &targets, &boosting(classes, params), 0))
            },
        );
        Some(Self {
            shares: reliabilities.iter().map(|each| each / total).collect(),
            linear,
            trees,
            linear_share,
        })
    }

    /// Each row's log-odds for each class in turn.
    pub fn scores(&self, rows: &Table) -> Vec<f64> {
        let linear = self
            .linear
            .as_ref()
            .map(|it| it.points(rows, 0..rows.rows()));
        let trees = self.trees.as_ref().map(|it| it.scores(rows));
        match (linear, trees) {
            (Some(linear), Some(trees)) => linear
                .iter()
                .zip(trees)
                .map(|(a, b)| self.linear_share * a + (1.0 - self.linear_share) * b)
                .collect(),
            (a, b) => a.or(b).unwrap_or_default(),
        }
    }
}

/// Soft targets have little noise, so the steps are long and there is no early stopping.
pub fn boosting(classes: usize, params: &Params) -> boosted::Params {
    boosted::Params {
        rounds: ((params.x("trees", 1200.0) as usize) / classes)
            .clamp(8, params.x("iters", 100.0) as usize),
        learning_rate: params.x("rate", 0.3) as _,
        max_leaves: params.x("leaves", if classes == 2 { 4.0 } else { 12.0 }) as usize,
        early_stopping: false,
        sampling_threshold: params.x("samp", 0.1) as f32,
        column_share: params.x("cols", 1.0) as f32,
        ..Default::default()
    }
}
