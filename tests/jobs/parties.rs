//! A table dealt out to a poor agent, its members and a test file.

use serde_json::Value;

use crate::support::{Ended, Scratch, Server, data, fit, run};

pub struct Parties {
    pub scratch: Scratch,
}

impl Parties {
    pub fn of(table: &str) -> Self {
        let scratch = Scratch::new();
        run(&["split", &data(table), "--out", &scratch.path("split")]).ok();
        Self { scratch }
    }

    /// The file of `poor-agent`, `test` or `member-N`.
    pub fn file(&self, party: &str) -> String {
        self.scratch.path(&format!("split/{party}/data.csv"))
    }

    /// The first `count` members as LID model files.
    pub fn models(&self, count: usize) -> Vec<String> {
        let model = |number| {
            fit(
                &self.scratch,
                &self.file(&format!("member-{number}")),
                "lid",
                &format!("member-{number}.json"),
            )
        };
        (1..=count).map(model).collect()
    }

    pub fn serve(&self, number: usize, options: &[&str]) -> Server {
        let file = self.file(&format!("member-{number}"));
        Server::start(
            &[
                &["agent-server", "--learner", "lid", "--data", &file],
                options,
            ]
            .concat(),
        )
    }

    /// Runs the poor agent with `--json`, saving to the scratch file `out`.
    pub fn ask(&self, members: &[impl AsRef<str>], out: &str, options: &[&str]) -> Ended {
        ask(
            &self.file("poor-agent"),
            members,
            &self.scratch.path(out),
            &[options, &["--json"]].concat(),
        )
    }

    pub fn accuracy(&self, model: &str) -> f64 {
        accuracy(&self.scratch.path(model), &self.file("test"))
    }
}

pub fn ask(own: &str, members: &[impl AsRef<str>], out: &str, options: &[&str]) -> Ended {
    let mut arguments = vec!["poor-agent", "--data", own, "--out", out];
    arguments.extend(
        members
            .iter()
            .flat_map(|member| ["--member", member.as_ref()]),
    );
    run(&[&arguments, options].concat())
}

pub fn accuracy(source: &str, table: &str) -> f64 {
    number(&run(&["evaluate", source, table, "--json"]).json()["accuracy"])
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is not a number"))
}

/// A CSV text without its last column.
pub fn without_classes(csv: &str) -> String {
    csv.lines()
        .map(|line| format!("{}\n", line.rsplit_once(',').unwrap().0))
        .collect()
}

/// A CSV text in which each row has the class of a far-away row.
pub fn with_shuffled_classes(csv: &str) -> String {
    let rows: Vec<(&str, &str)> = csv
        .lines()
        .map(|line| line.rsplit_once(',').unwrap())
        .collect();
    let order = table::random::permutation(
        rows.len() - 1,
        &mut table::random::seeded(csv.len() as u64, 0),
    );
    let sources = std::iter::once(0).chain(order.into_iter().map(|row| row + 1));
    rows.iter()
        .zip(sources)
        .map(|((values, _), source)| format!("{values},{}\n", rows[source].1))
        .collect()
}
