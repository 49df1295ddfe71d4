//! Runs that finish although members, the network or the agent itself fail.

use serde_json::Value;

use crate::parties::Parties;
use crate::support::{
    FakeMember, Flaw, Proxy, Scratch, Server, data, eventually, run, tutelage, unused_address,
};

const IMPATIENT: &[&str] = &["--wait", "0.5", "--timeout", "1"];

fn lost(summary: &Value) -> Vec<&str> {
    let members = summary["members"].as_array().unwrap().iter();
    members
        .filter(|member| member["fault"].is_string())
        .map(|member| member["name"].as_str().unwrap())
        .collect()
}

fn budget_left(server: &Server) -> u64 {
    let describe = async {
        let member = source::open(&server.address.parse().unwrap(), &Default::default()).await;
        member
            .unwrap()
            .describe()
            .await
            .unwrap()
            .budget_left
            .unwrap()
    };
    tokio::runtime::Runtime::new().unwrap().block_on(describe)
}

#[test]
fn a_faulty_member_is_named_and_the_rest_finish_the_run() {
    let car = Parties::of("car.csv");
    let good = car.models(2);
    let fakes = [
        Flaw::TooFewLabels,
        Flaw::UndescribedClass,
        Flaw::ChangedFingerprint,
        Flaw::Hangs,
    ]
    .map(FakeMember::start);
    for bad in fakes
        .iter()
        .map(|fake| fake.address.clone())
        .chain([unused_address()])
    {
        let summary = car
            .ask(&[&good[0], &bad, &good[1]], "m.json", IMPATIENT)
            .json();
        assert_eq!(lost(&summary), [&bad]);
        assert!(car.accuracy("m.json") > 0.8);
    }
}

#[test]
fn a_member_cut_off_between_rounds_is_left_out() {
    let soybean = Parties::of("soybean.csv");
    let server = soybean.serve(3, &[]);
    let proxy = Proxy::to(&server.address);
    let members = [soybean.models(2), vec![proxy.address.clone()]].concat();
    let options = [IMPATIENT, &["--queries", "1000"]].concat();
    soybean.ask(&members, "m.json", &options).ok();
    let whole_run = proxy.sent().len();
    proxy.cut_off_after(whole_run + whole_run * 3 / 4);
    let summary = soybean.ask(&members, "m.json", &options).json();
    assert_eq!(lost(&summary), [&proxy.address]);
    assert!(summary["members"][2]["behaviour"].is_null());
}

#[test]
fn without_a_majority_the_earlier_model_stays() {
    let car = Parties::of("car.csv");
    let members = [car.models(2), vec![unused_address(), unused_address()]].concat();
    car.scratch.write("m.json", "earlier");
    let ended = car.ask(&members, "m.json", IMPATIENT);
    ended.fails(1, "2 of 4 members answered and 3 are needed");
    assert!(ended.stderr.contains(&members[3]) && car.scratch.read("m.json") == "earlier");
    car.ask(
        &members,
        "m.json",
        &[IMPATIENT, &["--min-members", "2"]].concat(),
    )
    .ok();
}

#[test]
fn a_wrong_output_path_costs_no_query_and_the_plan_keeps_to_the_budget() {
    let car = Parties::of("car.csv");
    let server = car.serve(
        1,
        &["--budget", "300", "--state", &car.scratch.path("ledger")],
    );
    car.ask(&[&server.address], "nowhere/m.json", &[])
        .fails(1, "nowhere");
    car.ask(
        &[&server.address],
        "m.json",
        &["--report", &car.scratch.path("nowhere/r.html")],
    )
    .fails(1, "nowhere");
    assert_eq!(budget_left(&server), 300);
    let summary = car
        .ask(
            &[&server.address, &car.models(2)[1]],
            "m.json",
            &["--queries", "900"],
        )
        .json();
    assert_eq!(
        (&summary["members"][0]["queries"], &summary["queries"]),
        (&300.into(), &900.into())
    );
    car.ask(&[&server.address], "m.json", &[])
        .fails(1, "budget");
}

