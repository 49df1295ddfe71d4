//! A Python module: the model as plain data, and the few functions that walk it.

use table::Kind;

use super::{Exportable, NotExportable, exportable, join, spreading};
use crate::Model;
use learners::rules::{Check, Condition, Theory};
use learners::scorecard::{Feature, Scorecard, Term};
use learners::tree::{EPSILON, Tree};
use learners::voting::{Aggregation, Committee, TIE};

const HEAD: &str = include_str!("head.py.in");
const CONDITIONS: &str = include_str!("conditions.py.in");
const TREE: &str = include_str!("tree.py.in");
const RULES: &str = include_str!("rules.py.in");
const VOTES: &str = include_str!("votes.py.in");
const SCORECARD: &str = include_str!("scorecard.py.in");
const TAIL: &str = include_str!("tail.py.in");

/// A module with `predict(row)` that needs only the standard library.
pub fn python(model: &Model) -> Result<String, NotExportable> {
    let writer = Writer(model);
    let parts = match exportable(model)? {
        Exportable::Tree(tree) => vec![CONDITIONS.into(), TREE.into(), writer.tree(tree)],
        Exportable::Theory(theory) => vec![CONDITIONS.into(), RULES.into(), writer.theory(theory)],
        Exportable::Committee(committee) => vec![
            CONDITIONS.into(),
            RULES.into(),
            VOTES.into(),
            writer.committee(committee),
        ],
        Exportable::Scorecard(scorecard) => vec![SCORECARD.into(), writer.scorecard(scorecard)],
    };
    let head = format!("{HEAD}\n{}", writer.names());
    Ok(join(
        [head].into_iter().chain(parts).chain([TAIL.into()]),
        "\n\n",
    ))
}

/// JSON's strings are Python's too.
fn text(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", join(items, ", "))
}

/// Items on lines of their own, for between brackets that open at the given depth.
fn block(items: impl IntoIterator<Item = String>, depth: usize) -> String {
    let margin = "    ".repeat(depth);
    let lines: String = items
        .into_iter()
        .map(|item| format!("{margin}    {item},\n"))
        .collect();
    format!("\n{lines}{margin}")
}

fn decision(expression: &str) -> String {
    format!("\n\ndef _decide(values: Values) -> str | None:\n    return {expression}\n")
}

struct Writer<'a>(&'a Model);

