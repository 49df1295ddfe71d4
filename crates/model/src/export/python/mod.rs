//! A Python module: the model as plain data, and the few functions that walk it.

use learners::boosted::{Boosted, Node, RegressionTree};
use learners::points::PointScore;
use learners::rules::{Check, Condition, Theory};
use learners::scorecard::{Feature, Scorecard, Term};
use learners::tree::Tree;
use learners::voting::{Aggregation, Committee, TIE};
use table::Kind;
use table::conventions::{DateOrder, Decimal, NO_NUMBER_MARKERS, USUAL_MARKERS};

use super::{
    Exportable, NotExportable, category, exportable, join, present, spread_shares,
    widened_thresholds,
};
use crate::outline::frequencies;
use crate::{Decision, Model};

const HEAD: &str = include_str!("head.py.in");
const CONDITIONS: &str = include_str!("conditions.py.in");
const TREE: &str = include_str!("tree.py.in");
const RULES: &str = include_str!("rules.py.in");
const VOTES: &str = include_str!("votes.py.in");
const SOFTMAX: &str = include_str!("softmax.py.in");
const SCORECARD: &str = include_str!("scorecard.py.in");
const POINTS: &str = include_str!("points.py.in");
const BOOSTED: &str = include_str!("boosted.py.in");
const READING: &str = include_str!("reading.py.in");
const TAIL: &str = include_str!("tail.py.in");

