//! A committee file, for partners who name and measure things differently.

use std::fmt::Write;

use crate::parts::Ca;
use crate::support::{Ended, Scratch, Server, run};

/// Older women are ill. The partner counts months, codes the sex and has other words.
fn table(scratch: &Scratch, name: &str, rows: u32, as_partner: bool) -> String {
    let header = if as_partner {
        "months,sex,diagnosis"
    } else {
        "age,sex,ill"
    };
    let mut text = format!("{header}\n");
    for row in 0..rows {
        let (age, is_female) = (20 + row * 7 % 61, row % 2 == 0);
        let (sex, class) = (usize::from(is_female), usize::from(is_female && age > 50));
        match as_partner {
            true => writeln!(text, "{},{},{}", age * 12, 1 + sex, ["no", "CAD"][class]),
            false => writeln!(text, "{age},{},{}", ["m", "f"][sex], ["no", "yes"][class]),
        }
        .unwrap();
    }
    scratch.write(name, text)
}

const TERMS: &str =
    "columns = { age = 'months' }\nunits = { age = 12 }\nvalues.sex = { m = 1, f = 2 }\n";

struct Partner {
    scratch: Scratch,
    server: Server,
    ca: Ca,
}

impl Partner {
    fn start() -> Self {
        let (scratch, ca) = (Scratch::new(), Ca::new());
        let (data, tls) = (table(&scratch, "theirs.csv", 600, true), ca.issue("north"));
        let state = scratch.path("state");
        let server = Server::start(&[
            "agent-server",
            "--data",
            &data,
            "--learner",
            "c45",
            "--tls",
            &tls,
            "--state",
            &state,
        ]);
        server.wait_for_log("ready");
        table(&scratch, "ours.csv", 60, false);
        Self {
            scratch,
            server,
            ca,
        }
    }

    fn run(&self, command: &[&str], terms: &str) -> Ended {
        let (address, tls) = (&self.server.address, self.ca.issue("us"));
        let member = format!("[[member]]\nname = 'North'\naddress = '{address}'\ntls = '{tls}'\n");
        let (file, ours) = (
            self.scratch.write("partners.toml", member + terms),
            self.scratch.path("ours.csv"),
        );
        run(&[command, &["--committee", &file, "--data", &ours]].concat())
    }

    fn learn(&self, terms: &str) -> Ended {
        let out = self.scratch.path("model.json");
        self.run(
            &["poor-agent", "--queries", "600", "--json", "--out", &out],
            terms,
        )
    }
}

#[test]
fn a_partner_with_its_own_terms_is_asked_and_understood_in_them() {
    let partner = Partner::start();
    let terms = format!("{TERMS}classes = {{ yes = 'CAD' }}");
    assert!(
        partner
            .run(&["check"], &terms)
            .ok()
            .contains("Nothing is wrong")
    );
    assert_eq!(partner.learn(&terms).json()["members"][0]["name"], "North");

    // With no class of our own, whatever the model knows came through the mapping.
    let (out, test) = (
        partner.scratch.path("copy.json"),
        table(&partner.scratch, "test.csv", 122, false),
    );
    let copy = [
        "poor-agent",
        "--unlabelled",
        "--drop",
        "ill",
        "--queries",
        "600",
        "--out",
        &out,
    ];
    partner.run(&copy, &terms).ok();
    let score = run(&["evaluate", &out, &test, "--target", "ill", "--json"]).json();
    assert!(score["accuracy"].as_f64().unwrap() > 0.95, "{score}");
}

#[test]
fn a_mistake_stops_check_and_the_run_before_a_row_is_sent() {
    let partner = Partner::start();
    for (terms, advice) in [
        (TERMS.to_owned(), "classes = { yes = \"CAD\" }"),
        (
            format!("{TERMS}classes = {{ yes = 'CHD' }}"),
            "\"CHD\", but it has CAD, no",
        ),
        (
            "columns = { months = 'age' }".to_owned(),
            "your names stand on the left",
        ),
        (
            "columns = { age = 'weeks' }".to_owned(),
            "\"weeks\", but it has months, sex",
        ),
        ("units = { sex = 2 }".to_owned(), "not a column of numbers"),
        ("colums = {}".to_owned(), "line 5"),
    ] {
        partner.run(&["check"], &terms).fails(1, advice);
        partner.learn(&terms).fails(1, advice);
    }
    assert!(
        !partner
            .scratch
            .read("state/audit.jsonl")
            .contains("Classify")
    );
    partner
        .run(&["check"], &format!("{TERMS}classes = {{ yes = [] }}"))
        .ok();
}

#[test]
fn one_unnamed_token_goes_to_no_two_servers() {
    let scratch = Scratch::new();
    let (ours, out) = (
        table(&scratch, "ours.csv", 60, false),
        scratch.path("model.json"),
    );
    let [first, second] = [(); 2].map(|()| crate::support::unused_address());
    let members = [
        format!("oips://{first}/a"),
        format!("https://{second}/invocations"),
    ];
    let mut command =
        crate::support::tutelage(&["poor-agent", "--data", &ours, "--out", &out, "--member"]);
    let ended = command
        .args(members)
        .env("TUTELAGE_OIP_TOKEN", "sesame")
        .output();
    Ended::from(ended.unwrap()).fails(1, "token-env=VARIABLE");
}
