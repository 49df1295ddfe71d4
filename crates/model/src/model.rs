//! What every job ends in: something that classifies, with the names that give its codes meaning.

use std::sync::OnceLock;

use learners::Body;
use synthetic::Summary;
use table::{Conventions, Dataset, Labels, Names, Probabilities, Schema, Table, UNKNOWN};

use crate::rare::{rare_categories, without};
use crate::summary::LazySummary;
use crate::wording::rounded;
use crate::{Decision, DecisionRule, RecallCurves, RuleError};

/// Class shares keep this many significant digits.
const SHARE_DIGITS: usize = 2;

/// A classifier with its columns, its classes and its decision rule.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) schema: Schema,
    pub(crate) target: String,
    pub(crate) classes: Names,
    /// By column, the codes of the categories that are not described to others, ascending.
    pub(crate) rare: Vec<Vec<u32>>,
    pub(crate) conventions: Conventions,
    pub(crate) summary: LazySummary,
    pub(crate) body: Body,
    /// Whether a tree's weights are real cases, and not synthetic rows.
    pub(crate) counts_cases: bool,
    pub(crate) shares: Option<Vec<f64>>,
    pub(crate) curves: RecallCurves,
    pub(crate) rule: DecisionRule,
    pub(crate) decision: Decision,
    pub(crate) fingerprint: OnceLock<String>,
}

impl Model {
    /// Wraps a body that is in the terms of `data`: its columns, categories and classes. The class
    /// shares and the summary come from those rows too.
    ///
    /// The model's file lists every category of `data`, so pass private rows through
    /// [`crate::without_rare_categories`] before fitting the body.
    pub fn new(body: Body, data: &Dataset) -> Self {
        let counts = data.labels().counts().into_iter().map(|count| count as f64);
        Self {
            schema: data.table().schema().clone(),
            target: data.target().to_owned(),
            classes: data.classes().clone(),
            rare: rare_categories(data.table()),
            conventions: Conventions::default(),
            summary: LazySummary::of(data),
            body,
            counts_cases: false,
            shares: coarse_shares(&Vec::from_iter(counts), data.classes()),
            curves: RecallCurves::default(),
            rule: DecisionRule::MostProbable,
            decision: Decision::MostProbable,
            fingerprint: OnceLock::new(),
        }
    }

    /// Says how common each class is among the cases that the model is for, in any unit. Call it
    /// before [`Model::with_rule`].
    #[must_use]
    pub fn with_class_shares(self, shares: &[f64]) -> Self {
        Self {
            shares: coarse_shares(shares, &self.classes),
            ..self.changed()
        }
    }

    /// Records what a rule of recall needs; see [`RecallCurves::new`]. Call it before
    /// [`Model::with_rule`].
    #[must_use]
    pub fn with_recall_curves(self, predicted: &Probabilities, truth: &Probabilities) -> Self {
        let curves = RecallCurves::new(predicted, truth).checked(self.classes.len());
        Self {
            curves: curves.unwrap_or_default(),
            ..self.changed()
        }
    }

    /// Records how the model's table was read, so that later tables are read in the same way.
    #[must_use]
    pub fn with_conventions(self, conventions: Conventions) -> Self {
        Self {
            conventions,
            ..self.changed()
        }
    }

    /// Replaces the summary that a teacher without a table draws its examples from. It must be of
    /// the model's columns.
    #[must_use]
    pub fn with_summary(self, summary: Summary) -> Self {
        Self {
            summary: LazySummary::ready(summary),
            ..self.changed()
        }
    }

    /// Describes every category to others. This is for a model whose categories are all public.
    #[must_use]
    pub fn with_public_categories(self) -> Self {
        Self {
            rare: vec![Vec::new(); self.schema.len()],
            ..self.changed()
        }
    }

    /// Stores the rule that [`Model::predict`] and the exports follow.
    pub fn with_rule(self, rule: &DecisionRule) -> Result<Self, RuleError> {
        Ok(Self {
            decision: self.decision_for(rule)?,
            rule: rule.clone(),
            ..self.changed()
        })
    }

    fn changed(mut self) -> Self {
        self.fingerprint.take();
        self
    }

    /// The columns that the model takes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The schema as others are told it: without the categories seen in fewer than three cases.
    pub fn public_schema(&self) -> Schema {
        without(&self.schema, &self.rare)
    }

