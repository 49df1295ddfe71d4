//! `check` tells faults apart. Those that need another party's certificates are in tests/outside.

use crate::parts::*;
use crate::support::{Scratch, Server, data, run, unused_address};

#[track_caller]
fn assert_fault(arguments: &[&str], kind: &str, fix: &str) {
    let ended = run(&[&["check", "--json"], arguments].concat());
    ended.fails(1, fix);
    let report: serde_json::Value = serde_json::from_str(&ended.stdout).unwrap();
    assert_eq!(report["fault"], kind, "{report}");
}

#[test]
fn a_missing_name_port_or_file() {
    // A label this long is refused by the resolver before it asks any name server.
    let host = format!("{}.invalid:50051", "x".repeat(64));
    assert_fault(&[&host], "dns", "spelling");
    assert_fault(&[&unused_address()], "port", "--listen");
    assert_fault(&["no-such-model.json"], "file", "no-such-model.json");
}

#[test]
fn each_way_for_tls_to_fail() {
    let (ca, other_ca) = (Ca::new(), Ca::new());
    let (plain, secure) = (car_member(&[]), car_member(&["--tls", &ca.issue("member")]));
    let misnamed = car_member(&["--tls", &ca.issue_for("misnamed", "member.example.org")]);
    let (ours, foreign, trusted) = (ca.issue("us"), other_ca.issue("us"), ca.0.path("ca/ca.crt"));
    let (address, plain_as_https) = (&secure.address, format!("https://{}", plain.address));

    assert_fault(
        &[address.trim_start_matches("https://")],
        "tls",
        "expects TLS",
    );
    assert_fault(
        &[&plain_as_https, "--tls", &ours],
        "tls",
        "without https://",
    );
    assert_fault(
        &[address, "--tls", &foreign],
        "tls",
        "not from a CA that we trust",
    );
    assert_fault(
        &[address, "--tls-ca", &trusted],
        "tls",
        "needs a TLS client certificate",
    );
    assert_fault(
        &[address, "--tls", &foreign, "--tls-ca", &trusted],
        "tls",
        "refused our",
    );
    assert_fault(
        &[&misnamed.address, "--tls", &ours],
        "tls",
        "--host 127.0.0.1",
    );
    run(&["check", address, "--tls", &ours]).ok();
    secure.wait_for_log("refused a connection");
}

#[test]
fn permission_comes_before_budget() {
    let (ca, scratch) = (Ca::new(), Scratch::new());
    let (list, state) = (scratch.write("allow.txt", "north"), scratch.path("state"));
    let tls = ca.issue("member");
    let server = car_member(&[
        "--tls", &tls, "--allow", &list, "--budget", "0", "--state", &state,
    ]);
    assert_fault(
        &[&server.address, "--tls", &ca.issue("south")],
        "permission",
        "access list",
    );
    assert_fault(
        &[&server.address, "--tls", &ca.issue("north")],
        "budget",
        "--budget",
    );
}

#[test]
fn a_table_that_does_not_line_up() {
    let (server, scratch) = (car_member(&[]), Scratch::new());
    let car = std::fs::read_to_string(data("car.csv")).unwrap();
    let renamed = scratch.write("renamed.csv", car.replacen("safety", "security", 1));
    let other_classes = scratch.write("classes.csv", car.replace("acc", "a").replace("good", "g"));
    assert_fault(&[&server.address, "--data", &renamed], "schema", "safety");
    assert_fault(
        &[&server.address, "--data", &other_classes],
        "schema",
        "unacc",
    );
    run(&[
        "check",
        &server.address,
        "--data",
        &renamed,
        "--rename",
        "security=safety",
    ])
    .ok();
}

#[test]
fn a_trainee_without_a_model_is_healthy() {
    let scratch = Scratch::new();
    let server = Server::start(&["trainee", "--out", &scratch.path("model.json")]);
    assert!(
        run(&["check", &server.address])
            .ok()
            .contains("awaits a lesson")
    );
}
