//! Fitting readable models to soft targets.

use learners::Body;
use learners::scorecard::Scorecard;
use learners::student::{SoftTargets, Student};
use learners::tree::Tree;
use table::Table;

use crate::select::Form;

/// A leaf must set right this share of the total weight.
const LEAF_COST: f32 = 0.0004;
/// A scorecard's penalty, as a share of the total weight.
const PENALTY: f32 = 0.0001;
/// A member's theory is never shown, so it may be larger than a readable tree.
const THEORY_LEAVES: usize = 96;

/// One table, ready for any number of fits.
pub struct Distillery {
    rows: Table,
    trees: Student,
    max_rules: usize,
}

impl Distillery {
    pub fn new(rows: Table, max_rules: usize) -> Self {
        Self {
            trees: Student::new(&rows),
            rows,
            max_rules,
        }
    }

    /// A stand-in for one member, from its answers.
    pub fn theory(&self, answers: &SoftTargets) -> Tree {
        self.trees
            .grow(answers, THEORY_LEAVES, LEAF_COST * answers.weight())
    }

    pub fn student(&self, form: Form, targets: &SoftTargets) -> Body {
        let weight = targets.weight().max(1.0);
        match form {
            Form::Tree => Body::Tree(self.trees.grow(targets, self.max_rules, LEAF_COST * weight)),
            Form::Scorecard => Body::Scorecard(Scorecard::fit_soft(
                &self.rows,
                targets,
                &learners::scorecard::Params {
                    penalty: PENALTY * weight,
                    ..Default::default()
                },
            )),
        }
    }
}
