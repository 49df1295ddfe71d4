//! The demo's report.

use report::blocks::{Bar, Bars, Cell, Grid};
use report::{Block, Page, Section};
use table::score::wilson;

use super::{Committee, Risk, Teaching};

pub fn page(risk: &Risk, committee: &Committee, teaching: &Teaching) -> Page {
    let (headings, rows) = risk.table();
    let cells = |row: Vec<String>| {
        let cell = |(column, text)| {
            if column == 0 {
                Cell::words(text)
            } else {
                Cell::figure(text)
            }
        };
        row.into_iter().enumerate().map(cell).collect()
    };
    let lender = [
        Block::Text(format!(
            "On {} real loans that no party has seen.",
            risk.test_rows
        )),
        Block::Grid(Grid::new(headings, rows.into_iter().map(cells))),
    ];
    let guided = teaching.lessons.last().map(|lesson| &lesson.outcome);
    let sections = [
        Some(Section::new("A small lender asks five partners", lender)),
        Some(report::model::section(&risk.outcome.model)),
        Some(report::committee::sent(&risk.outcome.summary)),
        Some(comparison(
            "Learning Car from a committee",
            &committee.results(),
            "queries",
            committee.test_rows,
        )),
        report::committee::behaviour(&committee.paper.outcome.summary),
        Some(comparison(
            "Teaching a diagonal band to a trainee",
            &teaching.results(),
            "examples",
            teaching.test_rows,
        )),
        guided.and_then(report::teaching::regions),
        guided.map(|guided| report::teaching::progress(&guided.summary)),
    ];
    let sentence = |opening: &str, results: Vec<(&str, usize, f64)>| {
        let scores: Vec<String> = results
            .iter()
            .rev()
            .map(|(name, _, accuracy)| format!("{name} {accuracy:.0}%"))
            .collect();
        format!("{opening}: {}.", scores.join(", "))
    };
    let [alone, asking, pooled] = risk.scores.map(|(_, scores)| scores.auc / 100.0);
    Page {
        title: "The Tutelage demo".to_owned(),
        answer: vec![
            format!("A lender with 100 loans ranks risks with an AUC of {alone:.2} alone and {asking:.2} after asking five partners. Pooling everyone's rows gives {pooled:.2}."),
            sentence("Accuracy of an agent with 50 Car cases and five members to ask", committee.results()),
            sentence("Accuracy of a C4.5 trainee taught by an IB2 trainer", teaching.results()),
            "These come from one split, so each is good to about 5 points. The “tutelage experiment” commands average many.".to_owned(),
        ],
        sections: sections.into_iter().flatten().collect(),
    }
}

fn comparison(
    heading: &str,
    results: &[(&str, usize, f64)],
    unit: &str,
    test_rows: usize,
) -> Section {
    let bar = |&(name, spent, accuracy): &(&str, usize, f64)| Bar {
        name: format!("{name}, {spent} {unit}"),
        share: accuracy / 100.0,
        interval: wilson(
            (accuracy / 100.0 * test_rows as f64).round() as usize,
            test_rows,
        ),
    };
    let note =
        format!("Accuracy on {test_rows} test rows whose class no party has, with 95% intervals.");
    Section::new(
        heading,
        [
            Block::Bars(Bars(results.iter().rev().map(bar).collect())),
            Block::Text(note),
        ],
    )
}
