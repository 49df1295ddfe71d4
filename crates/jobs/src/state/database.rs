//! The tables of answers.sqlite, and their versions.

use std::fmt::Write;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Result, TransactionBehavior, params};
use sha2::{Digest as _, Sha256};
use table::Table;
use table::source::Labelling;

/// Each entry takes a database from one version to the next, beginning with an empty one.
pub const MIGRATIONS: [&str; 2] = [
    "
    -- The budget that each member had left when a run first began; NULL is no limit.
    CREATE TABLE plans (
        run BLOB NOT NULL, member TEXT NOT NULL, budget INTEGER,
        PRIMARY KEY (run, member)
    ) STRICT, WITHOUT ROWID;
    -- A row is kept as a digest of its names and values; a NULL label is no single answer.
    CREATE TABLE answers (
        member TEXT NOT NULL, fingerprint TEXT NOT NULL, row BLOB NOT NULL, label TEXT,
        PRIMARY KEY (member, fingerprint, row)
    ) STRICT, WITHOUT ROWID;
    ",
    "
    ALTER TABLE answers RENAME TO usual_answers;
    CREATE TABLE answers (
        member TEXT NOT NULL, fingerprint TEXT NOT NULL, balanced INTEGER NOT NULL,
        row BLOB NOT NULL, label TEXT,
        PRIMARY KEY (member, fingerprint, balanced, row)
    ) STRICT, WITHOUT ROWID;
    INSERT INTO answers SELECT member, fingerprint, 0, row, label FROM usual_answers;
    DROP TABLE usual_answers;
    -- A table of questions, as JSON, under the digest of that text.
    CREATE TABLE questions (digest BLOB PRIMARY KEY, columns TEXT NOT NULL) STRICT;
    -- The questions that a job put to a member in a round.
    CREATE TABLE rounds (
        job BLOB NOT NULL, round INTEGER NOT NULL, member TEXT NOT NULL, fingerprint TEXT NOT NULL,
        questions BLOB NOT NULL,
        PRIMARY KEY (job, round, member, fingerprint)
    ) STRICT, WITHOUT ROWID;
    ",
];

pub type Digest = [u8; 32];

/// A saved answer: a class, or none where the member gave no single one.
pub type Answer = Option<String>;

/// One model under one member's name.
#[derive(Debug, Clone, PartialEq)]
pub struct Answerer {
    pub member: String,
    pub fingerprint: String,
}

pub struct Database(Connection);

impl Database {
    /// Opens or starts the database, and brings it up to date. Also gives the version that it had,
    /// which may be newer than any that is known here.
    pub fn open(path: &Path) -> Result<(Self, usize)> {
        let mut connection = Connection::open(path)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let found: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
        for (version, migration) in (1..).zip(MIGRATIONS).skip(found as usize) {
            transaction.execute_batch(migration)?;
            transaction.pragma_update(None, "user_version", version)?;
        }
        transaction.commit()?;
        Ok((Self(connection), found as usize))
    }

    /// The budget to plan with: the one recorded when this job first met this model, or `left`.
    pub fn planned_budget(
        &self,
        job: &Digest,
        who: &Answerer,
        left: Option<u64>,
    ) -> Result<Option<u64>> {
        let run: Digest = Sha256::new_with_prefix(job)
            .chain_update(&who.fingerprint)
            .finalize()
            .into();
        // A member that had nothing left was never in the plan, so it may join with a new budget.
        let planned: Option<i64> = self.0.query_row(
            "INSERT INTO plans VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET budget = iif(budget = 0, ?3, budget) RETURNING budget",
            params![
                run,
                who.member,
                left.map(|left| i64::try_from(left).unwrap_or(i64::MAX))
            ],
            |row| row.get(0),
        )?;
        Ok(planned.map(i64::unsigned_abs))
    }

    /// For each row, its saved answer if it has one.
    pub fn look_up(
        &mut self,
        who: &Answerer,
        labelling: Labelling,
        rows: &[Digest],
    ) -> Result<Vec<Option<Answer>>> {
        let transaction = self.0.transaction()?;
        let mut query = transaction.prepare(
            "SELECT label FROM answers WHERE (member, fingerprint, balanced, row) = (?1, ?2, ?3, ?4)",
        )?;
        let balanced = labelling == Labelling::Balanced;
        let answer = |row| {
            let key = params![who.member, who.fingerprint, balanced, row];
            query.query_row(key, |found| found.get(0)).optional()
        };
        rows.iter().map(answer).collect()
    }

    pub fn save<'a>(
        &mut self,
        who: &Answerer,
        labelling: Labelling,
        answers: impl Iterator<Item = (Digest, Option<&'a str>)>,
    ) -> Result<()> {
        let transaction = self.0.transaction()?;
        let mut insert =
            transaction.prepare("INSERT OR REPLACE INTO answers VALUES (?1, ?2, ?3, ?4, ?5)")?;
        let balanced = labelling == Labelling::Balanced;
        for (row, label) in answers {
            insert.execute(params![who.member, who.fingerprint, balanced, row, label])?;
        }
        drop(insert);
        transaction.commit()
    }

    /// Drops what is kept of a model that has been replaced.
    pub fn forget(&mut self, who: &Answerer) -> Result<()> {
        let transaction = self.0.transaction()?;
        for table in ["answers", "rounds"] {
            let delete = format!("DELETE FROM {table} WHERE (member, fingerprint) = (?1, ?2)");
            transaction.execute(&delete, [&who.member, &who.fingerprint])?;
        }
        transaction.commit()
    }

    /// The questions that most of `members` were put in this round of the job, or else `drawn`.
    /// Either way they are recorded for all of them.
    pub fn settle_round(
        &mut self,
        job: &Digest,
        round: u32,
        members: &[Answerer],
        drawn: &str,
    ) -> Result<String> {
        let transaction = self
            .0
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut earlier: Vec<Digest> = Vec::new();
        for who in members {
            let found = transaction.query_row(
                "SELECT questions FROM rounds WHERE (job, round, member, fingerprint) = (?1, ?2, ?3, ?4)",
                params![job, round, who.member, who.fingerprint],
                |row| row.get::<_, Digest>(0),
            );
            earlier.extend(found.optional()?);
        }
        let count = |digest: &&Digest| earlier.iter().filter(|other| other == digest).count();
        let digest = match earlier.iter().max_by_key(count) {
            Some(&digest) => digest,
            None => {
                let digest: Digest = Sha256::digest(drawn).into();
                transaction.execute(
                    "INSERT OR IGNORE INTO questions VALUES (?1, ?2)",
                    params![digest, drawn],
                )?;
                digest
            }
        };
        for who in members {
            transaction.execute(
                "INSERT OR REPLACE INTO rounds VALUES (?1, ?2, ?3, ?4, ?5)",
                params![job, round, who.member, who.fingerprint, digest],
            )?;
        }
        let select = "SELECT columns FROM questions WHERE digest = ?1";
        let questions = transaction.query_row(select, [digest], |row| row.get(0))?;
        transaction.commit()?;
        Ok(questions)
    }
}

/// Each row by its names and values, so that the digest outlives any one run's codes.
pub fn digests(table: &Table) -> Vec<Digest> {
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
