//! The report of a lesson.

use trainer::{Outcome, Round, Summary};

use crate::blocks::{Cell, Chart, Grid, Point, Regions, Series};
use crate::{Block, Page, Section, percent};

/// The examples shown as they were sent.
const EXAMPLES_SHOWN: usize = 10;
const COLUMNS_SHOWN: usize = 7;

pub fn page(outcome: &Outcome, teacher: &str, trainee: &str) -> Page {
    let summary = &outcome.summary;
    let sections = [
        Some(progress(summary)),
        regions(outcome),
        Some(sent(outcome, teacher, trainee)),
    ];
    Page {
        title: format!("Teaching “{}”", summary.target),
        answer: [
            summary.conclusion(),
            "That is agreement, not accuracy: where the teacher is wrong, the trainee learns the same mistake.".to_owned(),
        ].into_iter().chain(summary.blank_columns()).collect(),
        sections: sections.into_iter().flatten().collect(),
    }
}

pub fn progress(summary: &Summary) -> Section {
    let point = |round: &Round| Point {
        count: round.examples,
        share: round.agreement(),
        spread: 0.0,
    };
    let chart = Chart {
        across: "Labelled examples sent".to_owned(),
        up: "Agreement with the teacher".to_owned(),
        series: vec![Series {
            name: "on each round's questions".to_owned(),
            points: summary.rounds.iter().map(point).collect(),
        }],
        levels: vec![("in the closing exam".to_owned(), summary.agreement)],
    };
    let row = |round: &Round| {
        let counts = [
            round.number,
            round.examples,
            round.questions,
            round.mistakes,
        ]
        .map(Cell::figure);
        counts
            .into_iter()
            .chain([Cell::figure(percent(round.agreement()))])
            .collect()
    };
    let grid = Grid::new(
        [
            "Round",
            "Examples so far",
            "Questions",
            "Mistakes",
            "Agreement",
        ],
        summary.rounds.iter().map(row),
    );
    let caution = if summary.exam_is_fresh {
        "A round's questions also guide the choice of examples, so only the closing exam is a fair measure."
    } else {
        "The lesson used nearly every possible row, so none of these figures is on unseen ones."
    };
    Section::new(
        "Agreement against examples",
        [Block::Chart(chart), Block::text(caution), Block::Grid(grid)],
    )
}

pub fn regions(outcome: &Outcome) -> Option<Section> {
    let regions = Regions::new(&outcome.map()?, &outcome.examples);
    Some(Section::new(
        "What the trainee learned",
        [Block::Regions(regions)],
    ))
}

fn sent(outcome: &Outcome, teacher: &str, trainee: &str) -> Section {
    let Outcome {
        summary, examples, ..
    } = outcome;
    let origin = summary.privacy().join(" ");
    let row = |name: String, labelled: usize, unlabelled: usize| {
        vec![
            Cell::words(name),
            Cell::figure(labelled),
            Cell::figure(unlabelled),
        ]
    };
    let counts = [
        row(
            format!("Trainee: {trainee}"),
            summary.examples_sent,
            summary.questions,
        ),
        row(format!("Teacher: {teacher}"), 0, summary.teacher_queries),
    ];
    let columns = 0..summary.columns_sent.len().min(COLUMNS_SHOWN);
    let example = |row: usize| {
        let cell = |column| match examples.table().cell(row, column) {
            table::Cell::Number(number) => Cell::figure((number * 1e4).round() / 1e4),
            other => Cell::words(other.to_string()),
        };
        columns
            .clone()
            .map(cell)
            .chain([Cell::words(examples.labels().name(row).unwrap_or_default())])
            .collect()
    };
    let header = summary.columns_sent[columns.clone()]
        .iter()
        .chain([&summary.target]);
    Section::new(
        "What was sent to whom",
        [
            Block::Grid(Grid::new(
                ["To", "Rows with a class", "Rows without"],
                counts,
            )),
            Block::Text(format!(
                "{origin} The columns: {}.",
                summary.columns_sent.join(", ")
            )),
            Block::Subheading("The first examples".to_owned()),
            Block::Grid(Grid::new(
                header,
                (0..examples.rows().min(EXAMPLES_SHOWN)).map(example),
            )),
        ],
    )
}
