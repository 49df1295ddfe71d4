//! The poor agent with a healthy committee.

use std::fs::read_to_string;

use crate::parties::{Parties, ask, number, with_shuffled_classes, without_classes};
use crate::support::{Server, data, fit, run, tutelage};

const PAPER: &[&str] = &["--method", "paper"];

#[test]
fn probing_beats_the_papers_method_and_works_with_the_members_off() {
    let car = Parties::of("car.csv");
    let servers: Vec<Server> = (1..=5).map(|number| car.serve(number, &[])).collect();
    let members: Vec<&str> = servers
        .iter()
        .map(|server| server.address.as_str())
        .collect();
    let paper = car.ask(&members, "paper.json", PAPER).json();
    let probe = car.ask(&members, "probe.json", &[]).json();
    drop(servers);

    assert_eq!(
        (&paper["queries"], &paper["sent_own_rows"]),
        (&50.into(), &true.into())
    );
    assert_eq!(
        (&probe["verdict"], &probe["sent_own_rows"]),
        (&"helped".into(), &false.into())
    );
    assert!(number(&probe["rules"]) <= 64.0);
    assert!(number(&probe["queries"]) <= 5000.0);
    let (paper_error, probe_error) = (
        1.0 - car.accuracy("paper.json"),
        1.0 - car.accuracy("probe.json"),
    );
    assert!(
        paper_error < 0.35 && probe_error < paper_error / 2.0,
        "{paper_error} {probe_error}"
    );
    let (low, high) = (number(&probe["interval"][0]), number(&probe["interval"][1]));
    assert!((low..=high).contains(&car.accuracy("probe.json")));
}

#[test]
fn the_wire_and_the_thread_count_do_not_change_the_model() {
    let soybean = Parties::of("soybean.csv");
    let servers: Vec<Server> = (1..=3).map(|number| soybean.serve(number, &[])).collect();
    let members: Vec<&str> = servers
        .iter()
        .map(|server| server.address.as_str())
        .collect();
    let (own, out) = (
        soybean.file("poor-agent"),
        soybean.scratch.path("wire.json"),
    );
    let mut command = tutelage(&[
        "poor-agent",
        "--data",
        &own,
        "--out",
        &out,
        "--queries",
        "600",
        "--member",
    ]);
    assert!(
        command
            .args(members)
            .env("RAYON_NUM_THREADS", "5")
            .output()
            .unwrap()
            .status
            .success()
    );

    let load = |file: &str| {
        formats::read::from_path(file.as_ref(), &Default::default())
            .unwrap()
            .dataset()
            .unwrap()
    };
    let local: Vec<_> = soybean
        .models(3)
        .iter()
        .map(|file| model::Model::load(file.as_ref()).unwrap())
        .collect();
    let settings = poor_agent::Settings {
        queries: Some(600),
        ..Default::default()
    };
    let one_thread = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let in_process = one_thread.install(|| {
        poor_agent::learn(
            &poor_agent::Own::labelled(load(&own)),
            &poor_agent::Member::numbered(local),
            &settings,
            &poor_agent::NoJournal,
            &table::progress::Silent,
        )
        .unwrap()
    });
    assert_eq!(
        model::Model::load(out.as_ref()).unwrap().fingerprint(),
        in_process.model.fingerprint()
    );
}

#[test]
fn the_user_can_force_the_form_and_cap_rules_and_queries() {
    let car = Parties::of("car.csv");
    let members = car.models(3);
    let tree = car
        .ask(
            &members,
            "m.json",
            &["--student", "tree", "--max-rules", "5", "--queries", "333"],
        )
        .json();
    assert_eq!(
        (&tree["model"], &tree["queries"]),
        (&"tree".into(), &333.into())
    );
    assert!(number(&tree["rules"]) <= 5.0);
    let card = car
        .ask(&members, "m.json", &["--student", "scorecard"])
        .json();
    assert!(card["model"] == "scorecard" && number(&card["rules"]) > 7.0);
    let short = ["--student", "scorecard", "--max-rules", "7"];
    assert!(number(&car.ask(&members, "m.json", &short).json()["rules"]) <= 7.0);
    let boosted = car
        .ask(&members, "m.json", &["--student", "boosted"])
        .json();
    assert!(boosted["model"] == "boosted" && car.accuracy("m.json") > 0.85);
}

#[test]
fn members_with_shuffled_classes_lose_their_say() {
    let car = Parties::of("car.csv");
    let shuffled = |number: usize| {
        let rows = read_to_string(car.file(&format!("member-{number}"))).unwrap();
        let file = car
            .scratch
            .write("shuffled.csv", with_shuffled_classes(&rows));
        fit(
            &car.scratch,
            &file,
            "lid",
            &format!("shuffled-{number}.json"),
        )
    };
    let mixed = [car.models(2), (3..=5).map(shuffled).collect()].concat();
    let summary = car.ask(&mixed, "mixed.json", &[]).json();
    let weight = |member: usize| number(&summary["members"][member]["weight"]);
    assert!(
        (2..5).map(weight).sum::<f64>() < weight(0).min(weight(1)),
        "{summary}"
    );
    assert!(car.accuracy("mixed.json") > 0.8);

    let text = ask(
        &car.file("poor-agent"),
        &mixed[2..],
        &car.scratch.path("useless.json"),
        &[],
    )
    .ok();
    assert!(text.contains("The committee did not help"), "{text}");
}

