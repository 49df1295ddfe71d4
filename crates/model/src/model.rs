//! What every job ends in: something that classifies, with the names that give its codes meaning.

use std::sync::OnceLock;

use table::{Column, Dataset, Kind, Labels, Names, Schema, Table};

use learners::{Body, FitError, Learner};

/// A category seen in fewer cases than this could point to one of them, so it is not described.
const LEAST_CASES_TO_DESCRIBE: usize = 3;
const QUANTILES: usize = 33;
/// Quantiles come from at most this many evenly spaced rows.
const SAMPLED_ROWS: usize = 2000;

#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) schema: Schema,
    pub(crate) target: String,
    pub(crate) classes: Names,
    pub(crate) ranges: Vec<Option<(f64, f64)>>,
    pub(crate) quantiles: Vec<Vec<f64>>,
    /// By column, the codes of the categories that are withheld, ascending.
    pub(crate) rare: Vec<Vec<u32>>,
    pub(crate) body: Body,
    pub(crate) fingerprint: OnceLock<String>,
}

impl Model {
    /// The same data and seed give the same model, on any number of threads.
    pub fn fit(learner: Learner, data: &Dataset, seed: u64) -> Result<Self, FitError> {
        Ok(Self::new(learner.fit(data, seed)?, data))
    }

    /// The body's columns, categories and classes are those of `learned_from`.
    pub fn new(body: Body, learned_from: &Dataset) -> Self {
        let table = learned_from.table();
        let rare = (0..table.schema().len()).map(|column| rare_categories(table, column));
        let ranges = learners::ib2::ranges(table);
        Self {
            quantiles: table.columns().zip(&ranges).map(quantiles).collect(),
            schema: table.schema().clone(),
            target: learned_from.target().to_owned(),
            classes: learned_from.classes().clone(),
            ranges,
            rare: rare.collect(),
            body,
            fingerprint: OnceLock::new(),
        }
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The name of the class column.
    pub fn target(&self) -> &str {
        &self.target
    }

    pub fn classes(&self) -> &Names {
        &self.classes
    }

    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Each column's lowest and highest number in the training rows.
    pub fn ranges(&self) -> &[Option<(f64, f64)>] {
        &self.ranges
    }

    /// Each column's numbers at evenly spaced ranks from lowest to highest; none without a range.
    pub fn quantiles(&self) -> &[Vec<f64>] {
        &self.quantiles
    }

    /// The schema without the categories seen in fewer than three cases.
    pub fn public_schema(&self) -> Schema {
        self.schema
            .with_kinds(|column, field| match field.categories() {
                Some(names) => {
                    let common =
                        |(code, _): &(u32, _)| self.rare[column].binary_search(code).is_err();
                    let common = (0..).zip(names.iter()).filter(common);
                    Kind::Categorical(common.map(|(_, name)| name).collect())
                }
                None => field.kind.clone(),
            })
    }

    /// The positions in the schema of the columns that can affect an answer, ascending.
    pub fn used_columns(&self) -> Vec<usize> {
        self.body.used_columns()
    }

    /// Columns and categories are matched by name; whatever has no match is unknown.
    pub fn predict(&self, table: &Table) -> Labels {
        Labels {
            classes: self.classes.clone(),
            codes: self.body.predict(&table.align(&self.schema)),
        }
    }

    /// The number of leaves or rules, for the models that have them.
    pub fn rules(&self) -> Option<usize> {
        match &self.body {
            Body::Tree(tree) => Some(tree.leaf_count()),
            Body::Theory(theory) => Some(theory.rules.len()),
            Body::Committee(committee) => Some(committee.theories().map(|t| t.rules.len()).sum()),
            _ => None,
        }
    }

    pub(crate) fn class_name(&self, class: u32) -> &str {
        self.classes.name(class).unwrap_or_default()
    }
}

fn quantiles((column, range): (&Column, &Option<(f64, f64)>)) -> Vec<f64> {
    let (Column::Numbers(numbers), &Some((low, high))) = (column, range) else {
        return Vec::new();
    };
    let sample = numbers.iter().step_by(numbers.len().div_ceil(SAMPLED_ROWS));
    let mut sample: Vec<f64> = sample.copied().filter(|number| !number.is_nan()).collect();
    sample.extend([low, high]);
    sample.sort_unstable_by(f64::total_cmp);
    let at = |step: usize| (step * (sample.len() - 1) + QUANTILES / 2) / (QUANTILES - 1);
    (0..QUANTILES).map(|step| sample[at(step)]).collect()
}

fn rare_categories(table: &Table, column: usize) -> Vec<u32> {
    let categories = table.schema().fields()[column].categories();
    let (Column::Codes(codes), Some(categories)) = (table.column(column), categories) else {
        return Vec::new();
    };
    let mut counts = vec![0; categories.len()];
    for &code in codes {
        if let Some(count) = counts.get_mut(code as usize) {
            *count += 1;
        }
    }
    let rare = (0..)
        .zip(counts)
        .filter(|(_, count)| *count < LEAST_CASES_TO_DESCRIBE);
    rare.map(|(code, _)| code).collect()
}
