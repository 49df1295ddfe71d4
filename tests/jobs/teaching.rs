//! The trainer, with every kind of teacher and trainee.

use learners::Learner;
use model::Model;
use serde_json::Value;
use table::Dataset;
use table::holdout::HeldOut;
use table::progress::Silent;
use trainer::{LocalTrainee, Method, PaperOptions, Settings};

use crate::parties::{Parties, accuracy, number, without_classes};
use crate::support::{Scratch, Server, data, fit, run};

/// Teaches a new trainee process, whose model is then in the scratch file `trainee.json`.
fn teach(scratch: &Scratch, learner: &str, options: &[&str]) -> Value {
    let trainee = Server::start(&[
        "trainee",
        "--learner",
        learner,
        "--out",
        &scratch.path("trainee.json"),
    ]);
    run(&[
        &["trainer", "--trainee", &trainee.address, "--json"],
        options,
    ]
    .concat())
    .json()
}

fn load(file: &str) -> Dataset {
    formats::read::from_path(file.as_ref(), &Default::default())
        .unwrap()
        .dataset()
        .unwrap()
}

/// Points on a grid, with the class that `concept` gives.
fn plane(scratch: &Scratch, concept: fn(f64, f64) -> bool) -> String {
    let point = |cell: u32| {
        let (x, y) = (
            (f64::from(cell) * 0.754_877_666).fract(),
            (f64::from(cell) * 0.569_840_291).fract(),
        );
        format!(
            "{x:.5},{y:.5},{}\n",
            if concept(x, y) { "in" } else { "out" }
        )
    };
    scratch.write(
        "plane.csv",
        format!("x,y,class\n{}", (0..800).map(point).collect::<String>()),
    )
}

#[test]
fn guided_teaching_beats_random_examples_on_spambase() {
    let spam = Parties::of("spambase.csv");
    let score = |method, seed| {
        let summary = teach(
            &spam.scratch,
            "c45",
            &[
                "--data",
                &spam.file("member-1"),
                "--method",
                method,
                "--examples",
                "100",
                "--seed",
                seed,
            ],
        );
        assert_eq!(
            (&summary["examples_sent"], &summary["stopped"]),
            (&100.into(), &"example_limit".into())
        );
        (
            number(&summary["agreement"]),
            accuracy(&spam.scratch.path("trainee.json"), &spam.file("member-2")),
        )
    };
    // One lesson of random examples can be lucky by several points.
    let mean = |method| {
        let scores = ["0", "1", "2", "3"].map(|seed| score(method, seed));
        scores.iter().fold((0.0, 0.0), |sum, score| {
            (sum.0 + score.0 / 4.0, sum.1 + score.1 / 4.0)
        })
    };
    let (guided, random) = (mean("guided"), mean("random"));
    assert!(
        guided.0 > random.0 + 0.02 && guided.1 > random.1,
        "{guided:?} {random:?}"
    );
}

#[test]
fn guided_teaching_stops_once_an_easy_concept_is_learned() {
    let scratch = Scratch::new();
    let summary = teach(
        &scratch,
        "c45",
        &[
            "--data",
            &plane(&scratch, |x, _| x > 0.4),
            "--teacher-learner",
            "c45",
        ],
    );
    assert_eq!(summary["stopped"], "nothing_to_gain");
    assert!(
        number(&summary["examples_sent"]) < 100.0 && number(&summary["agreement"]) > 0.99,
        "{summary}"
    );
}

#[test]
fn the_papers_loop_follows_figure_2() {
    let scratch = Scratch::new();
    let band = load(&plane(&scratch, |x, y| (x - y).abs() < 0.293));
    let teacher = Model::fit(Learner::Ib2, &band, 0).unwrap();
    let stored = teacher.body().stored_cases().unwrap().0;
    let settings = Settings {
        method: Method::Paper(PaperOptions::default()),
        examples: 5_000,
        ..Settings::default()
    };
    let outcome = trainer::teach(
        &teacher,
        None,
        &mut LocalTrainee::new(Learner::C45, 0),
        &settings,
        &Silent,
    )
    .unwrap();
    let rounds = &outcome.summary.rounds;

    let per_class = |share: f64| (share * stored.rows() as f64).round() as usize / 2;
    let first = outcome
        .examples
        .take(&Vec::from_iter(0..rounds[0].examples));
    assert_eq!(
        (first.labels().counts(), rounds[0].questions),
        (vec![per_class(0.4); 2], 2 * per_class(0.2))
    );
    let is_stored =
        |row| (0..stored.rows()).any(|point| stored.row_key(point) == first.table().row_key(row));
    assert!((0..first.rows()).all(is_stored));
    for pair in rounds.windows(2) {
        assert_eq!(pair[1].examples, pair[0].examples + pair[0].questions);
        assert!((3 * pair[0].mistakes..=4 * pair[0].mistakes).contains(&pair[1].questions));
    }
    assert_eq!(
        (outcome.summary.stopped, rounds.last().unwrap().mistakes),
        (trainer::Stop::MistakeThreshold, 0)
    );
    assert!(outcome.summary.sent_own_rows);
}

