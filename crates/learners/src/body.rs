use std::collections::BTreeSet;

use table::{Probabilities, Table};

use crate::Memorisation;
use crate::boosted::Boosted;
use crate::forest::Forest;
use crate::ib2::Ib2;
use crate::lid::Lid;
use crate::points::PointScore;
use crate::rules::{Theory, equal_shares};
use crate::scorecard::Scorecard;
use crate::svm::Svm;
use crate::tree::Tree;
use crate::voting::Committee;

/// The part of a model that classifies.
#[derive(Debug, Clone)]
pub enum Body {
    /// A case base that is searched lazily.
    Lid(Lid),
    /// Unordered rules.
    Theory(Theory),
    /// Theories that vote.
    Committee(Committee),
    /// Cases for the nearest neighbour rule.
    Ib2(Ib2),
    /// One decision tree.
    Tree(Tree),
    /// A random forest.
    Forest(Forest),
    /// A logistic regression.
    Scorecard(Scorecard),
    /// A support vector machine.
    Svm(Svm),
    /// Boosted trees.
    Boosted(Boosted),
    /// Whole-number points for two classes.
    Points(PointScore),
}

impl Body {
    /// The name under which the model file stores it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Lid(_) => "lid",
            Self::Theory(_) => "theory",
            Self::Committee(_) => "committee",
            Self::Ib2(_) => "ib2",
            Self::Tree(_) => "tree",
            Self::Forest(_) => "forest",
            Self::Scorecard(_) => "scorecard",
            Self::Svm(_) => "svm",
            Self::Boosted(_) => "boosted",
            Self::Points(_) => "points",
        }
    }

    /// The most probable class of each row of a table in the model's own schema. Theories give
    /// [`table::UNKNOWN`] where they have no single answer.
    pub fn predict(&self, table: &Table) -> Vec<u32> {
        match self {
            Self::Lid(lid) => lid.predict(table),
            Self::Theory(theory) => theory.predict(table),
            Self::Committee(committee) => committee.predict(table),
            Self::Ib2(ib2) => ib2.predict(table),
            Self::Tree(tree) => tree.predict(table),
            Self::Forest(forest) => forest.predict(table),
            Self::Scorecard(scorecard) => scorecard.predict(table),
            Self::Svm(svm) => svm.predict(table),
            Self::Boosted(boosted) => boosted.predict(table),
            Self::Points(score) => score.probabilities(table).most_probable(),
        }
    }

    /// Each row's probability of each of the model's `classes`, whose number rules and stored
    /// cases do not record. Theories give equal shares to the classes that they propose.
    pub fn probabilities(&self, table: &Table, classes: usize) -> Probabilities {
        match self {
            Self::Lid(lid) => lid.probabilities(table),
            Self::Theory(theory) => equal_shares(classes, &theory.covering(table)),
            Self::Committee(committee) => equal_shares(classes, &committee.candidates(table)),
            Self::Ib2(ib2) => Probabilities::from_codes(classes, &ib2.predict(table)),
            Self::Tree(tree) => tree.probabilities(table),
            Self::Forest(forest) => forest.probabilities(table),
            Self::Scorecard(scorecard) => scorecard.probabilities(table),
            Self::Svm(svm) => svm.probabilities(table),
            Self::Boosted(boosted) => boosted.probabilities(table),
            Self::Points(score) => score.probabilities(table),
        }
    }

    /// What it may give away about the rows that it was fitted to.
    pub fn memorisation(&self) -> Memorisation {
        match self {
            Self::Boosted(boosted) if boosted.is_self_distilled() => Memorisation::Guarded,
            _ if self.cases().is_some() => Memorisation::StoresRows,
            _ => Memorisation::Unguarded,
        }
    }

    /// The training rows that it contains, with their classes.
    pub fn stored_cases(&self) -> Option<(Table, Vec<u32>)> {
        self.cases()
            .map(|(table, labels)| (table.clone(), labels.to_vec()))
    }

    fn cases(&self) -> Option<(&Table, &[u32])> {
        match self {
            Self::Lid(lid) => Some(lid.cases()),
            Self::Ib2(ib2) => Some(ib2.cases()),
            Self::Svm(svm) => Some(svm.cases()),
            _ => None,
        }
    }

    /// The positions of the columns that can affect an answer, ascending.
    pub fn used_columns(&self) -> Vec<usize> {
        fn of_theory(theory: &Theory) -> impl Iterator<Item = usize> {
            let conditions = theory.rules.iter().flat_map(|rule| &rule.conditions);
            conditions.map(|condition| condition.column)
        }
        let used: BTreeSet<usize> = match self {
            Self::Theory(theory) => of_theory(theory).collect(),
            Self::Committee(committee) => committee.theories().flat_map(of_theory).collect(),
            Self::Tree(tree) => {
                let splits = tree.nodes().iter().filter_map(|node| node.split.as_ref());
                splits.map(|split| split.column).collect()
            }
            Self::Forest(forest) => {
                let splits = forest.splits_by_column();
                (0..splits.len())
                    .filter(|&column| splits[column] > 0)
                    .collect()
            }
            Self::Scorecard(scorecard) => scorecard.terms.iter().map(|term| term.column).collect(),
            Self::Boosted(boosted) => boosted.used_columns().collect(),
            Self::Points(score) => score
                .lines
                .iter()
                .map(|line| line.condition.column)
                .collect(),
            Self::Lid(_) | Self::Ib2(_) | Self::Svm(_) => {
                (0..self.cases().map_or(0, |(table, _)| table.schema().len())).collect()
            }
        };
        used.into_iter().collect()
    }
}
