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
        "Behaviour tables",
        "== member 5 ==",
        "the paper's method",
        "probing",
        "guided teaching",
    ] {
        assert!(stdout.contains(words), "{words}");
    }
    assert!(
        stderr.contains("Round 2") && scratch.read("tutelage-demo/report.html").contains("<svg")
    );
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
        let lines = BufReader::new(demo.stderr.take().unwrap()).lines().take(3);
        let servers: Vec<String> = lines
            .map(|line| line.unwrap().rsplit(' ').next().unwrap().to_owned())
            .collect();
        kill_process(Pid::from_child(&demo), signal).unwrap();
        assert!(
            !demo.wait().unwrap().success()
                && servers
                    .iter()
                    .all(|server| server.starts_with("127.0.0.1:"))
        );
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