    /// The name of the class column.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The classes, in the order of the probabilities.
    pub fn classes(&self) -> &Names {
        &self.classes
    }

    /// The part that classifies.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// How the model's table was read.
    pub fn conventions(&self) -> &Conventions {
        &self.conventions
    }

    /// A coarse summary of the rows that the model is for, from which more can be drawn.
    pub fn summary(&self) -> &Summary {
        self.summary.get()
    }

    /// How common each class is. Some files of version 1 do not show it.
    pub fn class_shares(&self) -> Option<&[f64]> {
        self.shares.as_deref()
    }

    /// The stored rule.
    pub fn rule(&self) -> &DecisionRule {
        &self.rule
    }

    /// The stored rule's numbers.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// The numbers with which this model would follow another rule.
    pub fn decision_for(&self, rule: &DecisionRule) -> Result<Decision, RuleError> {
        rule.decision(&self.classes, self.class_shares(), &self.curves)
    }

    /// The class whose probability is called the risk: the one that the rule looks for, or else the
    /// rarer of two.
    pub fn positive_class(&self) -> Option<usize> {
        match (&self.decision, &self.body, self.class_shares()) {
            (Decision::Threshold { class, .. }, ..) => Some(*class as usize),
            (_, Body::Points(score), _) => Some(score.class as usize),
            (.., Some([first, second])) => Some(usize::from(second <= first)),
            _ => (self.classes.len() == 2).then_some(1),
        }
    }

    /// The positions in the schema of the columns that can affect an answer, ascending.
    pub fn used_columns(&self) -> Vec<usize> {
        self.body.used_columns()
    }

    /// Each row's probability of each class. Columns and categories are matched by name; whatever
    /// has no match is unknown.
    pub fn probabilities(&self, table: &Table) -> Probabilities {
        self.body
            .probabilities(&table.align(&self.schema), self.classes.len())
    }

    /// Each row's label under the stored rule.
    pub fn predict(&self, table: &Table) -> Labels {
        self.decide(table, &self.decision)
    }

    /// Each row's label under another rule.
    pub fn predict_with(&self, table: &Table, rule: &DecisionRule) -> Result<Labels, RuleError> {
        Ok(self.decide(table, &self.decision_for(rule)?))
    }

    fn decide(&self, table: &Table, decision: &Decision) -> Labels {
        let table = &table.align(&self.schema);
        let by_rule = || decision.labels(&self.probabilities(table));
        let codes = match (decision, &self.body) {
            (_, Body::Points(_)) => by_rule(),
            (Decision::MostProbable, body) => body.predict(table),
            // A theory keeps its empty answer under every rule.
            (_, body @ (Body::Theory(_) | Body::Committee(_))) => {
                let unless_empty = |(own, code)| if own == UNKNOWN { own } else { code };
                let pairs = body.predict(table).into_iter().zip(by_rule());
                pairs.map(unless_empty).collect()
            }
            _ => by_rule(),
        };
        Labels {
            classes: self.classes.clone(),
            codes,
        }
    }

    /// The number of leaves, rules or lines of a model that people can read.
    pub fn rules(&self) -> Option<usize> {
        match &self.body {
            Body::Tree(tree) => Some(tree.leaf_count()),
            Body::Theory(theory) => Some(theory.rules.len()),
            Body::Committee(committee) => Some(committee.theories().map(|t| t.rules.len()).sum()),
            Body::Scorecard(scorecard) => Some(scorecard.terms.len()),
            Body::Points(score) => Some(score.lines.len()),
            _ => None,
        }
    }

    pub(crate) fn class_name(&self, class: u32) -> &str {
        self.classes.name(class).unwrap_or_default()
    }
}

/// Each weight's rounded share of the total, if there is a sound weight for each class.
pub(crate) fn coarse_shares(weights: &[f64], classes: &Names) -> Option<Vec<f64>> {
    let total: f64 = weights.iter().sum();
    let is_sound = total.is_normal() && weights.iter().all(|&weight| weight >= 0.0);
    let share = |weight: &f64| rounded(weight / total, SHARE_DIGITS);
    (is_sound && weights.len() == classes.len()).then(|| weights.iter().map(share).collect())
}
