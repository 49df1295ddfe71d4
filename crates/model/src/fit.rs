//! Fitting a model to real cases.

use learners::{FitError, Learner};
use table::holdout::Folds;
use table::random::{permutation, seeded};
use table::{Dataset, Probabilities, Table};

use crate::{Model, without_rare_categories};

/// Recall curves rest on at most this many rows, or on fewer where they cost further fits.
const SCORED_ROWS: usize = 20_000;
const REFITTED_ROWS: usize = 3_000;
const FOLDS: usize = 4;
/// Apart from the streams that learners use.
const RECALL_STREAM: u64 = 1 << 40;

impl Model {
    /// The same data and seed give the same model, on any number of threads.
    ///
    /// Rare categories are made unknown first, unless the learner's model holds its rows or
    /// describes them one by one in any case.
    pub fn fit(learner: Learner, data: &Dataset, seed: u64) -> Result<Self, FitError> {
        let data = &learnable(learner, data);
        Ok(Self {
            counts_cases: true,
            ..Self::new(learner.fit(data, seed)?, data)
        })
    }

    /// Adds recall curves to the model that `learner` fitted to `data`.
    ///
    /// Boosted trees and regressions give calibrated probabilities, which serve as soft truth.
    /// Other learners are cross-validated on a sample. A table too small for that gets no curves.
    #[must_use]
    pub fn with_estimated_recall(self, learner: Learner, data: &Dataset, seed: u64) -> Self {
        let random = &mut seeded(seed, RECALL_STREAM);
        let classes = self.classes.len();
        let mut sample = |most: usize| {
            let rows = permutation(data.rows(), random);
            data.take(&rows[..most.min(rows.len())])
        };
        if matches!(
            learner,
            Learner::SelfDistilled | Learner::Boosted | Learner::Scorecard
        ) {
            let predicted = self.probabilities(sample(SCORED_ROWS).table());
            return self.with_recall_curves(&predicted, &predicted);
        }
        let data = &learnable(learner, &sample(REFITTED_ROWS));
        let answer = |training: &Dataset, test: &Table| {
            let probabilities = learner.fit(training, seed)?.probabilities(test, classes);
            Ok::<_, FitError>(probabilities.iter().map(<[f64]>::to_vec).collect())
        };
        match Folds::new(data, FOLDS, random).cross_validate(data, answer) {
            Ok(held_out) => {
                let predicted = Probabilities::new(classes, held_out.concat());
                self.with_recall_curves(
                    &predicted,
                    &Probabilities::from_codes(classes, data.codes()),
                )
            }
            Err(_) => self,
        }
    }
}

fn learnable(learner: Learner, data: &Dataset) -> Dataset {
    use Learner::{Forest, Ib2, Indie, Lid, Svm};
    match learner {
        Lid | Ib2 | Svm | Indie | Forest => data.clone(),
        _ => without_rare_categories(data),
    }
}
