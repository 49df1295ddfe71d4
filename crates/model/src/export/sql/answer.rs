//! Each kind of model as an expression over the row `known`.

use super::{identifier, text};
use crate::Model;
use crate::export::{join, lines, spreading};
use learners::rules::{Check, Condition, Theory};
use learners::scorecard::{Feature, Scorecard};
use learners::tree::{EPSILON, Tree};
use learners::voting::{Aggregation, Committee, TIE};

pub struct Writer<'a>(pub &'a Model);

/// A named list of rows, for a `WITH` clause. There must be at least one.
fn values(name: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rows = rows.into_iter().map(|row| format!("({row})"));
    format!("{name} AS (VALUES\n{})", lines(rows, 6, ","))
}

fn subquery(tables: impl IntoIterator<Item = String>, select: &str) -> String {
    format!("(WITH RECURSIVE\n{}\n    {select})", lines(tables, 4, ","))
}

/// The rows of `scores` whose `score` is the highest, to within `tolerance`.
fn leading(scores: &str, score: &str, tolerance: f64) -> String {
    format!(
        "(SELECT * FROM (SELECT *, MAX({score}) OVER () - {score} AS {score}_gap FROM {scores}) \
         AS ranked WHERE {score}_gap < {tolerance:?}) AS leaders"
    )
}

fn only_class(rows: &str) -> String {
    format!("SELECT CASE WHEN COUNT(*) = 1 THEN MIN(class) END FROM {rows}")
}

