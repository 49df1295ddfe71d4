use std::path::Path;

use learners::boosted::{self, Boosted};
use learners::voting::{Aggregation, Committee, Voter};
use learners::{Body, Learner, SoftTargets, indie};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use table::Conventions;
use table::random::{Random, seeded};
use tutelage_model::{DecisionRule, LoadError, Model, check_writable, write_atomically};

use crate::samples::noisy_mixed;

fn every_kind() -> Vec<Model> {
    let data = noisy_mixed(40, 1);
    let theory = indie::induce(data.table(), data.codes(), 3);
    let voter = Voter {
        name: "north".to_owned(),
        theory: theory.clone(),
        confidence: vec![0.5, 1.0, 0.0],
    };
    let combiner = Aggregation::Combiner {
        weights: vec![vec![vec![0.25; 3]; 3]],
        bias: vec![0.0, 0.1, 0.2],
    };
    let committees = [combiner, Aggregation::Arbiter(theory)].map(|aggregation| {
        let voters = vec![voter.clone()];
        Body::Committee(Committee {
            voters,
            aggregation,
        })
    });
    let forest = Body::Forest(learners::forest::Forest::fit(&data, 3, 0));
    let targets = SoftTargets::from_labels(data.codes(), 3);
    let few_rounds = boosted::Params {
        rounds: 2,
        ..Default::default()
    };
    let boosted = Body::Boosted(Boosted::fit_soft(data.table(), &targets, &few_rounds, 0));
    let made = committees
        .into_iter()
        .chain([forest, boosted])
        .map(|body| Model::new(body, &data));
    let others = Learner::ALL.into_iter().filter(|learner| {
        !matches!(
            learner,
            Learner::Forest | Learner::Boosted | Learner::SelfDistilled
        )
    });
    let fitted = |learner| {
        Model::fit(learner, &data, 0)
            .unwrap()
            .with_estimated_recall(learner, &data, 0)
    };
    made.chain(others.map(fitted))
        .chain([crate::point_score()])
        .collect()
}

fn load(bytes: &[u8]) -> Result<Model, LoadError> {
    Model::from_bytes(Path::new("model.json"), bytes)
}

fn edited(learner: Learner, pointer: &str, value: Value) -> LoadError {
    let model = Model::fit(learner, &noisy_mixed(200, 6), 0).unwrap();
    let mut json: Value = serde_json::from_slice(&model.to_bytes()).unwrap();
    *json.pointer_mut(pointer).unwrap() = value;
    load(json.to_string().as_bytes()).unwrap_err()
}

