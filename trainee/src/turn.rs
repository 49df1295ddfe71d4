//! A trainee takes one lesson at a time.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{Mutex as AsyncMutex, MutexGuard};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use transport::serve::Caller;

/// Time for a lesson that has just been cut to be noticed and cleared away.
const HANDOVER: Duration = Duration::from_millis(500);

/// A lesson, however many times it is repeated.
#[derive(Clone, PartialEq)]
pub(crate) struct LessonId {
    pub caller: Caller,
    pub id: String,
}

impl LessonId {
    pub fn repeats(&self, other: &Self) -> bool {
        !self.id.is_empty() && self == other
    }
}

#[derive(Default)]
pub(crate) struct Turns {
    /// Holds the last lesson that was finished.
    lock: AsyncMutex<Option<LessonId>>,
    latest: Mutex<Option<(LessonId, CancellationToken)>>,
}

pub(crate) struct Turn<'a> {
    pub last_finished: MutexGuard<'a, Option<LessonId>>,
    /// Cancelled when the same lesson comes back on another stream.
    pub replaced: CancellationToken,
}

impl Turns {
    /// A trainer can notice a cut before the trainee does, and must not be locked out by its own
    /// dead stream.
    pub async fn take(&self, lesson: &LessonId) -> Result<Turn<'_>, Status> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let own_stream = latest().clone().filter(|(id, _)| lesson.repeats(id));
        let last_finished = match own_stream {
            Some((_, replaced)) => {
                replaced.cancel();
                self.lock.lock().await
            }
            None => timeout(HANDOVER, self.lock.lock())
                .await
                .map_err(|_| busy())?,
        };
        let replaced = CancellationToken::new();
        *latest() = Some((lesson.clone(), replaced.clone()));
        Ok(Turn {
            last_finished,
            replaced,
        })
    }
}

fn busy() -> Status {
    Status::aborted("the trainee is busy with another trainer's lesson; try again when it ends")
}
