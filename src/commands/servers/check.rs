use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use clap::{ArgGroup, Args};
use formats::read::Target as ClassColumn;
use jobs::Session;
use jobs::check::{self, Checkup, Classes, Fault};
use serde::Serialize;
use source::Address;
use source::committee::{self, Entry};
use transport::DialOptions;

use crate::commands::{Global, WrongUsage};
use crate::options::data::{self, DataOptions};
use crate::options::dial::DialArgs;
use crate::{hints, terminal};

#[derive(Args)]
#[command(
    group = ArgGroup::new("subject").required(true).args(["source", "committee"]),
    after_help = "Unlike the jobs, check waits for a server only if --wait is given.

Examples:
  tutelage check https://member.example.org:50051 --tls tls --data ours.csv
  tutelage check --committee partners.toml --data ours.csv"
)]
pub struct Arguments {
    /// A model file, a member, a trainee or a served model
    source: Option<Address>,
    /// Check every member in this committee file instead
    #[arg(long, value_name = "FILE.toml")]
    committee: Option<PathBuf>,
    /// Also check that this table's columns and classes line up with the source's
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The table has no class column
    #[arg(long, requires = "data")]
    unlabelled: bool,
    /// Ask gRPC health and nothing else, as a container's health check does
    #[arg(long, conflicts_with_all = ["data", "committee"])]
    health: bool,
    #[command(flatten)]
    dial: DialArgs,
    #[command(flatten)]
    reading: DataOptions,
}

#[derive(Serialize)]
struct Verdict {
    source: String,
    ok: bool,
    fault: Option<&'static str>,
    problem: Option<String>,
    findings: Vec<String>,
    /// False if the source does not say enough for everything to be compared.
    complete: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<Verdict>,
}

impl Arguments {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let wait = self.dial.wait.unwrap_or(Duration::ZERO);
        let session = Session::new(DialOptions {
            wait,
            wait_if_alive: wait,
            ..self.dial.options()
        });
        let verdict = match (&self.source, &self.committee) {
            (Some(source), _) if self.health => {
                let no_server = || WrongUsage("--health needs a server's address".to_owned());
                let fault = check::health(&session, source.target().ok_or_else(no_server)?)?;
                Verdict::new(source.to_string(), fault)
            }
            (Some(source), _) => self
                .examine(&session, vec![source.clone().into()], global)?
                .remove(0),
            (None, file) => {
                let file = file.clone().unwrap_or_default();
                let members = self.examine(&session, committee::read(&file)?, global)?;
                Verdict::of_all(file.display().to_string(), members)
            }
        };
        match global.json {
            true => terminal::say_json(&verdict)?,
            false => verdict.lines().iter().try_for_each(terminal::say)?,
        }
        match (verdict.fault, verdict.problem) {
            (Some(kind), Some(problem)) => bail!("{kind} fault: {problem}"),
            _ => Ok(()),
        }
    }

    fn examine(
        &self,
        session: &Session,
        entries: Vec<Entry>,
        global: Global,
    ) -> anyhow::Result<Vec<Verdict>> {
        let mut checkups = check::reach(session, entries)?;
        let target = checkups
            .iter()
            .find_map(Checkup::description)
            .map(|it| it.target.clone());
        let mut unreadable = None;
        if let Some(path) = &self.data {
            let class = if self.unlabelled {
                ClassColumn::Absent
            } else {
                ClassColumn::IfPresent(target.unwrap_or_default())
            };
            let foreign = checkups
                .iter()
                .all(|checkup| checkup.entry.address.is_foreign());
            match data::load_for(foreign, path, &self.reading.read_options_or(class)) {
                Ok(loaded) => {
                    let classes = match loaded.labels() {
                        Some(labels) => Classes::Known(&labels.classes),
                        None if self.unlabelled => Classes::Absent,
                        None => Classes::Unstated,
                    };
                    check::compare(session, &mut checkups, loaded.table(), classes, global.seed)?;
                }
                Err(error) => unreadable = Some(source::SourceError::File(hints::explain(&error))),
            }
        }
        let verdict = |checkup: Checkup| Verdict {
            findings: checkup.findings,
            complete: !checkup.is_partial,
            ..Verdict::new(
                checkup.entry.name,
                checkup.fault.or(unreadable.clone().map(Fault::from)),
            )
        };
        Ok(checkups.into_iter().map(verdict).collect())
    }
}

impl Verdict {
    fn new(source: String, fault: Option<Fault>) -> Self {
        Self {
            source,
            ok: fault.is_none(),
            fault: fault.as_ref().map(Fault::kind),
            problem: fault.map(|fault| hints::explain(&fault.into())),
            findings: Vec::new(),
            complete: true,
            members: Vec::new(),
        }
    }

    fn of_all(source: String, members: Vec<Self>) -> Self {
        let named = |member: &Self| {
            let (name, problem) = (format!("{}: ", member.source), member.problem.as_ref()?);
            Some(format!(
                "{name}{}",
                problem.strip_prefix(&name).unwrap_or(problem)
            ))
        };
        let problems: Vec<String> = members.iter().filter_map(named).collect();
        Self {
            source,
            ok: problems.is_empty(),
            fault: members.iter().find_map(|member| member.fault),
            problem: (!problems.is_empty()).then(|| problems.join("\n")),
            findings: Vec::new(),
            complete: members.iter().all(|member| member.complete),
            members,
        }
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = self.findings.clone();
        for member in &self.members {
            lines.push(format!(
                "{}: {}",
                member.source,
                if member.ok { "no fault" } else { "fault" }
            ));
            lines.extend(member.findings.iter().map(|finding| format!("  {finding}")));
        }
        let last = match self.complete {
            true => "Nothing is wrong.",
            false => "No fault was found, but not everything could be compared.",
        };
        lines.extend(self.ok.then(|| last.to_owned()));
        lines
    }
}
