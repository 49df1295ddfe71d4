//! The Teach stream, from both ends.

use std::path::Path;

use learners::Learner;
use model::Model;
use proto::v1::teach_request::Step;
use proto::v1::trainee_client::TraineeClient;
use proto::v1::{Finish, Open, TeachRequest, Test, Train};
use rustix::process::Signal;
use source::Labelling;
use source::SourceError;
use source::trainee::RemoteTrainee;
use table::Dataset;
use tonic::{Code, Status};
use transport::{Cause, DialOptions};

use crate::parts::*;
use crate::support::{Proxy, Scratch, Server, data, run, unused_address};

fn trainee_on(listen: &str, scratch: &Scratch, options: &[&str]) -> Server {
    let command = [
        "trainee",
        "--learner",
        "lid",
        "--out",
        &scratch.path("model.json"),
    ];
    Server::start_on(listen, &[&command, options].concat())
}

fn trainee(scratch: &Scratch) -> Server {
    trainee_on("127.0.0.1:0", scratch, &[])
}

/// Every `step`th row of Car.
fn examples(start: usize, step: usize) -> Dataset {
    let car = car();
    car.take(&(start..car.rows()).step_by(step).collect::<Vec<_>>())
}

async fn begin_with(address: &str, dial: &DialOptions) -> Result<RemoteTrainee, SourceError> {
    let (address, car) = (address.parse().unwrap(), car());
    RemoteTrainee::open(
        &address,
        dial,
        car.table().schema(),
        car.target(),
        car.classes(),
    )
    .await
}

async fn begin(address: &str) -> RemoteTrainee {
    begin_with(address, &DialOptions::default()).await.unwrap()
}

async fn teach(address: &str, examples: &Dataset) -> Result<(), SourceError> {
    let mut lesson = begin(address).await;
    lesson.train(examples).await?;
    lesson.finish().await
}

fn saved(scratch: &Scratch, name: &str) -> String {
    let model = Model::load(scratch.path(name).as_ref()).unwrap();
    model.fingerprint().to_owned()
}

fn fitted(examples: &Dataset) -> String {
    Model::fit(Learner::Lid, examples, 0)
        .unwrap()
        .fingerprint()
        .to_owned()
}