impl Writer<'_> {
    fn class(&self, class: usize) -> String {
        text(&self.0.classes()[class])
    }

    fn column(&self, column: usize) -> String {
        format!("known.{}", identifier(&self.0.schema().names()[column]))
    }

    fn condition(&self, condition: &Condition) -> String {
        let column = self.column(condition.column);
        let categories = self.0.schema().fields()[condition.column].categories();
        let category = |code: &u32| {
            text(
                categories
                    .and_then(|names| names.name(*code))
                    .unwrap_or_default(),
            )
        };
        let test = match &condition.check {
            Check::Is(code) => format!("{column} = {}", category(code)),
            Check::OneOf(codes) if codes.is_empty() => "1 = 0".into(),
            Check::OneOf(codes) => {
                format!("{column} IN ({})", join(codes.iter().map(category), ", "))
            }
            Check::AtMost(bound) => format!("{column} <= {bound:?}"),
            Check::Above(bound) => format!("{column} > {bound:?}"),
        };
        if condition.or_unknown {
            format!("({test} OR {column} IS NULL)")
        } else {
            test
        }
    }

    fn conjunction(&self, conditions: &[Condition]) -> String {
        match conditions {
            [] => "1 = 1".into(),
            _ => join(
                conditions.iter().map(|condition| self.condition(condition)),
                " AND ",
            ),
        }
    }

    /// Picks from `(position, points)` rows the class with the highest sum; the first wins a tie.
    fn first_highest(&self, mut tables: Vec<String>, points: &str, tolerance: f64) -> String {
        let classes =
            (0..self.0.classes().len()).map(|class| format!("{class}, {}", self.class(class)));
        tables.push(values("classes(place, class)", classes));
        tables.push(format!(
            "totals AS (SELECT place, SUM(points) AS total FROM {points} GROUP BY place)"
        ));
        let leaders = leading("totals", "total", tolerance);
        subquery(
            tables,
            &format!(
                "SELECT class FROM {leaders} JOIN classes USING (place) ORDER BY place LIMIT 1"
            ),
        )
    }

    pub fn tree(&self, tree: &Tree) -> String {
        let leaves = tree.leaves().into_iter().map(|leaf| {
            format!(
                "WHEN {} THEN {}",
                self.conjunction(&leaf.conditions),
                self.class(leaf.class as usize)
            )
        });
        let otherwise = self.spread(tree).map(|spread| {
            let why = "An unknown value shares the row among the branches, and their leaves vote.";
            format!("-- {why}\n    ELSE {spread}")
        });
        format!("CASE\n{}\n  END", lines(leaves.chain(otherwise), 4, ""))
    }

    fn spread(&self, tree: &Tree) -> Option<String> {
        let spreading = spreading(tree);
        spreading.iter().find(|node| node.share > 0.0)?;
        let (mut branches, mut shares, mut frequencies) = (Vec::new(), Vec::new(), Vec::new());
        for (at, node) in tree.nodes().iter().enumerate() {
            frequencies.extend(
                spreading[at]
                    .frequencies
                    .iter()
                    .map(|(class, part)| format!("{at}, {class}, {part:?}")),
            );
            let Some(split) = &node.split else { continue };
            for (branch, &child) in node.children.iter().enumerate() {
                branches.push(format!("{at}, {child}"));
                shares.push(format!(
                    "WHEN {child} THEN CASE WHEN {} THEN 1 WHEN {} IS NULL THEN {:?} ELSE 0 END",
                    self.condition(&split.condition(branch, self.0.schema())),
                    self.column(split.column),
                    spreading[child].share,
                ));
            }
        }
        let reached = format!(
            "reached(node, share) AS (SELECT 0, CAST(1 AS DOUBLE PRECISION) \
             UNION ALL SELECT child, share * CASE child\n{}\n      \
             END FROM reached JOIN branches ON parent = node WHERE share > 0)",
            lines(shares, 6, "")
        );
        let tables = vec![
            values("branches(parent, child)", branches),
            values("leaves(node, place, frequency)", frequencies),
            reached,
        ];
        let points = "(SELECT place, share * frequency AS points \
                      FROM reached JOIN leaves USING (node)) AS parts";
        Some(self.first_highest(tables, points, EPSILON))
    }

    /// For each class that has rules, 1 if one of them covers the row.
    fn covering(&self, theory: &Theory) -> Vec<(usize, String)> {
        let mut by_class = vec![Vec::new(); self.0.classes().len()];
        for rule in &theory.rules {
            by_class[rule.class as usize].push(format!(
                "WHEN {} THEN 1",
                self.conjunction(&rule.conditions)
            ));
        }
        let ruled = by_class
            .into_iter()
            .enumerate()
            .filter(|(_, rules)| !rules.is_empty());
        ruled
            .map(|(class, rules)| (class, format!("CASE\n{} END", lines(rules, 8, ""))))
            .collect()
    }

    pub fn theory(&self, theory: &Theory) -> String {
        if theory.rules.is_empty() {
            return "NULL".into();
        }
        let rows = self
            .covering(theory)
            .into_iter()
            .map(|(class, covers)| format!("{}, {covers}", self.class(class)));
        subquery(
            [values("rules(class, covers)", rows)],
            &only_class("rules WHERE covers = 1"),
        )
    }

    pub fn committee(&self, committee: &Committee) -> String {
        // A row that proposes nothing keeps the list valid when no voter has a rule.
        let mut rows = vec!["-1, '', 0.0, 0".to_owned()];
        for (at, voter) in committee.voters.iter().enumerate() {
            let row = |(class, covers)| {
                format!(
                    "{at}, {}, {:?}, {covers}",
                    self.class(class),
                    voter.confidence[class]
                )
            };
            rows.extend(self.covering(&voter.theory).into_iter().map(row));
        }
        let proposals = values("proposals(voter, proposed, confidence, covers)", rows);
        let votes = "votes AS (SELECT proposed AS class, COUNT(*) AS voters, SUM(confidence) AS total \
                     FROM proposals WHERE covers = 1 GROUP BY proposed)";
        let majority = || only_class(&leading(&leading("votes", "voters", 0.5), "total", TIE));
        match &committee.aggregation {
            Aggregation::Majority => subquery([proposals, votes.into()], &majority()),
            Aggregation::Confidence => subquery(
                [proposals, votes.into()],
                &only_class(&leading("votes", "total", TIE)),
            ),
            Aggregation::Arbiter(theory) => {
                let voters = committee.voters.len();
                let undecided =
                    format!("(SELECT COUNT(*) FROM votes WHERE 2 * voters > {voters}) <> 1");
                let select = format!(
                    "SELECT COALESCE(CASE WHEN {undecided} THEN {} END, ({}))",
                    self.theory(theory),
                    majority()
                );
                subquery([proposals, votes.into()], &select)
            }
            Aggregation::Combiner { weights, bias } => {
                let totals = "totals AS (SELECT class, SUM(points) AS total FROM weights LEFT JOIN proposals \
                              USING (voter, proposed) WHERE voter = -1 OR covers = 1 GROUP BY class)";
                let tables = [proposals, self.weights(weights, bias), totals.into()];
                subquery(tables, &only_class(&leading("totals", "total", TIE)))
            }
        }
    }

    /// The bias stands as the weights of voter -1.
    fn weights(&self, weights: &[Vec<Vec<f64>>], bias: &[f64]) -> String {
        let row = |source: &str, (class, points): (usize, &f64)| {
            format!("{source}, {}, {points:?}", self.class(class))
        };
        let mut rows: Vec<String> = bias
            .iter()
            .enumerate()
            .map(|entry| row("-1, ''", entry))
            .collect();
        for (voter, by_proposal) in weights.iter().enumerate() {
            for (proposed, by_class) in by_proposal.iter().enumerate() {
                let source = format!("{voter}, {}", self.class(proposed));
                let counting = by_class
                    .iter()
                    .enumerate()
                    .filter(|(_, points)| **points != 0.0);
                rows.extend(counting.map(|entry| row(&source, entry)));
            }
        }
        values("weights(voter, proposed, class, points)", rows)
    }

    /// Term 0 always applies, and carries the base points.
    pub fn scorecard(&self, scorecard: &Scorecard) -> String {
        let amounts = scorecard.terms.iter().map(|term| {
            let column = self.column(term.column);
            match term.feature {
                Feature::Is(code) => format!(
                    "CASE WHEN {} THEN 1 ELSE 0 END",
                    self.condition(&Condition::new(term.column, Check::Is(code)))
                ),
                Feature::Unknown => format!("CASE WHEN {column} IS NULL THEN 1 ELSE 0 END"),
                Feature::Amount { low, high, centre } => format!(
                    "COALESCE(CASE WHEN {column} < {low:?} THEN {low:?} WHEN {column} > {high:?} \
                     THEN {high:?} ELSE {column} END - ({centre:?}), 0)"
                ),
            }
        });
        let amounts = ["1".to_owned()]
            .into_iter()
            .chain(amounts)
            .enumerate()
            .map(|(term, amount)| format!("{term}, {amount}"));
        let by_term = [&scorecard.base]
            .into_iter()
            .chain(scorecard.terms.iter().map(|term| &term.points));
        let rates = by_term.enumerate().flat_map(|(term, points)| {
            points
                .iter()
                .enumerate()
                .map(move |(class, points)| format!("{term}, {class}, {points:?}"))
        });
        let tables = vec![
            values("terms(term, amount)", amounts),
            values("rates(term, place, rate)", rates),
        ];
        let points = "(SELECT place, amount * rate AS points \
                      FROM terms JOIN rates USING (term) WHERE amount <> 0) AS parts";
        // A database adds in an order of its own, which can part sums that are equal.
        self.first_highest(tables, points, 1e-12)
    }
}
