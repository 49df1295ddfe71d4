//! The demo's report.

use report::blocks::{Bar, Bars};
use report::{Block, Page, Section};
use table::score::wilson;

use super::{CommitteeAct, TeachingAct};

pub fn page(committee: &CommitteeAct, teaching: &TeachingAct) -> Page {
    let probing = &committee.probing.outcome;
    let guided = teaching.lessons.last().map(|lesson| &lesson.outcome);
    let sections = [
        Some(comparison(
            "Learning Car from a committee",
            &committee.results(),
            "queries",
            committee.test_rows,
        )),
        Some(report::model::section(&probing.model)),
        report::committee::behaviour(&probing.summary),
        report::committee::curve(&probing.summary),
        Some(report::committee::sent(&probing.summary)),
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
    Page {
        title: "The Tutelage demo".to_owned(),
        answer: vec![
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
    let note = format!(
        "Accuracy on {test_rows} test rows that no party learned from, with 95% intervals."
    );
    Section::new(
        heading,
        [
            Block::Bars(Bars(results.iter().rev().map(bar).collect())),
            Block::Text(note),
        ],
    )
}
