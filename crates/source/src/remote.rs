//! The client of the Classify service.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use prost::Message;
use proto::limits;
use proto::v1::{self, classify_client::ClassifyClient};
use sha2::{Digest, Sha256};
use table::{Kind, Labels, Table};
use tokio::sync::OnceCell;
use transport::{Attempt, DialOptions, Peer, Target};

use crate::batcher::{Batcher, Pace};
use crate::{Description, Labelling, Source, SourceError};

/// Room in a request for all but its rows.
const ENVELOPE_BYTES: usize = 256;
const DESCRIPTION_BYTES: usize = 64 << 20;

pub(crate) struct Remote {
    peer: Peer,
    /// What the server said first, to which all its answers are held.
    terms: OnceCell<Terms>,
    /// Where the last table left off.
    pace: Mutex<Pace>,
}

struct Terms {
    description: Description,
    max_rows: usize,
    max_bytes: usize,
}

impl Remote {
    pub fn new(target: &Target, dial: &DialOptions) -> Result<Self, SourceError> {
        Ok(Self {
            peer: Peer::new(target, dial)?,
            terms: OnceCell::new(),
            pace: Mutex::new(Pace::QUICK),
        })
    }

    async fn ask_terms(&self) -> Result<Terms, SourceError> {
        let ask = |attempt: Attempt| async move {
            let request = attempt.request(v1::DescribeRequest {});
            let client = ClassifyClient::new(attempt.channel);
            let mut client = client.max_decoding_message_size(DESCRIPTION_BYTES);
            client.describe(request).await
        };
        let reply = self.peer.call(Duration::ZERO, ask).await?.into_inner();
        let stated = reply.limits.unwrap_or_default();
        let within = |stated: u32, ours: usize| match stated {
            0 => ours,
            _ => ours.min(stated as usize),
        };
        Ok(Terms {
            max_rows: within(stated.max_rows, limits::ROWS),
            max_bytes: within(stated.max_message_bytes, limits::MESSAGE_BYTES),
            description: Description {
                schema: proto::decode_schema(reply.columns).map_err(|error| self.faulty(error))?,
                target: reply.target,
                classes: proto::decode_classes(reply.classes)
                    .map_err(|error| self.faulty(error))?,
                fingerprint: reply.fingerprint,
                budget_left: reply.budget_left,
                gives_balanced_labels: reply.gives_balanced_labels,
                foreign: reply.foreign,
            },
        })
    }

    /// The labels, and how long the attempt that brought them took.
    async fn ask_labels(
        &self,
        rows: v1::Rows,
        rows_to_follow: usize,
        labelling: Labelling,
        extra: Duration,
        description: &Description,
    ) -> Result<(Labels, Duration), SourceError> {
        let count = rows.count as usize;
        let request = &v1::ClassifyBatchRequest {
            request_id: hex::encode(Sha256::digest(rows.encode_to_vec())),
            rows: Some(rows),
            rows_to_follow: rows_to_follow as u64,
            balanced: labelling == Labelling::Balanced,
        };
        let ask = |attempt: Attempt| async move {
            let started = Instant::now();
            let request = attempt.request(request.clone());
            let mut client = ClassifyClient::new(attempt.channel);
            let reply = client.classify_batch(request).await?;
            Ok((reply.into_inner(), started.elapsed()))
        };
        let (reply, took) = self.peer.call(extra, ask).await?;
        self.hold_to(description, &reply.fingerprint)?;
        let labels = proto::decode_labels(reply.labels, count);
        Ok((labels.map_err(|error| self.faulty(error))?, took))
    }

    fn hold_to(&self, first: &Description, fingerprint: &str) -> Result<(), SourceError> {
        if fingerprint != first.fingerprint {
            let address = self.peer.target().to_string();
            return Err(SourceError::Changed { address });
        }
        Ok(())
    }

    fn faulty(&self, problem: impl ToString) -> SourceError {
        SourceError::BadReply {
            address: self.peer.target().to_string(),
            problem: problem.to_string(),
        }
    }
}

#[async_trait]
impl Source for Remote {
    async fn describe(&self) -> Result<Description, SourceError> {
        let terms = self.ask_terms().await?;
        let description = terms.description.clone();
        let first = self.terms.get_or_init(|| async { terms }).await;
        self.hold_to(&first.description, &description.fingerprint)?;
        Ok(description)
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        let terms = self.terms.get_or_try_init(|| self.ask_terms()).await?;
        let description = &terms.description;
        // A server that does not know the field would give usual labels without a word.
        if labelling == Labelling::Balanced && !description.gives_balanced_labels {
            let address = self.peer.target().to_string();
            return Err(SourceError::NoBalancedLabels { address });
        }
        let rows = described_columns(rows, description);
        let max_rows = terms.max_rows.min(limits::rows_for(rows.schema().len()));
        let max_bytes = terms.max_bytes.saturating_sub(ENVELOPE_BYTES);
        let mut all = Labels {
            classes: description.classes.clone(),
            codes: Vec::with_capacity(rows.rows()),
        };
        let latest = || self.pace.lock().unwrap_or_else(PoisonError::into_inner);
        let pace = match description.budget_left {
            Some(_) => Pace::REPEATABLE,
            None => *latest(),
        };
        let mut batcher = Batcher::new(rows.rows(), max_rows, pace);
        while let Some(upcoming) = batcher.upcoming() {
            let batch = proto::encode_rows(&rows, upcoming, max_bytes);
            let count = batch.count as usize;
            let (to_follow, extra) = (
                rows.rows() - all.codes.len() - count,
                batcher.extra_time(count),
            );
            let (labels, took) = self
                .ask_labels(batch, to_follow, labelling, extra, description)
                .await?;
            batcher.answered(count, took);

            if !description.lists_classes() {
                all.classes = all.classes.union(&labels.classes);
            }
            let codes = proto::codes_among(&labels, &all.classes);
            all.codes.extend(codes.map_err(|error| self.faulty(error))?);
        }
        *latest() = batcher.pace;
        Ok(all)
    }
}

/// Only the columns that the server describes, under its names and kinds. Categories keep our
/// spelling, since the server may know one that it withholds.
fn described_columns(rows: &Table, description: &Description) -> Table {
    if !description.lists_columns() {
        return rows.clone();
    }
    let partners = (description.schema.names()).partners_in(rows.schema().names());
    let kind_of = |column: usize, field: &table::Field| match (&field.kind, partners[column]) {
        (Kind::Categorical(_), Some(ours)) => Kind::Categorical(rows.values_as_categories(ours)),
        (kind, _) => kind.clone(),
    };
    rows.align(&description.schema.with_kinds(kind_of))
        .select(|column| partners[column].is_some())
}
