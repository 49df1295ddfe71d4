//! A readable model, drawn.

use learners::Body;
use learners::rules::Theory;
use learners::scorecard::{Feature, Scorecard, Term};
use learners::tree::Tree;
use learners::voting::Aggregation;
use model::{Model, wording};

use crate::blocks::{Branch, Cell, Grid, Leaf, class_colour};
use crate::{Block, Section};

/// A longer scorecard shows only its strongest lines.
const TERMS_SHOWN: usize = 150;

pub fn section(model: &Model) -> Section {
    let rules = model.rules().unwrap_or(0);
    let blocks = match model.body() {
        Body::Tree(tree) => vec![
            Block::Text(format!(
                "A decision tree with {rules} leaves. Follow the tests that a row passes down to its class. The counts are the weight of the rows that the tree learned from, probes included."
            )),
            Block::Tree(Branch {
                test: "Every row".to_owned(),
                ..branch(model, tree, &wording::entrances(tree, model.schema()), 0)
            }),
        ],
        Body::Scorecard(card) => scorecard(model, card),
        Body::Committee(committee) => {
            let mut blocks = vec![Block::Text(format!(
                "{} theories with {rules} rules in all. Each theory votes for every class that has a rule covering the row.",
                committee.voters.len()
            ))];
            let arbiter = match &committee.aggregation {
                Aggregation::Arbiter(theory) => Some(("the arbiter", theory)),
                _ => None,
            };
            for (name, rules) in committee
                .voters
                .iter()
                .map(|voter| (voter.name.as_str(), &voter.theory))
                .chain(arbiter)
            {
                blocks.extend([
                    Block::Subheading(format!("Theory of {name}")),
                    theory(model, rules),
                ]);
            }
            blocks
        }
        _ => model.to_string().lines().map(Block::text).collect(),
    };
    Section::new("The model", blocks)
}

fn branch(model: &Model, tree: &Tree, tests: &[String], at: usize) -> Branch {
    let (node, class) = (&tree.nodes()[at], tree.class_at(at) as usize);
    let (cases, errors) = (node.weight(), node.weight() - node.weights[class]);
    let child = |&child: &usize| branch(model, tree, tests, child);
    Branch {
        test: tests[at].clone(),
        leaf: node.split.is_none().then(|| Leaf {
            class: model.classes()[class].clone(),
            colour: class_colour(class),
            support: wording::support(cases.round().max(1.0), errors.round()),
        }),
        branches: node.children.iter().map(child).collect(),
    }
}

fn theory(model: &Model, theory: &Theory) -> Block {
    let row = |rule: &learners::rules::Rule| {
        let class = model.classes().name(rule.class).unwrap_or_default();
        vec![
            Cell::words(class),
            Cell::words(wording::conjunction(&rule.conditions, model.schema())),
            Cell::figure(rule.support),
        ]
    };
    Block::Grid(Grid::new(
        [model.target(), "If", "Cases"],
        theory.rules.iter().map(row),
    ))
}

fn scorecard(model: &Model, card: &Scorecard) -> Vec<Block> {
    // The most that a line can move a class: a number's points apply over its whole stretch.
    let reach = |term: &Term| match term.feature {
        Feature::Amount { low, high, .. } => high - low,
        Feature::Is(_) | Feature::Unknown => 1.0,
    };
    let strength = |term: &Term| {
        reach(term)
            * term
                .points
                .iter()
                .fold(0.0, |most: f64, points| most.max(points.abs()))
    };
    let mut strengths: Vec<f64> = card.terms.iter().map(strength).collect();
    strengths.sort_by(|a, b| b.total_cmp(a));
    let (strongest, weakest_shown) = (
        strengths.first().copied().unwrap_or(1.0),
        strengths.get(TERMS_SHOWN - 1).copied().unwrap_or(0.0),
    );
    let row = |label: String, points: &[f64], term: Option<&Term>| -> Vec<Cell> {
        let cell = |&points: &f64| {
            Cell::figure(wording::points(points, term.map(|term| &term.feature)))
                .shaded(points * term.map_or(1.0, reach) / strongest.max(1e-9))
        };
        std::iter::once(Cell::words(label))
            .chain(points.iter().map(cell))
            .collect()
    };
    let shown: Vec<&Term> = card
        .terms
        .iter()
        .filter(|term| strength(term) >= weakest_shown)
        .collect();
    let mut note = "A scorecard. Add up the points of the lines that apply to a row; the class with the most wins. Blue speaks for a class and red against it.".to_owned();
    if shown.len() < card.terms.len() {
        note += &format!(
            " These are the strongest {} of its {} lines; “tutelage show” prints them all.",
            shown.len(),
            card.terms.len()
        );
    }
    let lines = shown.into_iter().map(|term| {
        row(
            wording::term(term, model.schema()),
            &term.points,
            Some(term),
        )
    });
    let header = std::iter::once("Line").chain(model.classes().iter().map(String::as_str));
    vec![
        Block::Text(note),
        Block::Grid(Grid::new(
            header,
            std::iter::once(row("to start".to_owned(), &card.base, None)).chain(lines),
        )),
    ]
}
