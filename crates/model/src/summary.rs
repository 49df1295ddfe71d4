//! A model's summary of its rows, made when it is first needed. Most fits are never saved.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use synthetic::Summary;
use table::Dataset;

/// Clones share the summary.
#[derive(Debug, Clone)]
pub(crate) struct LazySummary(Arc<(OnceLock<Summary>, Mutex<Option<Dataset>>)>);

impl LazySummary {
    pub fn of(data: &Dataset) -> Self {
        Self(Arc::new((OnceLock::new(), Mutex::new(Some(data.clone())))))
    }

    pub fn ready(summary: Summary) -> Self {
        Self(Arc::new((summary.into(), Mutex::new(None))))
    }

    pub fn get(&self) -> &Summary {
        let (summary, rows) = &*self.0;
        let rows = || rows.lock().unwrap_or_else(PoisonError::into_inner);
        // No lock is held during the work: a thread of the pool may come back here while it waits.
        let pending = rows().clone();
        if let Some(data) = pending {
            let _ = summary.set(Summary::by_class(data.table(), data.labels()));
            rows().take();
        }
        summary.wait()
    }
}
