//! The report of a poor agent's run.

use poor_agent::{MemberSummary, Outcome, Summary};

use crate::blocks::{Bar, Bars, Cell, Chart, Grid, Point, Series};
use crate::{Block, Page, Section, model, percent};

/// Members side by side in one heat map.
const MEMBERS_ABREAST: usize = 6;

pub fn page(outcome: &Outcome) -> Page {
    let Outcome { summary, model } = outcome;
    let mut answer = vec![summary.conclusion()];
    let lost: Vec<&str> = summary
        .members
        .iter()
        .filter(|member| member.fault.is_some())
        .map(|member| member.name.as_str())
        .collect();
    if !lost.is_empty() {
        answer.push(format!("Left out after a fault: {}.", lost.join(", ")));
    }
    let sections = [
        estimates(summary),
        Some(model::section(model)),
        behaviour(summary),
        curve(summary),
        Some(sent(summary)),
    ];
    Page {
        title: format!("Learning “{}” from a committee", summary.target),
        answer,
        sections: sections.into_iter().flatten().collect(),
    }
}

fn estimates(summary: &Summary) -> Option<Section> {
    let alone = summary.alone?;
    let bars = Bars(vec![
        Bar {
            name: "This run".to_owned(),
            share: summary.estimated_accuracy?,
            interval: summary.interval?,
        },
        Bar {
            name: "Learning alone".to_owned(),
            share: alone.accuracy,
            interval: alone.interval,
        },
    ]);
    let method = format!(
        "Each of your {} cases was predicted by a model that had not learned from it, and that was chosen without it. The black lines are 95% intervals; more cases would narrow them.",
        summary.own_rows
    );
    Some(Section::new(
        "Estimated accuracy",
        [Block::Bars(bars), Block::Text(method)],
    ))
}

pub fn behaviour(summary: &Summary) -> Option<Section> {
    let judged: Vec<_> = summary
        .members
        .iter()
        .filter_map(|member| Some((member, member.behaviour.as_ref()?)))
        .collect();
    let classes = &judged.first()?.1.0;
    let whose = if summary.sent_own_rows {
        "The member itself answered"
    } else {
        "A theory learned from the member's answers to the probes stood in for it"
    };
    let mut blocks = vec![Block::Text(format!(
        "Each cell gives the confidence in a member for a class: how often it was right when it named that class. The small figures are your cases of that class that it solved. {whose} on your cases."
    ))];
    for members in judged.chunks(MEMBERS_ABREAST) {
        let row = |name: &str,
                   cell: &dyn Fn(&MemberSummary, &poor_agent::Behaviour) -> Cell|
         -> Vec<Cell> {
            std::iter::once(Cell::words(name))
                .chain(members.iter().map(|(member, table)| cell(member, table)))
                .collect()
        };
        let of_class = |(class, first): (usize, &poor_agent::ClassBehaviour)| {
            row(&first.class, &|_, table| {
                let row = &table.0[class];
                let confidence = if row.proposed == 0 {
                    "–".to_owned()
                } else {
                    format!("{:.2}", row.confidence)
                };
                Cell::figure(confidence)
                    .with_detail(format!("{}/{}", row.correct, row.correct + row.incorrect))
                    .shaded(row.confidence)
            })
        };
        let mut rows: Vec<Vec<Cell>> = classes.iter().enumerate().map(of_class).collect();
        rows.push(row("Accuracy on your cases", &|_, table| {
            Cell::figure(percent(table.accuracy()))
        }));
        if members.iter().any(|(member, _)| member.weight.is_some()) {
            rows.push(row("Share of the vote", &|member, _| {
                Cell::figure(member.weight.map(percent).unwrap_or_default())
            }));
        }
        let header =
            std::iter::once("Class").chain(members.iter().map(|(member, _)| member.name.as_str()));
        blocks.push(Block::Grid(Grid::new(header, rows)));
    }
    let shares = judged.iter().filter_map(|(member, _)| member.weight);
    if let Some(members) = shares.reduce(|sum, share| sum + share) {
        blocks.push(Block::Text(format!(
            "A model of your own cases holds the other {} of the vote.",
            percent(1.0 - members)
        )));
    }
    Some(Section::new("How each member behaves", blocks))
}

pub fn curve(summary: &Summary) -> Option<Section> {
    let point = |point: &poor_agent::CurvePoint| Point {
        count: point.queries,
        share: point.score,
        spread: 0.0,
    };
    let measure = if summary.agreement.is_some() {
        "Agreement"
    } else {
        "Estimated accuracy"
    };
    let chart = Chart {
        across: "Queries to each member".to_owned(),
        up: measure.to_owned(),
        series: vec![Series {
            name: "with the committee".to_owned(),
            points: summary.curve.iter().map(point).collect(),
        }],
        levels: Vec::from_iter(
            summary
                .alone
                .map(|alone| ("learning alone".to_owned(), alone.accuracy)),
        ),
    };
    (!summary.curve.is_empty())
        .then(|| Section::new(format!("{measure} against queries"), [Block::Chart(chart)]))
}

pub fn sent(summary: &Summary) -> Section {
    let what = if summary.sent_own_rows {
        "Your real rows were sent, without their classes, as the paper's method does."
    } else {
        "Members were sent synthetic rows without classes, which were mixed from your rows and resemble them, or else every possible row."
    };
    let row = |member: &MemberSummary| {
        let differences = member
            .comparison
            .differences()
            .into_iter()
            .map(|(what, names)| format!("{what}: {}", table::matching::abridged(names)));
        let remarks: Vec<String> = member
            .fault
            .iter()
            .map(|fault| format!("left out: {fault}"))
            .chain(differences)
            .collect();
        let repeats_first = !std::ptr::eq(member, &summary.members[0])
            && member.queries > 0
            && member.comparison.columns_sent == summary.members[0].comparison.columns_sent;
        let columns = if repeats_first {
            "as for the first member".to_owned()
        } else {
            member.comparison.columns_sent.join(", ")
        };
        vec![
            Cell::words(&member.name),
            Cell::figure(member.queries),
            Cell::words(columns),
            Cell::words("").with_detail(remarks.join("; ")),
        ]
    };
    let grid = Grid::new(
        ["Member", "Rows", "Columns", "Remarks"],
        summary.members.iter().map(row),
    );
    let dry_run = "The same command with --dry-run prints the first round's rows.";
    Section::new(
        "What was sent to whom",
        [Block::Text(format!("{what} {dry_run}")), Block::Grid(grid)],
    )
}
