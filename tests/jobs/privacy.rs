//! What leaves a machine.

use std::collections::HashSet;
use std::fs::read_to_string;
use std::sync::Mutex;

use jobs::audit::{self, Job};
use learners::Learner;
use model::Model;
use table::progress::Silent;
use table::source::{Description, Labelling, Source, SourceError};
use table::{Column, Dataset, Labels, Table};
use trainer::LocalTrainee;

use crate::parties::{Parties, ask, number, without_classes};
use crate::support::{Proxy, Scratch, Server, data, run};

fn rows(csv: &str) -> HashSet<String> {
    csv.lines().skip(1).map(str::to_owned).collect()
}

fn load(file: &str) -> Dataset {
    let loaded = formats::read::from_path(file.as_ref(), &Default::default());
    loaded.unwrap().dataset().unwrap()
}

/// Patients whose salaries all differ. The first is unlike any other, and `wards` come in an order
/// that is not the alphabet's.
fn patients(scratch: &Scratch, count: u32, first_salary: &str) -> String {
    let row = |row: u32| {
        let (age, salary) = (
            20 + row * 7 % 60,
            20_000.0 + 60_000.0 * (f64::from(row) * 0.618_034).fract(),
        );
        let ward = ["zulu", "mike", "alpha"][row as usize % 3];
        format!(
            "{age},{salary:.3},{ward},{}\n",
            if age > 55 { "ill" } else { "well" }
        )
    };
    let others = String::from_iter((3..count + 2).map(row));
    scratch.write(
        "patients.csv",
        format!("age,salary,ward,state\n117,{first_salary},leprosy,undead\n{others}"),
    )
}

struct RecordingMember(Model, Mutex<Vec<Table>>);

#[tonic::async_trait]
impl Source for RecordingMember {
    async fn describe(&self) -> Result<Description, SourceError> {
        Source::describe(&self.0).await
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        self.1.lock().unwrap().push(rows.clone());
        Source::classify(&self.0, rows, labelling).await
    }
}

#[test]
fn no_rare_category_outlier_or_exact_value_reaches_a_member_or_a_trainee() {
    for count in [30, 400] {
        let own = load(&patients(&Scratch::new(), count, "9876543.21"));
        let others = own.take(&Vec::from_iter(1..own.rows())).compacted();
        let member = RecordingMember(
            Model::fit(Learner::C45, &others, 0).unwrap(),
            Mutex::default(),
        );
        let member = std::sync::Arc::new(member);
        let members = [jobs::Classifier::from_source("member", member.clone()).into()];
        let settings = poor_agent::Settings {
            estimate: false,
            ..Default::default()
        };
        let agent = poor_agent::Own::labelled(own.clone());
        poor_agent::learn(&agent, &members, &settings, &poor_agent::NoJournal, &Silent).unwrap();

        let teacher = Model::fit(Learner::default(), &own, 0).unwrap();
        let mut trainee = LocalTrainee::new(Learner::C45, 0);
        let lesson = trainer::teach(
            &teacher,
            Some((&own).into()),
            &mut trainee,
            &Default::default(),
            &Silent,
        );
        let examples = lesson.unwrap().examples;

        let salaries = |table: &Table| match table.column(1) {
            Column::Numbers(salaries) => salaries.clone(),
            Column::Codes(_) => panic!("salaries are numbers"),
        };
        let asked = member.1.lock().unwrap();
        let mut repeated = HashSet::new();
        for received in asked
            .iter()
            .chain(trainee.questions())
            .chain([examples.table()])
        {
            assert!(
                received.compacted().schema().fields()[2]
                    .categories()
                    .unwrap()
                    .find("leprosy")
                    .is_none()
            );
            let drawn: HashSet<u64> = salaries(received).iter().map(|it| it.to_bits()).collect();
            assert!(salaries(received).iter().all(|&salary| salary < 2e6));
            repeated.extend(
                salaries(own.table())
                    .iter()
                    .map(|it| it.to_bits())
                    .filter(|it| drawn.contains(it)),
            );
        }
        // Among 60 million possible salaries, chance repeats about one of the own in ten runs.
        assert!(
            asked.len() + trainee.questions().len() > 2 && repeated.len() <= 2,
            "{repeated:?}"
        );
    }
}

#[test]
fn the_trainers_open_names_nothing_rare_and_follows_no_order_of_rows() {
    let scratch = Scratch::new();
    let table = patients(&scratch, 200, "9876543.21");
    let wire = |options: &[&str]| {
        let trainee = Server::start(&["trainee", "--out", &scratch.path("t.json")]);
        let proxy = Proxy::to(&trainee.address);
        let command = [
            "trainer",
            "--data",
            &table,
            "--trainee",
            &proxy.address,
            "--examples",
            "20",
        ];
        let said = run(&[&command, options].concat()).ok();
        (String::from_utf8_lossy(&proxy.sent()).into_owned(), said)
    };
    let (sent, said) = wire(&[]);
    assert!(
        !sent.contains("leprosy") && !sent.contains("undead") && said.contains("Only synthetic")
    );
    assert!(
        ["alpha", "mike", "zulu"]
            .map(|ward| sent.find(ward).unwrap())
            .is_sorted()
    );
    let (sent, said) = wire(&["--real-rows", "--teacher-learner", "forest"]);
    assert!(sent.contains("leprosy"));
    assert!(
        ["Real rows", "a large leak", "can memorise"]
            .iter()
            .all(|it| said.contains(it)),
        "{said}"
    );
}

