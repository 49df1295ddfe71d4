//! A poor agent's summary, for the terminal.

use poor_agent::{Behaviour, MemberSummary, Summary};
use report::percent;

use crate::terminal::grid;

/// Members side by side in one table.
const MEMBERS_ABREAST: usize = 5;

pub fn behaviour_tables(summary: &Summary) -> String {
    let judged: Vec<(&MemberSummary, &Behaviour)> = summary
        .members
        .iter()
        .filter_map(|member| Some((member, member.behaviour.as_ref()?)))
        .collect();
    if judged.is_empty() {
        return String::new();
    }
    let table = |members: &[(&MemberSummary, &Behaviour)]| {
        let row =
            |name: &str, cell: &dyn Fn(&MemberSummary, &Behaviour) -> String| -> Vec<String> {
                std::iter::once(name.to_owned())
                    .chain(members.iter().map(|(member, table)| cell(member, table)))
                    .collect()
            };
        let of_class = |(class, first): (usize, &poor_agent::ClassBehaviour)| {
            row(&first.class, &|_, table| {
                let row = &table.0[class];
                format!(
                    "{}/{} ({:.2})",
                    row.correct,
                    row.correct + row.incorrect,
                    row.confidence
                )
            })
        };
        let mut rows: Vec<Vec<String>> = members[0].1.0.iter().enumerate().map(of_class).collect();
        rows.push(row("accuracy", &|_, table| percent(table.accuracy())));
        if members[0].0.weight.is_some() {
            rows.push(row("share of the vote", &|member, _| {
                member.weight.map(percent).unwrap_or_default()
            }));
        }
        grid(row(&summary.target, &|member, _| member.name.clone()), rows)
    };
    let tables: Vec<String> = judged.chunks(MEMBERS_ABREAST).map(table).collect();
    format!(
        "Behaviour tables: own cases solved in each class, and (confidence when the member names it)\n{}\n\n",
        tables.join("\n\n")
    )
}

pub fn summary(summary: &Summary) -> String {
    let answering = summary
        .members
        .iter()
        .filter(|member| member.fault.is_none())
        .count();
    let mut text = behaviour_tables(summary);
    for member in &summary.members {
        if let Some(fault) = &member.fault {
            text += &format!("Left out {}: {fault}\n", member.name);
        }
    }
    let what = if summary.sent_own_rows {
        "of your real rows, as the paper's method does"
    } else {
        "synthetic rows"
    };
    text + &format!(
        "Class column: {}. {answering} of {} members answered, and each was sent up to {} {what}.\n{}",
        summary.target,
        summary.members.len(),
        summary.queries,
        summary.conclusion()
    )
}

pub fn model(summary: &Summary) -> String {
    match (summary.model, summary.rules) {
        ("tree", Some(1)) => "a tree of one rule".to_owned(),
        ("tree", Some(rules)) => format!("a tree of {rules} rules"),
        ("scorecard", Some(lines)) => format!("a scorecard of {lines} lines"),
        ("boosted", _) => "boosted trees".to_owned(),
        (_, Some(rules)) => format!("voting theories with {rules} rules"),
        (kind, None) => format!("a {kind}"),
    }
}
