//! Answers and plans kept in SQLite, so that a rerun pays for nothing twice.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, params};
use sha2::{Digest, Sha256};
use table::Table;

use crate::AgentError;

const FILE: &str = "answers.sqlite";
const VERSION: i64 = 1;
const SCHEMA: &str = "
    BEGIN IMMEDIATE;
    -- The budget that each member had left when a run first began; NULL is no limit.
    CREATE TABLE IF NOT EXISTS plans (
        run BLOB NOT NULL, member TEXT NOT NULL, budget INTEGER,
        PRIMARY KEY (run, member)
    ) STRICT, WITHOUT ROWID;
    -- A row is kept as a digest of its names and values; a NULL label is no single answer.
    CREATE TABLE IF NOT EXISTS answers (
        member TEXT NOT NULL, fingerprint TEXT NOT NULL, row BLOB NOT NULL, label TEXT,
        PRIMARY KEY (member, fingerprint, row)
    ) STRICT, WITHOUT ROWID;
    PRAGMA user_version = 1;
    COMMIT;
";

pub type RowDigest = [u8; 32];

/// One model at one address.
#[derive(Clone, Copy)]
pub struct Answerer<'a> {
    pub member: &'a str,
    pub fingerprint: &'a str,
}

pub struct SavedAnswers {
    connection: Connection,
    path: PathBuf,
    /// Stands for the own rows and the settings.
    job: RowDigest,
}

impl SavedAnswers {
    /// Opens or starts the database in `folder`. `job` is anything that differs between runs
    /// that should not share a plan, beside their `rows`.
    pub fn open(folder: &Path, rows: &Table, job: &str) -> Result<Self, AgentError> {
        let path = folder.join(FILE);
        let failed = |cause: String| AgentError::State {
            path: path.clone(),
            cause,
        };
        std::fs::create_dir_all(folder).map_err(|error| failed(error.to_string()))?;
        let open = || -> rusqlite::Result<(Connection, i64)> {
            let connection = Connection::open(&path)?;
            let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if version == 0 {
                connection.execute_batch(SCHEMA)?;
            }
            Ok((connection, version))
        };
        let (connection, version) = open().map_err(|error| failed(error.to_string()))?;
        if version > VERSION {
            return Err(failed(format!(
                "they are in format {version}, and this release reads up to {VERSION}; upgrade tutelage"
            )));
        }
        let job = Sha256::new_with_prefix(job)
            .chain_update(digests(rows).as_flattened())
            .finalize()
            .into();
        Ok(Self {
            connection,
            path,
            job,
        })
    }

    /// The budget to plan with: the one recorded when this job first met this model, or `left`.
    pub(super) fn planned_budget(
        &self,
        who: Answerer,
        left: Option<u64>,
    ) -> Result<Option<u64>, AgentError> {
        let run: RowDigest = Sha256::new_with_prefix(self.job)
            .chain_update(who.fingerprint)
            .finalize()
            .into();
        // A member that had nothing left was never in the plan, so it may join with a new budget.
        let planned: rusqlite::Result<Option<i64>> = self.connection.query_row(
            "INSERT INTO plans VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET budget = iif(budget = 0, ?3, budget) RETURNING budget",
            params![run, who.member, left.map(|left| i64::try_from(left).unwrap_or(i64::MAX))],
            |row| row.get(0),
        );
        Ok(planned
            .map_err(|error| self.failure(error))?
            .map(i64::unsigned_abs))
    }

    /// For each row, its saved label if it has been answered.
    pub(super) fn look_up(
        &self,
        who: Answerer,
        rows: &[RowDigest],
    ) -> Result<Vec<Option<Option<String>>>, AgentError> {
        let read = || -> rusqlite::Result<_> {
            let transaction = self.connection.unchecked_transaction()?;
            let mut query = transaction.prepare(
                "SELECT label FROM answers WHERE member = ?1 AND fingerprint = ?2 AND row = ?3",
            )?;
            rows.iter()
                .map(|row| {
                    query
                        .query_row(params![who.member, who.fingerprint, row], |found| {
                            found.get(0)
                        })
                        .optional()
                })
                .collect()
        };
        read().map_err(|error| self.failure(error))
    }

    pub(super) fn save<'a>(
        &self,
        who: Answerer,
        answers: impl Iterator<Item = (RowDigest, Option<&'a str>)>,
    ) -> Result<(), AgentError> {
        let write = || -> rusqlite::Result<()> {
            let transaction = self.connection.unchecked_transaction()?;
            let mut insert =
                transaction.prepare("INSERT OR REPLACE INTO answers VALUES (?1, ?2, ?3, ?4)")?;
            for (row, label) in answers {
                insert.execute(params![who.member, who.fingerprint, row, label])?;
            }
            drop(insert);
            transaction.commit()
        };
        write().map_err(|error| self.failure(error))
    }

    fn failure(&self, error: rusqlite::Error) -> AgentError {
        AgentError::State {
            path: self.path.clone(),
            cause: error.to_string(),
        }
    }
}

/// Each row by its names and values, so that the digest outlives any one run's codes.
pub(super) fn digests(table: &Table) -> Vec<RowDigest> {
    let header = Sha256::new_with_prefix(
        serde_json::Value::from(table.schema().names().to_vec()).to_string(),
    );
    let mut text = String::new();
    let digest = |row| {
        let mut digest = header.clone();
        for column in 0..table.schema().len() {
            text.clear();
            // Writing to a string cannot fail.
            let _ = write!(text, "{}", table.cell(row, column));
            digest.update((text.len() as u32).to_le_bytes());
            digest.update(&text);
        }
        digest.finalize().into()
    };
    (0..table.rows()).map(digest).collect()
}
