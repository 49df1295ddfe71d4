use proto::v1::DescribeRequest;
use rustix::process::Signal;
use source::Labelling;
use tokio::task::JoinSet;
use tonic::Code;
use transport::{Cause, DialOptions};

use crate::parts::*;
use crate::support::{Proxy, Scratch, Server};

fn member_with_budget(rows: &str, scratch: &Scratch) -> Server {
    car_member(&["--budget", rows, "--state", &scratch.path("state")])
}

async fn left(server: &Server) -> u64 {
    let description = bare_client(server).describe(DescribeRequest {}).await;
    description.unwrap().into_inner().budget_left.unwrap()
}

#[tokio::test]
async fn only_the_same_id_with_the_same_rows_is_free() {
    let (scratch, car) = (Scratch::new(), car());
    let server = member_with_budget("40", &scratch);
    let mut client = bare_client(&server);
    let calls = [
        (0, "a", 30),
        (0, "a", 30),
        (10, "a", 20),
        (0, "", 10),
        (0, "", 0),
        (0, "a", 0),
    ];
    for (start, id, expected) in calls {
        let request = batch(rows_of(&car, start..start + 10), id);
        client.classify_batch(request).await.unwrap();
        assert_eq!(left(&server).await, expected, "after {start} {id:?}");
    }
    let refusal = client.classify_batch(batch(rows_of(&car, 0..1), "b")).await;
    assert_eq!(refusal.unwrap_err().code(), Code::ResourceExhausted);

    let ledger = rusqlite::Connection::open(scratch.path("state/ledger.sqlite")).unwrap();
    let query = "SELECT rows FROM spent WHERE caller = 'anonymous'";
    assert_eq!(ledger.query_row(query, [], |row| row.get(0)), Ok(40));
}

#[tokio::test]
async fn a_refused_call_costs_nothing() {
    let (scratch, car) = (Scratch::new(), car());
    let server = member_with_budget("10", &scratch);
    let mut malformed = rows_of(&car, 0..5);
    malformed.columns[0].codes.pop();
    for rows in [malformed, rows_of(&car, 0..11)] {
        bare_client(&server)
            .classify_batch(batch(rows, ""))
            .await
            .unwrap_err();
    }
    assert_eq!(left(&server).await, 10);
}

#[tokio::test]
async fn nothing_is_spent_on_part_of_a_table() {
    let scratch = Scratch::new();
    let server = member_with_budget("1000", &scratch);
    let member = open(&server.address, &DialOptions::default()).await;
    assert_eq!(
        cause(member.classify(car().table(), Labelling::Usual).await),
        Cause::Budget
    );
    assert_eq!(left(&server).await, 1000);
}

#[tokio::test(flavor = "multi_thread")]
async fn neither_concurrent_calls_nor_kills_let_a_caller_pass_its_budget() {
    const KILLS: usize = 3;
    const CALLERS: usize = 8;
    let (scratch, rows) = (Scratch::new(), rows_of(&car(), 0..7));
    let mut answered = 0;
    for life in 0..=KILLS {
        let mut server = member_with_budget("3000", &scratch);
        let mut callers = JoinSet::new();
        for _ in 0..CALLERS {
            let (mut client, rows) = (bare_client(&server), rows.clone());
            callers.spawn(async move {
                let mut calls = 0;
                while calls < 500 && client.classify_batch(batch(rows.clone(), "")).await.is_ok() {
                    calls += 1;
                }
                calls * 7
            });
        }
        if life < KILLS {
            let before = left(&server).await;
            while left(&server).await > before.saturating_sub(200).max(7) {}
            server.stop(Signal::KILL);
        }
        answered += callers.join_all().await.iter().sum::<usize>();
    }
    // A kill may lose the answer to a call that was already charged, and never the reverse.
    let least = 2996 - KILLS * CALLERS * 7;
    assert!((least..=2996).contains(&answered), "{answered}");
}

#[tokio::test]
async fn a_cut_connection_and_a_rerun_are_charged_once() {
    let (scratch, car) = (Scratch::new(), car());
    let server = member_with_budget("2000", &scratch);
    let proxy = Proxy::to(&server.address);
    proxy.cut_after(3000);
    for _ in 0..2 {
        let member = open(&proxy.address, &DialOptions::default()).await;
        member
            .classify(car.table(), Labelling::Usual)
            .await
            .unwrap();
        assert_eq!(left(&server).await, 2000 - 1728);
    }
    assert_eq!(proxy.cuts(), 1);
}

