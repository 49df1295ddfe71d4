//! Tables that meet by name, with all their traps.

use std::fs::read_to_string;

use serde_json::json;

use crate::parties::{Parties, ask};
use crate::support::{data, fit, run};

/// Car's parties, with the poor agent's rows rewritten.
fn with_own_rows(rewrite: impl Fn(&str) -> Option<String>) -> Parties {
    let car = Parties::of("car.csv");
    let rows: Vec<String> = read_to_string(car.file("poor-agent"))
        .unwrap()
        .lines()
        .filter_map(rewrite)
        .collect();
    std::fs::write(car.file("poor-agent"), rows.join("\n")).unwrap();
    car
}

#[test]
fn a_column_that_only_looks_numeric_learns_the_members_categories() {
    let car = with_own_rows(|line| (!line.contains("5more")).then(|| line.replace(",2,", ",2.0,")));
    let server = car.serve(1, &[]);
    let summary = car.ask(&[&server.address], "m.json", &[]).json();
    assert_eq!(
        summary["members"][0]["line_up"]["columns_of_another_kind"],
        json!(["doors"])
    );
    assert!(car.scratch.read("m.json").contains("5more"));
    assert!(car.accuracy("m.json") > 0.8);
}

#[test]
fn a_member_that_saw_only_numbers_is_still_asked_about_every_row() {
    let car = Parties::of("car.csv");
    let rows = read_to_string(car.file("member-1")).unwrap();
    std::fs::write(
        car.file("member-1"),
        rows.lines()
            .filter(|line| !line.contains("5more"))
            .collect::<Vec<_>>()
            .join("\n"),
    )
    .unwrap();
    let server = car.serve(1, &[]);
    let summary = car
        .ask(&[&server.address], "m.json", &["--method", "paper"])
        .json();
    assert!(summary["members"][0]["fault"].is_null() && summary["queries"] == 50);
}

#[test]
fn case_spaces_and_column_order_change_no_answer() {
    let shouted = with_own_rows(|line| {
        let mut cells: Vec<String> = line
            .split(',')
            .map(|cell| format!(" {}", cell.to_uppercase()))
            .collect();
        cells.swap(0, 4);
        Some(cells.join(","))
    });
    let plain = Parties::of("car.csv");
    let behaviour = |car: &Parties| {
        let server = car.serve(1, &[]);
        car.ask(&[&server.address], "m.json", &["--method", "paper"])
            .json()["members"][0]["behaviour"]
            .to_string()
            .to_lowercase()
    };
    assert_eq!(behaviour(&shouted), behaviour(&plain));
}

#[test]
fn a_class_and_a_category_that_the_agent_never_saw_are_learned() {
    let car = with_own_rows(|line| {
        (!line.ends_with("vgood") && !line.starts_with("low")).then(|| line.to_owned())
    });
    let summary = car.ask(&car.models(5), "m.json", &[]).json();
    let line_up = &summary["members"][0]["line_up"];
    assert!(
        line_up["classes_only_theirs"]
            .as_array()
            .unwrap()
            .contains(&json!("vgood"))
    );
    assert!(
        line_up["categories_only_theirs"]
            .as_array()
            .unwrap()
            .contains(&json!("buying = low"))
    );
    assert!(
        run(&["predict", &car.scratch.path("m.json"), &data("car.csv")])
            .ok()
            .contains(",vgood,vgood")
    );
}

#[test]
fn missing_and_extra_columns_are_named_before_the_first_query() {
    let car = with_own_rows(|line| Some(line.replacen("lug_boot", "boot", 1)));
    let server = car.serve(1, &[]);
    let stderr = car.ask(&[&server.address], "m.json", &[]).stderr;
    assert_eq!(stderr.matches("Learning from").count(), 1, "{stderr}");
    let before_asking = stderr.split("Round 1").next().unwrap();
    assert!(
        before_asking.contains("columns that it lacks: boot"),
        "{stderr}"
    );
    assert!(
        before_asking.contains("columns that you lack: lug_boot"),
        "{stderr}"
    );
}

#[test]
fn with_no_column_or_no_class_in_common_the_run_stops() {
    let car = Parties::of("car.csv");
    let stranger = fit(
        &car.scratch,
        &data("breast-cancer.csv"),
        "c45",
        "stranger.json",
    );
    car.ask(&[stranger], "m.json", &[])
        .fails(1, "no column in common");
    let other_classes = car.scratch.write(
        "own.csv",
        "buying,safety,class\nlow,high,yes\nhigh,low,no\nlow,low,no\n",
    );
    ask(
        &other_classes,
        &car.models(1),
        &car.scratch.path("m.json"),
        &[],
    )
    .fails(1, "no class in common");
}
