//! Theories and committees of them.

use serde::{Deserialize, Serialize};

use super::{Frame, each};
use learners::Malformed;
use learners::rules::{Check, Condition, Rule, Theory};
use learners::voting::{Aggregation, Committee, Voter};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredTheory {
    rules: Vec<StoredRule>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredRule {
    class: u32,
    support: usize,
    conditions: Vec<StoredCondition>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredCondition {
    column: usize,
    test: StoredCheck,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    or_unknown: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredCheck {
    Is(u32),
    OneOf(Vec<u32>),
    AtMost(f64),
    Above(f64),
}

impl StoredTheory {
    pub fn of(theory: &Theory) -> Self {
        let rule = |rule: &Rule| StoredRule {
            class: rule.class,
            support: rule.support,
            conditions: rule.conditions.iter().map(StoredCondition::of).collect(),
        };
        Self {
            rules: theory.rules.iter().map(rule).collect(),
        }
    }

    pub fn checked(self, frame: Frame) -> Result<Theory, Malformed> {
        let rules = each(self.rules, |rule| {
            Ok(Rule {
                class: frame.class(rule.class)?,
                support: rule.support,
                conditions: each(rule.conditions, |condition| condition.checked(frame))?,
            })
        })?;
        Ok(Theory { rules })
    }
}

impl StoredCondition {
    pub fn of(condition: &Condition) -> Self {
        Self {
            column: condition.column,
            test: match condition.check.clone() {
                Check::Is(category) => StoredCheck::Is(category),
                Check::OneOf(set) => StoredCheck::OneOf(set),
                Check::AtMost(bound) => StoredCheck::AtMost(bound),
                Check::Above(bound) => StoredCheck::Above(bound),
            },
            or_unknown: condition.or_unknown,
        }
    }

    pub fn checked(self, Frame { schema, .. }: Frame) -> Result<Condition, Malformed> {
        let categories = |codes: &[u32]| Malformed::categories(schema, self.column, codes);
        let threshold = |bound| Malformed::threshold(schema, self.column, bound);
        let check = match self.test {
            StoredCheck::Is(category) => categories(&[category]).map(|()| Check::Is(category)),
            StoredCheck::OneOf(set) if !set.is_sorted_by(|a, b| a < b) => {
                Err(Malformed::BadNumber("category in a set"))
            }
            StoredCheck::OneOf(set) => categories(&set).map(|()| Check::OneOf(set)),
            StoredCheck::AtMost(bound) => threshold(bound).map(|()| Check::AtMost(bound)),
            StoredCheck::Above(bound) => threshold(bound).map(|()| Check::Above(bound)),
        }?;
        Ok(Condition {
            column: self.column,
            check,
            or_unknown: self.or_unknown,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredCommittee {
    voters: Vec<StoredVoter>,
    aggregation: StoredAggregation,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredVoter {
    name: String,
    confidence: Vec<f64>,
    theory: StoredTheory,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredAggregation {
    Majority,
    Confidence,
    Combiner {
        weights: Vec<Vec<Vec<f64>>>,
        bias: Vec<f64>,
    },
    Arbiter(StoredTheory),
}

impl StoredCommittee {
    pub fn of(committee: &Committee) -> Self {
        let voter = |voter: &Voter| StoredVoter {
            name: voter.name.clone(),
            confidence: voter.confidence.clone(),
            theory: StoredTheory::of(&voter.theory),
        };
        Self {
            voters: committee.voters.iter().map(voter).collect(),
            aggregation: match &committee.aggregation {
                Aggregation::Majority => StoredAggregation::Majority,
                Aggregation::Confidence => StoredAggregation::Confidence,
                Aggregation::Combiner { weights, bias } => StoredAggregation::Combiner {
                    weights: weights.clone(),
                    bias: bias.clone(),
                },
                Aggregation::Arbiter(theory) => {
                    StoredAggregation::Arbiter(StoredTheory::of(theory))
                }
            },
        }
    }

    pub fn checked(self, frame: Frame) -> Result<Committee, Malformed> {
        let voters = each(self.voters, |voter| {
            Ok(Voter {
                name: voter.name,
                confidence: frame.by_class("confidences", voter.confidence)?,
                theory: voter.theory.checked(frame)?,
            })
        })?;
        let aggregation = match self.aggregation {
            StoredAggregation::Majority => Aggregation::Majority,
            StoredAggregation::Confidence => Aggregation::Confidence,
            StoredAggregation::Combiner { weights, bias } => {
                Malformed::count("tables of weights", weights.len(), voters.len())?;
                let weights = each(weights, |table| {
                    Malformed::count("rows of weights", table.len(), frame.classes)?;
                    each(table, |row| frame.by_class("weights", row))
                })?;
                let bias = frame.by_class("biases", bias)?;
                Aggregation::Combiner { weights, bias }
            }
            StoredAggregation::Arbiter(theory) => Aggregation::Arbiter(theory.checked(frame)?),
        };
        Ok(Committee {
            voters,
            aggregation,
        })
    }
}