#[test]
fn unlabelled_rows_copy_a_black_box_and_report_agreement() {
    let car = Parties::of("car.csv");
    let forest = fit(&car.scratch, &data("car.csv"), "forest", "forest.json");
    let rows = read_to_string(car.file("poor-agent")).unwrap();
    // A class column that was left in must not become something that the copy depends on.
    for rows in [without_classes(&rows), rows] {
        let (own, copy) = (
            car.scratch.write("rows.csv", rows),
            car.scratch.path("copy.json"),
        );
        let summary = ask(&own, &[&forest], &copy, &["--unlabelled", "--json"]).json();
        assert!(number(&summary["agreement"]) > 0.9 && summary.get("estimated_accuracy").is_none());
        assert!(car.accuracy("copy.json") > 0.95);
    }
}

#[test]
fn adding_a_member_gives_the_votes_of_asking_all_at_once() {
    let car = Parties::of("car.csv");
    let members = car.models(4);
    car.ask(&members, "all.json", PAPER).ok();
    car.ask(&members[..3], "three.json", PAPER).ok();
    members[..3]
        .iter()
        .for_each(|file| std::fs::remove_file(file).unwrap());
    let three = car.scratch.path("three.json");
    car.ask(
        &members[3..],
        "four.json",
        &[PAPER, &["--extend", &three]].concat(),
    )
    .ok();
    let predictions =
        |model: &str| run(&["predict", &car.scratch.path(model), &data("car.csv")]).ok();
    assert_eq!(predictions("four.json"), predictions("all.json"));
    assert_ne!(predictions("four.json"), predictions("three.json"));
}

#[test]
fn only_the_best_members_are_asked_everything() {
    let car = Parties::of("car.csv");
    let summary = car
        .ask(
            &car.models(5),
            "m.json",
            &[PAPER, &["--best", "2"]].concat(),
        )
        .json();
    let mut queries: Vec<f64> = summary["members"]
        .as_array()
        .unwrap()
        .iter()
        .map(|member| number(&member["queries"]))
        .collect();
    queries.sort_by(f64::total_cmp);
    assert_eq!(queries, [17.0, 17.0, 17.0, 50.0, 50.0]);
}

#[test]
fn each_aggregation_and_the_own_vote_are_saved_with_the_model() {
    let car = Parties::of("car.csv");
    let members = car.models(3);
    let options: [(&[&str], &str); 4] = [
        (&["--aggregate", "confidence"], "summed confidence"),
        (&["--aggregate", "combiner"], "Learned weights"),
        (&["--aggregate", "arbiter"], "arbiter"),
        (&["--own-vote"], "own cases"),
    ];
    for (options, words) in options {
        car.ask(&members, "m.json", &[PAPER, options].concat()).ok();
        assert!(
            run(&["show", &car.scratch.path("m.json")])
                .ok()
                .contains(words),
            "{options:?}"
        );
        assert!(car.accuracy("m.json") > 0.6, "{options:?}");
    }
    car.ask(&members, "m.json", &["--own-vote"])
        .fails(2, "--method paper");
}

#[test]
fn tiny_and_uniform_tables_end_in_a_model_or_a_reason() {
    let car = Parties::of("car.csv");
    let members = car.models(1);
    let rows = read_to_string(car.file("poor-agent")).unwrap();
    let out = car.scratch.path("m.json");
    let first = |count: usize| {
        car.scratch.write(
            "few.csv",
            rows.lines().take(count + 1).collect::<Vec<_>>().join("\n"),
        )
    };
    ask(&first(1), &members, &out, &[]).fails(1, "at least 2");
    for count in [2, 3, 7] {
        for options in [
            &["--queries", "1"],
            &["--queries", "40"],
            PAPER,
            &["--method", "paper", "--aggregate", "arbiter"],
        ] {
            ask(&first(count), &members, &out, options).ok();
        }
    }
}

#[test]
fn repeated_rows_do_not_inflate_the_estimate() {
    let soybean = Parties::of("soybean.csv");
    let noise = with_shuffled_classes(&read_to_string(soybean.file("poor-agent")).unwrap());
    let rows = noise.split_once('\n').unwrap().1.trim_end();
    let own = soybean.scratch.write(
        "thrice.csv",
        format!("{}\n{rows}\n{rows}\n", noise.trim_end()),
    );
    let options = ["--queries", "300", "--json"];
    let summary = ask(
        &own,
        &soybean.models(1),
        &soybean.scratch.path("m.json"),
        &options,
    )
    .json();
    assert!(number(&summary["estimated_accuracy"]) < 0.4, "{summary}");
}

#[test]
fn own_cases_of_one_class_leave_the_members_their_vote() {
    let car = Parties::of("car.csv");
    let all = read_to_string(car.file("poor-agent")).unwrap();
    let lines: Vec<&str> = all
        .lines()
        .filter(|line| line.ends_with("class") || line.ends_with("unacc"))
        .collect();
    let own = car.scratch.write("unacc.csv", lines.join("\n"));
    ask(&own, &car.models(3), &car.scratch.path("m.json"), &[]).ok();
    let recall = &run(&[
        "evaluate",
        &car.scratch.path("m.json"),
        &car.file("test"),
        "--json",
    ])
    .json()["recall"];
    assert!(number(&recall["acc"]) > 0.2, "{recall}");
}
