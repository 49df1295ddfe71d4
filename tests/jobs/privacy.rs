//! What leaves a machine.

use std::collections::HashSet;
use std::fs::read_to_string;

use crate::parties::{Parties, ask, without_classes};
use crate::support::{Proxy, Scratch, Server, data, run};

fn rows(csv: &str) -> Vec<String> {
    csv.lines().skip(1).map(str::to_owned).collect()
}

fn share_sent(file: &str, sent: &HashSet<String>) -> f64 {
    let rows = rows(&without_classes(&read_to_string(file).unwrap()));
    rows.iter().filter(|row| sent.contains(*row)).count() as f64 / rows.len() as f64
}

fn first_round(parties: &Parties, members: &[String], options: &[&str]) -> HashSet<String> {
    let sent = rows(
        &ask(
            &parties.file("poor-agent"),
            members,
            &parties.scratch.path("m.json"),
            &[options, &["--dry-run"]].concat(),
        )
        .ok(),
    );
    let distinct: HashSet<String> = sent.iter().cloned().collect();
    assert!(
        distinct.len() == sent.len() || options.contains(&"paper"),
        "a probe repeats"
    );
    distinct
}

#[test]
fn no_probe_is_an_own_row_though_the_papers_method_sends_them_all() {
    for table in ["soybean.csv", "spambase.csv", "breast-cancer.csv"] {
        let parties = Parties::of(table);
        let (members, own) = (parties.models(1), parties.file("poor-agent"));
        assert_eq!(
            share_sent(&own, &first_round(&parties, &members, &[])),
            0.0,
            "{table}"
        );
        assert_eq!(
            share_sent(
                &own,
                &first_round(&parties, &members, &["--method", "paper"])
            ),
            1.0,
            "{table}"
        );
    }
}

#[test]
fn in_a_small_space_own_rows_go_out_no_more_often_than_others_and_leave_no_gap() {
    let car = Parties::of("car.csv");
    let members = car.models(1);
    let (mut own, mut held_out) = (0.0, 0.0);
    for seed in 0..10 {
        let sent = first_round(
            &car,
            &members,
            &["--queries", "1200", "--seed", &seed.to_string()],
        );
        own += share_sent(&car.file("poor-agent"), &sent);
        held_out += share_sent(&car.file("member-2"), &sent);
    }
    assert!(own <= held_out && own > held_out / 2.0, "{own} {held_out}");
    assert_eq!(first_round(&car, &members, &[]).len(), 1728);
}

#[test]
fn the_trainer_sends_no_own_row_and_no_rare_measurement() {
    let spambase = read_to_string(data("spambase.csv")).unwrap();
    let sent = run(&[
        "trainer",
        "--data",
        &data("spambase.csv"),
        "--examples",
        "17",
        "--dry-run",
    ])
    .ok();
    let own: HashSet<String> = rows(&spambase).into_iter().collect();
    let capital_average = |row: &String| row.split(',').nth(54).unwrap().to_owned();
    assert_eq!(rows(&sent).len(), 12);
    for row in rows(&sent) {
        let sharing = own
            .iter()
            .filter(|own| capital_average(own) == capital_average(&row))
            .count();
        assert!(!own.contains(&row) && !(1..2).contains(&sharing), "{row}");
    }
}

#[test]
fn identifiers_and_withheld_columns_never_reach_the_wire() {
    let car = Parties::of("car.csv");
    let with_addresses = |file: &str| {
        let line = |(row, line): (usize, &str)| {
            if row == 0 {
                format!("email,{line}\n")
            } else {
                format!("driver{row}@example.org,{line}\n")
            }
        };
        std::fs::write(
            file,
            read_to_string(file)
                .unwrap()
                .lines()
                .enumerate()
                .map(line)
                .collect::<String>(),
        )
        .unwrap();
    };
    with_addresses(&car.file("poor-agent"));
    with_addresses(&car.file("member-1"));
    let server = car.serve(1, &["--keep", "email"]);
    for method in ["probe", "paper"] {
        let proxy = Proxy::to(&server.address);
        let summary = car
            .ask(
                &[&proxy.address],
                "m.json",
                &["--method", method, "--send", "safety,persons"],
            )
            .json();
        assert!(summary["set_aside"].to_string().contains("email"));
        let wire = String::from_utf8_lossy(&proxy.sent()).into_owned();
        assert!(
            wire.contains("safety") && !wire.contains("example.org") && !wire.contains("lug_boot")
        );
    }
}

#[test]
fn a_dry_run_sends_no_rows_and_writes_no_model() {
    let car = Parties::of("car.csv");
    let server = car.serve(1, &[]);
    let proxy = Proxy::to(&server.address);
    let summary = car.ask(&[&proxy.address], "m.json", &["--dry-run"]).json();
    assert!(summary["queries"] == 0 && summary["rows"][0]["safety"].is_string());
    assert!(!String::from_utf8_lossy(&proxy.sent()).contains("safety"));
    assert!(!std::fs::exists(car.scratch.path("m.json")).unwrap());

    let scratch = Scratch::new();
    let trainee = Server::start(&["trainee", "--out", &scratch.path("t.json")]);
    let proxy = Proxy::to(&trainee.address);
    run(&[
        "trainer",
        "--data",
        &data("car.csv"),
        "--trainee",
        &proxy.address,
        "--dry-run",
    ])
    .ok();
    assert!(proxy.sent().is_empty());
}
