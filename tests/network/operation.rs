//! Starting, watching and stopping a server.

use proto::v1::DescribeRequest;
use rustix::process::Signal;
use source::Labelling;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::parts::*;
use crate::support::{Server, data, run, tutelage, unused_address};

#[tokio::test(flavor = "multi_thread")]
async fn a_signal_stops_a_server_cleanly_even_with_a_stream_open() {
    let mut idle = car_member(&[]);
    assert_eq!(idle.stop(Signal::INT), Some(0));

    let mut watched = car_member(&[]);
    let mut health = HealthClient::new(channel(&watched));
    let _endless = health.watch(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(watched.stop(Signal::TERM), Some(0));
}

#[test]
fn a_server_can_be_tied_to_its_parent() {
    let mut server = car_member(&[]);
    server.close_stdin();
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let (server, car) = (car_member(&[]), data("car.csv"));
    run(&["agent-server", "--data", &car, "--listen", &server.address]).fails(1, "in use");
    run(&["agent-server", "--data", "absent.csv"]).fails(1, "absent.csv");
    run(&["agent-server", "--data", &car, "--budget", "5"]).fails(2, "--state");
    run(&["agent-server"]).fails(2, "--data");
}

#[test]
fn every_option_of_a_server_can_come_from_the_environment() {
    for command in ["agent-server", "trainee"] {
        let help = run(&[command, "--help"]).ok();
        let options = help.lines().filter(|line| line.starts_with("      --"));
        for option in options.filter_map(|line| line.split_whitespace().next()) {
            let variable = option[2..].to_uppercase().replace('-', "_");
            assert!(help.contains(&format!("TUTELAGE_{variable}=")), "{option}");
        }
    }
    let server = Server::spawn(tutelage(&["agent-server"]).envs([
        ("TUTELAGE_DATA", data("car.csv").as_str()),
        ("TUTELAGE_LEARNER", "lid"),
        ("TUTELAGE_LISTEN", "127.0.0.1:0"),
        ("TUTELAGE_INSECURE_DIAL", "0"),
        ("TUTELAGE_LOG_FORMAT", "json"),
    ]));
    server.wait_for_log(r#""message":"ready""#);
    for line in server.logs().lines() {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        assert!(entry["level"].is_string() && entry["timestamp"].is_string());
    }
}

#[tokio::test]
async fn the_admin_port_has_health_and_metrics_and_no_model() {
    let ca = Ca::new();
    let mut server = car_member(&[
        "--tls",
        &ca.issue("member"),
        "--admin-listen",
        "127.0.0.1:0",
    ]);
    let member = open(&server.address, &ca.dial_as("north")).await;
    member
        .classify(&car().table().slice(0..7), Labelling::Usual)
        .await
        .unwrap();
    let metrics = get(&server, "/metrics");
    for line in [
        "tutelage_calls_total{method=\"ClassifyBatch\",outcome=\"OK\"} 1\n",
        "tutelage_rows_total 7\n",
        "tutelage_connections 1\n",
    ] {
        assert!(metrics.contains(line), "{metrics}");
    }
    assert!(!metrics.contains("north"));
    assert!(get(&server, "/readyz").starts_with("HTTP/1.1 200"));

    server.address = server.admin_address.clone().unwrap();
    run(&["check", "--health", &server.address]).ok();
    let refusal = bare_client(&server).describe(DescribeRequest {}).await;
    assert_eq!(refusal.unwrap_err().code(), Code::Unimplemented);
}

#[test]
fn a_server_is_alive_but_not_ready_until_it_has_a_model() {
    let late = unused_address();
    let options = [
        "agent-server",
        "--model",
        &late,
        "--wait",
        "60",
        "--admin-listen",
        "127.0.0.1:0",
    ];
    let front = Server::start(&options);
    assert!(get(&front, "/healthz").starts_with("HTTP/1.1 200"));
    assert!(get(&front, "/readyz").starts_with("HTTP/1.1 503"));
    run(&["check", "--health", &front.address]).fails(1, "not serving");
    run(&["check", &front.address]).fails(1, "still fitting");
    let _back = car_member_on(&late, &[]);
    run(&["check", &front.address, "--wait", "60"]).ok();
}
