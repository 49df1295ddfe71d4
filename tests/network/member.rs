//! What a member answers, and what it keeps to itself.

use learners::Learner;
use proto::v1::{DescribeRequest, Rows};
use source::Labelling;
use table::{Kind, Names};
use tonic::Code;
use transport::DialOptions;

use crate::parts::*;
use crate::support::{FakeMember, Flaw, Proxy, Scratch, Server, data, run};

#[tokio::test]
async fn a_table_of_many_chunks_gets_the_labels_of_the_model_itself() {
    let server = car_member(&[]);
    let car = car();
    let rows: Vec<usize> = (0..40_000).map(|row| row * 7 % car.rows()).collect();
    let many = car.table().take(&rows);
    let member = open(&server.address, &DialOptions::default()).await;
    let model = model::Model::fit(Learner::Lid, &car, 0).unwrap();
    assert_eq!(
        member.classify(&many, Labelling::Usual).await.unwrap(),
        model.predict(&many)
    );
    assert!(
        member
            .classify(&many.slice(0..0), Labelling::Usual)
            .await
            .unwrap()
            .codes
            .is_empty()
    );
}

#[test]
fn a_model_file_and_a_server_in_front_of_a_server_give_the_same_predictions() {
    let (scratch, cancer) = (Scratch::new(), data("breast-cancer.csv"));
    let model = scratch.path("model.json");
    run(&[
        "fit",
        "--data",
        &cancer,
        "--learner",
        "lid",
        "--out",
        &model,
    ])
    .ok();
    let back = Server::start(&["agent-server", "--model", &model]);
    let front = Server::start(&["agent-server", "--model", &back.address]);
    let predict = |source: &str| run(&["predict", source, &cancer]).ok();
    assert_eq!(predict(&back.address), predict(&model));
    assert_eq!(predict(&front.address), predict(&model));
}

#[tokio::test]
async fn a_malformed_request_names_its_place_and_the_server_goes_on() {
    let server = car_member(&[]);
    let mut client = bare_client(&server);
    let good = rows_of(&car(), 0..3);
    type Spoiler = fn(&mut Rows);
    let spoilers: [(Spoiler, &str); 5] = [
        (
            |rows| rows.columns[1].codes[2] = 9,
            "row 3, column \"maint\"",
        ),
        (
            |rows| rows.columns[0].codes.clear(),
            "\"buying\" has 0 values",
        ),
        (|rows| rows.columns[0].name = "buyng".into(), "\"buyng\""),
        (|rows| rows.columns[0].name = "Maint".into(), "given twice"),
        (|rows| rows.columns[0].kind = 7, "its kind"),
    ];
    for (spoil, words) in spoilers {
        let mut rows = good.clone();
        spoil(&mut rows);
        let refusal = client.classify_batch(batch(rows, "")).await.unwrap_err();
        assert_eq!(refusal.code(), Code::InvalidArgument);
        assert!(refusal.message().contains(words), "{refusal}");
    }
    client.classify_batch(batch(good, "")).await.unwrap();
}

#[tokio::test]
async fn identifiers_and_rare_categories_are_not_described_but_a_rare_one_can_be_asked_about() {
    let scratch = Scratch::new();
    let mut file = "email,town,class\n".to_owned();
    for row in 0..42 {
        let case = ["Girona,no", "Lleida,no"]
            .get(row / 20)
            .unwrap_or(&"Llivia,yes");
        file += &format!("person{row}@example.org,{case}\n");
    }
    let path = scratch.write("towns.csv", file);
    let server = Server::start(&["agent-server", "--data", &path, "--learner", "lid"]);
    let member = open(&server.address, &DialOptions::default()).await;
    let description = member.describe().await.unwrap();
    let [town] = description.schema.fields() else {
        panic!("{description:?}");
    };
    assert_eq!(
        town.kind,
        Kind::Categorical(Names::from_iter(["Girona", "Lleida"]))
    );
    assert_eq!(*description.classes, ["no", "yes"]);
    let labels = member
        .classify(read(&path).table(), Labelling::Usual)
        .await
        .unwrap();
    assert_eq!(labels.name(41), Some("yes"));
}

