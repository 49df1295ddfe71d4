//! Putting rows to a classifier, and scoring its answers.

use table::matching::Comparison;
use table::progress::Progress;
use table::score::Evaluation;
use table::source::{Description, Labelling};
use table::{Column, Labels, Schema, Table, UNKNOWN};

use crate::{Classifier, JobError, Session};

/// A classifier that has said what it needs.
pub struct Predictor<'a> {
    session: &'a Session,
    classifier: &'a Classifier,
    needs: Description,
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
        })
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
        let Classifier {
            name,
            source,
            model,
        } = self.classifier;
        if let Some(model) = model {
            return Ok(model.predict(rows));
        }
        progress.step(0, 1, &format!("Asking {name} about {} rows", rows.rows()))?;
        self.session.wait(source.classify(rows, Labelling::Usual))
    }

    /// Refuses missing columns unless they are allowed, and notes whatever will count as unknown.
    pub fn check(
        &self,
        rows: &Table,
        allow_missing: bool,
        progress: &dyn Progress,
    ) -> Result<(), JobError> {
        let missing = Comparison::new(rows, None, &self.needs).columns_only_theirs;
        if !missing.is_empty() {
            let error = JobError::MissingColumns(missing);
            if !allow_missing {
                return Err(error);
            }
            progress.note(&format!("Since {error}, they count as unknown."))?;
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
