//! A trainee's own rows, and whether a lesson's examples improve on them. There is no I/O here.

use std::sync::Arc;

use learners::{FitError, Learner};
use model::Model;
use table::holdout::Folds;
use table::matching::widened;
use table::random::seeded;
use table::score::squared_error;
use table::{Conventions, Dataset, Table};

const FOLDS: usize = 5;
/// From this size on, one fold holds enough rows to judge by, and saves four fits.
const ROWS_FOR_ONE_FOLD: usize = 5000;

/// The rows that every lesson starts from.
pub(crate) struct OwnRows {
    rows: Dataset,
    conventions: Conventions,
    learner: Learner,
    seed: u64,
    folds: Folds,
    /// The model of these rows alone.
    model: Arc<Model>,
    /// That model's error on held-out rows.
    error_alone: f64,
}

/// What a lesson leaves a trainee with.
pub(crate) struct Outcome {
    pub model: Arc<Model>,
    /// The squared error on held-out own rows, without the examples and with them.
    pub errors: [f64; 2],
}

impl Outcome {
    pub fn uses_examples(&self) -> bool {
        self.errors[1] <= self.errors[0]
    }
}

impl OwnRows {
    /// Fits `learner` to the rows, and measures how good that model is.
    pub fn new(
        rows: &Dataset,
        conventions: &Conventions,
        learner: Learner,
        seed: u64,
    ) -> Result<Self, FitError> {
        let model =
            Arc::new(Model::fit(learner, rows, seed)?.with_conventions(conventions.clone()));
        // Otherwise a trainer could make a rare category common, and see whether it is described.
        let rows = model::without_rare_categories(rows);
        let folds = Folds::new(&rows, FOLDS, &mut seeded(seed, 0));
        let error_alone = held_out_error(&rows, &folds, |some| Model::fit(learner, some, seed))?;
        Ok(Self {
            rows,
            conventions: conventions.clone(),
            learner,
            seed,
            folds,
            model,
            error_alone,
        })
    }

    pub(crate) fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// The model of the own rows and the examples together, unless that does worse on held-out own
    /// rows than the model of the own rows alone.
    pub(crate) fn with(&self, examples: &Dataset) -> Result<Outcome, FitError> {
        let schema = widened(self.rows.table(), &[examples.table().schema()]);
        let fit = |own: &Dataset| {
            let all = Dataset::new(
                own.table().align(&schema),
                own.target(),
                own.labels().clone(),
            );
            let mut all = all.map_err(|_| FitError::NoRows)?;
            all.append(examples);
            Model::fit(self.learner, &all, self.seed)
        };
        let errors = [
            self.error_alone,
            held_out_error(&self.rows, &self.folds, fit)?,
        ];
        let mut outcome = Outcome {
            model: self.model.clone(),
            errors,
        };
        if outcome.uses_examples() {
            outcome.model = Arc::new(fit(&self.rows)?.with_conventions(self.conventions.clone()));
        }
        Ok(outcome)
    }
}

/// The mean squared error of the probabilities, on rows that `fit` was not given.
fn held_out_error(
    rows: &Dataset,
    folds: &Folds,
    fit: impl Fn(&Dataset) -> Result<Model, FitError> + Sync,
) -> Result<f64, FitError> {
    let answer = |training: &Dataset, test: &Table| {
        let model = fit(training)?;
        let positions = rows.classes().codes_in(model.classes());
        let of_own_classes = |all: &[f64]| {
            let own = positions
                .iter()
                .map(|&class| all.get(class as usize).copied().unwrap_or(0.0));
            Vec::from_iter(own)
        };
        Ok(model
            .probabilities(test)
            .iter()
            .map(of_own_classes)
            .collect())
    };
    let mean = |answers: &[Vec<f64>], truth: &[u32]| {
        let errors = answers
            .iter()
            .zip(truth)
            .map(|(row, &class)| squared_error(row, class));
        errors.sum::<f64>() / truth.len().max(1) as f64
    };
    if rows.rows() < ROWS_FOR_ONE_FOLD {
        return Ok(mean(&folds.cross_validate(rows, answer)?, rows.codes()));
    }
    let (training, test) = folds.split(rows);
    Ok(mean(&answer(&training, test.table())?, test.codes()))
}

#[cfg(test)]
mod tests {
    use table::{Column, Field, Labels, Names, Schema};

    use super::*;

    /// Rows whose class changes at every tenth `x`.
    fn stripes(xs: impl Iterator<Item = u32> + Clone, classes: [&str; 2]) -> Dataset {
        let numbers: Vec<f64> = xs.clone().map(f64::from).collect();
        let (schema, rows) = (
            Schema::new(vec![Field::numeric("x")]).unwrap(),
            numbers.len(),
        );
        let labels = Labels {
            classes: Names::from_iter(classes),
            codes: xs.map(|x| x / 10 % 2).collect(),
        };
        Dataset::new(
            Table::new(schema, vec![Column::Numbers(numbers)], rows).unwrap(),
            "y",
            labels,
        )
        .unwrap()
    }

    #[test]
    fn a_good_lesson_is_kept_and_a_bad_one_is_not() {
        let own = stripes((0..40).step_by(2), ["a", "b"]);
        let own = OwnRows::new(&own, &Conventions::default(), Learner::C45, 0).unwrap();
        let xs = (0..200).map(|x| x % 40);
        let good = own.with(&stripes(xs.clone(), ["a", "b"])).unwrap();
        assert!(
            good.uses_examples() && good.errors[1] < 0.01,
            "{:?}",
            good.errors
        );
        assert_ne!(good.model.fingerprint(), own.model().fingerprint());
        for classes in [["b", "a"], ["c", "d"]] {
            let bad = own.with(&stripes(xs.clone(), classes)).unwrap();
            assert_eq!(bad.model.fingerprint(), own.model().fingerprint());
        }
    }
}