#[tokio::test]
async fn a_lesson_is_kept_served_and_kept_again_beside_the_next() {
    let (scratch, car) = (Scratch::new(), car());
    let (first, second) = (examples(0, 7), examples(1, 11));
    let mut server = trainee(&scratch);
    teach(&server.address, &first).await.unwrap();
    assert_eq!(saved(&scratch, "model.json"), fitted(&first));

    let expected = Model::fit(Learner::Lid, &first, 0)
        .unwrap()
        .predict(car.table());
    for _ in ["before a restart", "after it"] {
        let served = open(&server.address, &DialOptions::default()).await;
        assert_eq!(
            served
                .classify(car.table(), Labelling::Usual)
                .await
                .unwrap(),
            expected
        );
        server = trainee(&scratch);
    }
    teach(&server.address, &second).await.unwrap();
    assert_eq!(saved(&scratch, "model.json"), fitted(&second));
    assert_eq!(saved(&scratch, "model.1.json"), fitted(&first));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lesson_survives_cuts_restarts_and_silence_with_the_same_model() {
    let (scratch, car) = (Scratch::new(), car());
    let mut server = trainee_on(&unused_address(), &scratch, &[]);
    let proxy = Proxy::to(&server.address);
    let mut lesson = begin(&proxy.address).await;
    let mut all = car.take(&[]);
    for round in 0..5 {
        let batch = examples(round, 23);
        all.append(&batch);
        lesson.train(&batch).await.unwrap();
        match round {
            0 => proxy.cut(),
            1 => proxy.cut_unknown_to_the_server(),
            2 => {
                assert_eq!(server.stop(Signal::TERM), Some(0));
                server = trainee_on(&server.address, &scratch, &[]);
            }
            3 => {
                server.stop(Signal::KILL);
                server = trainee_on(&server.address, &scratch, &["--idle-timeout", "1"]);
            }
            _ => server.wait_for_log("lesson dropped"),
        }
        let expected = Model::fit(Learner::Lid, &all, 0)
            .unwrap()
            .predict(car.table());
        assert_eq!(
            lesson.test(car.table()).await.unwrap(),
            expected,
            "round {round}"
        );
    }
    lesson.finish().await.unwrap();
    assert_eq!(saved(&scratch, "model.json"), fitted(&all));
    assert!(!Path::new(&scratch.path("model.1.json")).exists());
}

#[tokio::test]
async fn a_second_trainer_is_told_busy_until_the_first_walks_away() {
    let scratch = Scratch::new();
    let server = trainee(&scratch);
    teach(&server.address, &examples(0, 7)).await.unwrap();
    let before = scratch.read("model.json");

    let mut first = begin(&server.address).await;
    first.train(&examples(0, 5)).await.unwrap();
    first.test(car().table()).await.unwrap();
    match begin_with(&server.address, &DialOptions::default()).await {
        Err(SourceError::Call(error)) => assert_eq!(error.cause, Cause::Busy, "{error}"),
        other => panic!("{:?}", other.map(drop)),
    }
    drop(first);
    begin(&server.address).await;
    assert_eq!(scratch.read("model.json"), before);
}

#[tokio::test]
async fn a_revoked_trainer_loses_its_open_lesson() {
    let (scratch, ca) = (Scratch::new(), Ca::new());
    let (tls, list) = (ca.issue("trainee"), scratch.write("allow.txt", "north"));
    let server = trainee_on("127.0.0.1:0", &scratch, &["--tls", &tls, "--allow", &list]);
    let mut lesson = begin_with(&server.address, &ca.dial_as("north"))
        .await
        .unwrap();
    scratch.write("allow.txt", "");
    lesson.train(&examples(0, 7)).await.unwrap();
    let refusal = lesson.finish().await.unwrap_err().to_string();
    assert!(refusal.contains("permission"), "{refusal}");
    assert!(!Path::new(&scratch.path("model.json")).exists());
}

#[tokio::test]
async fn a_model_that_cannot_be_saved_fails_the_lesson_and_leaves_the_earlier_one() {
    let scratch = Scratch::new();
    teach(&trainee(&scratch).address, &examples(0, 50))
        .await
        .unwrap();
    let before = scratch.read("model.json");
    // A limit on the size of files fails a write halfway, as a full disk does.
    let script = format!(
        "trap '' XFSZ; ulimit -f {}; exec \"$@\"",
        before.len() / 512 + 4
    );
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        &script,
        "sh",
        env!("CARGO_BIN_EXE_tutelage"),
        "trainee",
    ]);
    limited.args(["--learner", "lid", "--listen", "127.0.0.1:0", "--out"]);
    let server = Server::spawn(limited.arg(scratch.path("model.json")));
    let failure = teach(&server.address, &car())
        .await
        .unwrap_err()
        .to_string();
    assert!(failure.contains("cannot save"), "{failure}");
    assert_eq!(scratch.read("model.json"), before);
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn a_wrong_output_path_or_a_foreign_file_stops_the_trainee_at_once() {
    let scratch = Scratch::new();
    let notes = scratch.write("notes.txt", "not a model");
    run(&["trainee", "--out", &format!("{notes}/model.json")]).fails(1, "notes.txt");
    run(&["trainee", "--out", &notes]).fails(1, "--out");
}

async fn refusal(server: &Server, steps: Vec<Step>) -> Status {
    let requests = steps
        .into_iter()
        .map(|step| TeachRequest { step: Some(step) });
    let mut client = TraineeClient::new(channel(server));
    let reply = client.teach(tokio_stream::iter(requests)).await;
    let mut answers = reply.unwrap().into_inner();
    loop {
        match answers.message().await {
            Ok(answer) => assert!(answer.is_some(), "the lesson was accepted"),
            Err(status) => return status,
        }
    }
}

