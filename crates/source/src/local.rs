//! A model in this process.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use async_trait::async_trait;
use model::Model;
use table::{Labels, Table};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use crate::{Description, Labelling, Source, SourceError};

/// Work expected to take less than this is done on the async thread, since handing it to another
/// would cost about as much.
const BRIEF_NANOSECONDS: u64 = 200_000;

/// A model that answers on threads of its own, so that a server stays responsive.
pub struct LocalModel {
    model: Arc<Model>,
    workers: Arc<Semaphore>,
    /// The time that the latest call took, and its rows: the guess for the next.
    latest_nanoseconds: AtomicU64,
    latest_rows: AtomicU64,
}

impl LocalModel {
    /// Wraps a model.
    pub fn new(model: impl Into<Arc<Model>>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            model: model.into(),
            workers: Arc::new(Semaphore::new(cores)),
            latest_nanoseconds: AtomicU64::new(u64::MAX),
            latest_rows: AtomicU64::new(1),
        }
    }

    pub(crate) async fn load(path: PathBuf) -> Result<Self, SourceError> {
        let model = off_thread(move || Model::load(&path)).await?;
        Ok(Self::new(
            model.map_err(|error| SourceError::File(error.to_string()))?,
        ))
    }

    /// Fewer rows are not assumed to be quicker, since a call may have a fixed cost.
    fn is_brief(&self, rows: usize) -> bool {
        let times = (rows as u64).div_ceil(self.latest_rows.load(Ordering::Relaxed));
        let latest = self.latest_nanoseconds.load(Ordering::Relaxed);
        latest.saturating_mul(times.max(1)) < BRIEF_NANOSECONDS
    }
}

#[async_trait]
impl Source for LocalModel {
    async fn describe(&self) -> Result<Description, SourceError> {
        let model = self.model.clone();
        off_thread(move || pollster::block_on(model.describe())).await?
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        let (labels, nanoseconds) = if self.is_brief(rows.rows()) {
            timed(&self.model, rows, labelling)?
        } else {
            // The job holds the permit, since it runs on even if its caller hangs up.
            let permit = self.workers.clone().acquire_owned().await;
            let (model, rows) = (self.model.clone(), rows.clone());
            off_thread(move || {
                let _permit = permit;
                timed(&model, &rows, labelling)
            })
            .await??
        };
        if rows.rows() > 0 {
            self.latest_nanoseconds
                .store(nanoseconds, Ordering::Relaxed);
            self.latest_rows
                .store(rows.rows() as u64, Ordering::Relaxed);
        }
        Ok(labels)
    }
}

fn timed(model: &Model, rows: &Table, labelling: Labelling) -> Result<(Labels, u64), SourceError> {
    let started = Instant::now();
    let labels = pollster::block_on(model.classify(rows, labelling))?;
    Ok((labels, started.elapsed().as_nanos() as u64))
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, SourceError> {
    (spawn_blocking(work).await).map_err(|_| SourceError::Interrupted)
}
