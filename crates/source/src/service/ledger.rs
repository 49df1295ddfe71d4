//! What each caller has spent, in SQLite.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use tokio::sync::Mutex;
use tonic::{Code, Status};
use transport::serve::{Call, Caller, Context, Usage};

const FILE: &str = "ledger.sqlite";
const VERSION: i64 = 1;
const SCHEMA: &str = "
    CREATE TABLE spent (
        caller TEXT PRIMARY KEY,
        rows INTEGER NOT NULL CHECK (rows >= 0)
    ) STRICT;
    CREATE TABLE receipts (
        caller TEXT NOT NULL,
        digest BLOB NOT NULL, -- of a paid request, so that its retry is free
        PRIMARY KEY (caller, digest)
    ) STRICT, WITHOUT ROWID;";

/// A ledger that is refused, since starting afresh would reset every budget.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum LedgerError {
    #[error("cannot use the ledger {}: {problem}; restore it", path.display())]
    Unusable {
        path: PathBuf,
        problem: rusqlite::Error,
    },
    #[error(
        "the ledger {} is incomplete, as a copy taken from a running server can be; restore it \
         together with the {FILE}-wal that stood beside it",
        .0.display()
    )]
    Incomplete(PathBuf),
    #[error("the ledger {} has version {found}, and this program reads {VERSION}; upgrade it", path.display())]
    Version { path: PathBuf, found: i64 },
}

/// What a call would cost.
#[derive(Debug, Clone)]
pub(super) struct Bill {
    pub call: Call,
    pub rows: u64,
    /// Rows that later calls will bring. The budget must cover them, but is not yet charged.
    pub rows_to_follow: u64,
    /// Equal for the same request and model; `None` if the request has no id.
    pub receipt: Option<[u8; 32]>,
}

/// Caps the rows that each caller may ask about, across restarts.
pub(super) struct Ledger {
    database: Arc<Mutex<Connection>>,
    budget: u64,
}

impl Ledger {
    /// Opens or starts the ledger in the folder `state`.
    pub fn open(state: &Path, budget: u64) -> Result<Self, LedgerError> {
        let path = state.join(FILE);
        match prepare(&path) {
            Ok((database, Some(VERSION))) => Ok(Self {
                database: Arc::new(Mutex::new(database)),
                budget,
            }),
            Ok((_, None | Some(0))) => Err(LedgerError::Incomplete(path)),
            Ok((_, Some(found))) => Err(LedgerError::Version { path, found }),
            Err(problem) => Err(LedgerError::Unusable { path, problem }),
        }
    }

    pub async fn left(&self, caller: Caller) -> Result<u64, Status> {
        let budget = self.budget;
        self.with_database(move |database| left(database, &caller, budget))
            .await
    }

    /// Refuses a bill that the budget does not cover, without charging anything.
    pub async fn quote(&self, bill: Bill) -> Result<(), Status> {
        let budget = self.budget;
        let due = self.with_database(move |database| due(database, &bill, budget));
        due.await?.map(drop)
    }

    /// Charges a bill durably, unless it was paid before, and records the call. It does both or
    /// neither, even if the caller hangs up meanwhile.
    pub async fn charge(&self, bill: Bill, context: Arc<Context>) -> Result<(), Status> {
        let budget = self.budget;
        self.with_database(move |database| {
            // Taking the write lock first keeps the check true even if processes share the file.
            let entry = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let charged = match due(&entry, &bill, budget)? {
                Ok(rows) => rows,
                Err(refusal) => return Ok(Err(refusal)),
            };
            if charged > 0 {
                pay(&entry, &bill, charged)?;
            }
            let usage = Usage {
                rows: bill.rows,
                charged,
            };
            Ok(context.record_with(&bill.call, Code::Ok, usage, || {
                entry.commit().map_err(unusable)
            }))
        })
        .await?
    }

    async fn with_database<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Status> {
        let mut database = self.database.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || work(&mut database)).await;
        done.map_err(|_| Status::unavailable("the server is stopping"))?
            .map_err(unusable)
    }
}

fn unusable(error: rusqlite::Error) -> Status {
    tracing::error!(%error, "cannot use the ledger");
    Status::unavailable("the server cannot use its ledger, so it gives no answers")
}

