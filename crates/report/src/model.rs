//! A model's outline, as blocks.

use model::Model;
use model::outline::{self, Node, Part, RuleGroup, Sheet};

use crate::blocks::{Branch, Cell, Grid, Leaf, class_colour};
use crate::{Block, Section};

/// A longer table shows only its strongest rows.
const ROWS_SHOWN: usize = 150;
/// A narrow table with more rows than this is set in three parts.
const LONG: usize = 15;

/// The model as people read it.
pub fn section(model: &Model) -> Section {
    Section::new("The model", model.outline().0.into_iter().flat_map(blocks))
}

fn blocks(part: Part) -> Vec<Block> {
    match part {
        Part::Text(sentences) => sentences.into_iter().map(Block::Text).collect(),
        Part::Heading(name) => vec![Block::Subheading(name)],
        Part::Tree(root) => vec![Block::Tree(Branch {
            test: "Every row".to_owned(),
            ..branch(root)
        })],
        Part::Rules(groups) => vec![rules(groups)],
        Part::Points(lines) => vec![points(lines)],
        Part::Sheet(table) => sheet(table),
    }
}

fn branch(outline::Branch { test, node }: outline::Branch) -> Branch {
    let (leaf, branches) = match node {
        Node::Fork { branches, .. } => (None, branches.into_iter().map(branch).collect()),
        Node::Leaf {
            class,
            name,
            support,
        } => {
            let colour = class_colour(class);
            (
                Some(Leaf {
                    class: name,
                    colour,
                    support,
                }),
                Vec::new(),
            )
        }
    };
    Branch {
        test,
        leaf,
        branches,
    }
}

fn rules(groups: Vec<RuleGroup>) -> Block {
    let rows = groups.into_iter().flat_map(|RuleGroup { answer, rules }| {
        rules.into_iter().map(move |(conditions, support)| {
            let when = Some(conditions.join(" and ")).filter(|text| !text.is_empty());
            let when = when.unwrap_or_else(|| "always".to_owned());
            vec![
                Cell::words(&answer),
                Cell::words(when),
                Cell::figure(support),
            ]
        })
    });
    Block::Grid(Grid::new(["Answer", "If", "Support"], rows))
}

fn points(lines: Vec<(String, i32)>) -> Block {
    let most = lines
        .iter()
        .map(|line| line.1.abs())
        .max()
        .unwrap_or(1)
        .max(1);
    let row = |(phrase, points): (String, i32)| {
        let strength = f64::from(points) / f64::from(most);
        vec![
            Cell::words(phrase),
            Cell::figure(format!("{points:+}")).shaded(strength),
        ]
    };
    Block::Grid(Grid::new(["Line", "Points"], lines.into_iter().map(row)))
}

fn sheet(Sheet { header, mut rows }: Sheet) -> Vec<Block> {
    let strength = |entries: &[outline::Entry]| {
        (entries.iter().map(|entry| entry.strength.abs())).fold(0.0, f64::max)
    };
    let mut strengths: Vec<f64> = rows.iter().map(|row| strength(&row.1)).collect();
    strengths.sort_by(|a, b| b.total_cmp(a));
    let (all, weakest) = (
        rows.len(),
        strengths.get(ROWS_SHOWN).copied().unwrap_or(0.0),
    );
    // Plain figures have no strength, and always stay.
    rows.retain(|(_, entries)| !(f64::MIN_POSITIVE..weakest).contains(&strength(entries)));
    let shown = rows.len();
    let note =
        format!("These are the strongest {shown} of {all} lines; the model file has them all.");
    let row = |(name, entries): (String, Vec<outline::Entry>)| {
        let cells =
            (entries.into_iter()).map(|entry| Cell::figure(entry.text).shaded(entry.strength));
        [Cell::words(name)].into_iter().chain(cells).collect()
    };
    let grid =
        |rows: &[(String, Vec<outline::Entry>)]| Grid::new(&header, rows.iter().cloned().map(row));
    let grid = match header.len() <= 3 && shown > LONG && strengths[0] == 0.0 {
        true => Block::Grids(rows.chunks(shown.div_ceil(3)).map(grid).collect()),
        false => Block::Grid(grid(&rows)),
    };
    [grid]
        .into_iter()
        .chain((shown < all).then_some(Block::Text(note)))
        .collect()
}
