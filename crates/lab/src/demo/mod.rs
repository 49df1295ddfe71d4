//! Both jobs from end to end, against real server processes.

mod committee;
mod page;
mod risk;
mod server;
mod teaching;

use std::path::{Path, PathBuf};

use jobs::Session;
use learners::Learner;
use poor_agent::{Member, Outcome, Own, Settings};
use table::Dataset;
use table::progress::{Progress, Silent};
use table::random::seeded;
use table::split::deal;

use crate::LabError;
use crate::parties::MEMBERS;
pub use committee::Committee;
pub use risk::Risk;
use server::Server;
pub use teaching::Teaching;

/// Where and how the demo runs.
pub struct Demo<'a> {
    /// The `tutelage` binary.
    pub program: &'a Path,
    /// Where the data, models and report go.
    pub folder: &'a Path,
    /// What the jobs run in.
    pub session: &'a Session,
    /// The source of every random choice.
    pub seed: u64,
    /// Hears of each server that starts.
    pub progress: &'a dyn Progress,
}

/// A run and its model's accuracy on test rows.
pub struct Scored<T> {
    /// The method.
    pub name: &'static str,
    /// What the job gave.
    pub outcome: T,
    /// In percent.
    pub accuracy: f64,
}

/// One table dealt out, with a running server for each member.
struct Served {
    own: Dataset,
    test: Dataset,
    /// The own cases and all the members' rows together.
    pooled: Dataset,
    members: Vec<Member>,
    _servers: Vec<Server>,
}

impl Demo<'_> {
    /// Writes each party's rows to a file whose name starts with `prefix`, and serves the members'.
    fn serve(
        &self,
        prefix: &str,
        data: &Dataset,
        (own_rows, test_rows): (usize, usize),
        learner: Learner,
    ) -> Result<Served, LabError> {
        let dealt = deal(
            data.rows(),
            test_rows,
            own_rows,
            MEMBERS,
            &mut seeded(self.seed, 0),
        );
        let (own, test) = (data.take(&dealt.own).compacted(), data.take(&dealt.test));
        self.write_table(&format!("{prefix}own.csv"), &own)?;
        self.write_table(&format!("{prefix}test.csv"), &test)?;
        let (mut servers, mut members) = (Vec::new(), Vec::new());
        for (number, rows) in (1..).zip(&dealt.members) {
            let file =
                self.write_table(&format!("{prefix}member-{number}.csv"), &data.take(rows))?;
            let options = [
                "--learner".as_ref(),
                learner.name().as_ref(),
                "--data".as_ref(),
                file.as_ref(),
            ];
            let server = Server::start(self.program, "agent-server", &options)?;
            members.push(Member {
                name: format!("member {number}"),
                source: self.session.open(&server.address)?.source,
            });
            servers.push(server);
        }
        let addresses: Vec<String> = servers.iter().map(|it| it.address.to_string()).collect();
        self.progress
            .note(&format!("Members serve on {}", addresses.join(" ")))?;
        Ok(Served {
            pooled: data.take(&[dealt.own, dealt.members.concat()].concat()),
            own,
            test,
            members,
            _servers: servers,
        })
    }

    /// Runs the poor agent, and saves its model as `file`.
    fn ask(&self, served: &Served, file: &str, settings: Settings) -> Result<Outcome, LabError> {
        let (own, seed) = (Own::labelled(served.own.clone()), self.seed);
        let settings = Settings { seed, ..settings };
        let outcome = jobs::committee::learn(
            self.session,
            &own,
            &served.members,
            &settings,
            None,
            &Silent,
        )?;
        self.write(file, &outcome.model.to_bytes())?;
        Ok(outcome)
    }

    /// Writes one page about all three parts, and gives its path.
    pub fn write_report(
        &self,
        risk: &Risk,
        committee: &Committee,
        teaching: &Teaching,
    ) -> Result<PathBuf, LabError> {
        self.write(
            "report.html",
            page::page(risk, committee, teaching).html()?.as_bytes(),
        )
    }

    fn write_table(&self, name: &str, data: &Dataset) -> Result<PathBuf, LabError> {
        let mut text = Vec::new();
        formats::write::csv(data, &mut text).map_err(|cause| self.unwritable(cause))?;
        self.write(name, &text)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, LabError> {
        std::fs::create_dir_all(self.folder).map_err(|cause| self.unwritable(cause))?;
        let path = self.folder.join(name);
        model::write_atomically(&path, bytes)?;
        Ok(path)
    }

    fn unwritable(&self, cause: std::io::Error) -> LabError {
        let path = self.folder.to_owned();
        LabError::Write { path, cause }
    }
}