#[tokio::test]
async fn each_name_has_a_budget_of_its_own_and_a_trail_in_the_audit_log() {
    let (scratch, ca, car) = (Scratch::new(), Ca::new(), car());
    let (tls, state) = (ca.issue("member"), scratch.path("state"));
    let options = [
        "--tls",
        &tls,
        "--budget",
        "50",
        "--state",
        &state,
        "--log-level",
        "trace",
    ];
    let server = car_member(&options);
    let north = open(&server.address, &ca.dial_as("north")).await;
    let south = open(&server.address, &ca.dial_as("south")).await;
    north
        .classify(&car.table().slice(0..50), Labelling::Usual)
        .await
        .unwrap();
    assert_eq!(
        cause(
            north
                .classify(&car.table().slice(0..1), Labelling::Usual)
                .await
        ),
        Cause::Budget
    );
    assert_eq!(south.describe().await.unwrap().budget_left, Some(50));

    let audit = scratch.read("state/audit.jsonl");
    let entries: Vec<String> = (audit.lines().map(serde_json::from_str).map(Result::unwrap))
        .map(|entry: serde_json::Value| {
            ["caller", "method", "outcome", "charged"]
                .map(|key| entry[key].to_string())
                .join(" ")
        })
        .collect();
    let expected = [
        r#""north" "Describe" "OK" 0"#,
        r#""north" "ClassifyBatch" "OK" 50"#,
        r#""north" "ClassifyBatch" "RESOURCE_EXHAUSTED" 0"#,
        r#""south" "Describe" "OK" 0"#,
    ];
    assert_eq!(entries, expected);
    assert!(!(audit + &server.logs()).contains("vhigh"));
}

#[tokio::test]
async fn a_call_that_the_audit_log_cannot_record_is_unanswered_and_free_and_tears_no_line() {
    let (scratch, car) = (Scratch::new(), crate::support::data("car.csv"));
    // A limit on the size of files fails a write halfway, as a full disk does. This log has room
    // for one line and a half, and was left torn.
    let earlier = "x".repeat(128 * 512 - 200);
    let (log, state) = (
        scratch.write("audit.jsonl", &earlier),
        scratch.path("state"),
    );
    let mut limited = std::process::Command::new("sh");
    let script = "trap '' XFSZ; ulimit -f 128; exec \"$@\"";
    limited.args([
        "-c",
        script,
        "sh",
        env!("CARGO_BIN_EXE_tutelage"),
        "agent-server",
    ]);
    limited.args([
        "--data",
        &car,
        "--learner",
        "c45",
        "--listen",
        "127.0.0.1:0",
    ]);
    let server =
        Server::spawn(limited.args(["--budget", "10", "--state", &state, "--audit-log", &log]));
    server.wait_for_log("ready");
    let ask = async || {
        bare_client(&server)
            .classify_batch(batch(rows_of(&read(&car), 0..3), ""))
            .await
    };
    ask().await.unwrap();
    assert!(ask().await.unwrap_err().message().contains("audit log"));

    let added = scratch.read("audit.jsonl").split_off(earlier.len());
    let line: serde_json::Value = serde_json::from_str(&added).unwrap();
    assert!(line["charged"] == 3 && added.starts_with('\n') && added.ends_with('\n'));
    scratch.write("audit.jsonl", "");
    assert_eq!(left(&server).await, 7);
}

#[tokio::test]
async fn a_copy_of_a_running_servers_ledger_holds_every_charge() {
    let (scratch, copy) = (Scratch::new(), Scratch::new());
    let server = member_with_budget("10", &scratch);
    bare_client(&server)
        .classify_batch(batch(rows_of(&car(), 0..4), ""))
        .await
        .unwrap();
    std::fs::create_dir(copy.path("state")).unwrap();
    let ledger = "state/ledger.sqlite";
    std::fs::copy(scratch.path(ledger), copy.path(ledger)).unwrap();
    assert_eq!(left(&member_with_budget("10", &copy)).await, 6);
}

#[tokio::test]
async fn balanced_labels_cost_the_same_and_are_another_request() {
    let scratch = Scratch::new();
    let server = member_with_budget("30", &scratch);
    for (balanced, expected) in [(false, 20), (true, 10), (true, 10)] {
        let mut request = batch(rows_of(&car(), 0..10), "same");
        request.balanced = balanced;
        bare_client(&server).classify_batch(request).await.unwrap();
        assert_eq!(left(&server).await, expected);
    }
}

#[tokio::test]
async fn the_rate_limit_refuses_a_bare_client_and_paces_ours() {
    let (server, car) = (car_member(&["--rate-limit", "100"]), car());
    let mut client = bare_client(&server);
    let mut refusals = Vec::new();
    for _ in 0..10 {
        let reply = client
            .classify_batch(batch(rows_of(&car, 0..100), ""))
            .await;
        refusals.extend(reply.err().map(|status| status.code()));
    }
    assert_eq!(refusals.first(), Some(&Code::ResourceExhausted));
    let member = open(&server.address, &waiting(0.0, 10.0)).await;
    let labels = member
        .classify(&car.table().slice(0..180), Labelling::Usual)
        .await
        .unwrap();
    assert_eq!(labels.codes.len(), 180);
}
