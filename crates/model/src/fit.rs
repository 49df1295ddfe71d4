//! Fitting a model to real cases.

use learners::{FitError, Learner};
use table::holdout::Folds;
use table::random::{permutation, seeded};
use table::{Dataset, Probabilities, Table};

use crate::{Model, RecallCurves, without_rare_categories};

/// Recall curves rest on at most this many rows, or on fewer where they cost further fits.
const SCORED_ROWS: usize = 20_000;
const REFITTED_ROWS: usize = 4_000;
/// Above this many rows there are two folds and not five, which together cost about one more fit.
const FEW_ROWS: usize = 2_000;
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
    /// A self-distilled model is calibrated on its own rows as on others, so its probabilities serve
    /// as soft truth. Other learners are cross-validated on a sample. A table too small for that gets no curves.
    #[must_use]
    pub fn with_estimated_recall(self, learner: Learner, data: &Dataset, seed: u64) -> Self {
        let random = &mut seeded(seed, RECALL_STREAM);
        let classes = self.classes.len();
        let mut sample = |most: usize| {
            let rows = permutation(data.rows(), random);
            data.take(&rows[..most.min(rows.len())])
        };
        if learner == Learner::SelfDistilled {
            let predicted = self.probabilities(sample(SCORED_ROWS).table());
            return self.with_recall_curves(&predicted, &predicted);
        }
        let data = &learnable(learner, &sample(REFITTED_ROWS));
        let answer = |training: &Dataset, test: &Table| {
            let probabilities = learner.fit(training, seed)?.probabilities(test, classes);
            Ok::<_, FitError>(probabilities.iter().map(<[f64]>::to_vec).collect())
        };
        let folds = if data.rows() > FEW_ROWS { 2 } else { 5 };
        let Ok(held_out) = Folds::new(data, folds, random).cross_validate(data, answer) else {
            return self;
        };
        let truth = Probabilities::from_codes(classes, data.codes());
        let mut model =
            self.with_recall_curves(&Probabilities::new(classes, held_out.concat()), &truth);
        if learner == Learner::C45 {
            // A pruned tree may lack the leaves with which the folds' trees reached a threshold.
            let own = RecallCurves::new(&model.probabilities(data.table()), &truth);
            model.curves.keep_within(&own);
        }
        model
    }
}

fn learnable(learner: Learner, data: &Dataset) -> Dataset {
    use Learner::{Forest, Ib2, Indie, Lid, Svm};
    match learner {
        Lid | Ib2 | Svm | Indie | Forest => data.clone(),
        _ => without_rare_categories(data),
    }
}
