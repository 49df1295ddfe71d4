//! Refusals at the stated limits, and behaviour under more load than can be served.

use std::io::{Read, Write};
use std::net::TcpStream;

use proto::v1::classify_client::ClassifyClient;
use proto::v1::{DescribeRequest, Rows};
use source::Labelling;
use tokio::task::JoinSet;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::parts::*;
use crate::support::{FakeMember, Flaw, Proxy, Server, eventually};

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
    // Nothing behind the server ever answers, so whatever it takes in stays in hand.
    let behind = FakeMember::start(Flaw::Hangs);
    let server = Server::start(&[
        "agent-server",
        "--model",
        &behind.address,
        "--timeout",
        "1h",
    ]);
    server.wait_for_log("ready");
    // 2 MiB a call and 200 calls at once, of which 32 MiB fit.
    let request = std::sync::Arc::new(batch(rows_of(&car(), 0..1), &"x".repeat(2 << 20)));
    let mut calls = JoinSet::new();
    for _ in 0..20 {
        let client = bare_client(&server);
        for _ in 0..10 {
            let (mut client, request) = (client.clone(), request.clone());
            calls.spawn(async move { client.classify_batch((*request).clone()).await });
        }
    }
    for _ in 0..200 - 16 {
        let refusal = calls.join_next().await.unwrap().unwrap().unwrap_err();
        assert_eq!(refusal.code(), Code::Unavailable, "{refusal}");
    }
    let mut health = HealthClient::new(channel(&server));
    health.check(HealthCheckRequest::default()).await.unwrap();
    assert!(peak_memory(&server) < 200, "{} MiB", peak_memory(&server));
}

/// A call that announces 4 MiB, sends `frames` times 16 KiB of it, and then says no more.
fn stalled_upload(server: &Server, frames: usize) -> TcpStream {
    const PING: u8 = 6;
    let frame = |kind: u8, flags: u8, stream: u8, payload: &[u8]| {
        let length = (payload.len() as u32).to_be_bytes();
        [&length[1..], &[kind, flags, 0, 0, 0, stream], payload].concat()
    };
    let path = b"/tutelage.v1.Classify/ClassifyBatch";
    // POST, http, and the path as a literal.
    let headers = [&[0x83, 0x86, 0x04, path.len() as u8][..], path].concat();
    let mut stream = TcpStream::connect(&server.address).unwrap();
    let mut exchange = |sent: &[&[u8]], awaited: &[u8]| {
        stream.write_all(&sent.concat()).unwrap();
        let (mut heard, mut byte) = (Vec::new(), [0]);
        while !heard.ends_with(awaited) {
            stream.read_exact(&mut byte).unwrap();
            heard.extend(byte);
        }
    };
    // The preface and our settings earn a window of 1 MiB.
    let window_update = [0, 0, 4, 8, 0];
    exchange(
        &[b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", &frame(4, 0, 0, &[])],
        &window_update,
    );
    let (accepted, call) = (frame(4, 1, 0, &[]), frame(1, 4, 1, &headers));
    let length = frame(0, 0, 1, &[0, 0, 0x40, 0, 0]);
    let part = frame(0, 0, 1, &[0; 16 << 10]).repeat(frames);
    // The answer to the ping shows that the server has read all before it.
    exchange(
        &[
            &accepted,
            &call,
            &length,
            &part,
            &frame(PING, 0, 0, &[7; 8]),
        ],
        &[7; 8],
    );
    stream
}

#[tokio::test]
async fn stalled_uploads_keep_nobody_out() {
    let server = car_member(&[]);
    // The second lot holds more than the 32 MiB that there is room for.
    for (calls, frames) in [(8, 0), (48, 48)] {
        let _stalled = Vec::from_iter((0..calls).map(|_| stalled_upload(&server, frames)));
        let request = batch(rows_of(&car(), 0..1), &"x".repeat(1 << 20));
        bare_client(&server).classify_batch(request).await.unwrap();
    }
}

#[tokio::test]
async fn idle_connections_keep_nobody_out_of_either_port() {
    let server = car_member(&["--admin-listen", "127.0.0.1:0", "--max-connections", "4"]);
    let idle =
        |address: &str| Vec::from_iter((0..140).map(|_| TcpStream::connect(address).unwrap()));
    let _idle = [
        idle(&server.address),
        idle(server.admin_address.as_ref().unwrap()),
    ];
    assert!(get(&server, "/healthz").starts_with("HTTP/1.1 200"));
    bare_client(&server)
        .describe(DescribeRequest {})
        .await
        .unwrap();
}

#[tokio::test]
async fn two_million_empty_columns_are_refused_before_they_are_decoded() {
    let server = car_member(&[]);
    let before = peak_memory(&server);
    let columns = vec![Default::default(); 2_000_000];
    let reply = bare_client(&server)
        .classify_batch(batch(Rows { count: 1, columns }, ""))
        .await;
    assert!(reply.unwrap_err().message().contains("2000000 columns"));
    assert!(
        peak_memory(&server) < before + 24,
        "{before} to {} MiB",
        peak_memory(&server)
    );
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
