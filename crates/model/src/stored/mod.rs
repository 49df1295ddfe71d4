//! The layout of the model file, apart from the types that classify so that those can change.
//!
//! Nothing in a file is trusted: every index, count and number is checked on the way in, and the
//! rest of the crate relies on that.

mod cases;
mod rules;
mod scorecard;
mod trees;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use table::{Field, Kind, Names, Schema};

use crate::Model;
use cases::{StoredCases, StoredSvm};
use learners::Body;
use learners::Malformed;
use learners::ib2::{Ib2, Metric};
use learners::lid::Lid;
use rules::{StoredCommittee, StoredTheory};
use scorecard::StoredScorecard;
use trees::{StoredForest, StoredTree};

pub(super) const FORMAT: &str = "tutelage-model";
pub(super) const VERSION: u64 = 1;

/// What every version has.
#[derive(Deserialize)]
pub(super) struct Header {
    pub format: String,
    pub version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredModel<'a> {
    pub format: String,
    pub version: u64,
    target: String,
    classes: Vec<String>,
    columns: Vec<StoredColumn>,
    model: StoredBody<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum StoredColumn {
    Number {
        name: String,
        quantiles: Vec<f64>,
    },
    Date {
        name: String,
        quantiles: Vec<f64>,
    },
    Time {
        name: String,
        quantiles: Vec<f64>,
    },
    Category {
        name: String,
        categories: Vec<String>,
        rare: Vec<u32>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredBody<'a> {
    Lid(StoredCases<'a>),
    Theory(StoredTheory),
    Committee(StoredCommittee),
    Ib2 {
        cases: StoredCases<'a>,
        ranges: Vec<Option<(f64, f64)>>,
    },
    Tree(StoredTree),
    Forest(StoredForest),
    Scorecard(StoredScorecard),
    Svm(StoredSvm<'a>),
}

/// What a body's indexes refer to.
#[derive(Clone, Copy)]
struct Frame<'a> {
    schema: &'a Schema,
    classes: usize,
}

impl Frame<'_> {
    fn class(self, class: u32) -> Result<u32, Malformed> {
        Malformed::index("class", class as usize, self.classes).map(|()| class)
    }

    fn by_class(self, what: &'static str, numbers: Vec<f64>) -> Result<Vec<f64>, Malformed> {
        Malformed::count(what, numbers.len(), self.classes).map(|()| numbers)
    }
}

impl<'a> StoredModel<'a> {
    pub fn of(model: &'a Model) -> Self {
        let column = |(column, field): (usize, &Field)| {
            let (name, quantiles) = (field.name.clone(), model.quantiles[column].clone());
            match &field.kind {
                Kind::Numeric => StoredColumn::Number { name, quantiles },
                Kind::Date => StoredColumn::Date { name, quantiles },
                Kind::Time => StoredColumn::Time { name, quantiles },
                Kind::Categorical(categories) => StoredColumn::Category {
                    name,
                    categories: categories.to_vec(),
                    rare: model.rare[column].clone(),
                },
            }
        };
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            target: model.target.clone(),
            classes: model.classes.to_vec(),
            columns: model
                .schema
                .fields()
                .iter()
                .enumerate()
                .map(column)
                .collect(),
            model: StoredBody::of(&model.body),
        }
    }

    pub fn into_model(self) -> Result<Model, Malformed> {
        let (mut fields, mut spreads, mut rare) = (Vec::new(), Vec::new(), Vec::new());
        for column in self.columns {
            let (name, kind, quantiles, mut withheld) = match column {
                StoredColumn::Number { name, quantiles } => {
                    (name, Kind::Numeric, quantiles, Vec::new())
                }
                StoredColumn::Date { name, quantiles } => (name, Kind::Date, quantiles, Vec::new()),
                StoredColumn::Time { name, quantiles } => (name, Kind::Time, quantiles, Vec::new()),
                StoredColumn::Category {
                    name,
                    categories,
                    rare,
                } => {
                    let check =
                        |&code: &u32| Malformed::index("category", code as usize, categories.len());
                    rare.iter().try_for_each(check)?;
                    (
                        name,
                        Kind::Categorical(distinct(categories)?),
                        Vec::new(),
                        rare,
                    )
                }
            };
            if !quantiles.is_sorted() || quantiles.len() == 1 {
                return Err(Malformed::BadNumber("quantile"));
            }
            withheld.sort_unstable();
            fields.push(Field { name, kind });
            spreads.push(quantiles);
            rare.push(withheld);
        }
        let (schema, classes) = (Schema::new(fields)?, distinct(self.classes)?);
        if classes.is_empty() {
            return Err(Malformed::Empty("list of classes"));
        }
        let frame = Frame {
            schema: &schema,
            classes: classes.len(),
        };
        let range = |quantiles: &Vec<f64>| Some((*quantiles.first()?, *quantiles.last()?));
        Ok(Model {
            body: self.model.into_body(frame)?,
            ranges: spreads.iter().map(range).collect(),
            quantiles: spreads,
            schema,
            target: self.target,
            classes,
            rare,
            fingerprint: OnceLock::new(),
        })
    }
}

impl<'a> StoredBody<'a> {
    fn of(body: &'a Body) -> Self {
        match body {
            Body::Lid(lid) => Self::Lid(StoredCases::of(lid.cases())),
            Body::Theory(theory) => Self::Theory(StoredTheory::of(theory)),
            Body::Committee(committee) => Self::Committee(StoredCommittee::of(committee)),
            Body::Ib2(ib2) => Self::Ib2 {
                cases: StoredCases::of(ib2.cases()),
                ranges: ib2.neighbours().metric().ranges().to_vec(),
            },
            Body::Tree(tree) => Self::Tree(StoredTree::of(tree)),
            Body::Forest(forest) => Self::Forest(StoredForest::of(forest)),
            Body::Scorecard(scorecard) => Self::Scorecard(StoredScorecard::of(scorecard)),
            Body::Svm(svm) => Self::Svm(StoredSvm::of(svm)),
        }
    }

