//! The party that labels the examples.

use model::{Decision, DecisionRule, Model};
use pollster::block_on;
use table::source::{Description, Labelling, Source};
use table::{Labels, Table};

use crate::TeachError;

/// The least [`margin`], so that no labelled row counts for nothing.
const LEAST_MARGIN: f64 = 0.05;

/// Whoever labels the examples.
#[derive(Clone, Copy)]
pub enum Teacher<'a> {
    /// A model that the trainer may look inside.
    Model(&'a Model),
    /// Any other source of labels.
    Source(&'a dyn Source),
}

impl<'a> From<&'a Model> for Teacher<'a> {
    fn from(model: &'a Model) -> Self {
        Self::Model(model)
    }
}

impl<'a> Teacher<'a> {
    /// What it teaches. A model at hand lists every category, the rare ones too.
    pub fn describe(self) -> Result<Description, TeachError> {
        match self {
            Self::Model(model) => Ok(Description::new(
                model.schema().clone(),
                model.target(),
                model.classes().clone(),
            )),
            Self::Source(source) => block_on(source.describe()).map_err(TeachError::Teacher),
        }
    }

    /// The model itself, where the trainer may look inside it.
    pub fn model(self) -> Option<&'a Model> {
        match self {
            Self::Model(model) => Some(model),
            Self::Source(_) => None,
        }
    }
}

/// A teacher under the lesson's decision rule, with a count of the rows that it has labelled.
pub struct Labeller<'a> {
    pub teacher: Teacher<'a>,
    pub description: Description,
    pub rule: DecisionRule,
    pub queries: usize,
}

impl<'a> Labeller<'a> {
    /// Refuses a `rule` that the teacher cannot follow. Without one, the teacher follows its own.
    pub fn new(teacher: Teacher<'a>, rule: Option<&DecisionRule>) -> Result<Self, TeachError> {
        let description = teacher.describe()?;
        let rule = rule
            .or(teacher.model().map(Model::rule))
            .cloned()
            .unwrap_or_default();
        match (teacher, &rule) {
            (Teacher::Model(model), _) => drop(model.decision_for(&rule)?),
            (_, DecisionRule::Recall { .. }) => return Err(TeachError::NoProbabilities),
            (_, DecisionRule::Balanced) if !description.gives_balanced_labels => {
                return Err(TeachError::NoBalancedLabels);
            }
            _ if description.budget_left == Some(0) => return Err(TeachError::BudgetSpent),
            _ => {}
        }
        Ok(Self {
            teacher,
            description,
            rule,
            queries: 0,
        })
    }

    /// The rows that it will still label.
    pub fn allowance(&self) -> usize {
        let budget = self
            .description
            .budget_left
            .and_then(|left| usize::try_from(left).ok());
        budget.unwrap_or(usize::MAX).saturating_sub(self.queries)
    }

    pub fn label(&mut self, rows: &Table) -> Result<Labels, TeachError> {
        self.queries += rows.rows();
        match self.teacher {
            Teacher::Model(model) => Ok(model.predict_with(rows, &self.rule)?),
            Teacher::Source(source) => {
                let labelling = match self.rule {
                    DecisionRule::Balanced => Labelling::Balanced,
                    _ => Labelling::Usual,
                };
                block_on(source.classify(rows, labelling)).map_err(TeachError::Teacher)
            }
        }
    }

    /// How sure the teacher is of each of these labels, if it gives probabilities.
    pub fn margins(&self, rows: &Table, labels: &Labels) -> Option<Vec<f64>> {
        let model = self.teacher.model()?;
        let weights = class_weights(&model.decision_for(&self.rule).ok()?, model.classes().len());
        let probabilities = model.probabilities(rows);
        let rows = probabilities.iter().zip(labels.align(model.classes()));
        Some(
            rows.map(|(row, label)| margin(row, &weights, label as usize))
                .collect(),
        )
    }
}

/// The weights under which the most probable class is, near enough, the one that `decision` gives.
fn class_weights(decision: &Decision, classes: usize) -> Vec<f64> {
    match *decision {
        Decision::MostProbable => vec![1.0; classes],
        Decision::Weighted(ref weights) => weights.clone(),
        Decision::Threshold {
            class, threshold, ..
        } => {
            let weight = |other| {
                if other == class {
                    1.0 - threshold
                } else {
                    threshold
                }
            };
            (0..classes as u32).map(weight).collect()
        }
    }
}

/// The lead of `label` over the next class, once the probabilities are weighted and scaled to sum
/// to 1.
fn margin(probabilities: &[f64], weights: &[f64], label: usize) -> f64 {
    let (mut own, mut next, mut total) = (0.0, 0.0_f64, f64::MIN_POSITIVE);
    for (class, weighted) in probabilities
        .iter()
        .zip(weights)
        .map(|(p, w)| p * w)
        .enumerate()
    {
        total += weighted;
        if class == label {
            own = weighted;
        } else {
            next = next.max(weighted);
        }
    }
    ((own - next) / total).max(LEAST_MARGIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_the_weighted_lead_over_the_next_class() {
        assert_eq!(margin(&[0.125, 0.625, 0.25], &[1.0; 3], 1), 0.375);
        // With one yes in ten, an even chance of yes is nine to one under the balanced rule.
        assert_eq!(margin(&[0.5, 0.5], &[1.0, 9.0], 1), 0.8);
        assert_eq!(margin(&[0.5, 0.5], &[1.0, 1.0], 1), LEAST_MARGIN);
    }
}
