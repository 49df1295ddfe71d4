//! Graphviz drawings.

use super::{Exportable, NotExportable, exportable, join, lines};
use crate::{Model, wording};
use learners::rules::Theory;
use learners::scorecard::Scorecard;
use learners::tree::Tree;
use learners::voting::{Aggregation, Committee};

const ANSWER: &str = r##"style="rounded,filled", fillcolor="#e3edf7""##;

/// A graph for `dot` to draw.
pub fn dot(model: &Model) -> Result<String, NotExportable> {
    let statements = match exportable(model)? {
        Exportable::Tree(tree) => draw_tree(model, tree),
        Exportable::Theory(theory) => draw_theory(model, theory, "rules", None),
        Exportable::Committee(committee) => draw_committee(model, committee),
        Exportable::Scorecard(scorecard) => draw_scorecard(model, scorecard),
    };
    let style = [
        "rankdir=LR",
        "graph [fontname=Helvetica]",
        "node [shape=box, fontname=Helvetica]",
        "edge [fontname=Helvetica]",
    ];
    let statements = style.map(String::from).into_iter().chain(statements);
    Ok(format!(
        "digraph model {{\n{}\n}}\n",
        lines(statements, 2, "")
    ))
}

/// Left-aligned lines. They are joined by `+`, since Graphviz limits the length of one string.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let quote = |line: String| {
        let line = line.replace(char::is_control, " ").replace('\\', "\\\\");
        format!("\"{}\\l\"", line.replace('"', "\\\"").replace('&', "&amp;"))
    };
    format!("label={}", join(lines.into_iter().map(quote), " + "))
}

fn answer(model: &Model, class: usize) -> String {
    format!("{} = {}", model.target(), model.classes()[class])
}

fn draw_tree(model: &Model, tree: &Tree) -> Vec<String> {
    let (mut statements, tests) = (Vec::new(), wording::entrances(tree, model.schema()));
    for (at, node) in tree.nodes().iter().enumerate() {
        let Some(split) = &node.split else {
            let leaf = tree.leaf(at, Vec::new());
            let text = [
                answer(model, leaf.class as usize),
                wording::support(leaf.cases, leaf.errors),
            ];
            statements.push(format!("n{at} [{}, {ANSWER}]", label(text)));
            continue;
        };
        let name = &model.schema().names()[split.column];
        statements.push(format!("n{at} [{}]", label([name.clone()])));
        for &child in &node.children {
            let test = &tests[child];
            let outcome = test.strip_prefix(name).unwrap_or(test).trim_start();
            statements.push(format!(
                "n{at} -> n{child} [{}]",
                label([outcome.to_owned()])
            ));
        }
    }
    statements
}

fn draw_theory(
    model: &Model,
    theory: &Theory,
    prefix: &str,
    confidence: Option<&[f64]>,
) -> Vec<String> {
    let mut statements = Vec::new();
    let mut drawn = vec![false; model.classes().len()];
    for (at, rule) in theory.rules.iter().enumerate() {
        let class = rule.class as usize;
        if !std::mem::replace(&mut drawn[class], true) {
            let confidence =
                confidence.map(|by_class| format!("confidence {:.2}", by_class[class]));
            let text = [answer(model, class)].into_iter().chain(confidence);
            statements.push(format!("{prefix}_class{class} [{}, {ANSWER}]", label(text)));
        }
        let conditions = rule
            .conditions
            .iter()
            .map(|condition| wording::condition(condition, model.schema()));
        let text = conditions.chain([format!("({})", wording::cases(rule.support as f64))]);
        statements.push(format!("{prefix}_{at} [{}]", label(text)));
        statements.push(format!("{prefix}_{at} -> {prefix}_class{class}"));
    }
    statements
}

fn draw_committee(model: &Model, committee: &Committee) -> Vec<String> {
    let voters = committee
        .voters
        .iter()
        .map(|voter| (voter.name.as_str(), &voter.theory, Some(&*voter.confidence)));
    let arbiter = match &committee.aggregation {
        Aggregation::Arbiter(theory) => Some(("arbiter", theory, None)),
        _ => None,
    };
    let cluster = |(at, (name, theory, confidence)): (usize, (&str, _, _))| {
        let rules = draw_theory(model, theory, &format!("voter{at}"), confidence);
        format!(
            "subgraph cluster{at} {{\n    {}\n{}\n  }}",
            label([name.to_owned()]),
            lines(rules, 4, "")
        )
    };
    voters.chain(arbiter).enumerate().map(cluster).collect()
}

/// A card for each class.
fn draw_scorecard(model: &Model, scorecard: &Scorecard) -> Vec<String> {
    let card = |(class, base): (usize, &f64)| {
        let line =
            |points: f64, reason: &str| format!("{}  {reason}", wording::significant(points, 3));
        let terms = scorecard
            .terms
            .iter()
            .map(|term| line(term.points[class], &wording::term(term, model.schema())));
        let text = [answer(model, class), line(*base, "to start with")]
            .into_iter()
            .chain(terms);
        format!("class{class} [{}, {ANSWER}]", label(text))
    };
    let cards = scorecard.base.iter().enumerate().map(card);
    ["rankdir=TB".to_owned()].into_iter().chain(cards).collect()
}
