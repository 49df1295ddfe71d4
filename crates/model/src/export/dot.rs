//! Graphviz drawings of a model's outline.

use learners::Body;

use super::{NotExportable, exportable, join, lines};
use crate::Model;
use crate::outline::{Branch, Node, Part, RuleGroup, Sheet};

const STYLE: [&str; 4] = [
    "rankdir=LR",
    "graph [fontname=Helvetica]",
    "node [shape=box, fontname=Helvetica]",
    "edge [fontname=Helvetica]",
];
const ANSWER: &str = r##"style="rounded,filled", fillcolor="#e3edf7""##;

/// A graph for `dot` to draw.
pub fn dot(model: &Model) -> Result<String, NotExportable> {
    exportable(model)?;
    if matches!(model.body(), Body::Boosted(_)) {
        return Err(NotExportable::TooLargeToDraw);
    }
    let mut drawing = Drawing {
        target: model.target(),
        statements: STYLE.map(String::from).into(),
    };
    let mut heading = None;
    for part in &model.outline().0 {
        match part {
            Part::Text(_) => {}
            Part::Heading(name) => heading = Some(name.clone()),
            Part::Tree(root) => drop(drawing.branch(root)),
            Part::Rules(groups) => drawing.rules(heading.take(), groups),
            Part::Points(lines) if lines.is_empty() => {}
            Part::Points(lines) => {
                let lines = lines
                    .iter()
                    .map(|(phrase, points)| format!("{phrase}: {points:+}"));
                drawing.node(lines, "");
            }
            Part::Sheet(sheet) => drawing.sheet(sheet),
        }
    }
    let statements = lines(drawing.statements, 2, "");
    Ok(format!("digraph model {{\n{statements}\n}}\n"))
}

/// Left-aligned lines. They are joined by `+`, since Graphviz limits the length of one string.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let quote = |line: String| {
        let line = line.replace(char::is_control, " ").replace('\\', "\\\\");
        format!("\"{}\\l\"", line.replace('"', "\\\"").replace('&', "&amp;"))
    };
    format!("label={}", join(lines.into_iter().map(quote), " + "))
}

struct Drawing<'a> {
    target: &'a str,
    statements: Vec<String>,
}

impl Drawing<'_> {
    /// Adds a box, and gives its name.
    fn node(&mut self, lines: impl IntoIterator<Item = String>, style: &str) -> String {
        let name = format!("n{}", self.statements.len());
        (self.statements).push(format!("{name} [{} {style}]", label(lines)));
        name
    }

    fn branch(&mut self, branch: &Branch) -> String {
        let (column, branches) = match &branch.node {
            Node::Fork { column, branches } => (column, branches),
            Node::Leaf { name, support, .. } => {
                let answer = format!("{} = {name}", self.target);
                return self.node([answer, support.clone()], ANSWER);
            }
        };
        let from = self.node([column.clone()], "");
        for branch in branches {
            let outcome = branch.test.strip_prefix(column).unwrap_or(&branch.test);
            let (to, outcome) = (self.branch(branch), outcome.trim_start().to_owned());
            (self.statements).push(format!("{from} -> {to} [{}]", label([outcome])));
        }
        from
    }

    fn rules(&mut self, heading: Option<String>, groups: &[RuleGroup]) {
        self.statements.push(match heading {
            Some(name) => format!(
                "subgraph cluster{} {{ {}",
                self.statements.len(),
                label([name])
            ),
            None => "{".to_owned(),
        });
        for RuleGroup { answer, rules } in groups {
            let to = self.node([answer.clone()], ANSWER);
            for (conditions, support) in rules {
                let from = self.node(
                    conditions.iter().cloned().chain([format!("({support})")]),
                    "",
                );
                self.statements.push(format!("{from} -> {to}"));
            }
        }
        self.statements.push("}".to_owned());
    }

    /// A card for each column of entries.
    fn sheet(&mut self, Sheet { header, rows }: &Sheet) {
        for (column, heading) in header.iter().skip(1).enumerate() {
            let entries =
                (rows.iter()).map(|(name, entries)| format!("{name}: {}", entries[column].text));
            self.node([heading.clone()].into_iter().chain(entries), ANSWER);
        }
    }
}
