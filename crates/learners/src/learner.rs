use std::fmt;
use std::str::FromStr;

use table::Dataset;

use crate::forest::{self, Forest};
use crate::ib2::Ib2;
use crate::lid::Lid;
use crate::scorecard::Scorecard;
use crate::svm::{self, Svm};
use crate::{Body, c45, indie};

/// A way to make a model from labelled rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Learner {
    Lid,
    Indie,
    Ib2,
    C45,
    Forest,
    Scorecard,
    Svm,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum FitError {
    #[error("there is no row with a class to learn from")]
    NoRows,
    #[error("there is no column to learn from besides the class")]
    NoColumns,
    #[error(
        "{learner} takes at most {most} rows and this table has {rows}; use fewer, or the forest learner"
    )]
    TooManyRows {
        learner: Learner,
        rows: usize,
        most: usize,
    },
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("there is no learner named {0:?}; choose from {names}", names = Learner::ALL.map(Learner::name).join(", "))]
pub struct UnknownLearner(String);

impl Learner {
    pub const ALL: [Self; 7] = [
        Self::Lid,
        Self::Indie,
        Self::Ib2,
        Self::C45,
        Self::Forest,
        Self::Scorecard,
        Self::Svm,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lid => "lid",
            Self::Indie => "indie",
            Self::Ib2 => "ib2",
            Self::C45 => "c45",
            Self::Forest => "forest",
            Self::Scorecard => "scorecard",
            Self::Svm => "svm",
        }
    }

    /// The same data and seed give the same model, on any number of threads.
    pub fn fit(self, data: &Dataset, seed: u64) -> Result<Body, FitError> {
        let (table, rows, classes) = (data.table(), data.rows(), data.classes().len());
        if rows == 0 {
            return Err(FitError::NoRows);
        }
        if table.schema().is_empty() {
            return Err(FitError::NoColumns);
        }
        Ok(match self {
            Self::Lid => Body::Lid(Lid::new(table, data.codes(), classes)),
            Self::Indie => Body::Theory(indie::induce(table, data.codes(), classes)),
            Self::Ib2 => Body::Ib2(Ib2::fit(data, seed)),
            Self::C45 => Body::Tree(c45::fit(data)),
            Self::Forest => Body::Forest(Forest::fit(data, forest::TREES, seed)),
            Self::Scorecard => Body::Scorecard(Scorecard::fit(data)),
            Self::Svm if rows > svm::MOST_ROWS => {
                return Err(FitError::TooManyRows {
                    learner: self,
                    rows,
                    most: svm::MOST_ROWS,
                });
            }
            Self::Svm => Body::Svm(Svm::fit(data)),
        })
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Learner {
    type Err = UnknownLearner;

    fn from_str(name: &str) -> Result<Self, UnknownLearner> {
        let plain = name.replace('.', "").to_lowercase();
        let named = Self::ALL
            .into_iter()
            .find(|learner| learner.name() == plain);
        named.ok_or_else(|| UnknownLearner(name.to_owned()))
    }
}