#[test]
fn the_papers_loop_works_with_every_teacher_and_trainee_on_many_classes_and_unknown_values() {
    let soybean = load(&data("soybean.csv"));
    let settings = Settings {
        method: Method::Paper(PaperOptions::default()),
        examples: 200,
        ..Settings::default()
    };
    let as_teacher = Learner::ALL.map(|teacher| (teacher, Learner::Ib2));
    let as_trainee = Learner::ALL.map(|trainee| (Learner::Lid, trainee));
    for (teacher, trainee) in as_teacher.into_iter().chain(as_trainee) {
        let model = Model::fit(teacher, &soybean, 0).unwrap();
        let mut local = LocalTrainee::new(trainee, 0);
        let outcome = trainer::teach(&model, None, &mut local, &settings, &Silent).unwrap();
        assert!((1..=200).contains(&outcome.summary.examples_sent));
        // The commonest of the 19 classes has 13% of the rows.
        let answers = local.model().unwrap().predict(soybean.table());
        let accuracy = table::score::Evaluation::new(soybean.labels(), &answers).accuracy();
        assert!(accuracy > 0.25, "{teacher} {trainee} {accuracy}");
    }
}

#[test]
fn the_closing_exam_is_fresh_or_says_that_the_space_is_used_up() {
    let settings = Settings {
        examples: 30,
        ..Settings::default()
    };
    let lesson = |table: &str| {
        let teacher = Model::fit(Learner::C45, &load(&data(table)), 0).unwrap();
        let mut local = LocalTrainee::new(Learner::C45, 0);
        let outcome = trainer::teach(&teacher, None, &mut local, &settings, &Silent).unwrap();
        (outcome, local)
    };
    let (outcome, local) = lesson("breast-cancer.csv");
    let (exam, earlier) = local.questions().split_last().unwrap();
    let seen = Vec::from_iter(earlier.iter().chain([outcome.examples.table()]));
    assert_eq!(
        HeldOut::apart_from(exam, &seen).unwrap().rows(),
        outcome.summary.exam_questions
    );
    assert!(outcome.summary.conclusion().contains("fresh"));

    let summary = lesson("car.csv").0.summary;
    assert_eq!(
        (summary.exam_is_fresh, summary.exam_questions),
        (false, 1_728)
    );
    assert!(!summary.conclusion().contains("fresh"));
}

#[test]
fn a_report_costs_no_further_question() {
    let scratch = Scratch::new();
    let (plane, report) = (plane(&scratch, |x, _| x > 0.4), scratch.path("r.html"));
    let plain = teach(&scratch, "c45", &["--data", &plane, "--examples", "20"]);
    let with_report = teach(
        &scratch,
        "c45",
        &["--data", &plane, "--examples", "20", "--report", &report],
    );
    assert_eq!(plain, with_report);
    let page = std::fs::read_to_string(report).unwrap();
    assert!(page.contains("What the trainee learned") && page.contains("a guess has 50%"));
}

#[test]
fn a_decision_rule_carries_a_rare_class() {
    let scratch = Scratch::new();
    // The risk of "in" is 30% on the right fifth of the plane, and 0 elsewhere.
    let table = plane(&scratch, |x, y| x > 0.8 && (y * 977.0).fract() < 0.3);
    let rows = load(&table);
    let recall = |rule: &[&str]| {
        teach(
            &scratch,
            "c45",
            &[&["--data", &table, "--examples", "50"], rule].concat(),
        );
        let answers = Model::load(scratch.path("trainee.json").as_ref())
            .unwrap()
            .predict(rows.table());
        let evaluation = table::score::Evaluation::new(rows.labels(), &answers);
        evaluation
            .recall(evaluation.classes.find("in").unwrap() as usize)
            .unwrap()
    };
    assert!(recall(&[]) < 0.4 && recall(&["--balanced"]) > 0.85);
    assert!((0.6..0.97).contains(&recall(&["--positive", "in", "--recall", "0.8"])));
}

#[test]
fn a_space_of_few_rows_is_repeated_until_the_trainee_knows_it() {
    let scratch = Scratch::new();
    let row = |row: usize| format!("w{},{}\n", row % 8, ["no", "yes", "no"][row % 8 % 3]);
    let rows: String = (0..400).map(row).collect();
    let table = scratch.write("wards.csv", format!("ward,outcome\n{rows}"));
    for method in ["guided", "random"] {
        let summary = teach(&scratch, "c45", &["--data", &table, "--method", method]);
        assert_eq!(number(&summary["agreement"]), 1.0, "{summary}");
        assert!(number(&summary["examples_sent"]) <= 32.0, "{summary}");
    }
}