#[test]
fn a_killed_agent_keeps_its_plan_and_pays_for_nothing_twice() {
    let soybean = Parties::of("soybean.csv");
    let budgeted = |ledger: &str| {
        soybean.serve(
            1,
            &["--budget", "800", "--state", &soybean.scratch.path(ledger)],
        )
    };
    let other = soybean.serve(2, &[]);
    let (undisturbed, relay) = (budgeted("ledger-1"), Proxy::to(&other.address));
    soybean
        .ask(
            &[&undisturbed.address, &relay.address],
            "undisturbed.json",
            &["--queries", "1000"],
        )
        .ok();

    // The second member's line goes dead in round 1, which holds the agent there until it is killed.
    let (member, stalling) = (budgeted("ledger-2"), Proxy::to(&other.address));
    stalling.cut_off_after(relay.sent().len() / 8);
    let (own, out, state) = (
        soybean.file("poor-agent"),
        soybean.scratch.path("m.json"),
        soybean.scratch.path("state"),
    );
    let arguments = [
        "poor-agent",
        "--data",
        &own,
        "--out",
        &out,
        "--state",
        &state,
        "--queries",
        "1000",
        "--wait",
        "60",
    ];
    let mut agent = tutelage(&arguments)
        .args(["--member", &member.address, &stalling.address])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually("the first round is paid for", || {
        budget_left(&member) == 550
    });
    agent.kill().unwrap();
    agent.wait().unwrap();

    let watched = Proxy::to(&other.address);
    let rerun = || {
        soybean
            .ask(
                &[&member.address, &watched.address],
                "m.json",
                &["--queries", "1000", "--state", &state],
            )
            .ok()
    };
    rerun();
    assert_eq!(
        soybean.scratch.read("m.json"),
        soybean.scratch.read("undisturbed.json")
    );
    let sent = watched.sent().len();
    rerun();
    assert!(
        watched.sent().len() < sent + 1000,
        "saved answers were asked for again"
    );
    assert_eq!(
        soybean.scratch.read("m.json"),
        soybean.scratch.read("undisturbed.json")
    );
}

#[test]
fn answers_from_a_changed_member_are_not_reused() {
    let car = Parties::of("car.csv");
    let models = car.models(2);
    let state = ["--state", &car.scratch.path("state")];
    car.ask(&models[..1], "before.json", &state).ok();
    std::fs::copy(&models[1], &models[0]).unwrap();
    car.ask(&models[..1], "after.json", &state).ok();
    car.ask(&models[1..], "fresh.json", &[]).ok();
    assert_eq!(
        car.scratch.read("after.json"),
        car.scratch.read("fresh.json")
    );
    assert_ne!(
        car.scratch.read("after.json"),
        car.scratch.read("before.json")
    );
}

#[test]
fn saved_answers_in_a_newer_format_are_refused() {
    let car = Parties::of("car.csv");
    let (models, state) = (car.models(1), ["--state", &car.scratch.path("state")]);
    car.ask(&models, "m.json", &state).ok();
    let database = rusqlite::Connection::open(car.scratch.path("state/answers.sqlite")).unwrap();
    database.pragma_update(None, "user_version", 99).unwrap();
    car.ask(&models, "m.json", &state)
        .fails(1, "upgrade tutelage");
}

#[test]
fn a_trainer_whose_stream_is_cut_teaches_the_same_model() {
    let scratch = Scratch::new();
    let teach = |out: &str, cut_after: Option<usize>| {
        let trainee = Server::start(&["trainee", "--out", &scratch.path(out)]);
        let proxy = Proxy::to(&trainee.address);
        cut_after.inspect(|&bytes| proxy.cut_after(bytes));
        run(&[
            "trainer",
            "--data",
            &data("car.csv"),
            "--trainee",
            &proxy.address,
            "--examples",
            "60",
        ])
        .ok();
        assert_eq!(proxy.cuts(), usize::from(cut_after.is_some()));
        proxy.sent().len()
    };
    let bytes = teach("undisturbed.json", None);
    teach("cut.json", Some(bytes / 2));
    assert_eq!(scratch.read("cut.json"), scratch.read("undisturbed.json"));
}

#[test]
fn a_teachers_budget_goes_only_to_a_lesson_that_takes_place() {
    let car = Parties::of("car.csv");
    let teacher = car.serve(
        1,
        &["--budget", "200", "--state", &car.scratch.path("ledger")],
    );
    let own = car.file("poor-agent");
    let teach = |options: &[&str]| {
        run(&[
            &["trainer", "--data", &own, "--teacher", &teacher.address],
            IMPATIENT,
            options,
        ]
        .concat())
    };
    assert_eq!(teach(&["--dry-run"]).ok().lines().count(), 161);
    teach(&["--trainee", &unused_address()]).fails(1, "listening");
    assert_eq!(budget_left(&teacher), 200);
    let trainee = Server::start(&["trainee", "--out", &car.scratch.path("m.json")]);
    assert_eq!(
        teach(&["--trainee", &trainee.address, "--json"]).json()["stopped"],
        "teacher_budget"
    );
    // The exam drops rows that the lesson used, so a little of the budget may be left.
    let left = usize::try_from(budget_left(&teacher)).unwrap();
    assert!(left < 20, "{left}");
    if left > 0 {
        let rows = std::fs::read_to_string(&own).unwrap();
        let rest: Vec<&str> = rows.lines().take(left + 1).collect();
        let rest = car.scratch.write("rest.csv", rest.join("\n"));
        run(&["predict", &teacher.address, &rest]).ok();
    }
    teach(&["--trainee", &trainee.address]).fails(1, "budget");
}
