//! Each kind of model as tables over the row `known`. The last is `weights(class, weight)`, which
//! is in proportion to the probabilities and may leave out a class that has none.
//!
//! Nothing nests with a model's depth or chains with its size, since SQLite limits both.

use learners::boosted::{Boosted, RegressionTree};
use learners::points::PointScore;
use learners::rules::{Check, Condition, Theory};
use learners::scorecard::{Feature, Scorecard, Term};
use learners::tree::Tree;
use learners::voting::{Aggregation, Committee, TIE};

use super::{identifier, text, texts, values};
use crate::Model;
use crate::export::{Exportable, category, join, lines, present, spread_shares};
use crate::outline::frequencies;

/// The most terms in one chain of additions.
const CHAIN: usize = 100;

pub struct Writer<'a>(pub &'a Model);

/// The rows of `scores` whose `score` is the highest, to within `tolerance`.
fn leading(scores: &str, score: &str, tolerance: f64) -> String {
    format!(
        "(SELECT * FROM (SELECT *, MAX({score}) OVER () - {score} AS {score}_gap FROM {scores}) \
         AS ranked WHERE {score}_gap < {tolerance:?}) AS leaders"
    )
}

/// An equal weight for the class of each of `rows`.
fn equal_weights(rows: &str) -> String {
    format!("weights AS (SELECT class, 1.0 AS weight FROM {rows})")
}

fn sum(first: f64, terms: impl IntoIterator<Item = String>) -> String {
    let terms: Vec<String> = [format!("{first:?}")].into_iter().chain(terms).collect();
    let chain = |terms: &[String]| format!("({})", terms.join("\n        + "));
    join(terms.chunks(CHAIN).map(chain), "\n        + ")
}