#[test]
fn a_run_repeats_but_cannot_be_replayed_on_another_table() {
    let scratch = Scratch::new();
    let member = crate::support::fit(
        &scratch,
        &patients(&scratch, 90, "1.5"),
        "c45",
        "member.json",
    );
    let first_rounds = |first_salary: &str| {
        let table = patients(&scratch, 60, first_salary);
        let asked = ask(&table, &[&member], &scratch.path("m.json"), &["--dry-run"]);
        [asked, run(&["trainer", "--data", &table, "--dry-run"])].map(|sent| rows(&sent.ok()))
    };
    let (once, other) = (first_rounds("50000.5"), first_rounds("50000.6"));
    assert_eq!(once, first_rounds("50000.5"));
    assert!(
        once.iter()
            .zip(other)
            .all(|(once, other)| once.len() > 10 && once.is_disjoint(&other))
    );
}

#[test]
fn small_tables_keep_the_promise_on_everything_that_is_sent() {
    let settings = audit::Settings {
        jobs: vec![Job::PoorAgent, Job::Trainer],
        ..Default::default()
    };
    let session = jobs::Session::new(Default::default());
    let table = load(&data("credit.csv"));
    let sample = table::random::permutation(table.rows(), &mut table::random::seeded(0, 0));
    let found = audit::run(&session, &table.take(&sample[..40]), &settings, &Silent).unwrap();
    for sender in [&found.poor_agent, &found.trainer] {
        assert!(
            sender.as_ref().unwrap().auc.value <= 0.65,
            "{}",
            found.text()
        );
    }
}

#[test]
fn the_audit_finds_little_by_default_and_much_for_a_forest_and_real_rows() {
    let credit = data("credit.csv");
    let audit =
        |options: &[&str]| run(&[&["audit", "--json", "--data", &credit], options].concat()).json();
    let (usual, leaky) = (audit(&[]), audit(&["--learner", "forest", "--real-rows"]));
    for job in ["poor_agent", "trainer"] {
        assert!(number(&usual[job]["auc"]["value"]) <= 0.57, "{usual}");
        assert!(number(&leaky[job]["auc"]["value"]) > 0.9, "{leaky}");
    }
    for labels in ["usual", "balanced"] {
        let gap = &usual["member"][labels]["recall"]["difference"]["value"];
        assert!(number(gap) <= 0.12, "{usual}");
    }
    assert!(number(&leaky["member"]["usual"]["recall"]["difference"]["value"]) > 0.3);
    assert!(usual["leak"] != "large" && leaky["leak"] == "large");

    let scratch = Scratch::new();
    run(&["audit", "--data", &patients(&scratch, 10, "1.5")]).fails(1, "too few to audit");
}

#[test]
fn a_small_space_is_asked_in_full_and_the_papers_method_sends_the_own_rows() {
    let car = Parties::of("car.csv");
    let (members, own) = (car.models(1), car.file("poor-agent"));
    let sent = |options: &[&str]| {
        let options = [options, &["--dry-run"]].concat();
        rows(&ask(&own, &members, &car.scratch.path("m.json"), &options).ok())
    };
    assert_eq!(sent(&[]).len(), 1728);
    // Every table would send the same rows, and the summary says so.
    let summary = ask(&own, &members, &car.scratch.path("m.json"), &[]).ok();
    assert!(summary.contains("no leak that these rows"), "{summary}");
    assert_eq!(
        sent(&["--method", "paper"]),
        rows(&without_classes(&read_to_string(&own).unwrap()))
    );
}

#[test]
fn identifiers_and_withheld_columns_never_reach_the_wire() {
    let car = Parties::of("car.csv");
    let with_addresses = |file: &str| {
        let line = |(row, line): (usize, &str)| {
            if row == 0 {
                format!("email,{line}\n")
            } else {
                format!("driver{row}@example.org,{line}\n")
            }
        };
        std::fs::write(
            file,
            read_to_string(file)
                .unwrap()
                .lines()
                .enumerate()
                .map(line)
                .collect::<String>(),
        )
        .unwrap();
    };
    with_addresses(&car.file("poor-agent"));
    with_addresses(&car.file("member-1"));
    let server = car.serve(1, &["--keep", "email"]);
    for method in ["probe", "paper"] {
        let proxy = Proxy::to(&server.address);
        let summary = car
            .ask(
                &[&proxy.address],
                "m.json",
                &["--method", method, "--send", "safety,persons"],
            )
            .json();
        assert!(summary["set_aside"].to_string().contains("email"));
        let wire = String::from_utf8_lossy(&proxy.sent()).into_owned();
        assert!(
            wire.contains("safety") && !wire.contains("example.org") && !wire.contains("lug_boot")
        );
    }
}

#[test]
fn a_dry_run_sends_no_rows_and_writes_no_model() {
    let car = Parties::of("car.csv");
    let server = car.serve(1, &[]);
    let proxy = Proxy::to(&server.address);
    let summary = car.ask(&[&proxy.address], "m.json", &["--dry-run"]).json();
    assert!(summary["queries"] == 0 && summary["rows"][0]["safety"].is_string());
    assert!(!String::from_utf8_lossy(&proxy.sent()).contains("safety"));
    assert!(!std::fs::exists(car.scratch.path("m.json")).unwrap());

    let scratch = Scratch::new();
    let trainee = Server::start(&["trainee", "--out", &scratch.path("t.json")]);
    let proxy = Proxy::to(&trainee.address);
    run(&[
        "trainer",
        "--data",
        &data("car.csv"),
        "--trainee",
        &proxy.address,
        "--dry-run",
    ])
    .ok();
    assert!(proxy.sent().is_empty());
}
