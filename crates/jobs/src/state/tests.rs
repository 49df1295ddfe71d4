use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use table::progress::Silent;
use table::source::{Description, Labelling, Source, SourceError};
use table::{Cell, Column, Dataset, Field, Labels, Names, Schema};

use super::*;
use crate::Session;

/// Says "high" above a threshold on the first column, which is lower for balanced labels.
struct Threshold {
    /// `None` while it is down.
    above: Option<f64>,
    foreign: bool,
    asked: AtomicUsize,
}

fn member(name: &str, above: Option<f64>, foreign: bool) -> (Member, Arc<Threshold>) {
    let source = Arc::new(Threshold {
        above,
        foreign,
        asked: AtomicUsize::new(0),
    });
    (
        Member {
            name: name.to_owned(),
            source: source.clone(),
        },
        source,
    )
}

impl Threshold {
    fn take_asked(&self) -> usize {
        self.asked.swap(0, Ordering::Relaxed)
    }
}

#[async_trait]
impl Source for Threshold {
    async fn describe(&self) -> Result<Description, SourceError> {
        self.above.ok_or(SourceError::Interrupted)?;
        Ok(Description {
            fingerprint: "same".to_owned(),
            foreign: self.foreign,
            gives_balanced_labels: true,
            ..Description::new(
                cases().table().schema().clone(),
                "level",
                cases().classes().clone(),
            )
        })
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        self.asked.fetch_add(rows.rows(), Ordering::Relaxed);
        let slack = if labelling == Labelling::Balanced {
            10.0
        } else {
            0.0
        };
        let is_high =
            |row| matches!(rows.cell(row, 0), Cell::Number(x) if Some(x + slack) > self.above);
        let codes = (0..rows.rows())
            .map(|row| u32::from(is_high(row)))
            .collect();
        Ok(Labels {
            classes: cases().classes().clone(),
            codes,
        })
    }
}

fn cases() -> Dataset {
    let column = |step: u32| {
        Column::Numbers(
            (0..60)
                .map(|row| f64::from(row * step % 60) + 0.125)
                .collect(),
        )
    };
    let schema = Schema::new(["x", "y", "z"].map(Field::numeric).into()).unwrap();
    let table = Table::new(schema, vec![column(1), column(7), column(11)], 60).unwrap();
    let codes = (0..60).map(|row| u32::from(row >= 30)).collect();
    let classes = Names::from_iter(["low", "high"]);
    Dataset::new(table, "level", Labels { classes, codes }).unwrap()
}

fn settings() -> Settings {
    Settings {
        queries: Some(800),
        min_members: Some(1),
        ..Settings::default()
    }
}

/// The fingerprint of a copy of the members.
fn learn(members: &[&Member], state: Option<&Path>) -> String {
    let members: Vec<Member> = members.iter().copied().cloned().collect();
    let (session, own) = (
        Session::new(Default::default()),
        Own::unlabelled(cases().table().clone()),
    );
    let outcome = crate::committee::learn(&session, &own, &members, &settings(), state, &Silent);
    outcome.unwrap().model.fingerprint().to_owned()
}

#[test]
fn only_the_returning_member_is_asked() {
    let folder = tempfile::tempdir().unwrap();
    let state = Some(folder.path());
    let (north, north_calls) = member("north", Some(20.0), false);
    learn(&[&north, &member("south", None, false).0], state);
    let paid = north_calls.take_asked();

    let (south, south_calls) = member("south", Some(40.0), false);
    let complete = learn(&[&north, &south], state);
    assert_eq!(
        (north_calls.take_asked(), south_calls.take_asked()),
        (0, paid)
    );
    assert_eq!(learn(&[&north, &south], state), complete);
    assert_eq!((north_calls.take_asked(), south_calls.take_asked()), (0, 0));
}

#[test]
fn a_foreign_model_that_was_replaced_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let state = Some(folder.path());
    let (old, calls) = member("served", Some(30.0), true);
    let before = learn(&[&old], state);
    let paid = calls.take_asked();
    assert_eq!(learn(&[&old], state), before);
    assert!((1..paid / 2).contains(&calls.take_asked()));

    let (new, _) = member("served", Some(33.0), true);
    let after = learn(&[&new], state);
    assert_eq!(after, learn(&[&new], None));
    assert_ne!(after, before);
}

#[test]
fn a_version_1_file_keeps_its_plan_and_its_answers_as_usual_ones() {
    let folder = tempfile::tempdir().unwrap();
    let (own, rows) = (Own::labelled(cases()), cases().table().slice(0..1));
    // The digests are worked out here as version 1 did, so that a change in their form fails.
    let digest_of = |cells: [String; 3]| {
        let header = Sha256::new_with_prefix(r#"["x","y","z"]"#);
        let add = |digest: Sha256, cell: &String| {
            digest
                .chain_update((cell.len() as u32).to_le_bytes())
                .chain_update(cell)
        };
        Digest::from(cells.iter().fold(header, add).finalize())
    };
    let row = |row: u32| digest_of([1, 7, 11].map(|step| format!("{}.125", row * step % 60)));
    let job = Sha256::new_with_prefix("(800, [], 0) false")
        .chain_update((0..60).flat_map(row).collect::<Vec<u8>>());
    let run: Digest = Sha256::new_with_prefix(job.finalize())
        .chain_update("same")
        .finalize()
        .into();
    let old = rusqlite::Connection::open(folder.path().join(FILE)).unwrap();
    old.execute_batch(MIGRATIONS[0]).unwrap();
    old.pragma_update(None, "user_version", 1).unwrap();
    old.execute("INSERT INTO plans VALUES (?1, 'north', 700)", [run])
        .unwrap();
    old.execute(
        "INSERT INTO answers VALUES ('north', 'same', ?1, 'saved')",
        [row(0)],
    )
    .unwrap();

    let (north, calls) = member("north", Some(5.0), false);
    let north = State::open(folder.path(), &own, &settings())
        .unwrap()
        .remembering(&north)
        .source;
    let session = Session::new(Default::default());
    assert_eq!(
        session.wait(north.describe()).unwrap().budget_left,
        Some(700)
    );
    let ask = |labelling| session.wait(north.classify(&rows, labelling)).unwrap();
    assert_eq!(
        (ask(Labelling::Usual).name(0), calls.take_asked()),
        (Some("saved"), 0)
    );
    assert_eq!(
        (ask(Labelling::Balanced).name(0), calls.take_asked()),
        (Some("high"), 1)
    );
    assert_eq!(
        (ask(Labelling::Balanced).name(0), calls.take_asked()),
        (Some("high"), 0)
    );
}

#[test]
fn questions_come_back_exactly_under_a_wider_schema() {
    let schema = |wards: &[&str]| {
        let day = Field {
            name: "day".to_owned(),
            kind: table::Kind::Date,
        };
        Schema::new(vec![
            day,
            Field::categorical("ward", wards.iter().copied().collect()),
        ])
        .unwrap()
    };
    let columns = vec![
        Column::Numbers(vec![0.1 + 0.2, f64::NAN]),
        Column::Codes(vec![table::UNKNOWN, 0]),
    ];
    let (asked, wider) = (
        Table::new(schema(&["b"]), columns, 2).unwrap(),
        schema(&["a", "b"]),
    );
    let text = questions::encode(&asked).unwrap();
    assert_eq!(
        questions::decode(&text, &wider).unwrap(),
        asked.align(&wider)
    );
}
