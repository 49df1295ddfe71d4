//! Scorecards and point scores.

use serde::{Deserialize, Serialize};

use super::rules::StoredCondition;
use super::{Frame, each};
use learners::Malformed;
use learners::points::{Line, PointScore};
use learners::scorecard::{Feature, Scorecard, Term};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredScorecard {
    base: Vec<f64>,
    terms: Vec<StoredTerm>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredTerm {
    column: usize,
    feature: StoredFeature,
    points: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredFeature {
    Is(u32),
    Unknown,
    Amount { low: f64, high: f64, centre: f64 },
}

impl StoredScorecard {
    pub fn of(scorecard: &Scorecard) -> Self {
        let term = |term: &Term| StoredTerm {
            column: term.column,
            feature: match term.feature {
                Feature::Is(category) => StoredFeature::Is(category),
                Feature::Unknown => StoredFeature::Unknown,
                Feature::Amount { low, high, centre } => {
                    StoredFeature::Amount { low, high, centre }
                }
            },
            points: term.points.clone(),
        };
        Self {
            base: scorecard.base.clone(),
            terms: scorecard.terms.iter().map(term).collect(),
        }
    }

    pub fn checked(self, frame: Frame) -> Result<Scorecard, Malformed> {
        let terms = each(
            self.terms,
            |StoredTerm {
                 column,
                 feature,
                 points,
             }| {
                let feature = match feature {
                    StoredFeature::Is(category) => {
                        Malformed::categories(frame.schema, column, &[category])?;
                        Feature::Is(category)
                    }
                    StoredFeature::Unknown => {
                        Malformed::field(frame.schema, column)?;
                        Feature::Unknown
                    }
                    StoredFeature::Amount { low, high, .. } if low > high => {
                        return Err(Malformed::BadNumber("term's lowest value"));
                    }
                    StoredFeature::Amount { low, high, centre } => {
                        Malformed::threshold(frame.schema, column, centre)?;
                        Feature::Amount { low, high, centre }
                    }
                };
                let points = frame.by_class("points", points)?;
                Ok(Term {
                    column,
                    feature,
                    points,
                })
            },
        )?;
        let base = frame.by_class("base points", self.base)?;
        Ok(Scorecard { base, terms })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredPoints {
    class: u32,
    intercept: f64,
    slope: f64,
    lines: Vec<StoredLine>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredLine {
    condition: StoredCondition,
    points: i32,
}

impl StoredPoints {
    /// These bound the table of totals.
    const MOST_LINES: usize = 63;
    const MOST_POINTS: u32 = 255;

    pub fn of(score: &PointScore) -> Self {
        let line = |line: &Line| StoredLine {
            condition: StoredCondition::of(&line.condition),
            points: line.points,
        };
        Self {
            class: score.class,
            intercept: score.intercept,
            slope: score.slope,
            lines: score.lines.iter().map(line).collect(),
        }
    }

    pub fn checked(self, frame: Frame) -> Result<PointScore, Malformed> {
        Malformed::count("classes", frame.classes, 2)?;
        let is_large = |line: &StoredLine| line.points.unsigned_abs() > Self::MOST_POINTS;
        if self.lines.len() > Self::MOST_LINES || self.lines.iter().any(is_large) {
            return Err(Malformed::BadNumber("point score's size"));
        }
        if self.intercept.abs().max(self.slope.abs()) > 1e100 {
            return Err(Malformed::BadNumber("log odds"));
        }
        let lines = each(self.lines, |StoredLine { condition, points }| {
            let condition = condition.checked(frame)?;
            Ok(Line { condition, points })
        })?;
        Ok(PointScore {
            class: frame.class(self.class)?,
            lines,
            intercept: self.intercept,
            slope: self.slope,
        })
    }
}
