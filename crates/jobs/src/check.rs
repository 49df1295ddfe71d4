//! Going through what a job would need of each source, in order, up to the first fault.
//!
//! No budget is spent and no real row is sent. A served model says little of itself, so it is
//! tried on a few rows drawn from a summary of the table.

use std::sync::Arc;

use source::Address;
use source::committee::{self, Entry};
use synthetic::Summary;
use table::matching::{Comparison, UnmatchedClasses, abridged, match_classes};
use table::source::{CallError, Cause, Description, Labelling, Source, SourceError};
use table::{Names, Table};
use transport::{DialOptions, Peer, Target};

use crate::{JobError, Session};

const TRAINEE_SERVICE: &str = "tutelage.v1.Trainee";
/// Days before a certificate's end from which renewal is suggested.
const RENEWAL_DAYS: i64 = 30;
const TRIAL_ROWS: usize = 64;

/// What would stop or spoil a job.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Fault {
    /// The source cannot be opened, reached or asked.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// Its health service says that it is not serving.
    #[error("it is not serving yet")]
    NotServing,
    /// We may ask about no more rows.
    #[error("our budget there is spent")]
    BudgetSpent,
    /// It takes columns that the table lacks. A job would go on without them.
    #[error("the table lacks {} of its columns, which would count as unknown: {}", .0.len(), abridged(.0))]
    MissingColumns(Vec<String>),
    /// It can read no value of these columns.
    #[error("it can read no value of {} in the table", abridged(.0))]
    Unreadable(Vec<String>),
    /// It seems to have other names for the classes.
    #[error("it has {0}")]
    Classes(UnmatchedClasses),
}

impl From<CallError> for Fault {
    fn from(error: CallError) -> Self {
        Self::Source(error.into())
    }
}

impl Fault {
    /// The word for this kind of fault in machine-readable output.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Source(SourceError::Call(error)) => error.cause.name(),
            Self::Source(SourceError::File(_)) => "file",
            Self::Source(SourceError::RefusedRows { .. }) => "schema",
            Self::Source(error) if !error.is_mistake() => Cause::Server.name(),
            Self::NotServing => Cause::NotReady.name(),
            Self::BudgetSpent => Cause::Budget.name(),
            _ => "schema",
        }
    }
}

/// What has been found out about one source.
pub struct Checkup {
    /// The source.
    pub entry: Entry,
    /// What is in order or worth knowing, as sentences.
    pub findings: Vec<String>,
    /// The first thing that is wrong.
    pub fault: Option<Fault>,
    /// Whether something could not be compared.
    pub is_partial: bool,
    reached: Option<(Arc<dyn Source>, Description)>,
}

/// Asks gRPC health and nothing else.
pub fn health(session: &Session, server: &Target) -> Result<Option<Fault>, JobError> {
    let ask = async {
        match Peer::new(server, session.dial())?.is_serving("").await? {
            true => Ok(()),
            false => Err(Fault::NotServing),
        }
    };
    Ok(session.runtime()?.block_on(ask).err())
}

/// Has each source describe itself.
pub fn reach(session: &Session, entries: Vec<Entry>) -> Result<Vec<Checkup>, JobError> {
    committee::check_tokens(&entries)?;
    let runtime = session.runtime()?;
    let examine = |entry| {
        let mut checkup = Checkup {
            entry,
            findings: vec![],
            fault: None,
            is_partial: false,
            reached: None,
        };
        checkup.fault = runtime.block_on(checkup.reach(session.dial())).err();
        checkup
    };
    Ok(entries.into_iter().map(examine).collect())
}

/// Which column of a table holds the class.
#[derive(Clone, Copy)]
pub enum Classes<'a> {
    /// It has been taken out of the table, and has these classes.
    Known(&'a Names),
    /// The last, unless a source takes that column.
    Unstated,
    /// There is none.
    Absent,
}

/// Compares a table with each source that has no fault so far.
pub fn compare(
    session: &Session,
    checkups: &mut [Checkup],
    table: &Table,
    classes: Classes,
    seed: u64,
) -> Result<(), JobError> {
    let runtime = session.runtime()?;
    // A mapping written backwards fits neither side, and this is the clearer complaint.
    for checkup in checkups.iter_mut() {
        let mistake = checkup.entry.check_against(table.schema()).err();
        checkup.fault = mistake.map(Fault::from).or(checkup.fault.take());
    }
    let described = checkups.iter().filter_map(Checkup::description);
    let lists: Vec<Names> = described.clone().map(|it| it.classes.clone()).collect();
    let is_taken = |name: &&String| {
        described
            .clone()
            .any(|it| it.schema.names().find(name).is_some())
    };
    let last = table
        .schema()
        .names()
        .last()
        .filter(|name| !is_taken(name))
        .cloned();
    for checkup in checkups
        .iter_mut()
        .filter(|checkup| checkup.fault.is_none())
    {
        let compare = |table: &Table, classes: Option<&Names>| {
            runtime.block_on(checkup.compare(table, classes, &lists, seed))
        };
        let outcome = match (classes, &last) {
            (Classes::Known(classes), _) => compare(table, Some(classes)),
            (Classes::Unstated, Some(name)) if table.schema().len() > 1 => {
                let position = table.schema().len() - 1;
                let classes = table.values_as_categories(position);
                match compare(&table.select(|column| column < position), Some(&classes)) {
                    // A model that lists no columns may need that one.
                    Err(Fault::Source(SourceError::RefusedRows { .. })) => compare(table, None),
                    outcome => {
                        checkup
                            .findings
                            .push(format!("The last column, {name:?}, is taken as the class."));
                        outcome
                    }
                }
            }
            _ => compare(table, None),
        };
        match outcome {
            Ok(Compared { findings, gaps }) => {
                checkup.is_partial = !gaps.is_empty();
                checkup.findings.extend(findings.into_iter().chain(gaps));
            }
            Err(fault) => checkup.fault = Some(fault),
        }
    }
    Ok(())
}