#[tokio::test]
async fn messages_out_of_order_or_out_of_shape_get_a_clear_error() {
    let (scratch, car) = (Scratch::new(), car());
    let server = trainee(&scratch);
    let open = |change: fn(&mut Open)| {
        let mut open = Open {
            columns: proto::encode_schema(car.table().schema()),
            target: "class".to_owned(),
            ..Open::default()
        };
        change(&mut open);
        Step::Open(open)
    };
    let train = |codes: &[u32]| {
        Step::Train(Train {
            rows: Some(rows_of(&car, 0..2)),
            labels: Some(proto::encode_labels(car.classes(), codes)),
        })
    };
    let rows = Some(rows_of(&car, 0..2));
    let (opened, test, finish) = (
        open(|_| ()),
        Step::Test(Test { rows }),
        Step::Finish(Finish {}),
    );
    let many_classes = open(|open| open.classes = (0..10_001).map(|n| n.to_string()).collect());
    let many_columns = open(|open| open.columns = vec![Default::default(); 10_001]);
    let no_categories = open(|open| open.columns[0].categories.clear());
    let (order, shape) = (Code::FailedPrecondition, Code::InvalidArgument);
    for (steps, code, words) in [
        (vec![train(&[0, 0])], order, "starts with Open"),
        (vec![opened.clone(), opened.clone()], order, "already open"),
        (vec![opened.clone(), test], order, "before any Test"),
        (
            vec![opened.clone(), finish],
            order,
            "before any Test or Finish",
        ),
        (
            vec![opened.clone(), train(&[0])],
            shape,
            "1 labels for 2 rows",
        ),
        (
            vec![opened.clone(), train(&[0, table::UNKNOWN])],
            shape,
            "row 2",
        ),
        (
            vec![no_categories, train(&[0, 0])],
            shape,
            "row 1, column \"buying\"",
        ),
        (vec![many_classes], shape, "10001 classes"),
        (vec![many_columns], shape, "10001 columns"),
        (
            vec![opened, train(&[0, 0])],
            Code::Cancelled,
            "before Finish",
        ),
    ] {
        let status = refusal(&server, steps).await;
        assert!(
            status.code() == code && status.message().contains(words),
            "{status}"
        );
    }
    assert!(!Path::new(&scratch.path("model.json")).exists());
}

#[tokio::test]
async fn a_trainees_answers_have_a_budget() {
    let scratch = Scratch::new();
    let server = trainee_on(
        "127.0.0.1:0",
        &scratch,
        &["--budget", "100", "--state", &scratch.path("state")],
    );
    teach(&server.address, &examples(0, 7)).await.unwrap();
    let served = open(&server.address, &DialOptions::default()).await;
    served
        .classify(&car().table().slice(0..100), Labelling::Usual)
        .await
        .unwrap();
    let one_more = served
        .classify(&car().table().slice(100..101), Labelling::Usual)
        .await;
    assert_eq!(cause(one_more), Cause::Budget);
}

#[tokio::test]
async fn own_rows_are_the_start_survive_a_bad_lesson_and_touch_no_answer_in_it() {
    let (scratch, car) = (Scratch::new(), car());
    let text = std::fs::read_to_string(data("car.csv")).unwrap();
    let own = scratch.write(
        "own.csv",
        Vec::from_iter(text.lines().step_by(13)).join("\n"),
    );
    let server = trainee_on("127.0.0.1:0", &scratch, &["--data", &own]);
    let accuracy = |source: &str| {
        let score = run(&["evaluate", source, &data("car.csv"), "--json"]).json();
        score["accuracy"].as_f64().unwrap()
    };
    let at_first = accuracy(&server.address);
    assert!(server.logs().contains("give away"));

    let good = examples(0, 5);
    let mut shifted = good.labels().clone();
    shifted
        .codes
        .iter_mut()
        .for_each(|code| *code = (*code + 1) % 4);
    let bad = Dataset::new(good.table().clone(), good.target(), shifted).unwrap();
    let mut lesson = begin(&server.address).await;
    lesson.train(&bad).await.unwrap();
    let from_examples = Model::fit(Learner::Lid, &bad, 0)
        .unwrap()
        .predict(car.table());
    assert_eq!(lesson.test(car.table()).await.unwrap(), from_examples);
    lesson.finish().await.unwrap();
    assert_eq!(accuracy(&scratch.path("model.json")), at_first);

    teach(&server.address, &good).await.unwrap();
    assert!(accuracy(&scratch.path("model.json")) > at_first);
}
