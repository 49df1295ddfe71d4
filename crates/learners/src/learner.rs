use std::fmt;
use std::str::FromStr;

use table::Dataset;

use crate::boosted::{self, Boosted};
use crate::forest::{self, Forest};
use crate::ib2::Ib2;
use crate::lid::Lid;
use crate::scorecard::Scorecard;
use crate::svm::{self, Svm};
use crate::{Body, SoftTargets, c45, indie, self_distilled};

/// A way to make a model from labelled rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Learner {
    /// Lazy Induction of Descriptions.
    Lid,
    /// Rules for each class.
    Indie,
    /// Nearest neighbour.
    Ib2,
    /// A C4.5 decision tree.
    C45,
    /// A random forest.
    Forest,
    /// Multinomial logistic regression.
    Scorecard,
    /// A support vector machine.
    Svm,
    /// Gradient-boosted trees.
    Boosted,
    /// Boosted trees fitted to held-out probabilities, so that they do not memorise.
    #[default]
    SelfDistilled,
}

/// What a model may give away about the rows that it was fitted to. It displays as a clause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memorisation {
    /// It answers about them as it does about strangers.
    Guarded,
    /// It was fitted to their classes, and may be right about them more often than about strangers.
    Unguarded,
    /// It holds some or all of them, as well.
    StoresRows,
}

impl fmt::Display for Memorisation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Guarded => "it answers about its own rows as it does about strangers",
            Self::Unguarded => {
                "it can memorise its rows, so its answers may give away a known person's class"
            }
            Self::StoresRows => {
                "it stores rows, and its answers may give away a known person's class"
            }
        })
    }
}

/// Why a learner cannot fit a table.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum FitError {
    /// No row has a class.
    #[error("there is no row with a class to learn from")]
    NoRows,
    /// The class is the only column.
    #[error("there is no column to learn from besides the class")]
    NoColumns,
    /// The fit would take too long.
    #[error(
        "{learner} takes at most {most} rows and this table has {rows}; use fewer, or another learner"
    )]
    TooManyRows {
        /// The learner that refused.
        learner: Learner,
        /// The table's rows.
        rows: usize,
        /// The learner's limit.
        most: usize,
    },
}

/// A name that is no learner's.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("there is no learner named {0:?}; choose from {names}", names = Learner::ALL.map(Learner::name).join(", "))]
pub struct UnknownLearner(String);

impl Learner {
    /// Every learner.
    pub const ALL: [Self; 9] = [
        Self::Lid,
        Self::Indie,
        Self::Ib2,
        Self::C45,
        Self::Forest,
        Self::Scorecard,
        Self::Svm,
        Self::Boosted,
        Self::SelfDistilled,
    ];

    /// The name that it is chosen by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lid => "lid",
            Self::Indie => "indie",
            Self::Ib2 => "ib2",
            Self::C45 => "c45",
            Self::Forest => "forest",
            Self::Scorecard => "scorecard",
            Self::Svm => "svm",
            Self::Boosted => "boosted",
            Self::SelfDistilled => "self-distilled",
        }
    }

    /// What its models may give away about their rows.
    pub fn memorisation(self) -> Memorisation {
        match self {
            Self::SelfDistilled => Memorisation::Guarded,
            Self::Indie | Self::C45 | Self::Forest | Self::Scorecard | Self::Boosted => {
                Memorisation::Unguarded
            }
            Self::Lid | Self::Ib2 | Self::Svm => Memorisation::StoresRows,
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
            Self::Boosted => {
                let targets = SoftTargets::from_labels(data.codes(), classes);
                Body::Boosted(Boosted::fit_soft(
                    table,
                    &targets,
                    &boosted::Params::for_rows(rows),
                    seed,
                ))
            }
            Self::SelfDistilled => {
                let params = self_distilled::Params::for_table(rows, classes);
                Body::Boosted(self_distilled::fit(data, &params, seed))
            }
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