impl Writer<'_> {
    pub fn tables(&self, body: Exportable) -> Vec<String> {
        match body {
            Exportable::Tree(tree) => self.tree(tree),
            Exportable::Theory(theory) => vec![
                self.rules("rules", theory),
                equal_weights("rules WHERE covers = 1"),
            ],
            Exportable::Committee(committee) => self.committee(committee),
            Exportable::Scorecard(scorecard) => self.scorecard(scorecard),
            Exportable::Points(score) => self.point_score(score),
            Exportable::Boosted(boosted) => self.boosted(boosted),
        }
    }

    fn class(&self, class: usize) -> String {
        text(&self.0.classes()[class])
    }

    fn column(&self, column: usize) -> String {
        format!("known.{}", identifier(&self.0.schema().names()[column]))
    }

    fn condition(&self, condition: &Condition) -> String {
        let column = self.column(condition.column);
        let category = |code: &u32| category(self.0, condition.column, *code);
        let test = match &condition.check {
            _ if condition.is_unknown_test() => return format!("{column} IS NULL"),
            Check::Is(code) => format!("{column} = {}", text(category(code))),
            Check::OneOf(codes) if codes.is_empty() => "1 = 0".into(),
            Check::OneOf(codes) => format!("{column} IN {}", texts(codes.iter().map(category))),
            Check::AtMost(f64::MAX) => format!("{column} IS NOT NULL"),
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

    fn tree(&self, tree: &Tree) -> Vec<String> {
        let (leaves, frequencies) = (tree.leaves(), frequencies(tree));
        let rules = leaves.iter();
        let rules = rules.map(|leaf| {
            format!(
                "WHEN {} THEN {}",
                self.conjunction(&leaf.conditions),
                leaf.node
            )
        });
        let start = format!(
            "SELECT CASE\n{}\n      ELSE 0 END, CAST(1 AS DOUBLE PRECISION)",
            lines(rules, 6, "")
        );
        let mut rows = Vec::new();
        for node in leaves.iter().map(|leaf| leaf.node) {
            let row = |(class, share)| format!("{node}, {}, {share:?}", self.class(class));
            rows.extend(present(&frequencies[node]).map(row));
        }
        let mut tables = vec![values("leaves(node, class, frequency)", rows)];
        match self.spreading(tree) {
            Some((branches, step)) => tables.extend([
                branches,
                format!("reached(node, share) AS ({start}\n{step})"),
            ]),
            None => tables.push(format!("reached(node, share) AS ({start})")),
        }
        tables.push(
            "weights AS (SELECT class, SUM(share * frequency) AS weight FROM reached JOIN leaves USING (node) GROUP BY class)".into(),
        );
        tables
    }

    /// The table of branches, and the recursive step that shares a row among them.
    fn spreading(&self, tree: &Tree) -> Option<(String, String)> {
        let spread = spread_shares(tree);
        spread.iter().find(|&&share| share > 0.0)?;
        let (mut branches, mut shares) = (Vec::new(), Vec::new());
        for (at, node) in tree.nodes().iter().enumerate() {
            let Some(split) = &node.split else { continue };
            for (branch, &child) in node.children.iter().enumerate() {
                branches.push(format!("{at}, {child}"));
                shares.push(format!(
                    "WHEN {child} THEN CASE WHEN {} THEN 1 WHEN {} IS NULL THEN {:?} ELSE 0 END",
                    self.condition(&split.condition(branch, self.0.schema())),
                    self.column(split.column),
                    spread[child],
                ));
            }
        }
        let step = format!(
            "      -- An unknown value shares the row among the branches, from the root down.\n      \
             UNION ALL SELECT child, share * CASE child\n{}\n      \
             END FROM reached JOIN branches ON parent = node WHERE share > 0",
            lines(shares, 6, "")
        );
        Some((values("branches(parent, child)", branches), step))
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

    /// A table of whether each class covers the row. One row that never does keeps it valid.
    fn rules(&self, name: &str, theory: &Theory) -> String {
        let rows = self.covering(theory).into_iter();
        let rows = rows.map(|(class, covers)| format!("{}, {covers}", self.class(class)));
        values(
            &format!("{name}(class, covers)"),
            rows.chain(["'', 0".to_owned()]),
        )
    }

    fn committee(&self, committee: &Committee) -> Vec<String> {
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
        let majority = leading(&leading("votes", "voters", 0.5), "total", TIE);
        let mut tables = vec![proposals, votes.into()];
        match &committee.aggregation {
            Aggregation::Majority => tables.push(equal_weights(&majority)),
            Aggregation::Confidence => tables.push(equal_weights(&leading("votes", "total", TIE))),
            Aggregation::Arbiter(theory) => tables.extend([
                self.rules("arbiter", theory),
                format!(
                    "ruling AS (SELECT class FROM arbiter WHERE covers = 1 AND (SELECT SUM(covers) FROM arbiter) = 1 \
                     AND (SELECT COUNT(*) FROM votes WHERE 2 * voters > {}) <> 1)",
                    committee.voters.len()
                ),
                format!(
                    "winners AS (SELECT class FROM ruling UNION ALL SELECT class FROM {majority} \
                     WHERE NOT EXISTS (SELECT 1 FROM ruling))"
                ),
                equal_weights("winners"),
            ]),
            Aggregation::Combiner { weights, bias } => tables.extend([
                self.combiner(weights, bias),
                "totals AS (SELECT class, SUM(points) AS total FROM combiner LEFT JOIN proposals \
                 USING (voter, proposed) WHERE voter = -1 OR covers = 1 GROUP BY class)".into(),
                equal_weights(&leading("totals", "total", TIE)),
            ]),
        }
        tables
    }

    /// The bias stands as the weights of voter -1.
    fn combiner(&self, weights: &[Vec<Vec<f64>>], bias: &[f64]) -> String {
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
        values("combiner(voter, proposed, class, points)", rows)
    }

    /// The softmax of each class's score. PostgreSQL refuses to round a tiny number to zero.
    fn softmax(&self, score: impl Fn(usize) -> String) -> Vec<String> {
        let row = |class| {
            format!(
                "{}, CAST({} AS DOUBLE PRECISION)",
                self.class(class),
                score(class)
            )
        };
        vec![
            values("scores(class, score)", (0..self.0.classes().len()).map(row)),
            "lags AS (SELECT class, MAX(score) OVER () - score AS behind FROM scores)".into(),
            "weights AS (SELECT class, CASE WHEN behind < 500 THEN EXP(-behind) ELSE 0 END AS weight FROM lags)".into(),
        ]
    }

    fn when(&self, condition: &Condition, points: f64) -> String {
        format!(
            "CASE WHEN {} THEN {points:?} ELSE 0 END",
            self.condition(condition)
        )
    }

    fn scorecard(&self, scorecard: &Scorecard) -> Vec<String> {
        let term = |term: &Term, class: usize| {
            let (column, points) = (self.column(term.column), term.points[class]);
            (points != 0.0).then(|| match term.feature {
                Feature::Is(code) => self.when(&Condition::new(term.column, Check::Is(code)), points),
                Feature::Unknown => format!("CASE WHEN {column} IS NULL THEN {points:?} ELSE 0 END"),
                Feature::Amount { low, high, centre } => format!(
                    "{points:?} * COALESCE(CASE WHEN {column} < {low:?} THEN {low:?} WHEN {column} > {high:?} \
                     THEN {high:?} ELSE {column} END - ({centre:?}), 0)"
                ),
            })
        };
        self.softmax(|class| {
            let terms = scorecard.terms.iter().filter_map(|one| term(one, class));
            sum(scorecard.base[class], terms)
        })
    }

    fn point_score(&self, score: &PointScore) -> Vec<String> {
        let lines = score.lines.iter();
        let total = sum(
            0.0,
            lines.map(|line| self.when(&line.condition, line.points.into())),
        );
        self.softmax(|class| match class == score.class as usize {
            true => format!("{:?} + {:?} * {total}", score.intercept, score.slope),
            false => "0".to_owned(),
        })
    }

    fn boosted(&self, boosted: &Boosted) -> Vec<String> {
        self.softmax(|class| {
            let trees = boosted
                .trees()
                .iter()
                .filter(|tree| tree.class as usize == class);
            sum(
                boosted.base()[class],
                trees.map(|tree| self.leaf_value(tree, &leaf_counts(tree), 0)),
            )
        })
    }

    /// Only the smaller branch of each fork is nested, so 256 leaves nest at most 8 deep.
    fn leaf_value(&self, tree: &RegressionTree, leaves: &[usize], mut at: usize) -> String {
        let mut cases = String::new();
        while let Some(fork) = &tree.nodes[at].fork {
            let smaller = usize::from(leaves[fork.children[1]] < leaves[fork.children[0]]);
            let condition = self.condition(&fork.split.condition(smaller, self.0.schema()));
            cases += &format!(
                "WHEN {condition} THEN {} ",
                self.leaf_value(tree, leaves, fork.children[smaller])
            );
            at = fork.children[1 - smaller];
        }
        match cases.as_str() {
            "" => format!("{:?}", tree.nodes[at].value),
            _ => format!("CASE {cases}ELSE {:?} END", tree.nodes[at].value),
        }
    }
}

/// The number of leaves at or below each node.
fn leaf_counts(tree: &RegressionTree) -> Vec<usize> {
    let mut leaves = vec![1; tree.nodes.len()];
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        if let Some(fork) = &node.fork {
            leaves[at] = leaves[fork.children[0]] + leaves[fork.children[1]];
        }
    }
    leaves
}
