//! The first layout, and its migration. It had quantiles where there is now a summary, and no class
//! shares, recall curves, rule or conventions.

use learners::tree::Unknowns;
use learners::{Body, Malformed};
use serde::{Deserialize, Serialize};
use synthetic::Summary;
use table::Labels;

use super::{Damage, StoredBody, StoredColumn, StoredModel};
use crate::model::coarse_shares;
use crate::{Model, file};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Version1<'a> {
    format: String,
    version: u64,
    target: String,
    classes: Vec<String>,
    columns: Vec<Column>,
    model: StoredBody<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum Column {
    Number {
        name: String,
        quantiles: Vec<f64>,
    },
    Date {
        name: String,
        quantiles: Vec<f64>,
    },
    Category {
        name: String,
        categories: Vec<String>,
        rare: Vec<u32>,
    },
}

impl Version1<'_> {
    pub fn into_model(self) -> Result<Model, Damage> {
        // Saved answers are filed under a member's fingerprint, so an old file keeps the one it had.
        let fingerprint = file::fingerprint_of(&self);
        let (columns, quantiles): (_, Vec<_>) = self.columns.into_iter().map(Column::split).unzip();
        if quantiles
            .iter()
            .any(|them| !them.is_sorted() || them.len() == 1)
        {
            return Err(Malformed::BadNumber("quantile").into());
        }
        let current = StoredModel::bare(self.target, self.classes, columns, self.model);
        let model =
            current.into_model_with(|schema| Ok(Summary::from_quantiles(schema, &quantiles)))?;
        Ok(Model {
            shares: class_weights(&model)
                .and_then(|weights| coarse_shares(&weights, &model.classes)),
            counts_cases: is_c45(&model.body),
            fingerprint: fingerprint.into(),
            ..model
        })
    }
}

impl Column {
    fn split(self) -> (StoredColumn, Vec<f64>) {
        match self {
            Self::Number { name, quantiles } => (StoredColumn::Number { name }, quantiles),
            Self::Date { name, quantiles } => (StoredColumn::Date { name }, quantiles),
            Self::Category {
                name,
                categories,
                rare,
            } => (
                StoredColumn::Category {
                    name,
                    categories,
                    rare,
                },
                Vec::new(),
            ),
        }
    }
}

/// The weight of each class in all that the body learned from, if it still shows that.
fn class_weights(model: &Model) -> Option<Vec<f64>> {
    match &model.body {
        Body::Tree(tree) => Some(tree.nodes()[0].weights.clone()),
        Body::Lid(lid) => {
            let (classes, codes) = (model.classes.clone(), lid.cases().1.to_vec());
            let counts = Labels { classes, codes }.counts();
            Some(counts.into_iter().map(|count| count as f64).collect())
        }
        _ => None,
    }
}

/// Only C4.5 spreads unknown values; the other trees were distilled from synthetic rows.
fn is_c45(body: &Body) -> bool {
    let Body::Tree(tree) = body else { return false };
    let root = tree.nodes()[0].split.as_ref();
    root.is_some_and(|split| split.unknowns == Unknowns::Spread)
}
