//! The default learner, which answers about its own rows as it does about strangers.
//!
//! This is the self-distillation of Tang and others (SELENA, 2022). Teachers are fitted in
//! cross-validation, so that each row gets probabilities from teachers that never saw it. Boosted
//! trees are then fitted to those probabilities alone: however closely they follow a row, they
//! follow what a stranger would have been told.

mod folds;
mod pool;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use table::random::{Random, seeded};
use table::{Column, Dataset, Probabilities, Table};

use crate::boosted::{self, Boosted};
use crate::forest::Forest;
use crate::scorecard::{self, Scorecard};
use crate::{Binned, SoftTargets};
use pool::Pool;

/// How to self-distil.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Params {
    /// The number of folds, at least 2.
    pub folds: usize,
    /// Of a larger table, only about this many rows are used; rare classes keep all theirs.
    pub max_rows: usize,
    /// The boosted teacher.
    pub boosted: boosted::Params,
    /// The teacher that is a logistic regression.
    pub regression: scorecard::Params,
    /// The number of trees of the teacher that is a forest.
    pub forest_trees: usize,
    /// The teachers also label this many blends of each row with a similar one, which shows the
    /// student what they think between the rows.
    pub blends: usize,
    /// The share of a blend's columns that come from the other row.
    pub blend_share: f64,
    /// The share of the blends whose other row is any row, similar or not.
    pub unlike_share: f64,
    /// The weight of a blend, beside a row's 1.
    pub blend_weight: f32,
    /// The student learns the teachers' scores divided by this (Hinton and others, 2015), which
    /// makes it heed the classes that they think unlikely too.
    pub temperature: f32,
    /// The model that is kept.
    pub student: boosted::Params,
}

impl Params {
    /// The defaults for a table of this size.
    pub fn for_table(rows: usize, classes: usize) -> Self {
        // Many classes have many boundaries, which take larger models and more examples to show.
        let many = classes > 2;
        let plain = boosted::Params {
            early_stopping: false,
            ..Default::default()
        };
        let sampled = boosted::Params {
            rounds: 60 + (rows / 100).min(140),
            learning_rate: 0.3,
            max_leaves: 16 + (rows / 500).min(32),
            l2: 0.3,
            least_gain: 0.005,
            sampling_threshold: 0.05,
            ..plain
        };
        // A student that smooths mixes in its neighbours' targets, from teachers that did see the
        // row. A rare outcome shows through that, so with two classes it follows every target.
        let exact = boosted::Params {
            rounds: sampled.rounds.max(80),
            max_leaves: 64,
            max_depth: 16,
            l2: 0.05,
            least_leaf_weight: 1.0,
            least_gain: 0.0,
            column_share: 1.0,
            sampling_threshold: 0.0,
            ..sampled
        };
        let student = if many { sampled } else { exact };
        Self {
            folds: 5,
            max_rows: (1_000_000 / classes.max(1)).min(150_000),
            boosted: boosted::Params {
                rounds: 25 + (rows / 200).min(100),
                learning_rate: 0.3,
                max_depth: if many { 3 } else { 2 } + (rows / 2000).min(3),
                l2: 3.0,
                least_gain: 0.1,
                ..plain
            },
            regression: scorecard::Params {
                penalty: if many { 1.0 } else { 4.0 },
                ..Default::default()
            },
            forest_trees: if many { 30 } else { 8 },
            blends: if many {
                (6000 / rows.max(1)).clamp(usize::from(rows < 30_000), 12)
            } else {
                (800 / rows.max(1)).min(6)
            },
            blend_share: 0.5,
            unlike_share: 0.5,
            blend_weight: if many { 0.5 } else { 0.3 },
            temperature: if many { 1.25 } else { 2.0 },
            student,
        }
    }
}

/// Fits to a table that has at least one row.
pub fn fit(data: &Dataset, params: &Params, seed: u64) -> Boosted {
    let random = &mut seeded(seed, 0);
    let (data, kept_shares) = folds::thinned(data, params.max_rows, random);
    let classes = data.classes().len();
    let folds = folds::deal(&data, params.folds.max(2), random);
    let teach = |fold| HeldOutFold::new(&data, &folds, fold, params, seed);
    let answered: Vec<HeldOutFold> = (0..params.folds.max(2))
        .into_par_iter()
        .filter_map(teach)
        .collect();

    let held_out = answered.iter().flat_map(|fold| {
        let opinions = move |(row, &class)| (fold.opinions(row), class);
        fold.classes.iter().enumerate().map(opinions)
    });
    let pool = Pool::fit(held_out.collect(), &data.labels().counts());
    let (mut rows, mut targets) = (
        Table::empty(data.table().schema()),
        SoftTargets::new(classes),
    );
    for fold in &answered {
        rows.append(&fold.rows);
        for row in 0..fold.rows.rows() {
            let weight = if row < fold.classes.len() {
                1.0
            } else {
                params.blend_weight
            };
            targets.push(
                pool.probabilities(fold.opinions(row), params.temperature)
                    .iter()
                    .map(|p| weight * p),
            );
        }
    }
    if answered.is_empty() {
        (rows, targets) = (
            data.table().clone(),
            SoftTargets::from_labels(data.codes(), classes),
        );
    }
    // The bins come from the real rows, so that a blend cannot make a rare value look common.
    let bins = Binned::with_bins(data.table(), rows.rows().isqrt().max(32));
    let student = Boosted::fit_binned(&bins.for_rows(&rows), &targets, &params.student, seed);
    let unthinned: Vec<f64> = kept_shares.iter().map(|share| -share.ln()).collect();
    student
        .recalibrate(params.temperature.into(), &unthinned)
        .marked_self_distilled()
}

