//! The rounds of boosting.

use rand::RngExt;
use rayon::prelude::*;
use table::random::{permutation, seeded};
use table::{Table, argmax};

use super::newton::{NewtonGain, Residuals};
use super::route::{MOST_LEAVES, Route};
use super::{Boosted, Fork, Node, RegressionTree, shortened};
use crate::histogram::{Grower, Grown, Lanes};
use crate::vector::{decay, widest};
use crate::{Binned, SoftTargets};

/// Early stopping holds out one in this many of each class's rows, up to `MOST_HELD_OUT` in all.
/// With fewer than `LEAST_HELD_OUT` their loss is mostly chance, and all the rounds are run.
const HOLD_OUT_EVERY: usize = 10;
const MOST_HELD_OUT: usize = 10_000;
const LEAST_HELD_OUT: usize = 15;
/// It stops after this many rounds without a better loss.
const PATIENCE: usize = 10;
/// A tree of fewer columns would seldom see those that interact together.
const LEAST_COLUMNS: usize = 8;

/// How to boost. Weights are in the units of the targets, where a plain row weighs 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Params {
    /// The most trees for each class.
    pub rounds: usize,
    /// The share of each Newton step that is taken.
    pub learning_rate: f32,
    /// The most leaves of a tree, up to 256.
    pub max_leaves: usize,
    /// The most tests on the way to a leaf; 1 gives stumps.
    pub max_depth: usize,
    /// The ridge penalty on leaf values.
    pub l2: f32,
    /// No leaf has less weight than this, or than a quarter of a small table's.
    pub least_leaf_weight: f32,
    /// A split must lower the weighted log loss by about this much.
    pub least_gain: f32,
    /// The share of the columns that each tree may use, though never fewer than 8 of them.
    pub column_share: f32,
    /// Rows with a smaller residual than this are sampled, which is faster; 0 takes them all.
    pub sampling_threshold: f32,
    /// Whether to stop when the loss on a tenth of the rows no longer falls. Those rows then join
    /// the rest for a few last rounds.
    pub early_stopping: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            rounds: 150,
            learning_rate: 0.15,
            max_leaves: 24,
            max_depth: 10,
            l2: 1.0,
            least_leaf_weight: 5.0,
            least_gain: 0.0,
            column_share: 0.5,
            sampling_threshold: 0.1,
            early_stopping: true,
        }
    }
}

impl Params {
    /// The defaults for a table of this size. A large one needs no guard against overfitting, and
    /// small trees on half its columns would not finish learning it within the rounds.
    pub fn for_rows(rows: usize) -> Self {
        if rows < 50_000 {
            return Self::default();
        }
        Self {
            max_leaves: 31,
            least_leaf_weight: 8.0,
            column_share: 1.0,
            ..Self::default()
        }
    }
}

impl Boosted {
    /// Bins a table and fits to it. `targets` may cover only its first rows.
    pub fn fit_soft(table: &Table, targets: &SoftTargets, params: &Params, seed: u64) -> Self {
        Self::fit_binned(&Binned::new(table), targets, params, seed)
    }

    /// Fits to a table that is already binned. Rows without weight play no part.
    pub fn fit_binned(binned: &Binned, targets: &SoftTargets, params: &Params, seed: u64) -> Self {
        let mut booster = Booster::new(binned, targets, params, seed);
        let held_out = if params.early_stopping {
            booster.hold_out(targets)
        } else {
            Vec::new()
        };
        let mut left = params.rounds;
        if held_out.len() >= LEAST_HELD_OUT {
            left = booster.boost_until_no_better(&held_out, targets) / 5;
        }
        for _ in 0..left {
            booster.update_probabilities();
            booster.boost();
        }
        Self::of_sound(booster.base, booster.trees, binned.table().schema())
    }
}

struct Booster<'a> {
    binned: &'a Binned,
    params: Params,
    seed: u64,
    round: u64,
    weights: Vec<f32>,
    base: Vec<f64>,
    /// The classes that have any weight.
    classes: Vec<Class>,
    trees: Vec<RegressionTree>,
}