#[test]
fn the_wire_does_not_change_what_is_learned() {
    let scratch = Scratch::new();
    let cancer = load(&data("breast-cancer.csv"));
    let teacher = Model::fit(Learner::Ib2, &cancer, 0).unwrap();
    for (name, method, trainee) in [
        ("guided", Method::Guided, Learner::C45),
        (
            "paper",
            Method::Paper(PaperOptions::default()),
            Learner::Svm,
        ),
        ("random", Method::Random, Learner::Ib2),
    ] {
        teach(
            &scratch,
            trainee.name(),
            &[
                "--data",
                &data("breast-cancer.csv"),
                "--teacher-learner",
                "ib2",
                "--method",
                name,
                "--examples",
                "40",
            ],
        );
        let mut local = LocalTrainee::new(trainee, 0);
        trainer::teach(
            &teacher,
            Some((&cancer).into()),
            &mut local,
            &Settings {
                method,
                examples: 40,
                ..Settings::default()
            },
            &Silent,
        )
        .unwrap();
        let over_the_wire = Model::load(scratch.path("trainee.json").as_ref()).unwrap();
        let probabilities = |model: &Model| model.probabilities(cancer.table());
        assert_eq!(
            probabilities(&over_the_wire),
            probabilities(&local.model().unwrap()),
            "{name}"
        );
    }
}

#[test]
fn a_model_file_teaches_without_data_and_a_server_with_unlabelled_rows() {
    let car = Parties::of("car.csv");
    let forest = fit(&car.scratch, &car.file("member-1"), "forest", "forest.json");
    let taught = |options: &[&str]| {
        teach(
            &car.scratch,
            "c45",
            &[&["--teacher", &forest], options].concat(),
        );
        accuracy(&car.scratch.path("trainee.json"), &car.file("member-2"))
    };
    let (without_data, with_data) = (taught(&[]), taught(&["--data", &car.file("member-1")]));
    assert!(
        without_data > 0.8 && without_data > with_data - 0.015,
        "{without_data} {with_data}"
    );

    let ledger = car.scratch.path("ledger");
    let server = Server::start(&[
        "agent-server",
        "--model",
        &forest,
        "--budget",
        "1000",
        "--state",
        &ledger,
    ]);
    run(&["trainer", "--teacher", &server.address, "--dry-run"]).fails(2, "--data");
    let rows = car.scratch.write(
        "rows.csv",
        without_classes(&std::fs::read_to_string(car.file("member-1")).unwrap()),
    );
    let summary = teach(
        &car.scratch,
        "c45",
        &[
            "--teacher",
            &server.address,
            "--data",
            &rows,
            "--examples",
            "200",
        ],
    );
    assert!(
        number(&summary["teacher_queries"]) <= 1000.0
            && accuracy(&car.scratch.path("trainee.json"), &car.file("member-2")) > 0.78
    );
}

#[test]
fn the_example_limit_holds_however_small() {
    let scratch = Scratch::new();
    for method in ["guided", "paper", "random"] {
        for limit in ["1", "13"] {
            let summary = teach(
                &scratch,
                "c45",
                &[
                    "--data",
                    &data("car.csv"),
                    "--teacher-learner",
                    "c45",
                    "--method",
                    method,
                    "--examples",
                    limit,
                ],
            );
            assert_eq!(summary["examples_sent"].to_string(), limit, "{method}");
        }
    }
}

#[test]
fn more_examples_than_memory_holds_are_refused() {
    let table = data("breast-cancer.csv");
    run(&[
        "trainer",
        "--data",
        &table,
        "--examples",
        "5000000",
        "--dry-run",
    ])
    .fails(1, "at most 1000000");
}

#[test]
fn a_column_of_another_kind_is_never_blanked_in_silence() {
    let scratch = Scratch::new();
    let table = |name: &str, between: &str| {
        let row = |row: usize| {
            format!(
                "{}.5,20{:02}{between}01{between}15,{}\n",
                row * 7 % 20,
                row,
                row < 10
            )
        };
        scratch.write(
            name,
            format!("size,joined,old\n{}", (0..20).map(row).collect::<String>()),
        )
    };
    let (model, digits) = (
        fit(&scratch, &table("dates.csv", "-"), "c45", "m.json"),
        table("digits.csv", ""),
    );
    run(&[
        "trainer",
        "--teacher",
        &model,
        "--data",
        &digits,
        "--dry-run",
    ])
    .fails(1, "value in joined");
    run(&["check", &model, "--data", &digits]).fails(1, "schema fault");
    let asking = run(&[
        "poor-agent",
        "--member",
        &model,
        "--data",
        &digits,
        "--dry-run",
    ]);
    assert!(asking.stderr.contains("their values: joined"), "{asking:?}");
    assert!(asking.ok().starts_with("size\n"));
}
