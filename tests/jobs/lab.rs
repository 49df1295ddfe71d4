//! The demo and the experiments.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::parties::number;
use crate::support::{Scratch, data, eventually, run, tutelage};

fn measures(study: &Value) -> impl Iterator<Item = &Value> {
    study["parts"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|part| part["measures"].as_array().unwrap())
}

#[test]
fn the_demo_runs_anywhere_and_shows_both_jobs() {
    let scratch = Scratch::new();
    let output = tutelage(&["demo"])
        .current_dir(scratch.path(""))
        .env("TUTELAGE_BUDGET", "1")
        .output()
        .unwrap();
    let (stdout, stderr) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    assert!(output.status.success(), "{stderr}");
    for words in [
        "A lender",
        "AUC",
        "the paper's method",
        "probing",
        "guided teaching",
    ] {
        assert!(stdout.contains(words), "{words}");
    }
    assert!(
        stdout.lines().count() + stderr.lines().count() <= 80,
        "{stdout}"
    );
    let theories = scratch.read("tutelage-demo/committee-paper.txt");
    assert!(theories.contains("Behaviour tables") && theories.contains("member 5"));
    assert!(scratch.read("tutelage-demo/report.html").contains("<svg"));
}

#[test]
fn an_interrupted_demo_leaves_no_server_behind() {
    for signal in [Signal::INT, Signal::KILL] {
        let scratch = Scratch::new();
        let mut demo = tutelage(&["demo", "--out", &scratch.path("out")])
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(demo.stderr.take().unwrap()).lines();
        let first = lines.next().unwrap().unwrap();
        let words = first.split(' ').map(str::to_owned);
        let servers: Vec<String> = words
            .filter(|word| word.starts_with("127.0.0.1:"))
            .collect();
        kill_process(Pid::from_child(&demo), signal).unwrap();
        demo.wait().unwrap();
        assert_eq!(servers.len(), 5, "{first}");
        eventually("the servers have gone", || {
            servers
                .iter()
                .all(|server| TcpStream::connect(server).is_err())
        });
    }
}

#[test]
fn table_1_comes_out_within_five_points() {
    let study = run(&["experiment", "committee", "--probe-splits", "0", "--json"]).json();
    let figures = measures(&study).flat_map(|measure| measure["figures"].as_array().unwrap());
    let gaps: Vec<f64> = figures
        .filter_map(|figure| Some((number(&figure["mean"]) - figure["published"].as_f64()?).abs()))
        .collect();
    assert!(
        gaps.len() == 25 && gaps.iter().all(|&gap| gap < 5.0),
        "{gaps:?}"
    );
}

#[test]
fn both_experiments_take_a_users_table_and_write_a_report() {
    let scratch = Scratch::new();
    let (table, report) = (data("breast-cancer.csv"), scratch.path("report.html"));
    let runs: [(&[&str], &str); 2] = [
        (
            &[
                "committee",
                "--splits",
                "3",
                "--probe-splits",
                "2",
                "--queries",
                "300",
            ],
            "probing",
        ),
        (&["teaching", "--examples", "20"], "guided"),
    ];
    for (arguments, method) in runs {
        let study = run(&[
            &["experiment"],
            arguments,
            &["--data", &table, "--report", &report, "--json"],
        ]
        .concat())
        .json();
        let ours = measures(&study)
            .find(|measure| measure["name"] == method)
            .unwrap();
        assert!(number(&ours["figures"][0]["mean"]) > 85.0, "{ours}");
        assert!(scratch.read("report.html").contains("<polyline"));
    }
    let tiny = scratch.write("tiny.csv", "a,class\n1,x\n2,y\n");
    run(&["experiment", "committee", "--data", &tiny]).fails(1, "too few");
}

#[test]
fn the_sites_take_turns_and_asking_beats_learning_alone() {
    let scratch = Scratch::new();
    let credit = std::fs::read_to_string(data("credit.csv")).unwrap();
    let site = |(row, line): (usize, &str)| match row {
        0 => format!("branch,{line}\n"),
        _ => format!("b{},{line}\n", row % 4),
    };
    let table = scratch.write(
        "sites.csv",
        credit.lines().enumerate().map(site).collect::<String>(),
    );
    let command = [
        "experiment",
        "sites",
        "--data",
        &table,
        "--splits",
        "2",
        "--json",
        "--site",
    ];
    let study = run(&[&command[..], &["branch"]].concat()).json();
    let auc = |name: &str| {
        let measure = measures(&study).find(|measure| measure["name"] == name);
        number(&measure.unwrap()["figures"][0]["mean"])
    };
    assert!(auc("asking") > auc("regression alone") + 2.0, "{study}");
    run(&[&command[..], &["clinic"]].concat()).fails(1, "no column \"clinic\"");
}

#[test]
fn a_site_whose_test_rows_have_one_class_is_left_out_of_the_means() {
    let scratch = Scratch::new();
    let rows = (0..450).map(|row| {
        let (site, age) = (row % 3, row % 50);
        let outcome = if site == 0 || age > 30 { "yes" } else { "no" };
        format!("s{site},{age},{outcome}\n")
    });
    let table = format!("site,age,outcome\n{}", rows.collect::<String>());
    let table = scratch.write("sites.csv", table);
    let command = [
        "experiment",
        "sites",
        "--json",
        "--data",
        &table,
        "--splits",
    ];
    let study = run(&[&command[..], &["3"]].concat()).json();
    assert!(study.to_string().contains("the 2 splits"), "{study}");
    for figure in measures(&study).flat_map(|measure| measure["figures"].as_array().unwrap()) {
        assert!(figure["mean"].is_f64(), "{study}");
    }
    run(&[&command[..], &["1"]].concat()).fails(1, "more than one class");
}
