//! The page of a poor agent's run.

use ::model::wording::count;
use poor_agent::{
    Behaviour, ClassBehaviour, CurvePoint, Estimate, MemberSummary, Outcome, Summary,
};
use table::matching::abridged;

use crate::blocks::{Bar, Bars, Cell, Chart, Grid, Point, Series};
use crate::{Block, Page, Section, model, percent, performance};

/// Members side by side in one heat map.
const MEMBERS_ABREAST: usize = 5;

/// What was gained, how the model does, the model itself, the members, and what they were sent.
pub fn page(outcome: &Outcome) -> Page {
    let Outcome { summary, model } = outcome;
    let held_out = summary.held_out.as_ref().map(|cases| {
        let positive = model.positive_class().map(|class| &model.classes()[class]);
        let positive = positive.and_then(|name| cases.truth.classes.find(name));
        performance::section(
            &cases.truth,
            &cases.answers,
            &cases.probabilities,
            positive.map(|class| class as usize),
        )
    });
    // The behaviour tables are what the paper's method is about.
    let is_paper = summary.method == "paper";
    let behaviour = behaviour(summary).map(|section| {
        if is_paper {
            section.in_terminal()
        } else {
            section
        }
    });
    let sections = [
        gain(summary),
        held_out,
        Some(model::section(model)),
        members(summary),
        behaviour,
        curve(summary),
        Some(sent(summary)),
        label_next(summary),
        Some(fingerprints(outcome)),
    ];
    let rule = model.rule_in_words();
    Page {
        title: format!("Learning “{}” from a committee", summary.target),
        answer: [summary.conclusion()]
            .into_iter()
            .chain(rule)
            .chain(warnings(summary))
            .collect(),
        sections: sections.into_iter().flatten().collect(),
    }
}

/// Such as `a scorecard of 8 lines`.
pub fn model_in_words(summary: &Summary) -> String {
    match (summary.model, summary.rules) {
        ("tree", Some(rules)) => format!("a tree of {}", count(rules, "rule", "rules")),
        ("scorecard", Some(lines)) => format!("a scorecard of {}", count(lines, "line", "lines")),
        (_, Some(rules)) => format!("voting theories with {}", count(rules, "rule", "rules")),
        (_, None) => "boosted trees".to_owned(),
    }
}

fn warnings(summary: &Summary) -> Vec<String> {
    let mut warnings = Vec::new();
    for MemberSummary {
        name,
        fault,
        no_better_than_chance,
        ..
    } in &summary.members
    {
        warnings.extend(
            fault
                .as_ref()
                .map(|fault| format!("Left out {name}: {fault}")),
        );
        warnings.extend(no_better_than_chance.then(|| {
            format!("{name} fits your cases no better than chance. Other units or swapped classes are likely causes.")
        }));
    }
    if !summary.class_columns.is_empty() {
        let columns = summary.class_columns.join(", ");
        warnings.push(format!("These columns only repeat the members' answers, so the model leaves them out: {columns}."));
    }
    warnings
}

fn gain(summary: &Summary) -> Option<Section> {
    let names = ["With the committee", "Learning alone", "Commonest class"];
    let estimates = [summary.asking?, summary.alone?, summary.commonest?];
    let row = |name: &str, figure: fn(&Estimate) -> Option<String>| {
        let figures = estimates
            .iter()
            .map(|estimate| figure(estimate).map(Cell::figure));
        [Some(Cell::words(name))]
            .into_iter()
            .chain(figures)
            .collect::<Option<Vec<_>>>()
    };
    let rows = [
        row("AUC", |it| Some(format!("{:.2}", it.auc?))),
        row("Brier score (lower is better)", |it| {
            Some(format!("{:.3}", it.brier))
        }),
        row("Balanced accuracy", |it| {
            Some(percent(it.balanced_accuracy))
        }),
        row("Accuracy", |it| Some(percent(it.accuracy))),
    ];
    let cases = summary
        .held_out
        .as_ref()
        .map_or(summary.own_rows, |cases| cases.truth.codes.len());
    let title = format!("On {cases} of your cases");
    let grid = Grid::new(
        [title.as_str()].into_iter().chain(names),
        rows.into_iter().flatten(),
    );
    let mut method = "Each case was predicted by a model that had not learned from its class, and that was \
                      chosen without it. The saved model was then made in the same way from all your cases."
        .to_owned();
    if summary.asked_in_full {
        method += " The members were asked about every row that the columns allow, so no row is new to them.";
    }
    let mut blocks = vec![Block::Grid(grid), Block::Note(method)];
    // With two classes, one of which may be rare, accuracy says too little to be drawn.
    if estimates[0].auc.is_none() {
        let bar = |(name, estimate): (&str, Estimate)| Bar {
            name: name.to_owned(),
            share: estimate.accuracy,
            interval: estimate.interval,
        };
        blocks.push(Block::Subheading(
            "Estimated accuracy, with 95% intervals".to_owned(),
        ));
        blocks.push(Block::Bars(Bars(
            names.into_iter().zip(estimates).map(bar).collect(),
        )));
    }
    Some(Section::new("What you gain", blocks).in_terminal())
}