/// What teachers that never saw a fold say about it.
struct HeldOutFold {
    /// The fold's rows, then blends of them.
    rows: Table,
    /// The true classes of the fold's rows, which serve only to weigh the teachers.
    classes: Vec<u32>,
    /// For each row, each teacher's log probability of each class.
    opinions: Vec<f32>,
}

impl HeldOutFold {
    /// `None` if the fold has no rows, or all of them.
    fn new(
        data: &Dataset,
        folds: &[usize],
        fold: usize,
        params: &Params,
        seed: u64,
    ) -> Option<Self> {
        let (inside, outside): (Vec<_>, Vec<_>) =
            (0..data.rows()).partition(|&row| folds[row] == fold);
        if inside.is_empty() || outside.is_empty() {
            return None;
        }
        let random = &mut seeded(seed, fold as u64 + 1);
        let teachers = Teachers::fit(&data.take(&outside), params, random.random());
        let mut rows = data.table().take(&inside);
        let likeliest = teachers.regression.predict(&rows);
        rows.append(&blends(&rows, &likeliest, params, random)?);
        let classes = data.labels().take(&inside).codes;
        Some(Self {
            opinions: teachers.opinions(&rows),
            rows,
            classes,
        })
    }

    fn opinions(&self, row: usize) -> &[f32] {
        let width = self.opinions.len() / self.rows.rows();
        &self.opinions[row * width..][..width]
    }
}

/// Three learners that fail in different ways.
struct Teachers {
    boosted: Boosted,
    regression: Scorecard,
    forest: Forest,
    class_shares: Vec<f64>,
}

impl Teachers {
    fn fit(data: &Dataset, params: &Params, seed: u64) -> Self {
        let targets = SoftTargets::from_labels(data.codes(), data.classes().len());
        let share = |count: usize| (count as f64 + 0.01) / data.rows() as f64;
        Self {
            boosted: Boosted::fit_soft(data.table(), &targets, &params.boosted, seed),
            regression: Scorecard::fit_with_slopes(data.table(), &targets, &params.regression, 1),
            forest: Forest::fit(data, params.forest_trees, seed),
            class_shares: data.labels().counts().into_iter().map(share).collect(),
        }
    }

    fn opinions(&self, table: &Table) -> Vec<f32> {
        // One more vote, shared among the classes, keeps the forest from ruling any out.
        let votes = self
            .forest
            .votes(table)
            .into_iter()
            .zip(self.class_shares.iter().cycle());
        let votes = votes
            .map(|(votes, share)| f64::from(votes) + share)
            .collect();
        let all = [
            self.boosted.probabilities(table),
            self.regression.probabilities(table),
            Probabilities::from_weights(self.class_shares.len(), votes),
        ];
        let of_row = |row| all.iter().flat_map(move |teacher| teacher.row(row));
        (0..table.rows())
            .flat_map(of_row)
            .map(|&p| (p as f32).max(1e-6).ln())
            .collect()
    }
}

/// Copies of each row in which some columns come from another row of the same likeliest class, as
/// in MUNGE (Buciluă, Caruana and Niculescu-Mizil, 2006). They never leave the fit.
fn blends(rows: &Table, likeliest: &[u32], params: &Params, random: &mut Random) -> Option<Table> {
    let mut alike = vec![Vec::new(); *likeliest.iter().max()? as usize + 1];
    (0..rows.rows()).for_each(|row| alike[likeliest[row] as usize].push(row));
    let originals = (0..params.blends).flat_map(|_| 0..rows.rows());
    let pair = |row: usize| {
        let anyone = random.random_range(0..rows.rows());
        let similar = *alike[likeliest[row] as usize]
            .choose(random)
            .unwrap_or(&row);
        [
            row,
            if similar == row || random.random_bool(params.unlike_share.clamp(0.0, 1.0)) {
                anyone
            } else {
                similar
            },
        ]
    };
    let pairs: Vec<[usize; 2]> = originals.map(pair).collect();
    let share = params.blend_share.clamp(0.0, 1.0);
    let blend = |column: &Column| {
        let sources = pairs
            .iter()
            .map(|pair| pair[usize::from(random.random_bool(share))]);
        match column {
            Column::Numbers(numbers) => Column::Numbers(sources.map(|row| numbers[row]).collect()),
            Column::Codes(codes) => Column::Codes(sources.map(|row| codes[row]).collect()),
        }
    };
    Table::new(
        rows.schema().clone(),
        rows.columns().map(blend).collect(),
        pairs.len(),
    )
    .ok()
}