/// A module with `predict(row)` and `predict_proba(row)` that needs only the standard library.
pub fn python(model: &Model) -> Result<String, NotExportable> {
    let (writer, body) = (Writer(model), exportable(model)?);
    // Each kind's code and data define `_weights`, which is in proportion to the probabilities.
    let (code, data): (&[&str], _) = match body {
        Exportable::Tree(tree) => (&[CONDITIONS, TREE], writer.tree(tree)),
        Exportable::Theory(theory) => (&[CONDITIONS, RULES], writer.theory(theory)),
        Exportable::Committee(committee) => {
            (&[CONDITIONS, RULES, VOTES], writer.committee(committee))
        }
        Exportable::Scorecard(scorecard) => (&[SOFTMAX, SCORECARD], writer.scorecard(scorecard)),
        Exportable::Points(score) => (&[CONDITIONS, SOFTMAX, POINTS], writer.point_score(score)),
        Exportable::Boosted(boosted) => (&[CONDITIONS, SOFTMAX, BOOSTED], writer.boosted(boosted)),
    };
    let head = format!("{HEAD}\n{}{}", writer.names(), writer.rule(body));
    let parts = [
        &[head.as_str()],
        code,
        &[&data, &writer.conventions(body), READING, TAIL],
    ];
    Ok(parts.concat().join("\n\n"))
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

/// An equal weight for each class in a list.
fn equal_weights(classes: &str) -> String {
    format!(
        "\n\ndef _weights(values: Values) -> dict[str, float]:\n    return dict.fromkeys({classes}, 1.0)\n"
    )
}

fn truth(value: bool) -> &'static str {
    if value { "True" } else { "False" }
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
        text(category(self.0, column, code))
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
            "CLASSES = {}\n# What the model reads: a number, a date, a time, or one of some \
             categories.\nCOLUMNS: dict[str, str | list[str]] = {{{}}}\n",
            list(self.0.classes().iter().map(|class| text(class))),
            block(self.0.used_columns().into_iter().map(entry), 0),
        )
    }

    fn rule(&self, body: Exportable) -> String {
        let (factors, threshold) = match *self.0.decision() {
            Decision::MostProbable => ("{}".to_owned(), "{}".to_owned()),
            Decision::Weighted(ref weights) => (self.for_each_class(weights), "{}".to_owned()),
            Decision::Threshold {
                class, threshold, ..
            } => (
                "{}".to_owned(),
                self.by_class([(class as usize, threshold)]),
            ),
        };
        format!(
            "# The rule. A class with a threshold is the answer exactly when its probability reaches that.\n\
             # Otherwise the highest probability wins, once each is multiplied by its factor.\n\
             THRESHOLDS: dict[str, float] = {threshold}\nFACTORS: dict[str, float] = {factors}\n\
             TIE = {:?}\nMAY_ABSTAIN = {}\n",
            body.tie(self.0.decision()),
            truth(body.may_abstain()),
        )
    }

    fn conventions(&self, body: Exportable) -> String {
        let conventions = self.0.conventions();
        let set =
            |words: &[&str]| format!("{{{}}}", join(words.iter().map(|word| text(word)), ", "));
        let widened = widened_thresholds(self.0, body).into_iter().enumerate();
        let widened = widened
            .filter(|(_, pairs)| !pairs.is_empty())
            .map(|(column, pairs)| {
                let pairs = pairs.iter().map(|(wide, own)| format!("{wide:?}: {own:?}"));
                format!("{}: {{{}}}", self.column(column), join(pairs, ", "))
            });
        let day_first = conventions
            .date_order
            .map(|order| truth(order == DateOrder::DayFirst));
        format!(
            "# How the model's own table was read.\nMARKERS = {}\nLOWER_CASE_MARKERS = {}\n\
             OWN_MARKERS: list[str] = {}\nOWN_NUMBERS: list[float] = {}\n\
             DECIMAL_COMMA = {}\nDAY_FIRST: bool | None = {}\n\
             # Single-precision numbers that lie on a threshold, as they are once widened.\n\
             WIDENED: dict[str, dict[float, float]] = {{{}}}\n",
            set(&USUAL_MARKERS),
            set(&NO_NUMBER_MARKERS),
            list(conventions.unknown.iter().map(|marker| text(marker))),
            list(
                conventions
                    .unknown_numbers()
                    .iter()
                    .map(|number| format!("{number:?}"))
            ),
            truth(conventions.decimal == Some(Decimal::Comma)),
            day_first.unwrap_or("None"),
            block(widened, 0),
        )
    }

    fn point_score(&self, score: &PointScore) -> String {
        let lines = score.lines.iter();
        let lines =
            lines.map(|line| format!("({}, {})", self.condition(&line.condition), line.points));
        format!(
            "RISK_OF = {}\nINTERCEPT = {:?}\nSLOPE = {:?}\nLINES: list[tuple[If, int]] = [{}]\n",
            self.class(score.class as usize),
            score.intercept,
            score.slope,
            block(lines, 0)
        )
    }

    fn boosted(&self, boosted: &Boosted) -> String {
        let node = |node: &Node| match &node.fork {
            Some(fork) => {
                let condition = self.condition(&fork.split.condition(0, self.0.schema()));
                format!("({condition}, {}, {})", fork.children[0], fork.children[1])
            }
            None => format!("{:?}", node.value),
        };
        let tree = |tree: &RegressionTree| {
            format!(
                "({}, {})",
                self.class(tree.class as usize),
                list(tree.nodes.iter().map(node))
            )
        };
        format!(
            "BASE = {}\nTREES: list[tuple[str, list[Node]]] = [{}]\n",
            self.for_each_class(boosted.base()),
            block(boosted.trees().iter().map(tree), 0)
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
        let (shares, frequencies) = (spread_shares(tree), frequencies(tree));
        let entry = |(at, node): (usize, &learners::tree::Node)| match &node.split {
            None => format!("{at}: {}", self.by_class(present(&frequencies[at]))),
            Some(split) => {
                let branch = |(branch, &child): (usize, &usize)| {
                    let condition = self.condition(&split.condition(branch, self.0.schema()));
                    format!("Branch({condition}, {child}, {:?})", shares[child])
                };
                format!(
                    "{at}: [{}]",
                    block(node.children.iter().enumerate().map(branch), 1)
                )
            }
        };
        let nodes = block(tree.nodes().iter().enumerate().map(entry), 0);
        format!("NODES: dict[int, Leaf | list[Branch]] = {{{nodes}}}\n")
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
            equal_weights("_covering(RULES, values)")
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
            "VOTE_TIE = {TIE:?}\nVOTERS: list[Voter] = [{}]\n{data}{}",
            block(voters, 0),
            equal_weights(call)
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