fn members(summary: &Summary) -> Option<Section> {
    summary.members.first()?;
    let optional = |share: Option<f64>| Cell::figure(share.map_or("–".to_owned(), percent));
    let row = |member: &MemberSummary| {
        vec![
            Cell::words(&member.name),
            Cell::figure(member.queries),
            optional(member.behaviour.as_ref().map(Behaviour::accuracy)),
            optional(member.weight),
        ]
    };
    let header = [
        "Member",
        "Rows sent",
        "Accuracy on your cases",
        "Share of the vote",
    ];
    let grid = Grid::new(header, summary.members.iter().map(row));
    Some(Section::new("The members", [Block::Grid(grid)]).in_terminal())
}

/// How each member fares on the own cases, class by class.
pub fn behaviour(summary: &Summary) -> Option<Section> {
    let judged = summary.members.iter();
    let judged: Vec<_> = judged
        .filter_map(|member| Some((&member.name, member.behaviour.as_ref()?)))
        .collect();
    let classes = &judged.first()?.1.0;
    let whose = match summary.method {
        "paper" => "The member itself answered",
        _ => "A model of the member's answers stood in for it",
    };
    let mut blocks = vec![
        Block::text(
            "Behaviour tables: how often a member is right when it names a class, and your cases of that class that it solved.",
        ),
        Block::Note(format!("{whose} on your cases.")),
    ];
    let cell = |row: &ClassBehaviour| {
        let confidence = if row.proposed == 0 {
            "–".to_owned()
        } else {
            format!("{:.2}", row.confidence)
        };
        let solved = format!("{}/{}", row.correct, row.correct + row.incorrect);
        Cell::figure(confidence)
            .with_detail(solved)
            .shaded(row.confidence)
    };
    for members in judged.chunks(MEMBERS_ABREAST) {
        let row = |(class, first): (usize, &ClassBehaviour)| {
            let cells = members.iter().map(|(_, table)| cell(&table.0[class]));
            [Cell::words(&first.class)]
                .into_iter()
                .chain(cells)
                .collect()
        };
        let header = [&summary.target]
            .into_iter()
            .chain(members.iter().map(|(name, _)| *name));
        blocks.push(Block::Grid(Grid::new(
            header,
            classes.iter().enumerate().map(row),
        )));
    }
    Some(Section::new("How each member behaves", blocks))
}

/// What fewer queries would have given, if the run measured that.
pub fn curve(summary: &Summary) -> Option<Section> {
    summary.curve.first()?;
    let point = |point: &CurvePoint| Point {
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
    Some(Section::new(
        format!("{measure} against queries"),
        [Block::Chart(chart)],
    ))
}

/// What left this machine, and what that gives away.
pub fn sent(summary: &Summary) -> Section {
    let what = match (summary.sent_own_rows, summary.method) {
        (true, "paper") => "of your real rows, as the paper's method does",
        (true, _) => "rows, your real rows among them, as you chose",
        (false, _) => "synthetic rows",
    };
    let answering = summary
        .members
        .iter()
        .filter(|member| member.fault.is_none());
    let mut blocks = vec![Block::Text(format!(
        "Class column: {}. {} of {} members answered, and each was sent up to {} {what}. No row carried its class.",
        summary.target,
        answering.count(),
        summary.members.len(),
        summary.queries,
    ))];
    if let Some(disclosure) = &summary.disclosure {
        blocks.push(Block::Text(disclosure.sentence()));
        blocks.push(Block::Note("That is a test, and not a proof.".to_owned()));
    }
    let alike = summary
        .members
        .chunk_by(|a, b| a.comparison == b.comparison);
    for members in alike.filter(|members| members.iter().any(|member| member.queries > 0)) {
        let names = Vec::from_iter(members.iter().map(|member| member.name.as_str())).join(", ");
        let comparison = &members[0].comparison;
        // A category that only the own table has may be one person's, so it is only counted.
        let difference =
            |(what, names): (&str, &[String])| match names == comparison.categories_only_ours {
                true => format!("; {what}: {}", names.len()),
                false => format!("; {what}: {}", abridged(names)),
            };
        let differences: String = comparison
            .differences()
            .into_iter()
            .map(difference)
            .collect();
        blocks.push(Block::Note(format!(
            "To {names}: {}{differences}.",
            comparison.columns_sent.join(", ")
        )));
    }
    Section::new("What was sent to whom", blocks).in_terminal()
}

fn fingerprints(Outcome { summary, model }: &Outcome) -> Section {
    let row = |name: &str, fingerprint: &str| vec![Cell::words(name), Cell::code(fingerprint)];
    let members = summary
        .members
        .iter()
        .map(|member| row(&member.name, &member.fingerprint));
    let rows = members.chain([row("The model made here", &model.fingerprint())]);
    Section::new(
        "Fingerprints",
        [Block::Grid(Grid::new(["Model", "Fingerprint"], rows))],
    )
}

fn label_next(summary: &Summary) -> Option<Section> {
    summary.label_next.first()?;
    let rows = Vec::from_iter(summary.label_next.iter().map(usize::to_string)).join(", ");
    let text =
        format!("The rows most worth labelling next, best first and counted from 1: {rows}.");
    Some(Section::new("What to label next", [Block::Text(text)]).in_terminal())
}
