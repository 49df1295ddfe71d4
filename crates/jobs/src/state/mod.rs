//! Questions, answers and plans kept in SQLite, so that a rerun pays for nothing twice.

mod database;
mod member;
mod questions;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use poor_agent::{Journal, Member, Method, Own, Settings};
use sha2::{Digest as _, Sha256};
use table::Table;
use table::progress::Cancelled;

use database::{Answerer, Database, Digest, MIGRATIONS, digests};

const FILE: &str = "answers.sqlite";

type Cause = Box<dyn Error + Send + Sync>;

/// Why the saved answers cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the saved answers in {path}: {cause}")]
pub struct StateError {
    path: PathBuf,
    cause: Cause,
}

/// One run's view of a state folder. If the database fails, it cancels the job and keeps the reason.
pub struct State {
    path: PathBuf,
    plan_key: Digest,
    rounds_key: Digest,
    run: Mutex<Run>,
}

struct Run {
    database: Database,
    /// The members that have described themselves.
    present: Vec<Answerer>,
    replaced: Vec<String>,
    failure: Option<Cause>,
}

impl State {
    /// Opens or starts the database in `folder`.
    pub fn open(folder: &Path, own: &Own, settings: &Settings) -> Result<Arc<Self>, StateError> {
        let path = folder.join(FILE);
        let open = || -> Result<Database, Cause> {
            std::fs::create_dir_all(folder)?;
            match (Database::open(&path)?, MIGRATIONS.len()) {
                ((_, found), known) if found > known => Err(format!(
                    "they are in format {found}, and this release reads up to {known}; upgrade tutelage"
                ).into()),
                ((database, _), _) => Ok(database),
            }
        };
        let database = open().map_err(|cause| StateError {
            path: path.clone(),
            cause,
        })?;
        let plan_key = plan_key(own.table(), settings);
        Ok(Arc::new(Self {
            path,
            plan_key,
            rounds_key: rounds_key(&plan_key, own, settings),
            run: Mutex::new(Run {
                database,
                present: Vec::new(),
                replaced: Vec::new(),
                failure: None,
            }),
        }))
    }

    /// The same member, asked only what it has not answered before.
    pub fn remembering(self: &Arc<Self>, member: &Member) -> Member {
        Member {
            name: member.name.clone(),
            source: Arc::new(member::Remembering::new(member.clone(), self.clone())),
        }
    }

    /// The members whose models turned out to have been replaced.
    pub fn replaced(&self) -> Vec<String> {
        self.lock().replaced.clone()
    }

    /// Why the state cancelled the job, if it did.
    pub fn failure(&self) -> Option<StateError> {
        let cause = self.lock().failure.take()?;
        Some(StateError {
            path: self.path.clone(),
            cause,
        })
    }

    /// Counts a member as present, and gives the budget to plan with.
    fn join(&self, who: &Answerer, left: Option<u64>) -> Result<Option<u64>, Cancelled> {
        self.with(|run| {
            run.present.push(who.clone());
            // The order of replies must not settle a tie between two sets of questions.
            run.present.sort_by(|a, b| a.member.cmp(&b.member));
            Ok(run.database.planned_budget(&self.plan_key, who, left)?)
        })
    }

    fn forget(&self, who: &Answerer) -> Result<(), Cancelled> {
        self.with(|run| {
            run.replaced.push(who.member.clone());
            Ok(run.database.forget(who)?)
        })
    }

    fn with<T>(&self, work: impl FnOnce(&mut Run) -> Result<T, Cause>) -> Result<T, Cancelled> {
        let mut run = self.lock();
        work(&mut run).map_err(|cause| {
            run.failure.get_or_insert(cause);
            Cancelled
        })
    }

    fn lock(&self) -> MutexGuard<'_, Run> {
        self.run.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Journal for State {
    fn recall_or_record(&self, round: usize, drawn: Table) -> Result<Table, Cancelled> {
        self.with(|run| {
            let text = questions::encode(&drawn)?;
            let kept = run.database.settle_round(
                &self.rounds_key,
                round.try_into()?,
                &run.present,
                &text,
            )?;
            if kept == text {
                Ok(drawn)
            } else {
                questions::decode(&kept, drawn.schema())
            }
        })
    }
}

/// Equal for runs that share their plan of budgets. Version 1 files depend on this exact form.
fn plan_key(rows: &Table, settings: &Settings) -> Digest {
    let is_paper = matches!(settings.method, Method::Paper(_));
    let job = format!(
        "{:?} {is_paper}",
        (
            settings.most_queries(rows.rows()),
            &settings.send,
            settings.seed
        )
    );
    Sha256::new_with_prefix(job)
        .chain_update(digests(rows).as_flattened())
        .finalize()
        .into()
}

/// Equal for runs that may share their questions. Every setting counts unless it is cleared here,
/// so a run never sends what only an earlier run's settings allowed.
fn rounds_key(plan_key: &Digest, own: &Own, settings: &Settings) -> Digest {
    let usual = Settings::default();
    let asking = Settings {
        max_rules: usual.max_rules,
        student: usual.student,
        min_members: usual.min_members,
        rule: usual.rule,
        label_next: usual.label_next,
        estimate: usual.estimate,
        curve: usual.curve,
        ..settings.clone()
    };
    let job = format!("{asking:?} {:?}", own.labels());
    Sha256::new_with_prefix(plan_key)
        .chain_update(job)
        .finalize()
        .into()
}
