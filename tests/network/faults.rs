//! What the Classify client does when a member or the network misbehaves.

use std::time::Duration;

use rustix::process::Signal;
use source::Labelling;
use source::SourceError;
use transport::{Cause, DialOptions};

use crate::parts::*;
use crate::support::{FakeMember, Flaw, Proxy, unused_address};

async fn ask(flaw: Flaw, dial: &DialOptions) -> Result<table::Labels, SourceError> {
    let fake = FakeMember::start(flaw);
    let rows = car().table().slice(0..576);
    open(&fake.address, dial)
        .await
        .classify(&rows, Labelling::Usual)
        .await
}

#[tokio::test]
async fn an_answer_that_cannot_be_right_is_refused() {
    for (flaw, words) in [
        (Flaw::TooFewLabels, "63 labels for 64 rows"),
        (Flaw::UndescribedClass, "\"splendid\""),
        (Flaw::ChangedFingerprint, "changed its model"),
    ] {
        let error = ask(flaw, &DialOptions::default())
            .await
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(words) && error.contains("127.0.0.1:"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_member_that_hangs_meets_the_deadline_and_a_slow_one_earns_a_longer_one() {
    let dial = waiting(0.0, 2.0);
    assert_eq!(cause(ask(Flaw::Hangs, &dial).await), Cause::Timeout);
    // Its second chunk of 512 rows takes longer than the timeout.
    ask(Flaw::Slow(Duration::from_millis(5)), &dial)
        .await
        .unwrap();
}

#[tokio::test]
async fn a_member_that_is_fitting_is_waited_for_without_being_asked_to() {
    let fitting = Flaw::Fitting(Duration::from_secs(1));
    ask(fitting, &waiting(0.0, 10.0)).await.unwrap();
}

#[tokio::test]
async fn a_frozen_process_times_out_and_is_usable_once_it_wakes() {
    let (server, car) = (car_member(&[]), car());
    let member = open(&server.address, &waiting(0.0, 2.0)).await;
    member.describe().await.unwrap();
    server.signal(Signal::STOP);
    assert_eq!(
        cause(member.classify(car.table(), Labelling::Usual).await),
        Cause::Timeout
    );
    server.signal(Signal::CONT);
    member
        .classify(car.table(), Labelling::Usual)
        .await
        .unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn start_order_and_restarts_do_not_matter() {
    let (address, car) = (unused_address(), car());
    let member = open(&address, &waiting(60.0, 10.0)).await;
    for _ in 0..2 {
        let (member, rows) = (member.clone(), car.table().clone());
        let asked = tokio::spawn(async move { member.classify(&rows, Labelling::Usual).await });
        tokio::time::sleep(Duration::from_millis(200)).await;
        let _server = car_member_on(&address, &[]);
        assert_eq!(asked.await.unwrap().unwrap().codes.len(), car.rows());
    }
}

#[tokio::test]
async fn a_member_that_is_cut_off_for_good_is_given_up() {
    let server = car_member(&[]);
    let proxy = Proxy::to(&server.address);
    proxy.cut_off_after(3000);
    let member = open(&proxy.address, &waiting(0.3, 10.0)).await;
    assert_eq!(
        cause(member.classify(car().table(), Labelling::Usual).await),
        Cause::Connection
    );
}

#[tokio::test]
async fn a_connection_that_goes_silent_is_replaced() {
    let server = car_member(&[]);
    let proxy = Proxy::to(&server.address);
    let member = open(&proxy.address, &waiting(0.0, 4.0)).await;
    member.describe().await.unwrap();
    proxy.silence();
    member
        .classify(car().table(), Labelling::Usual)
        .await
        .unwrap();
}