#[test]
fn a_newer_version_is_named_whatever_its_layout() {
    let unfamiliar = load(br#"{"format": "tutelage-model", "version": 3, "weights": []}"#);
    for error in [
        edited(Learner::C45, "/version", json!(3)),
        unfamiliar.unwrap_err(),
    ] {
        assert!(
            matches!(error, LoadError::Newer { version: 3, .. }),
            "{error}"
        );
    }
}

#[test]
fn other_files_are_not_called_damaged_models() {
    for bytes in [
        "",
        "a,b\n1,2\n",
        "[1]",
        r#"{"format": "onnx", "version": 9}"#,
    ] {
        assert!(
            matches!(load(bytes.as_bytes()), Err(LoadError::NotAModel { .. })),
            "{bytes}"
        );
    }
}

#[test]
fn cycles_and_bad_indexes_are_refused() {
    for (learner, pointer, value, cause) in [
        (
            Learner::C45,
            "/model/tree/nodes/0/children/0",
            json!(0),
            "cycle",
        ),
        (
            Learner::C45,
            "/model/tree/nodes/0/children/1",
            json!(1),
            "shared",
        ),
        (
            Learner::C45,
            "/model/tree/nodes/0/children/0",
            json!(999),
            "missing",
        ),
        (
            Learner::C45,
            "/model/tree/nodes/0/split/column",
            json!(6),
            "column 6",
        ),
        (
            Learner::Forest,
            "/model/forest/trees/0/forks/0/3",
            json!(0),
            "cycle",
        ),
        (
            Learner::Forest,
            "/model/forest/trees/0/root",
            json!(-4),
            "class 3",
        ),
        (
            Learner::Indie,
            "/model/theory/rules/0/class",
            json!(3),
            "class 3",
        ),
        (
            Learner::Lid,
            "/model/lid/columns/3/codes/0",
            json!(4),
            "colour",
        ),
        (
            Learner::Svm,
            "/model/svm/duels/0/weights/0/0",
            json!(200),
            "case 200",
        ),
        (
            Learner::Scorecard,
            "/model/scorecard/base",
            json!([0]),
            "base points",
        ),
    ] {
        let message = edited(learner, pointer, value).to_string();
        assert!(
            message.contains("damaged") && message.contains(cause),
            "{pointer}: {message}"
        );
    }
}

#[test]
fn a_file_cut_short_is_damaged() {
    for model in every_kind() {
        let bytes = model.to_bytes();
        for length in (30..bytes.len() - 1).step_by(97) {
            std::assert_matches!(load(&bytes[..length]), Err(LoadError::Damaged { .. }));
        }
    }
}

/// Changes one value somewhere in the document.
fn mutate(value: &mut Value, random: &mut Random) {
    let deeper = random.random_bool(0.93);
    match value {
        Value::Object(fields) if deeper && !fields.is_empty() => {
            let at = random.random_range(0..fields.len());
            mutate(fields.values_mut().nth(at).unwrap(), random);
        }
        Value::Array(items) if !items.is_empty() => {
            let at = random.random_range(0..items.len());
            match (deeper, random.random_range(0..3)) {
                (true, _) => mutate(&mut items[at], random),
                (_, 0) => items.truncate(at),
                (_, 1) => items.push(items[at].clone()),
                _ => items.swap(0, at),
            }
        }
        _ => {
            let odd = json!([
                0,
                1,
                2,
                3,
                5,
                6,
                40,
                63,
                64,
                -1,
                -4,
                u32::MAX,
                i32::MIN,
                u64::MAX,
                0.5,
                1e308,
                -1e308,
                5e-324,
                null,
                "",
                "category",
                [],
                [0],
                {}
            ]);
            *value = odd.as_array().unwrap().choose(random).unwrap().clone();
        }
    }
}

#[test]
fn a_mutated_file_is_refused_or_works() {
    let queries = noisy_mixed(40, 5);
    let random = &mut seeded(1, 0);
    for model in every_kind() {
        let original: Value = serde_json::from_slice(&model.to_bytes()).unwrap();
        let (mut refused, mut accepted) = (0, 0);
        for _ in 0..400 {
            let mut json = original.clone();
            for _ in 0..random.random_range(1..=2) {
                let part = [
                    "model",
                    "model",
                    "model",
                    "model",
                    "columns",
                    "classes",
                    "class_shares",
                    "recall_curves",
                    "summary",
                ]
                .choose(random)
                .unwrap();
                mutate(&mut json[part], random);
            }
            let Ok(model) = load(json.to_string().as_bytes()) else {
                refused += 1;
                continue;
            };
            accepted += 1;
            let answers = model.predict(queries.table());
            let is_class =
                |&code: &u32| code == table::UNKNOWN || answers.classes.name(code).is_some();
            assert!(answers.codes.iter().all(is_class));
            assert_eq!(model.explain(queries.table()).len(), queries.rows());
            assert_eq!(
                load(&model.to_bytes()).unwrap().to_string(),
                model.to_string()
            );
            model
                .predict_with(queries.table(), &DecisionRule::Balanced)
                .ok();
            assert_eq!(model.public_schema().len(), model.schema().len());
        }
        assert!(
            refused > 40 && accepted > 8,
            "{}: {refused}, {accepted}",
            model.body().kind()
        );
    }
}

#[test]
fn saving_leaves_one_file_and_checking_leaves_none() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    let files = || std::fs::read_dir(folder.path()).unwrap().count();
    check_writable(&path).unwrap();
    assert_eq!(files(), 0);
    for model in every_kind() {
        model.save(&path).unwrap();
        assert_eq!(
            (Model::load(&path).unwrap().fingerprint(), files()),
            (model.fingerprint(), 1)
        );
    }
    for wrong in ["", "new/", "absent/model.json"] {
        assert!(
            check_writable(&folder.path().join(wrong)).is_err(),
            "{wrong}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_a_socket_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [real, link, socket] = ["real", "link", "socket"].map(|name| folder.path().join(name));
    std::fs::write(&real, "old").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    write_atomically(&link, b"new").unwrap();
    assert_eq!(std::fs::read(&real).unwrap(), b"new");
    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    assert!(write_atomically(&socket, b"new").is_err());
}

/// The files in that folder are never made again: they stand for users' own.
#[test]
fn files_of_version_1_open_and_answer_as_they_did() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1");
    let rows = crate::parsed(include_str!("../version-1/rows.csv"));
    for line in include_str!("../version-1/answers.txt").lines() {
        let (file, expected) = line.split_once(' ').unwrap();
        let (model, bytes) = (
            Model::load(&folder.join(file)).unwrap(),
            std::fs::read(folder.join(file)).unwrap(),
        );
        assert_eq!(
            model.fingerprint(),
            hex::encode(Sha256::digest(&bytes)),
            "{file}"
        );
        let has_shares = matches!(model.body(), Body::Tree(_) | Body::Lid(_));
        let balanced = model.predict_with(rows.table(), &DecisionRule::Balanced);
        assert_eq!(balanced.is_ok(), has_shares, "{file}");
        for model in [load(&model.to_bytes()).unwrap(), model] {
            let labels = model.predict(rows.table());
            let answer = |row| labels.name(row).unwrap_or_default();
            let answers: Vec<&str> = (0..rows.rows()).map(answer).collect();
            assert_eq!(answers.join(","), expected, "{file}");
            assert_eq!(model.summary().draw(5, &mut seeded(0, 0)).rows(), 5);
        }
    }
}

#[test]
fn a_file_keeps_the_rule_and_the_conventions() {
    let (data, queries) = (noisy_mixed(300, 1), noisy_mixed(300, 2));
    let plain = Model::fit(Learner::Scorecard, &data, 0).unwrap();
    let plain = plain.with_estimated_recall(Learner::Scorecard, &data, 0);
    let conventions = Conventions {
        unknown: vec!["-999".into()],
        ..Default::default()
    };
    let rule = DecisionRule::Recall {
        class: data.classes()[1].clone(),
        recall: 0.98,
    };
    let model = plain
        .clone()
        .with_conventions(conventions.clone())
        .with_rule(&rule)
        .unwrap();
    let again = load(&model.to_bytes()).unwrap();
    assert_eq!((again.rule(), again.conventions()), (&rule, &conventions));
    let labels = again.predict(queries.table());
    assert_eq!(labels, plain.predict_with(queries.table(), &rule).unwrap());
    assert_ne!(labels, plain.predict(queries.table()));
    assert_ne!(again.fingerprint(), plain.fingerprint());
}

#[test]
fn a_file_holds_no_rare_category_no_outlier_and_no_trace_of_the_order_of_rows() {
    let random = &mut seeded(4, 0);
    let mut row = |row: usize| {
        let (salary, town) = (
            random.random_range(20_000..90_000),
            ["Ayr", "Bath", "Cork"][row % 3],
        );
        format!("{salary}.25,{town},{}\n", salary > 50_000)
    };
    let mut rows: Vec<String> = (0..60).map(&mut row).collect();
    rows.extend(["7654321.5,Tristan,true\n", "41234.75,Tristan,true\n"].map(String::from));
    for learner in [Learner::default(), Learner::Boosted, Learner::Scorecard] {
        let mut file = || {
            rows.reverse();
            let data = crate::parsed(&format!("salary,town,rich\n{}", rows.concat()));
            let model = Model::fit(learner, &data, 0)
                .unwrap()
                .with_estimated_recall(learner, &data, 0);
            serde_json::from_slice::<Value>(&model.to_bytes()).unwrap()
        };
        let (first, second) = (file(), file());
        for part in ["classes", "columns", "summary"] {
            assert_eq!(first[part], second[part], "{learner}");
        }
        let salaries = rows.iter().filter_map(|row| row.split('.').next());
        for secret in salaries
            .map(|whole| format!("{whole}."))
            .chain(["Tristan".into()])
        {
            assert!(!first.to_string().contains(&secret), "{learner}: {secret}");
        }
    }
}
