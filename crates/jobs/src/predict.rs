//! Putting rows to a classifier, and scoring its answers.

use std::sync::Arc;

use model::{DecisionRule, Model};
use table::matching::Comparison;
use table::progress::Progress;
use table::score::{self, CalibrationBin, Evaluation};
use table::source::{Description, Labelling, SourceError};
use table::{Column, Labels, Schema, Table, UNKNOWN};

use crate::{Classifier, JobError, Session};

/// A classifier that has said what it needs.
pub struct Predictor<'a> {
    session: &'a Session,
    classifier: &'a Classifier,
    needs: Description,
    /// The classifier's model, under the rule that is to be followed.
    model: Option<Arc<Model>>,
    labelling: Labelling,
}

impl<'a> Predictor<'a> {
    /// Asks a remote classifier to describe itself.
    pub fn new(session: &'a Session, classifier: &'a Classifier) -> Result<Self, JobError> {
        let needs = match &classifier.model {
            Some(model) => {
                let used = model.used_columns();
                let used = Table::empty(model.schema())
                    .select(|column| used.binary_search(&column).is_ok());
                Description::new(
                    used.schema().clone(),
                    model.target(),
                    model.classes().clone(),
                )
            }
            None => session.wait(classifier.source.describe())?,
        };
        Ok(Self {
            session,
            classifier,
            needs,
            model: classifier.model.clone(),
            labelling: Labelling::Usual,
        })
    }

    /// Follows `rule` in place of the classifier's own. A server can at most give balanced labels.
    pub fn with_rule(mut self, rule: &DecisionRule) -> Result<Self, JobError> {
        let name = self.classifier.name.clone();
        match (&self.model, rule) {
            (Some(model), _) => self.model = Some(Model::clone(model).with_rule(rule)?.into()),
            (None, DecisionRule::MostProbable) => self.labelling = Labelling::Usual,
            (None, DecisionRule::Balanced) if self.needs.gives_balanced_labels => {
                self.labelling = Labelling::Balanced;
            }
            (None, DecisionRule::Balanced) => Err(SourceError::NoBalancedLabels { address: name })?,
            (None, DecisionRule::Recall { .. }) => Err(JobError::OnlyLabels(name))?,
        }
        Ok(self)
    }

    /// The model, which also gives probabilities and explanations. A server is an error.
    pub fn model(&self) -> Result<&Arc<Model>, JobError> {
        let only_labels = || JobError::OnlyLabels(self.classifier.name.clone());
        self.model.as_ref().ok_or_else(only_labels)
    }

    /// What the classifier takes and gives. For a model, only the columns that it uses.
    pub fn description(&self) -> &Description {
        &self.needs
    }

    /// The columns to read, or `None` if the classifier is sent all that a table has.
    pub fn columns(&self) -> Option<&Schema> {
        (self.classifier.model.is_some() || self.needs.lists_columns())
            .then_some(&self.needs.schema)
    }

    /// A label for each row. A column that `rows` lack is an error, or unknown if `allow_missing`.
    pub fn predict(
        &self,
        rows: &Table,
        allow_missing: bool,
        progress: &dyn Progress,
    ) -> Result<Labels, JobError> {
        self.check(rows, allow_missing, progress)?;
        let Classifier { name, source, .. } = self.classifier;
        if let Some(model) = &self.model {
            return Ok(model.predict(rows));
        }
        progress.step(0, 1, &format!("Asking {name} about {} rows", rows.rows()))?;
        self.session.wait(source.classify(rows, self.labelling))
    }

    /// Refuses missing columns unless they are allowed, and notes whatever will count as unknown.
    pub fn check(
        &self,
        rows: &Table,
        allow_missing: bool,
        progress: &dyn Progress,
    ) -> Result<(), JobError> {
        // A column that the model has but does not use must not stand in for its near namesake.
        let whole = self.model.as_ref().map(|model| Description {
            schema: model.schema().clone(),
            ..self.needs.clone()
        });
        let whole = whole.as_ref().unwrap_or(&self.needs);
        let mut missing = Comparison::new(rows, None, whole).columns_only_theirs;
        let needed = self.needs.schema.names();
        missing.retain(|name| {
            needed
                .find(name)
                .is_some_and(|at| needed[at as usize] == *name)
        });
        if !missing.is_empty() {
            let error = JobError::MissingColumns(missing);
            if !allow_missing {
                return Err(error);
            }
            progress.note(&format!("Since {error}, they count as unknown."))?;
        }
        let empty = empty_columns(rows, &self.needs.schema);
        if !empty.is_empty() {
            let names = quoted(&empty);
            progress.note(&format!(
                "The model uses columns that are empty in every row: {names}."
            ))?;
        }
        // A server may know a category that it does not list.
        if self.classifier.model.is_some() {
            for note in unseen_values(rows, &self.needs.schema) {
                progress.note(&note)?;
            }
        }
        Ok(())
    }
}