/// One class's numbers, by row.
struct Class {
    code: u32,
    targets: Vec<f32>,
    scores: Vec<f32>,
    probabilities: Vec<f32>,
}

impl<'a> Booster<'a> {
    fn new(binned: &'a Binned, targets: &SoftTargets, params: &Params, seed: u64) -> Self {
        let rows = targets.rows().min(binned.table().rows());
        let weights: Vec<f32> = (0..rows).map(|row| targets.row(row).iter().sum()).collect();
        let class_weights = targets.class_weights();
        let total = class_weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let mean_weight = total
            / weights
                .iter()
                .filter(|&&weight| weight > 0.0)
                .count()
                .max(1) as f32;
        // A class without rows counts as a hundredth of one, so that its score is finite.
        let log_share = |weight: &f32| f64::from(weight.max(0.01 * mean_weight) / total).ln();
        let base: Vec<f64> = class_weights.iter().map(log_share).map(shortened).collect();
        let class = |code: usize| {
            let share = |row: usize| targets.row(row)[code] / weights[row].max(f32::MIN_POSITIVE);
            Class {
                code: code as u32,
                targets: (0..rows).map(share).collect(),
                scores: vec![base[code] as f32; rows],
                probabilities: vec![0.0; rows],
            }
        };
        let present = (0..base.len()).filter(|&code| class_weights[code] > 0.0);
        let params = Params {
            max_leaves: params.max_leaves.clamp(1, MOST_LEAVES),
            l2: params.l2.max(1e-3 * mean_weight),
            least_leaf_weight: params.least_leaf_weight.min(total / 4.0),
            sampling_threshold: params.sampling_threshold * mean_weight,
            ..*params
        };
        let classes = present.map(class).collect();
        Self {
            binned,
            params,
            seed,
            round: 0,
            weights,
            base,
            classes,
            trees: Vec::new(),
        }
    }

    /// Rows for early stopping, drawn from each class in proportion.
    fn hold_out(&self, targets: &SoftTargets) -> Vec<usize> {
        let mut seen = vec![0; targets.classes()];
        let rows = permutation(self.weights.len(), &mut seeded(self.seed, u64::MAX)).into_iter();
        let drawn = rows.filter(|&row| self.weights[row] > 0.0).filter(|&row| {
            let seen = &mut seen[argmax(targets.row(row)) as usize];
            *seen += 1;
            *seen % HOLD_OUT_EVERY == HOLD_OUT_EVERY / 2
        });
        let mut drawn: Vec<usize> = drawn.take(MOST_HELD_OUT).collect();
        drawn.sort_unstable();
        drawn
    }

    /// Boosts without the `held_out` rows, goes back to the round that suited them best, and
    /// gives the number of that round.
    fn boost_until_no_better(&mut self, held_out: &[usize], targets: &SoftTargets) -> usize {
        let all_weights = self.weights.clone();
        held_out.iter().for_each(|&row| self.weights[row] = 0.0);
        let (mut least_loss, mut best_round, mut best_trees) = (f64::INFINITY, 0, 0);
        let mut best_scores = vec![Vec::new(); self.classes.len()];
        // The last rounds, on all the rows, count towards the limit.
        let last_round = self.params.rounds - self.params.rounds / 6;
        for round in 0..=last_round {
            self.update_probabilities();
            let loss = self.log_loss(held_out, targets);
            if loss < least_loss || round <= PATIENCE {
                (least_loss, best_round, best_trees) = (loss, round, self.trees.len());
                for (best, class) in best_scores.iter_mut().zip(&self.classes) {
                    best.clone_from(&class.scores);
                }
            }
            if round == last_round || round == best_round + PATIENCE {
                break;
            }
            self.boost();
        }
        self.trees.truncate(best_trees);
        for (class, best) in self.classes.iter_mut().zip(best_scores) {
            class.scores = best;
        }
        self.weights = all_weights;
        best_round
    }

    fn log_loss(&self, rows: &[usize], targets: &SoftTargets) -> f64 {
        let mut loss = 0.0;
        for &row in rows {
            for class in &self.classes {
                let weight = targets.row(row)[class.code as usize];
                if weight > 0.0 {
                    loss -= f64::from(weight * class.probabilities[row].max(1e-15).ln());
                }
            }
        }
        loss
    }