#[derive(Default)]
struct Compared {
    findings: Vec<String>,
    gaps: Vec<String>,
}

impl Checkup {
    /// What the source said of itself, if it was reached.
    pub fn description(&self) -> Option<&Description> {
        self.reached.as_ref().map(|(_, description)| description)
    }

    async fn reach(&mut self, shared: &DialOptions) -> Result<(), Fault> {
        let dial = self.entry.dial(shared);
        if let Some(target) = self.entry.address.target()
            && dial.wait.is_zero()
            && !self.entry.address.may_use_a_proxy()
        {
            target.check_name().await?;
        }
        let source = self.entry.open(shared).await?;
        self.findings
            .extend(own_certificate(&dial).filter(|_| self.entry.address.uses_tls()));
        let description = match source.describe().await {
            Err(SourceError::Call(error))
                if error.cause == Cause::Server && is_trainee(&self.entry.address, &dial).await =>
            {
                self.findings
                    .push("It is a trainee that awaits a lesson.".to_owned());
                return Ok(());
            }
            described => described?,
        };
        self.findings.push(overview(&description));
        match description.budget_left {
            Some(0) => return Err(Fault::BudgetSpent),
            Some(rows) => self
                .findings
                .push(format!("We may ask about {rows} more rows.")),
            None => {}
        }
        self.is_partial = !description.lists_columns();
        self.reached = Some((source, description));
        Ok(())
    }

    async fn compare(
        &self,
        table: &Table,
        classes: Option<&Names>,
        all_classes: &[Names],
        seed: u64,
    ) -> Result<Compared, Fault> {
        let Some((source, theirs)) = &self.reached else {
            return Ok(Compared::default());
        };
        let mut compared = compare_columns(Comparison::new(table, classes, theirs))?;
        let mut their_classes = theirs.classes.clone();
        if theirs.foreign && theirs.budget_left.is_none() {
            let mut random = synthetic::private_random(table, seed, 0);
            let rows = Summary::of(table).draw(TRIAL_ROWS, &mut random);
            their_classes =
                their_classes.union(&source.classify(&rows, Labelling::Usual).await?.classes);
            compared
                .findings
                .push(format!("It answered about {TRIAL_ROWS} made-up rows."));
        }
        let others: Vec<&Names> = all_classes.iter().collect();
        match classes {
            Some(ours) => match_classes(ours, &their_classes, &others).map_err(Fault::Classes)?,
            None => compared
                .gaps
                .push("The table has no class column, so classes were not compared.".to_owned()),
        }
        if classes.is_some() && !theirs.lists_classes() {
            let gap = "It lists no classes, so only those in its answers could be compared.";
            compared.gaps.push(gap.to_owned());
        }
        Ok(compared)
    }
}

/// Stricter than the jobs, which go on without a column.
fn compare_columns(comparison: Comparison) -> Result<Compared, Fault> {
    if !comparison.columns_only_theirs.is_empty() {
        return Err(Fault::MissingColumns(comparison.columns_only_theirs));
    }
    let unreadable = [
        &comparison.columns_unreadable[..],
        &comparison.columns_without_common_category,
    ]
    .concat();
    if !unreadable.is_empty() {
        return Err(Fault::Unreadable(unreadable));
    }
    let mut compared = Compared::default();
    match comparison.columns_unlisted {
        true => compared
            .gaps
            .push("It lists no columns, so the table's could not be compared.".to_owned()),
        false => compared
            .findings
            .push("The table has every column that it takes.".to_owned()),
    }
    let difference = |(what, names)| format!("Differences, {what}: {}.", abridged(names));
    compared
        .findings
        .extend(comparison.differences().into_iter().map(difference));
    Ok(compared)
}

fn own_certificate(dial: &DialOptions) -> Option<String> {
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

async fn is_trainee(address: &Address, dial: &DialOptions) -> bool {
    let Address::Grpc(target) = address else {
        return false;
    };
    let ask = async { Peer::new(target, dial)?.is_serving(TRAINEE_SERVICE).await };
    ask.await.unwrap_or(false)
}

fn overview(description: &Description) -> String {
    let count = |count: usize| match count {
        0 => "unlisted".to_owned(),
        _ => count.to_string(),
    };
    format!(
        "It predicts {:?} ({} classes) from {} columns{}.",
        description.target,
        count(description.classes.len()),
        count(description.schema.len()),
        if description.gives_balanced_labels {
            ", and can give balanced labels"
        } else {
            ""
        }
    )
}
