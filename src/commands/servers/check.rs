//! `check` goes through what a job would need, in order, and stops at the first fault. It sends
//! no rows, so it spends no budget.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;
use clap::Args;
use formats::read::Target as ClassColumn;
use source::{Address, Description, SourceError};
use table::matching::{Comparison, abridged, match_classes};
use transport::{CallError, Cause, DialOptions, Peer, Security};

use super::lifetime;
use crate::commands::{Global, WrongUsage};
use crate::options::data::{self, DataOptions};
use crate::options::dial::DialArgs;
use crate::terminal;

const TRAINEE_SERVICE: &str = "tutelage.v1.Trainee";
/// Days before a certificate's end from which `check` suggests renewing it.
const RENEWAL_DAYS: i64 = 30;

#[derive(Args)]
#[command(
    after_help = "Unlike the jobs, check waits for a server only if --wait is given.

Example:
  tutelage check https://member.example.org:50051 --tls tls --data ours.csv"
)]
pub struct Arguments {
    /// A model file, a member, a trainee or a served model
    source: Address,
    /// Also check that this table's columns and classes line up with the source's
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Ask gRPC health and nothing else, as a container's health check does
    #[arg(long, conflicts_with = "data")]
    health: bool,
    #[command(flatten)]
    dial: DialArgs,
    #[command(flatten)]
    reading: DataOptions,
}

struct Fault {
    kind: &'static str,
    problem: String,
}

impl From<CallError> for Fault {
    fn from(error: CallError) -> Self {
        Self::new(error.cause.name(), error)
    }
}

impl From<SourceError> for Fault {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::Call(error) => error.into(),
            SourceError::File(_) => Self::new("file", error),
            _ => Self::new(Cause::Server.name(), error),
        }
    }
}

impl Fault {
    fn new(kind: &'static str, problem: impl ToString) -> Self {
        let problem = problem.to_string();
        Self { kind, problem }
    }
}

impl Arguments {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        if self.health && self.source.target().is_none() {
            return Err(WrongUsage("--health needs a server's address".to_owned()).into());
        }
        lifetime::block_on(async {
            let mut findings = Vec::new();
            let fault = self.examine(&mut findings).await.err();
            if global.json {
                terminal::say_json(&serde_json::json!({
                    "source": self.source.to_string(),
                    "ok": fault.is_none(),
                    "fault": fault.as_ref().map(|fault| fault.kind),
                    "problem": fault.as_ref().map(|fault| &fault.problem),
                    "findings": findings,
                }))?;
            } else {
                findings.extend(fault.is_none().then(|| "Nothing is wrong.".to_owned()));
                findings.iter().try_for_each(terminal::say)?;
            }
            fault.map_or(Ok(()), |Fault { kind, problem }| {
                Err(anyhow!("{kind} fault: {problem}"))
            })
        })
    }

    async fn examine(&self, findings: &mut Vec<String>) -> Result<(), Fault> {
        let wait = self.dial.wait.unwrap_or(Duration::ZERO);
        let dial = DialOptions {
            wait,
            wait_if_alive: wait,
            ..self.dial.options()
        };
        if let Some(target) = self.source.target() {
            if wait.is_zero() {
                target.check_name().await?;
            }
            if self.health {
                return match Peer::new(target, &dial)?.is_serving("").await? {
                    true => Ok(()),
                    false => Err(Fault::new(Cause::NotReady.name(), "it is not serving yet")),
                };
            }
        }
        let source = source::open(&self.source, &dial).await?;
        findings.extend(self.own_certificate(&dial));
        let description = match source.describe().await {
            Ok(description) => description,
            Err(SourceError::Call(error))
                if error.cause == Cause::Server && self.is_trainee(&dial).await =>
            {
                findings.push("It is a trainee that awaits a lesson.".to_owned());
                return Ok(());
            }
            Err(error) => return Err(error.into()),
        };
        findings.push(summary(&description));
        match description.budget_left {
            Some(0) => {
                let problem = "our budget there is spent; ask its operator to raise --budget";
                return Err(Fault::new(Cause::Budget.name(), problem));
            }
            Some(rows) => findings.push(format!("We may ask about {rows} more rows.")),
            None => {}
        }
        match &self.data {
            Some(path) => self.compare(path, &description, findings),
            None => Ok(()),
        }
    }

    fn own_certificate(&self, dial: &DialOptions) -> Option<String> {
        let target = self.source.target();
        target.filter(|target| target.security() != Security::Plaintext)?;
        let identity = dial.tls.identity()?;
        let days = identity.days_left();
        let advice = if days < RENEWAL_DAYS {
            " Renew it soon."
        } else {
            ""
        };
        Some(format!(
            "We call as {:?}, valid for {days} more days.{advice}",
            identity.name?
        ))
    }

    async fn is_trainee(&self, dial: &DialOptions) -> bool {
        let Address::Grpc(target) = &self.source else {
            return false;
        };
        let ask = async { Peer::new(target, dial)?.is_serving(TRAINEE_SERVICE).await };
        ask.await.unwrap_or(false)
    }

    /// Stricter than the jobs, which go on without a column: here that is worth a fault.
    fn compare(
        &self,
        path: &Path,
        theirs: &Description,
        findings: &mut Vec<String>,
    ) -> Result<(), Fault> {
        let options = (self.reading).read_options_or(ClassColumn::IfPresent(theirs.target.clone()));
        let loaded = data::load(path, &options).map_err(|error| Fault::new("file", error))?;
        let (file, classes) = (
            path.display(),
            loaded.labels().map(|labels| &labels.classes),
        );
        let mismatch = |problem: String| Err(Fault::new("schema", problem));

        let comparison = Comparison::new(loaded.table(), classes, theirs);
        for name in &comparison.columns_of_another_kind {
            findings.push(format!("{name:?} is of another kind in {file}; values that it cannot read will count as unknown."));
        }
        let lacking = &comparison.columns_only_theirs;
        if !lacking.is_empty() {
            return mismatch(format!(
                "{file} lacks {} of the source's {} columns, which would count as unknown: {}; \
                 match them with --rename OLD=NEW",
                lacking.len(),
                theirs.schema.len(),
                abridged(lacking)
            ));
        }
        let unreadable = [
            comparison.columns_unreadable,
            comparison.columns_without_common_category,
        ]
        .concat();
        if !unreadable.is_empty() {
            return mismatch(format!(
                "the source can read no value of {} in {file}; spell them as it does, or give --type",
                abridged(&unreadable)
            ));
        }
        if let Some(Err(unmatched)) = classes.map(|ours| match_classes(ours, &theirs.classes, &[]))
        {
            return mismatch(format!(
                "the source has {unmatched}; check --target and their spelling"
            ));
        }
        if theirs.lists_columns() {
            findings.push(format!("{file} has every column that it takes."));
        }
        Ok(())
    }
}

fn summary(description: &Description) -> String {
    let count = |count: usize| match count {
        0 => "unlisted".to_owned(),
        _ => count.to_string(),
    };
    format!(
        "It predicts {:?} ({} classes) from {} columns.",
        description.target,
        count(description.classes.len()),
        count(description.schema.len())
    )
}