/// The database, and the version of its tables unless they are damaged.
fn prepare(path: &Path) -> rusqlite::Result<(Connection, Option<i64>)> {
    let mut database = Connection::open(path)?;
    database.pragma_update(None, "synchronous", "FULL")?;
    let setup = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if path.metadata().is_ok_and(|file| file.len() == 0) {
        setup.execute_batch(SCHEMA)?;
        setup.pragma_update(None, "user_version", VERSION)?;
    }
    let version = setup.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let health: String = setup.pragma_query_value(None, "quick_check", |row| row.get(0))?;
    setup.commit()?;
    // With a write-ahead log, an operator who reads the ledger does not hold up a charge. Each
    // charge is moved on into the main file at once, so that a copy of that file holds it.
    database.query_row("PRAGMA wal_checkpoint", [], |_| Ok(()))?;
    database.pragma_update(None, "journal_mode", "WAL")?;
    database.pragma_update(None, "wal_autocheckpoint", 1)?;
    Ok((database, (health == "ok").then_some(version)))
}

fn left(database: &Connection, caller: &Caller, budget: u64) -> rusqlite::Result<u64> {
    let spent: Option<i64> = database
        .prepare_cached("SELECT rows FROM spent WHERE caller = ?")?
        .query_row([caller.name()], |row| row.get(0))
        .optional()?;
    Ok(budget.saturating_sub(spent.unwrap_or(0).unsigned_abs()))
}

/// The rows still to pay for, or the refusal.
fn due(database: &Connection, bill: &Bill, budget: u64) -> rusqlite::Result<Result<u64, Status>> {
    let is_paid = database
        .prepare_cached("SELECT 1 FROM receipts WHERE caller = ? AND digest = ?")?
        .exists(params![bill.call.caller.name(), bill.receipt])?;
    if is_paid {
        return Ok(Ok(0));
    }
    let wanted = bill.rows.saturating_add(bill.rows_to_follow);
    let left = left(database, &bill.call.caller, budget)?;
    if wanted <= left {
        return Ok(Ok(bill.rows));
    }
    Ok(Err(Status::resource_exhausted(format!(
        "the budget of {:?} has {left} of {budget} rows left, and {wanted} are asked about; \
         ask about fewer, or ask the operator for more",
        bill.call.caller.name()
    ))))
}

fn pay(database: &Connection, bill: &Bill, rows: u64) -> rusqlite::Result<()> {
    let caller = bill.call.caller.name();
    database
        .prepare_cached(
            "INSERT INTO spent VALUES (?1, ?2) ON CONFLICT DO UPDATE SET rows = rows + ?2",
        )?
        .execute(params![caller, rows as i64])?;
    if let Some(digest) = bill.receipt {
        database
            .prepare_cached("INSERT INTO receipts VALUES (?, ?)")?
            .execute(params![caller, digest])?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_ledger_with_a_write_ahead_log_opens_whole_or_not_at_all() {
        let [live, whole, part] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let running = Connection::open(live.path().join(FILE)).unwrap();
        running.pragma_update(None, "journal_mode", "WAL").unwrap();
        let charge = "PRAGMA user_version = 1; INSERT INTO spent VALUES ('anonymous', 7);";
        running.execute_batch(&format!("{SCHEMA}{charge}")).unwrap();
        for (name, copy) in [(FILE, &part), (FILE, &whole), ("ledger.sqlite-wal", &whole)] {
            std::fs::copy(live.path().join(name), copy.path().join(name)).unwrap();
        }
        let ledger = Ledger::open(whole.path(), 10).unwrap();
        assert_eq!(ledger.left(Caller::default()).await.unwrap(), 3);
        std::assert_matches!(
            Ledger::open(part.path(), 10).err(),
            Some(LedgerError::Incomplete(_))
        );
    }

    #[test]
    fn a_newer_or_damaged_ledger_is_refused_rather_than_reset() {
        let state = tempfile::tempdir().unwrap();
        let path = state.path().join(FILE);
        let newer = Connection::open(&path).unwrap();
        newer.pragma_update(None, "user_version", 2).unwrap();
        drop(newer);
        let refusal = Ledger::open(state.path(), 1).err();
        std::assert_matches!(refusal, Some(LedgerError::Version { found: 2, .. }));

        std::fs::write(&path, "these are not the pages of a database").unwrap();
        let refusal = Ledger::open(state.path(), 1).err();
        std::assert_matches!(refusal, Some(LedgerError::Unusable { .. }));
    }
}