impl Writer<'_> {
    fn class(&self, class: usize) -> String {
        text(&self.0.classes()[class])
    }

    fn column(&self, column: usize) -> String {
        text(&self.0.schema().names()[column])
    }

    fn category(&self, column: usize, code: u32) -> String {
        let categories = self.0.schema().fields()[column].categories();
        text(
            categories
                .and_then(|names| names.name(code))
                .unwrap_or_default(),
        )
    }

    fn by_class(&self, numbers: impl IntoIterator<Item = (usize, f64)>) -> String {
        let entry = |(class, number): (usize, f64)| format!("{}: {number:?}", self.class(class));
        format!("{{{}}}", join(numbers.into_iter().map(entry), ", "))
    }

    fn for_each_class(&self, numbers: &[f64]) -> String {
        self.by_class(numbers.iter().copied().enumerate())
    }

    fn names(&self) -> String {
        let entry = |column: usize| {
            let kind = match &self.0.schema().fields()[column].kind {
                Kind::Numeric => text("number"),
                Kind::Date => text("date"),
                Kind::Time => text("time"),
                Kind::Categorical(names) => list(names.iter().map(|name| text(name))),
            };
            format!("{}: {kind}", self.column(column))
        };
        format!(
            "CLASSES = {}\n# What the model reads: a number, a date, or one of some \
             categories.\nCOLUMNS: dict[str, str | list[str]] = {{{}}}\n",
            list(self.0.classes().iter().map(|class| text(class))),
            block(self.0.used_columns().into_iter().map(entry), 0),
        )
    }

    fn condition(&self, condition: &Condition) -> String {
        let category = |code: &u32| self.category(condition.column, *code);
        let (test, operand) = match &condition.check {
            Check::Is(code) => ("=", category(code)),
            Check::OneOf(codes) => ("in", list(codes.iter().map(category))),
            Check::AtMost(bound) => ("<=", format!("{bound:?}")),
            Check::Above(bound) => (">", format!("{bound:?}")),
        };
        let unknown = if condition.or_unknown {
            ", or_unknown=True"
        } else {
            ""
        };
        format!(
            "If({}, \"{test}\", {operand}{unknown})",
            self.column(condition.column)
        )
    }

    fn tree(&self, tree: &Tree) -> String {
        let spreading = spreading(tree);
        let entry = |(at, node): (usize, &learners::tree::Node)| match &node.split {
            None => {
                let frequencies = self.by_class(spreading[at].frequencies.iter().copied());
                format!(
                    "{at}: Leaf({}, {frequencies})",
                    self.class(tree.class_at(at) as usize)
                )
            }
            Some(split) => {
                let branch = |(branch, &child): (usize, &usize)| {
                    let condition = self.condition(&split.condition(branch, self.0.schema()));
                    format!("Branch({condition}, {child}, {:?})", spreading[child].share)
                };
                format!(
                    "{at}: [{}]",
                    block(node.children.iter().enumerate().map(branch), 1)
                )
            }
        };
        let nodes = block(tree.nodes().iter().enumerate().map(entry), 0);
        format!("TIE = {EPSILON:?}\nNODES: dict[int, Leaf | list[Branch]] = {{{nodes}}}\n")
    }

    fn rules(&self, theory: &Theory, depth: usize) -> String {
        let rules = theory.rules.iter().map(|rule| {
            let conditions = rule
                .conditions
                .iter()
                .map(|condition| self.condition(condition));
            format!(
                "Rule({}, {})",
                self.class(rule.class as usize),
                list(conditions)
            )
        });
        format!("[{}]", block(rules, depth))
    }

    fn theory(&self, theory: &Theory) -> String {
        format!(
            "RULES: list[Rule] = {}\n{}",
            self.rules(theory, 0),
            decision("_single(_covering(RULES, values))")
        )
    }

    fn committee(&self, committee: &Committee) -> String {
        let voters = committee.voters.iter().map(|voter| {
            format!(
                "Voter({}, {}, {})",
                text(&voter.name),
                self.for_each_class(&voter.confidence),
                self.rules(&voter.theory, 1)
            )
        });
        let (data, call) = match &committee.aggregation {
            Aggregation::Majority => (String::new(), "_by_majority(values)"),
            Aggregation::Confidence => (String::new(), "_by_confidence(values)"),
            Aggregation::Arbiter(theory) => (
                format!("ARBITER: list[Rule] = {}\n", self.rules(theory, 0)),
                "_by_arbiter(values, ARBITER)",
            ),
            Aggregation::Combiner { weights, bias } => {
                let of_voter = |weights: &Vec<Vec<f64>>| {
                    let entry = |(class, weights): (usize, &Vec<f64>)| {
                        format!("{}: {}", self.class(class), self.for_each_class(weights))
                    };
                    format!("{{{}}}", block(weights.iter().enumerate().map(entry), 1))
                };
                let weights = block(weights.iter().map(of_voter), 0);
                (
                    format!(
                        "BIAS = {}\nWEIGHTS = [{weights}]\n",
                        self.for_each_class(bias)
                    ),
                    "_by_combiner(values, BIAS, WEIGHTS)",
                )
            }
        };
        format!(
            "TIE = {TIE:?}\nVOTERS: list[Voter] = [{}]\n{data}{}",
            block(voters, 0),
            decision(call)
        )
    }

    fn scorecard(&self, scorecard: &Scorecard) -> String {
        let term = |term: &Term| {
            let feature = match term.feature {
                Feature::Is(code) => self.category(term.column, code),
                Feature::Unknown => "None".into(),
                Feature::Amount { low, high, centre } => {
                    format!("Amount({low:?}, {high:?}, {centre:?})")
                }
            };
            format!(
                "Term({}, {feature}, {})",
                self.column(term.column),
                self.for_each_class(&term.points)
            )
        };
        format!(
            "BASE = {}\nTERMS: list[Term] = [{}]\n",
            self.for_each_class(&scorecard.base),
            block(scorecard.terms.iter().map(term), 0)
        )
    }
}
