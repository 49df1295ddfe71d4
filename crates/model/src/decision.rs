//! Turning class probabilities into labels.

use std::fmt;

use learners::tree::first_maximum;
use serde::{Deserialize, Serialize};
use table::{Names, Probabilities};

use crate::RecallCurves;

/// How a user wants labels to be chosen.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum DecisionRule {
    /// The class with the highest probability.
    #[default]
    MostProbable,
    /// As if the classes were equally common: each probability is divided by its class's share.
    Balanced,
    /// One class wherever it is probable enough for a given share of its cases to be found.
    Recall {
        /// The name of the class to find.
        class: String,
        /// The share of its cases to find, above 0 and at most 1.
        recall: f64,
    },
}

/// A [`DecisionRule`] with the numbers that it needs for one model.
#[derive(Debug, Clone, PartialEq)]
pub enum Decision {
    /// The class with the highest probability.
    MostProbable,
    /// The class with the highest probability once each is multiplied by its weight here.
    Weighted(Vec<f64>),
    /// `class` if its probability reaches `threshold`, or else the most probable of the others.
    Threshold {
        /// The class to find.
        class: u32,
        /// The lowest probability at which it is the answer.
        threshold: f64,
        /// The share of its cases that this is expected to find.
        recall: f64,
    },
}

/// Why a model cannot follow a [`DecisionRule`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum RuleError {
    /// The rule names a class that the model lacks.
    #[error("there is no class {class:?}; the classes are {classes:?}")]
    NoSuchClass {
        /// The name in the rule.
        class: String,
        /// The model's classes.
        classes: Vec<String>,
    },
    /// The recall is no share.
    #[error("a recall must be above 0 and at most 1, such as 0.8, and {0} is not")]
    BadRecall(f64),
    /// The model comes from a version 1 file whose body does not show its class shares.
    #[error(
        "this model's file is too old to say how common each class is, so it cannot give balanced \
         labels; make the model again"
    )]
    NoClassShares,
    /// The model holds no recall curve for the class.
    #[error(
        "this model holds no estimate of its recall of {0:?}; make it again from a table with \
         cases of that class"
    )]
    NoRecallCurve(String),
}

impl DecisionRule {
    /// Checks what can be checked before there is a model, and finds the class that the rule names.
    pub fn positive_class(&self, classes: &Names) -> Result<Option<u32>, RuleError> {
        let Self::Recall { class, recall } = self else {
            return Ok(None);
        };
        if !(*recall > 0.0 && *recall <= 1.0) {
            return Err(RuleError::BadRecall(*recall));
        }
        let absent = || RuleError::NoSuchClass {
            class: class.clone(),
            classes: classes.to_vec(),
        };
        classes.find(class).map(Some).ok_or_else(absent)
    }

    /// The rule's numbers, for a model with these classes, class shares and recall curves.
    pub fn decision(
        &self,
        classes: &Names,
        shares: Option<&[f64]>,
        curves: &RecallCurves,
    ) -> Result<Decision, RuleError> {
        match (self, self.positive_class(classes)?) {
            (Self::Balanced, _) => shares
                .map(Decision::balanced)
                .ok_or(RuleError::NoClassShares),
            (Self::Recall { recall, .. }, Some(class)) => curves
                .decision(class, *recall)
                .ok_or_else(|| RuleError::NoRecallCurve(classes[class as usize].clone())),
            _ => Ok(Decision::MostProbable),
        }
    }
}

impl fmt::Display for DecisionRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MostProbable => f.write_str("the most probable class"),
            Self::Balanced => f.write_str("as if the classes were equally common"),
            Self::Recall { class, recall } => {
                write!(f, "find {} of {class:?}", crate::wording::risk(*recall))
            }
        }
    }
}

impl Decision {
    /// Divides each probability by its class's share. A class with no share is never the answer.
    pub fn balanced(shares: &[f64]) -> Self {
        let weight = |&share: &f64| if share > 1e-12 { 1.0 / share } else { 0.0 };
        Self::Weighted(shares.iter().map(weight).collect())
    }

    /// One row's class. The first wins a tie.
    pub fn label(&self, probabilities: &[f64]) -> u32 {
        let each = probabilities.iter().copied();
        match *self {
            Self::MostProbable => first_maximum(each),
            Self::Weighted(ref weights) => first_maximum(each.zip(weights).map(|(p, w)| p * w)),
            Self::Threshold {
                class, threshold, ..
            } => {
                if probabilities[class as usize] >= threshold {
                    return class;
                }
                let unless_positive = |(other, p)| if other == class { -1.0 } else { p };
                first_maximum((0..).zip(each).map(unless_positive))
            }
        }
    }

    /// Each row's class.
    pub fn labels(&self, probabilities: &Probabilities) -> Vec<u32> {
        probabilities.iter().map(|row| self.label(row)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_balanced_label_says_whether_a_case_is_riskier_than_the_average() {
        let balanced = Decision::balanced(&[0.9, 0.1, 0.0]);
        assert_eq!(balanced.label(&[0.88, 0.11, 0.01]), 1);
        assert_eq!(balanced.label(&[0.90, 0.09, 0.01]), 0);
    }

    #[test]
    fn below_its_threshold_the_positive_class_loses_even_if_it_leads() {
        let at = |threshold| Decision::Threshold {
            class: 0,
            threshold,
            recall: 0.5,
        };
        assert_eq!(at(0.6).label(&[0.5, 0.2, 0.3]), 2);
        assert_eq!(at(0.1).label(&[0.1, 0.6, 0.3]), 0);
    }

    #[test]
    fn a_rule_names_a_class_and_a_share() {
        let check = |class: &str, recall| {
            let class = class.to_owned();
            DecisionRule::Recall { class, recall }.positive_class(&Names::from_iter(["no", "yes"]))
        };
        assert_eq!(check("Yes", 0.8), Ok(Some(1)));
        assert_eq!(check("yes", 80.0), Err(RuleError::BadRecall(80.0)));
        assert!(check("yes", f64::NAN).is_err());
        std::assert_matches!(check("maybe", 0.8), Err(RuleError::NoSuchClass { .. }));
    }
}