    /// The softmax of the scores, a block of rows at a time.
    fn update_probabilities(&mut self) {
        const ROWS: usize = 512;
        let (rows, classes) = (self.weights.len(), &mut self.classes);
        widest(
            #[inline(always)]
            || {
                for first in (0..rows).step_by(ROWS) {
                    let (mut highest, mut totals) = ([f32::MIN; ROWS], [0.0; ROWS]);
                    for class in classes.iter() {
                        for (highest, &score) in highest.iter_mut().zip(&class.scores[first..]) {
                            *highest = if score > *highest { score } else { *highest };
                        }
                    }
                    for class in classes.iter_mut() {
                        let cells = class.probabilities[first..]
                            .iter_mut()
                            .zip(&class.scores[first..]);
                        for ((odds, score), (highest, total)) in
                            cells.zip(highest.iter().zip(&mut totals))
                        {
                            *odds = decay((highest - score).min(30.0));
                            *total += *odds;
                        }
                    }
                    for class in classes.iter_mut() {
                        for (odds, total) in class.probabilities[first..].iter_mut().zip(&totals) {
                            *odds /= total;
                        }
                    }
                }
            },
        );
    }

    /// Adds a tree to each class. Of two classes the first needs none.
    fn boost(&mut self) {
        self.round += 1;
        let (binned, params, weights) = (self.binned, &self.params, &self.weights);
        let (seed, round) = (self.seed, self.round);
        let grow = |class: &mut Class| class.grow(binned, params, weights, seed, round);
        match self.classes.as_mut_slice() {
            [] | [_] => {}
            [_, second] => self.trees.extend(grow(second)),
            all => {
                let classes_per_task = 10_000 / (weights.len() * binned.columns.len() + 1) + 1;
                let trees = all
                    .par_iter_mut()
                    .with_min_len(classes_per_task)
                    .filter_map(grow);
                self.trees.extend(trees.collect::<Vec<_>>());
            }
        }
    }
}

impl Class {
    /// Grows a tree on this class's residuals and adds it to the scores, unless no split helps.
    fn grow(
        &mut self,
        binned: &Binned,
        params: &Params,
        weights: &[f32],
        seed: u64,
        round: u64,
    ) -> Option<RegressionTree> {
        let random = &mut seeded(seed, round << 32 | u64::from(self.code));
        let residuals = Residuals {
            weights,
            targets: &self.targets,
            probabilities: &self.probabilities,
        };
        let (mut entries, statistics) =
            residuals.sample(params.sampling_threshold, random.random());
        let criterion = NewtonGain::new(statistics, params);
        let mut columns = permutation(binned.columns.len(), random);
        let share = (params.column_share * columns.len() as f32).ceil() as usize;
        columns.truncate(share.max(LEAST_COLUMNS));
        columns.sort_unstable();
        let grower = Grower {
            binned,
            criterion: &criterion,
            columns: &columns,
            max_leaves: params.max_leaves,
            max_depth: params.max_depth,
        };
        let grown = grower.grow(&mut entries);
        grown[0].fork.as_ref()?;

        let value = |node: &Grown<[Lanes; 1]>| {
            shortened(f64::from(
                params.learning_rate * criterion.step(&node.sums[0]),
            ))
        };
        let route = Route::new(grown.iter().map(|node| {
            let fork = node.fork.as_ref();
            (
                value(node),
                fork.map(|(cut, at)| (cut.column, cut.first.clone(), [*at, at + 1])),
            )
        }));
        widest(
            #[inline(always)]
            || {
                route.apply(&binned.columns, &mut self.scores, |score, value| {
                    *score += value as f32
                })
            },
        );
        let nodes = grown.iter().map(|node| Node {
            value: value(node),
            fork: node.fork.as_ref().map(|(cut, first)| Fork {
                split: binned.edges[cut.column].split(cut.column, &cut.first),
                children: [*first, first + 1],
            }),
        });
        Some(RegressionTree {
            class: self.code,
            nodes: nodes.collect(),
        })
    }
}
