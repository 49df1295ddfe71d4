//! What each caller has spent, in SQLite.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use source::service::{Bill, Meter};
use tokio::sync::Mutex;
use tonic::Status;
use transport::serve::Caller;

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

#[derive(Debug, thiserror::Error)]
pub enum LedgerError {
    #[error("cannot use the ledger {}: {problem}; restore it, or choose another --state", path.display())]
    Unusable {
        path: PathBuf,
        problem: rusqlite::Error,
    },
    #[error("the ledger {} has version {found}, and this program reads {VERSION}; upgrade it", path.display())]
    Version { path: PathBuf, found: i64 },
}

/// Caps the rows that each caller may ask about, across restarts.
pub struct Ledger {
    database: Arc<Mutex<Connection>>,
    budget: u64,
}

impl Ledger {
    /// Opens or starts the ledger in the folder `state`.
    pub fn open(state: &Path, budget: u64) -> Result<Self, LedgerError> {
        let path = state.join(FILE);
        match prepare(&path) {
            Ok((database, VERSION)) => Ok(Self {
                database: Arc::new(Mutex::new(database)),
                budget,
            }),
            Ok((_, found)) => Err(LedgerError::Version { path, found }),
            Err(problem) => Err(LedgerError::Unusable { path, problem }),
        }
    }

    async fn with_database<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Status> {
        let mut database = self.database.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || work(&mut database)).await;
        let done = done.map_err(|_| Status::unavailable("the server is stopping"))?;
        done.map_err(|error| {
            tracing::error!(%error, "cannot use the ledger");
            Status::unavailable("the server cannot use its ledger, so it gives no answers")
        })
    }
}

#[async_trait]
impl Meter for Ledger {
    async fn left(&self, caller: &Caller) -> Result<u64, Status> {
        let (caller, budget) = (caller.clone(), self.budget);
        self.with_database(move |database| left(database, &caller, budget))
            .await
    }

    async fn quote(&self, bill: &Bill) -> Result<(), Status> {
        let (bill, budget) = (bill.clone(), self.budget);
        let due = self.with_database(move |database| due(database, &bill, budget));
        due.await?.map(drop)
    }

    async fn charge(&self, bill: &Bill) -> Result<u64, Status> {
        let (bill, budget) = (bill.clone(), self.budget);
        self.with_database(move |database| {
            // Taking the write lock first keeps the check true even if processes share the file.
            let entry = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let due = due(&entry, &bill, budget)?;
            if let Ok(rows @ 1..) = due {
                pay(&entry, &bill, rows)?;
                entry.commit()?;
            }
            Ok(due)
        })
        .await?
    }
}

/// The database, and the version of its tables.
fn prepare(path: &Path) -> rusqlite::Result<(Connection, i64)> {
    let mut database = Connection::open(path)?;
    // With a write-ahead log, an operator who reads the ledger does not hold up a charge.
    database.pragma_update(None, "journal_mode", "WAL")?;
    database.pragma_update(None, "synchronous", "FULL")?;
    let setup = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut version = setup.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version == 0 {
        setup.execute_batch(SCHEMA)?;
        setup.pragma_update(None, "user_version", VERSION)?;
        version = VERSION;
    }
    setup.commit()?;
    Ok((database, version))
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
        .exists(params![bill.caller.name(), bill.receipt])?;
    if is_paid {
        return Ok(Ok(0));
    }
    let wanted = bill.rows.saturating_add(bill.rows_to_follow);
    let left = left(database, &bill.caller, budget)?;
    if wanted <= left {
        return Ok(Ok(bill.rows));
    }
    Ok(Err(Status::resource_exhausted(format!(
        "the budget of {:?} has {left} of {budget} rows left, and {wanted} are asked about; \
         ask about fewer, or ask the operator for more",
        bill.caller.name()
    ))))
}

fn pay(database: &Connection, bill: &Bill, rows: u64) -> rusqlite::Result<()> {
    let caller = bill.caller.name();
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

    #[test]
    fn a_newer_or_damaged_ledger_is_refused_rather_than_reset() {
        let state = tempfile::tempdir().unwrap();
        let path = state.path().join(FILE);
        let newer = Connection::open(&path).unwrap();
        newer.pragma_update(None, "user_version", 2).unwrap();
        drop(newer);
        let refusal = Ledger::open(state.path(), 1).err();
        assert!(matches!(
            refusal,
            Some(LedgerError::Version { found: 2, .. })
        ));

        std::fs::write(&path, "these are not the pages of a database").unwrap();
        let refusal = Ledger::open(state.path(), 1).err();
        assert!(matches!(refusal, Some(LedgerError::Unusable { .. })));
    }
}