/// Compares answers with the true classes, by name.
pub fn evaluate(truth: &Labels, answers: &Labels) -> Result<Evaluation, JobError> {
    if truth
        .classes
        .iter()
        .all(|class| answers.classes.find(class).is_none())
    {
        let example = answers.classes.name(0).unwrap_or_default();
        return Err(JobError::OtherClasses(example.to_owned()));
    }
    Ok(Evaluation::new(truth, answers))
}

/// How well a model's probabilities fit the true classes.
#[derive(Debug, Clone, PartialEq)]
pub struct ProbabilityScores {
    /// The mean over the classes of the area under each one's ROC curve.
    pub auc: Option<f64>,
    /// The mean squared error of the probabilities.
    pub brier: f64,
    /// The same for always giving each class's share of these rows.
    pub baseline_brier: f64,
    /// The class that `calibration` is about; `None` for each row's most probable one.
    pub positive: Option<String>,
    /// The rows in tenths, by their probability.
    pub calibration: Vec<CalibrationBin>,
}

/// Scores a model's probabilities on the rows that have a true class.
pub fn score_probabilities(model: &Model, rows: &Table, truth: &Labels) -> ProbabilityScores {
    let labelled = (0..rows.rows()).filter(|&row| truth.codes[row] != UNKNOWN);
    let labelled: Vec<usize> = labelled.collect();
    let (probabilities, truth) = (
        model.probabilities(&rows.take(&labelled)),
        truth.take(&labelled),
    );
    let codes = truth.align(model.classes());
    let scores = match model.positive_class() {
        Some(class) => score::one_against_rest(&probabilities, &codes, class as u32),
        None => score::confidences(&probabilities, &codes),
    };
    ProbabilityScores {
        auc: score::mean_auc(&probabilities, &codes),
        brier: score::brier(&probabilities, &codes),
        baseline_brier: score::baseline_brier(&codes, model.classes().len()),
        positive: model
            .positive_class()
            .map(|class| model.classes()[class].clone()),
        calibration: score::calibration(scores, 10),
    }
}

/// The columns of `schema` that `rows` have, but without a single value.
fn empty_columns(rows: &Table, schema: &Schema) -> Vec<String> {
    let is_empty = |&column: &usize| {
        rows.rows() > 0 && !(0..rows.rows()).any(|row| rows.column(column).is_known(row))
    };
    let partners = schema.names().partners_in(rows.schema().names());
    let empty = partners.into_iter().flatten().filter(is_empty);
    empty
        .map(|column| rows.schema().names()[column].clone())
        .collect()
}

/// A sentence for each column that holds categories which `schema` does not list.
fn unseen_values(rows: &Table, schema: &Schema) -> Vec<String> {
    let partners = schema.names().partners_in(rows.schema().names());
    let sentence = |(field, column): (&table::Field, Option<usize>)| {
        let ours = rows.schema().fields()[column?].categories()?;
        let Column::Codes(codes) = rows.column(column?) else {
            return None;
        };
        let matches = ours.codes_in(field.categories()?);
        matches.contains(&UNKNOWN).then_some(())?;
        let mut unseen = codes
            .iter()
            .filter(|&&code| matches.get(code as usize) == Some(&UNKNOWN));
        let example = ours.name(*unseen.next()?)?;
        Some(format!(
            "Column {:?}: values that the model never saw, such as {example:?}, count as unknown ({} of {} rows).",
            field.name,
            1 + unseen.count(),
            rows.rows()
        ))
    };
    schema
        .fields()
        .iter()
        .zip(partners)
        .filter_map(sentence)
        .collect()
}

/// The first few names in quotation marks.
pub(crate) fn quoted(names: &[String]) -> String {
    table::matching::abridged(&Vec::from_iter(
        names.iter().map(|name| format!("{name:?}")),
    ))
}
