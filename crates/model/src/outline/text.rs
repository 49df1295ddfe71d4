//! An outline as plain text.

use std::fmt::{self, Display, Formatter};

use super::{Branch, Node, Outline, Part, RuleGroup, Sheet};
use crate::Model;
use crate::wording::printable;

/// Formatting panics on a width beyond 16 bits.
const WIDEST_COLUMN: usize = 200;

impl Display for Model {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.outline().fmt(f)
    }
}

impl Display for Outline {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (at, part) in self.0.iter().enumerate() {
            if at > 0 && !matches!(self.0[at - 1], Part::Heading(_)) {
                writeln!(f)?;
            }
            match part {
                Part::Text(lines) => lines.iter().try_for_each(|text| line(f, text)),
                Part::Heading(name) => line(f, &format!("== {name} ==")),
                Part::Tree(root) => write_branch(f, root, 0),
                Part::Rules(groups) => write_rules(f, groups),
                Part::Points(lines) => write_points(f, lines),
                Part::Sheet(sheet) => sheet.fmt(f),
            }?;
        }
        Ok(())
    }
}

fn line(f: &mut Formatter, text: &str) -> fmt::Result {
    writeln!(f, "{}", printable(text.trim_end()))
}

fn write_branch(f: &mut Formatter, Branch { test, node }: &Branch, depth: usize) -> fmt::Result {
    let lead = match depth {
        0 => "always".to_owned(),
        _ => format!("{}{test}", "|   ".repeat(depth - 1)),
    };
    match node {
        Node::Leaf { name, support, .. } => line(f, &format!("{lead}: {name} ({support})")),
        Node::Fork { branches, .. } => {
            if depth > 0 {
                line(f, &lead)?;
            }
            (branches.iter()).try_for_each(|branch| write_branch(f, branch, depth + 1))
        }
    }
}

fn write_rules(f: &mut Formatter, groups: &[RuleGroup]) -> fmt::Result {
    if groups.is_empty() {
        return line(f, "no rules");
    }
    for RuleGroup { answer, rules } in groups {
        line(f, answer)?;
        for (conditions, support) in rules {
            let when = match conditions[..] {
                [] => "always".to_owned(),
                _ => format!("if {}", conditions.join(" and ")),
            };
            line(f, &format!("    {when} ({support})"))?;
        }
    }
    Ok(())
}

/// The phrases are flush right, so that the points stand in one column.
fn write_points(f: &mut Formatter, lines: &[(String, i32)]) -> fmt::Result {
    let widths = lines.iter().map(|(phrase, _)| phrase.chars().count());
    let width = widths.filter(|&width| width <= 60).max().unwrap_or(0);
    if lines.is_empty() {
        return line(f, "no lines");
    }
    let write =
        |(phrase, points): &(String, i32)| line(f, &format!("{phrase:>width$}: {points:+}"));
    lines.iter().try_for_each(write)
}

/// The first column is flush left and the others flush right.
impl Display for Sheet {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let header = self.header.iter().map(|name| printable(name)).collect();
        let rows = self.rows.iter().map(|(name, entries)| {
            let texts = std::iter::once(name).chain(entries.iter().map(|entry| &entry.text));
            texts.map(|text| printable(text)).collect()
        });
        let rows: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
        let mut widths = vec![0; self.header.len()];
        for row in &rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().clamp(*width, WIDEST_COLUMN);
            }
        }
        for row in &rows {
            let padded = |(column, (cell, &width)): (usize, (&String, &usize))| match column {
                0 => format!("{cell:<width$}"),
                _ => format!("  {cell:>width$}"),
            };
            let cells = row.iter().zip(&widths).enumerate().map(padded);
            line(f, &cells.collect::<String>())?;
        }
        Ok(())
    }
}
