//! Refusals at the stated limits, and behaviour under more load than can be served.

use std::time::Duration;

use proto::v1::classify_client::ClassifyClient;
use proto::v1::{DescribeRequest, Rows};
use source::Labelling;
use tokio::task::JoinSet;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::parts::*;
use crate::support::{Proxy, Server, data, eventually};

#[tokio::test]
async fn a_request_past_a_limit_is_refused_with_the_limit() {
    let server = car_member(&[]);
    let absent_columns = |count| Rows {
        count,
        columns: vec![],
    };
    for (request, words) in [
        (batch(absent_columns(10_001), ""), "the limit is 10000"),
        (batch(absent_columns(u32::MAX), ""), "the limit is 10000"),
        (
            batch(absent_columns(1), &"x".repeat(5 << 20)),
            "the limit is 4194304",
        ),
    ] {
        let refusal = bare_client(&server)
            .classify_batch(request)
            .await
            .unwrap_err();
        assert_eq!(refusal.code(), Code::InvalidArgument, "{refusal}");
        assert!(refusal.message().contains(words), "{refusal}");
    }
}

#[tokio::test]
async fn long_categories_are_sent_in_chunks_that_fit() {
    let server = car_member(&[]);
    let long = |row: usize| format!("{row}{}", "x".repeat(100_000));
    let field = table::Field::categorical("safety", (0..100).map(long).collect());
    let (schema, codes) = (table::Schema::new(vec![field]).unwrap(), (0..100).collect());
    let rows = table::Table::new(schema, vec![table::Column::Codes(codes)], 100).unwrap();
    let member = open(&server.address, &Default::default()).await;
    assert_eq!(
        member
            .classify(&rows, Labelling::Usual)
            .await
            .unwrap()
            .codes
            .len(),
        100
    );
}

#[tokio::test]
async fn a_connection_past_the_limit_is_told_so_and_can_still_check_health() {
    let server = car_member(&["--max-connections", "1"]);
    let mut first = bare_client(&server);
    first.describe(DescribeRequest {}).await.unwrap();
    let refusal = bare_client(&server)
        .describe(DescribeRequest {})
        .await
        .unwrap_err();
    assert!(
        refusal.message().contains("too many connections"),
        "{refusal}"
    );
    let mut health = HealthClient::new(channel(&server));
    health.check(HealthCheckRequest::default()).await.unwrap();

    drop(first);
    let member = open(&server.address, &Default::default()).await;
    member.describe().await.unwrap();
}

/// Peak resident memory in MiB.
fn peak_memory(server: &Server) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    line.unwrap()
        .trim_end_matches("kB")
        .trim()
        .parse::<u64>()
        .unwrap()
        / 1024
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_is_shed_in_bounded_memory_while_health_answers() {
    let spam = data("spambase.csv");
    let server = Server::start(&["agent-server", "--data", &spam, "--learner", "ib2"]);
    server.wait_for_log("ready");
    // 2 MiB a call and 400 calls at once: 800 MiB, if the server were to take them all.
    let rows = rows_of(&read(&spam), 0..4600);
    let mut calls = JoinSet::new();
    for _ in 0..40 {
        let client = bare_client(&server);
        for _ in 0..10 {
            let (mut client, rows) = (client.clone(), rows.clone());
            calls.spawn(async move { client.classify_batch(batch(rows, "")).await.map(drop) });
        }
    }
    let mut health = HealthClient::new(channel(&server));
    let (mut answered, mut shed) = (0, 0);
    while let Some(outcome) = calls.join_next().await {
        match outcome.unwrap() {
            Ok(()) => answered += 1,
            Err(status) => {
                assert_eq!(status.code(), Code::Unavailable, "{status}");
                shed += 1;
            }
        }
        if (answered + shed) % 50 == 1 {
            let check = health.check(HealthCheckRequest::default());
            tokio::time::timeout(Duration::from_secs(20), check)
                .await
                .unwrap()
                .unwrap();
        }
    }
    assert!(answered > 0 && shed > 0, "{answered} answered, {shed} shed");
    assert!(peak_memory(&server) < 300, "{} MiB", peak_memory(&server));
}

#[tokio::test]
async fn a_caller_that_hangs_up_midway_is_not_counted_as_malformed() {
    let server = car_member(&["--admin-listen", "127.0.0.1:0"]);
    // The HTTP server may drop a broken call before we see it, so one hang-up is not enough.
    for _ in 0..20 {
        let proxy = Proxy::to(&server.address);
        proxy.cut_off_after(500_000);
        let mut client = ClassifyClient::connect(format!("http://{}", proxy.address))
            .await
            .unwrap();
        let request = batch(Rows::default(), &"x".repeat(2 << 20));
        client.classify_batch(request).await.unwrap_err();
    }
    eventually("a call is counted", || {
        get(&server, "/metrics").contains("CANCELLED")
    });
    assert!(!get(&server, "/metrics").contains("INVALID_ARGUMENT"));
}