    fn into_body(self, frame: Frame) -> Result<Body, Malformed> {
        Ok(match self {
            Self::Lid(cases) => {
                let (table, labels) = cases.checked(frame)?;
                Body::Lid(Lid::new(&table, &labels, frame.classes))
            }
            Self::Theory(theory) => Body::Theory(theory.checked(frame)?),
            Self::Committee(committee) => Body::Committee(committee.checked(frame)?),
            Self::Ib2 { cases, ranges } => {
                let (table, labels) = cases.checked(frame)?;
                Body::Ib2(Ib2::new(
                    &table,
                    labels,
                    Metric::new(checked_ranges(ranges, frame)?),
                ))
            }
            Self::Tree(tree) => Body::Tree(tree.checked(frame)?),
            Self::Forest(forest) => Body::Forest(forest.checked(frame)?),
            Self::Scorecard(scorecard) => Body::Scorecard(scorecard.checked(frame)?),
            Self::Svm(svm) => Body::Svm(svm.checked(frame)?),
        })
    }
}

fn distinct(names: Vec<String>) -> Result<Names, Malformed> {
    let names = Names::new(names);
    match names.first_duplicate() {
        Some(name) => Err(Malformed::Duplicate(name.to_owned())),
        None => Ok(names),
    }
}

fn checked_ranges(
    ranges: Vec<Option<(f64, f64)>>,
    frame: Frame,
) -> Result<Vec<Option<(f64, f64)>>, Malformed> {
    Malformed::count("ranges", ranges.len(), frame.schema.len())?;
    if ranges.iter().flatten().any(|(low, high)| low > high) {
        return Err(Malformed::BadNumber("column's lowest value"));
    }
    Ok(ranges)
}

fn each<T, U>(
    items: Vec<T>,
    check: impl FnMut(T) -> Result<U, Malformed>,
) -> Result<Vec<U>, Malformed> {
    items.into_iter().map(check).collect()
}
