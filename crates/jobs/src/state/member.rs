//! A member whose answers are saved, and who is asked only what it has not answered before.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use poor_agent::Member;
use table::source::{Description, Labelling, Source, SourceError};
use table::{Labels, Names, Table, UNKNOWN};

use super::State;
use super::database::{Answer, Answerer, digests};

/// The saved rows that a foreign model is asked again. A model that now answers one row in 50
/// differently is noticed more than 99 times in 100.
const SAMPLE: usize = 256;

pub struct Remembering {
    member: Member,
    state: Arc<State>,
    who: OnceLock<Answerer>,
    /// Whether its saved answers have yet to be compared with what it says now.
    needs_check: AtomicBool,
}

impl Remembering {
    pub fn new(member: Member, state: Arc<State>) -> Self {
        Self {
            member,
            state,
            who: OnceLock::new(),
            needs_check: AtomicBool::new(false),
        }
    }

    /// Whether a sample of the saved answers still holds.
    async fn still_agrees(
        &self,
        rows: &Table,
        labelling: Labelling,
        saved: &[Option<Answer>],
    ) -> Result<bool, SourceError> {
        let sample = sample(saved);
        if sample.is_empty() || !self.needs_check.swap(false, Ordering::Relaxed) {
            return Ok(true);
        }
        let now = self
            .member
            .source
            .classify(&rows.take(&sample), labelling)
            .await?;
        let agrees = |(asked, &row): (usize, &usize)| {
            saved[row].as_ref().map(Answer::as_deref) == Some(now.name(asked))
        };
        Ok(sample.iter().enumerate().all(agrees))
    }
}

#[async_trait]
impl Source for Remembering {
    /// The budget is the one that the first run planned with, so that a rerun plans the same.
    async fn describe(&self) -> Result<Description, SourceError> {
        let mut description = self.member.source.describe().await?;
        let who = self.who.get_or_init(|| Answerer {
            member: self.member.name.clone(),
            fingerprint: description.fingerprint.clone(),
        });
        // Under a budget the sample would be paid for twice, and could cost the plan its last rows.
        let needs_check = description.foreign && description.budget_left.is_none();
        self.needs_check.store(needs_check, Ordering::Relaxed);
        description.budget_left = self.state.join(who, description.budget_left)?;
        Ok(description)
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        let Some(who) = self.who.get() else {
            return self.member.source.classify(rows, labelling).await;
        };
        let digests = digests(rows);
        let mut answers = self
            .state
            .with(|run| Ok(run.database.look_up(who, labelling, &digests)?))?;
        if !self.still_agrees(rows, labelling, &answers).await? {
            self.state.forget(who)?;
            answers.fill(None);
        }
        let unpaid: Vec<usize> = (0..answers.len())
            .filter(|&row| answers[row].is_none())
            .collect();
        if !unpaid.is_empty() {
            let fresh = self
                .member
                .source
                .classify(&rows.take(&unpaid), labelling)
                .await?;
            let paid = || {
                unpaid
                    .iter()
                    .enumerate()
                    .map(|(asked, &row)| (row, fresh.name(asked)))
            };
            let keyed = paid().map(|(row, label)| (digests[row], label));
            self.state
                .with(|run| Ok(run.database.save(who, labelling, keyed)?))?;
            paid().for_each(|(row, label)| answers[row] = Some(label.map(str::to_owned)));
        }
        Ok(coded(
            answers.iter().map(|answer| answer.as_ref()?.as_deref()),
        ))
    }
}

/// Rows with a saved answer, about as many of each class, so that a rare one is checked too.
fn sample(saved: &[Option<Answer>]) -> Vec<usize> {
    let mut seen: BTreeMap<&Answer, usize> = BTreeMap::new();
    let mut ranked: Vec<(usize, usize)> = Vec::new();
    for (row, answer) in saved.iter().enumerate() {
        if let Some(answer) = answer {
            let rank = seen.entry(answer).or_default();
            ranked.push((*rank, row));
            *rank += 1;
        }
    }
    ranked.sort_unstable();
    ranked
        .into_iter()
        .take(SAMPLE)
        .map(|(_, row)| row)
        .collect()
}

fn coded<'a>(labels: impl Iterator<Item = Option<&'a str>>) -> Labels {
    let (mut classes, mut code_of) = (Vec::new(), HashMap::new());
    let code = |label: Option<&'a str>| {
        label.map_or(UNKNOWN, |label| {
            *code_of.entry(label).or_insert_with(|| {
                classes.push(label.to_owned());
                classes.len() as u32 - 1
            })
        })
    };
    let codes = labels.map(code).collect();
    Labels {
        classes: Names::new(classes),
        codes,
    }
}
