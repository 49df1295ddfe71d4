//! The page of a lesson.

use table::Dataset;
use trainer::{Outcome, Round, Summary};

use crate::blocks::{Cell, Chart, Grid, Point, Regions, Series};
use crate::{Block, Page, Section, percent};

/// The examples shown as they were sent.
const EXAMPLES_SHOWN: usize = 10;
const COLUMNS_SHOWN: usize = 7;

/// How well the trainee learned, and what was sent to whom.
pub fn page(outcome: &Outcome, teacher: &str, trainee: &str) -> Page {
    let summary = &outcome.summary;
    let sections = [
        Some(progress(summary)),
        regions(outcome),
        Some(sent(summary, teacher, trainee)),
        Some(first_examples(&outcome.examples)),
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

/// The agreement in each round.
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
        [
            Block::Chart(chart),
            Block::Note(caution.to_owned()),
            Block::Grid(grid),
        ],
    )
}

/// Both parties' classes over the plane, if there are two numeric columns.
pub fn regions(outcome: &Outcome) -> Option<Section> {
    let regions = Regions::new(&outcome.map()?, &outcome.examples);
    Some(Section::new(
        "What the trainee learned",
        [Block::Regions(regions)],
    ))
}

fn sent(summary: &Summary, teacher: &str, trainee: &str) -> Section {
    let counts = format!(
        "Class column: {}. The trainee ({trainee}) got {} labelled examples and {} unlabelled questions in {} rounds.",
        summary.target,
        summary.examples_sent,
        summary.questions,
        summary.rounds.len(),
    );
    let details = format!(
        "The teacher ({teacher}) labelled {} rows. Its rule: {}. The columns: {}.",
        summary.teacher_queries,
        summary.rule,
        summary.columns_sent.join(", ")
    );
    let blocks = [
        Block::Text(counts),
        Block::Text(summary.privacy().join(" ")),
        Block::Note(details),
    ];
    Section::new("What was sent to whom", blocks).in_terminal()
}

fn first_examples(examples: &Dataset) -> Section {
    let table = examples.table();
    let columns = 0..table.schema().len().min(COLUMNS_SHOWN);
    let example = |row: usize| {
        let cell = |column| match table.cell(row, column) {
            table::Cell::Number(number) => Cell::figure(model::wording::significant(number, 6)),
            other => Cell::words(other.to_string()),
        };
        let class = Cell::words(examples.labels().name(row).unwrap_or_default());
        columns.clone().map(cell).chain([class]).collect()
    };
    let names = table.schema().names()[columns.clone()]
        .iter()
        .map(String::as_str);
    let rows = (0..examples.rows().min(EXAMPLES_SHOWN)).map(example);
    let grid = Grid::new(names.chain([examples.target()]), rows);
    Section::new("The first examples", [Block::Grid(grid)])
}
