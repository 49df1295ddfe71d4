//! The layout of the model file, apart from the types that classify so that those can change.
//!
//! Nothing in a file is trusted: every index, count and number is checked on the way in, and the
//! rest of the crate relies on that.

mod boosted;
mod cases;
mod rules;
mod scorecard;
mod trees;
mod version_1;

use std::sync::OnceLock;

use learners::ib2::{Ib2, Metric};
use learners::lid::Lid;
use learners::{Body, Malformed};
use serde::{Deserialize, Serialize};
use synthetic::Summary;
use table::{Conventions, Field, Kind, Names, Schema};

use crate::rare::without;
use crate::summary::LazySummary;
use crate::{Decision, DecisionRule, Model, RecallCurves};
use boosted::StoredBoosted;
use cases::{StoredCases, StoredSvm};
use rules::{StoredCommittee, StoredTheory};
use scorecard::{StoredPoints, StoredScorecard};
use trees::{StoredForest, StoredTree};
pub(super) use version_1::Version1;

pub(super) const FORMAT: &str = "tutelage-model";
pub(super) const VERSION: u64 = 2;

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
    conventions: Conventions,
    class_shares: Option<Vec<f64>>,
    recall_curves: RecallCurves,
    decision_rule: DecisionRule,
    counts_cases: bool,
    summary: Option<synthetic::Stored>,
    model: StoredBody<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum StoredColumn {
    Number {
        name: String,
    },
    Date {
        name: String,
    },
    Time {
        name: String,
    },
    Category {
        name: String,
        categories: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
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
    Boosted(StoredBoosted),
    Points(StoredPoints),
}

/// What is wrong with a file that claims to be a model.
#[derive(Debug, thiserror::Error)]
pub(super) enum Damage {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error(transparent)]
    Summary(#[from] synthetic::StoredError),
    #[error(transparent)]
    Rule(#[from] crate::RuleError),
    #[error("there is no version {0}")]
    Version(u64),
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
    /// A model with no rule, no conventions and nothing known of its classes or rows.
    fn bare(
        target: String,
        classes: Vec<String>,
        columns: Vec<StoredColumn>,
        model: StoredBody<'a>,
    ) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            target,
            classes,
            columns,
            conventions: Conventions::default(),
            class_shares: None,
            recall_curves: RecallCurves::default(),
            decision_rule: DecisionRule::MostProbable,
            counts_cases: false,
            summary: None,
            model,
        }
    }

    pub fn of(model: &'a Model) -> Self {
        let columns = model.schema.fields().iter().zip(&model.rare);
        let columns = columns.map(StoredColumn::of).collect();
        let body = StoredBody::of(&model.body);
        Self {
            conventions: model.conventions.clone(),
            class_shares: model.shares.clone(),
            recall_curves: model.curves.clone(),
            decision_rule: model.rule.clone(),
            counts_cases: model.counts_cases,
            summary: Some(model.summary().stored().clone()),
            ..Self::bare(model.target.clone(), model.classes.to_vec(), columns, body)
        }
    }

    pub fn into_model(mut self) -> Result<Model, Damage> {
        let summary = self.summary.take().ok_or(Malformed::Empty("summary"))?;
        self.into_model_with(|schema| Ok(Summary::from_stored(summary, schema)?))
    }

    /// `summary` is given the schema without its rare categories.
    fn into_model_with(
        self,
        summary: impl FnOnce(&Schema) -> Result<Summary, Damage>,
    ) -> Result<Model, Damage> {
        let (fields, rare): (_, Vec<_>) = each(self.columns, StoredColumn::checked)?
            .into_iter()
            .unzip();
        let schema = Schema::new(fields).map_err(Malformed::from)?;
        let classes = distinct(self.classes)?;
        if classes.is_empty() {
            return Err(Malformed::Empty("list of classes").into());
        }
        let frame = Frame {
            schema: &schema,
            classes: classes.len(),
        };
        let shares = self
            .class_shares
            .map(|shares| checked_shares(shares, frame));
        let model = Model {
            body: self.model.into_body(frame)?,
            counts_cases: self.counts_cases,
            shares: shares.transpose()?,
            curves: self.recall_curves.checked(classes.len())?,
            summary: LazySummary::ready(summary(&without(&schema, &rare))?),
            schema,
            target: self.target,
            classes,
            rare,
            conventions: self.conventions,
            rule: DecisionRule::MostProbable,
            decision: Decision::MostProbable,
            fingerprint: OnceLock::new(),
        };
        Ok(model.with_rule(&self.decision_rule)?)
    }
}

impl StoredColumn {
    fn of((field, rare): (&Field, &Vec<u32>)) -> Self {
        let name = field.name.clone();
        match &field.kind {
            Kind::Numeric => Self::Number { name },
            Kind::Date => Self::Date { name },
            Kind::Time => Self::Time { name },
            Kind::Categorical(categories) => Self::Category {
                name,
                categories: categories.to_vec(),
                rare: rare.clone(),
            },
        }
    }

    /// The column, and its rare categories.
    fn checked(self) -> Result<(Field, Vec<u32>), Malformed> {
        let (name, kind, mut rare) = match self {
            Self::Number { name } => (name, Kind::Numeric, Vec::new()),
            Self::Date { name } => (name, Kind::Date, Vec::new()),
            Self::Time { name } => (name, Kind::Time, Vec::new()),
            Self::Category {
                name,
                categories,
                rare,
            } => {
                let check =
                    |&code: &u32| Malformed::index("category", code as usize, categories.len());
                rare.iter().try_for_each(check)?;
                (name, Kind::Categorical(distinct(categories)?), rare)
            }
        };
        rare.sort_unstable();
        Ok((Field { name, kind }, rare))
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
            Body::Boosted(boosted) => Self::Boosted(StoredBoosted::of(boosted)),
            Body::Points(score) => Self::Points(StoredPoints::of(score)),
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
            Self::Boosted(boosted) => Body::Boosted(boosted.checked(frame)?),
            Self::Points(score) => Body::Points(score.checked(frame)?),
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

fn checked_shares(shares: Vec<f64>, frame: Frame) -> Result<Vec<f64>, Malformed> {
    if !shares.iter().all(|share| (0.0..=1.0).contains(share)) {
        return Err(Malformed::BadNumber("class share"));
    }
    frame.by_class("class shares", shares)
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
