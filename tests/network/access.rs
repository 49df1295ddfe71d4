//! Who may listen, dial and call.

use std::os::unix::fs::PermissionsExt;

use source::Labelling;
use transport::{Cause, DialOptions};

use crate::parts::*;
use crate::support::{Scratch, data, run};

#[tokio::test]
async fn a_caller_is_revoked_and_restored_on_its_open_connection() {
    let (scratch, ca) = (Scratch::new(), Ca::new());
    let list = scratch.write("allow.txt", "\u{feff}north\r\n# south\r\n");
    let server = car_member(&["--tls", &ca.issue("member"), "--allow", &list]);
    let north = open(&server.address, &ca.dial_as("north")).await;
    let south = open(&server.address, &ca.dial_as("south")).await;
    north.describe().await.unwrap();
    assert_eq!(cause(south.describe().await), Cause::Permission);

    scratch.write("allow.txt", "south\n");
    assert_eq!(
        cause(north.classify(car().table(), Labelling::Usual).await),
        Cause::Permission
    );
    south.describe().await.unwrap();

    std::fs::remove_file(list).unwrap();
    assert_eq!(cause(south.describe().await), Cause::Permission);
}

#[test]
fn listening_beyond_loopback_needs_tls_or_its_own_flag() {
    let (car, scratch) = (data("car.csv"), Scratch::new());
    let member = [
        "agent-server",
        "--data",
        &car,
        "--listen",
        "0.0.0.0:0",
        "--insecure-dial",
    ];
    run(&member).fails(2, "--insecure-listen");
    let trainee = [
        "trainee",
        "--out",
        &scratch.path("model.json"),
        "--listen",
        "[::]:0",
    ];
    run(&trainee).fails(2, "--insecure-listen");
    run(&["agent-server", "--data", &car, "--allow", &car]).fails(2, "mutual TLS");
}

#[tokio::test]
async fn dialling_beyond_loopback_needs_tls_or_its_own_flag() {
    // Opening a source dials nothing, so no packet goes to this documentation address.
    let opens = async |address: &str, insecure_dial| {
        let dial = DialOptions {
            insecure_dial,
            ..DialOptions::default()
        };
        let source = source::open(&address.parse().unwrap(), &dial).await;
        source.map(drop).map_err(|error| error.to_string())
    };
    let refusal = opens("192.0.2.1:50051", false).await.unwrap_err();
    assert!(refusal.contains("unencrypted"), "{refusal}");
    assert_eq!(opens("192.0.2.1:50051", true).await, Ok(()));
    assert_eq!(opens("https://192.0.2.1:50051", false).await, Ok(()));
}

#[tokio::test]
async fn every_spelling_of_loopback_works_with_and_without_tls() {
    let ca = Ca::new();
    let (tls, dial) = (ca.issue("member"), ca.dial_as("caller"));
    for (host, dialled) in [
        ("localhost", "127.0.0.1"),
        ("[::1]", "[::1]"),
        ("127.0.0.1", "localhost"),
    ] {
        for (scheme, options) in [("", &[][..]), ("https://", &["--tls", &tls])] {
            let server = car_member_on(&format!("{host}:0"), options);
            let (_, port) = server.address.rsplit_once(':').unwrap();
            let member = open(&format!("{scheme}{dialled}:{port}"), &dial).await;
            member.describe().await.unwrap();
        }
    }
}

#[test]
fn a_signing_request_gets_a_certificate_without_its_key_travelling() {
    let (ca, partner) = (Ca::new(), Scratch::new());
    let (folder, reply) = (partner.path("tls"), ca.0.path("reply"));
    run(&["certs", "request", "--out", &folder]).ok();
    let (keeper, request) = (ca.0.path("ca"), partner.path("tls/tls.csr"));
    run(&[
        "certs",
        "issue",
        "north",
        "--ca",
        &keeper,
        "--request",
        &request,
        "--out",
        &reply,
    ])
    .ok();
    let sent_back: Vec<_> = std::fs::read_dir(&reply).unwrap().flatten().collect();
    assert_eq!(sent_back.len(), 2);
    for file in sent_back {
        let destination = std::path::Path::new(&folder).join(file.file_name());
        std::fs::copy(file.path(), destination).unwrap();
    }
    let server = car_member(&["--tls", &ca.issue("member")]);
    let report = run(&["check", &server.address, "--tls", &folder]).ok();
    assert!(
        report.contains("We call as \"north\", valid for 364"),
        "{report}"
    );
    let key = std::fs::metadata(partner.path("tls/tls.key")).unwrap();
    assert_eq!(key.permissions().mode() & 0o777, 0o600);
}

#[test]
fn certs_refuses_what_would_break_a_deployment() {
    let ca = Ca::new();
    let (folder, out) = (ca.0.path("ca"), ca.0.path("member"));
    run(&["certs", "ca", "--out", &folder]).fails(1, "already holds a CA");
    run(&["certs", "issue", "a", "--ca", &out, "--out", &out]).fails(1, "holds no CA");
    let with_port = [
        "certs", "issue", "a", "--ca", &folder, "--out", &out, "--host", "a:50051",
    ];
    run(&with_port).fails(1, "without a port");

    let (tls, foreign_key) = (ca.issue("a"), ca.issue("b") + "/tls.key");
    let car = data("car.csv");
    run(&[
        "agent-server",
        "--data",
        &car,
        "--tls",
        &tls,
        "--tls-key",
        &foreign_key,
    ])
    .fails(1, "the key is the certificate's");
}