#[tokio::test]
async fn columns_meet_by_name_and_nothing_else_is_sent() {
    let server = car_member(&[]);
    let proxy = Proxy::to(&server.address);
    let scratch = Scratch::new();
    let ours = read(&scratch.write(
        "ours.csv",
        "SAFETY,salary,doors,Persons,lug_boot,maint,buying,class\n\
         High,classified,4.0,4,big,low,low,vgood\n\
         low,classified,2,2,big,low,low,unacc\n\
         unsent,classified,2,2,big,low,low,unacc\n",
    ));
    let member = open(&proxy.address, &DialOptions::default()).await;
    let labels = member
        .classify(&ours.table().slice(0..2), Labelling::Usual)
        .await
        .unwrap();
    assert_eq!(
        [labels.name(0), labels.name(1)],
        [Some("vgood"), Some("unacc")]
    );
    let sent = String::from_utf8_lossy(&proxy.sent()).into_owned();
    assert!(sent.contains("lug_boot"));
    for word in ["salary", "classified", "unsent"] {
        assert!(!sent.contains(word), "{word} was sent");
    }
}

#[tokio::test]
async fn the_fingerprint_follows_the_model_across_restarts() {
    let mut fingerprints = Vec::new();
    for options in [&[][..], &[], &["--drop", "doors"]] {
        let server = car_member(options);
        let reply = bare_client(&server).describe(DescribeRequest {}).await;
        fingerprints.push(reply.unwrap().into_inner().fingerprint);
    }
    assert_eq!(fingerprints[0], fingerprints[1]);
    assert_ne!(fingerprints[0], fingerprints[2]);
}

#[test]
fn balanced_labels_pass_through_a_server_in_front_and_need_a_member_that_offers_them() {
    let (scratch, car) = (Scratch::new(), data("car.csv"));
    let model = crate::support::fit(&scratch, &car, "c45", "model.json");
    let back = Server::start(&["agent-server", "--model", &model]);
    let front = Server::start(&["agent-server", "--model", &back.address]);
    let balanced = |source: &str| run(&["predict", source, &car, "--balanced"]);
    assert_eq!(balanced(&front.address).ok(), balanced(&model).ok());
    assert_ne!(balanced(&model).ok(), run(&["predict", &model, &car]).ok());
    // It stands for a member written before the field was added.
    let older = FakeMember::start(Flaw::Fitting(Default::default()));
    balanced(&older.address).fails(1, "no balanced labels");
}

#[test]
fn a_member_says_what_it_gives_away_unless_it_has_the_default_learner() {
    let (scratch, cancer) = (Scratch::new(), data("breast-cancer.csv"));
    let forest = crate::support::fit(&scratch, &cancer, "forest", "model.json");
    let warns = |options: &[&str]| {
        let server = Server::start(&[&["agent-server"], options].concat());
        server.wait_for_log("ready");
        server.logs().contains("give away")
    };
    assert!(warns(&["--data", &cancer, "--learner", "lid"]) && warns(&["--model", &forest]));
    assert!(!warns(&["--data", &cancer]));
}

#[test]
fn another_partys_text_cannot_command_the_terminal() {
    let scratch = Scratch::new();
    let rows = "1,\u{1b}[31mred\n2,\u{9b}blue\n".repeat(10);
    let theirs = scratch.write("theirs.csv", format!("size\u{1b}]0;x\u{7},class\n{rows}"));
    let server = Server::start(&["agent-server", "--data", &theirs, "--learner", "c45"]);
    let (car, failing) = (data("car.csv"), FakeMember::start(Flaw::Escapes));
    for command in [
        &["check", &server.address, "--data", &car, "--wait", "60"][..],
        &["evaluate", &server.address, &theirs],
        &["predict", &server.address, &theirs, "--json"],
        &["predict", &failing.address, &car],
    ] {
        let ended = run(command);
        let shown = ended.stdout + &ended.stderr;
        assert!(
            shown.contains("\\u") && !shown.contains(['\u{1b}', '\u{9b}', '\u{7}']),
            "{shown:?}"
        );
    }
}

#[test]
fn another_librarys_model_is_named_with_the_way_to_use_it() {
    let (scratch, car) = (Scratch::new(), data("car.csv"));
    let pickle = scratch.write("pipeline.bin", b"\x80\x04\x95");
    scratch.write("MLmodel", "flavors:");
    run(&["predict", &pickle, &car]).fails(1, &format!("pickle:{pickle} if you trust it"));
    run(&["agent-server", "--model", &scratch.path("")]).fails(1, "an MLflow model");
    run(&["check", "onnx:model.onnx"]).fails(1, "[onnx]");
}

#[tokio::test]
async fn without_a_budget_only_the_first_table_starts_with_a_small_call() {
    let (scratch, car) = (Scratch::new(), car());
    let server = car_member(&["--state", &scratch.path("state")]);
    let member = open(&server.address, &DialOptions::default()).await;
    for _ in 0..3 {
        member
            .classify(car.table(), Labelling::Usual)
            .await
            .unwrap();
    }
    assert_eq!(
        scratch
            .read("state/audit.jsonl")
            .matches("ClassifyBatch")
            .count(),
        4
    );
}
