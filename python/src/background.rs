//! Runs a job on its own thread, so that Python can show its progress and notice Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use table::progress::{Cancelled, Event, Progress};
use table::source::{Description, Labelling, Source, SourceError};
use table::{Labels, Table};
use tokio_util::sync::CancellationToken;

/// How often Python gets to look for a signal.
pub const TICK: Duration = Duration::from_millis(50);

enum Message<T> {
    Step(usize, usize, String),
    Note(String),
    Done(T),
}

/// The job's end of the line to Python.
pub struct Watcher<T> {
    messages: Sender<Message<T>>,
    cancel: CancellationToken,
}

impl<T> Watcher<T> {
    /// The same source, whose calls end as soon as the job is cancelled.
    pub fn interruptible(&self, source: Arc<dyn Source>) -> Arc<dyn Source> {
        Arc::new(Interruptible {
            source,
            cancel: self.cancel.clone(),
        })
    }
}

impl<T: Send> Progress for Watcher<T> {
    fn report(&self, event: Event) -> Result<(), Cancelled> {
        let message = match event {
            Event::Step { done, total, doing } => Message::Step(done, total, doing.to_owned()),
            Event::Note(sentence) => Message::Note(sentence.to_owned()),
        };
        // Python drops its end when it stops waiting.
        self.messages.send(message).map_err(|_| Cancelled)
    }
}

/// Waits for `job` without the interpreter's lock, which Python members need meanwhile. After an
/// exception such as `KeyboardInterrupt` the job asks nothing more, and ends at its next step.
pub fn run<T: Send + 'static>(
    display: &Bound<'_, PyAny>,
    job: impl FnOnce(&Watcher<T>) -> T + Send + 'static,
) -> PyResult<T> {
    let py = display.py();
    let ((messages, inbox), cancel) = (mpsc::channel(), CancellationToken::new());
    let (inbox, _cancel_on_leaving) = (Mutex::new(inbox), cancel.clone().drop_guard());
    let watcher = Watcher { messages, cancel };
    // As much stack as the command's main thread has.
    std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || {
            let _ = watcher.messages.send(Message::Done(job(&watcher)));
        })?;
    let mut step = None;
    loop {
        let next = || {
            inbox
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .recv_timeout(TICK)
        };
        match py.detach(next) {
            Ok(Message::Done(outcome)) => return Ok(outcome),
            Ok(Message::Step(done, total, doing)) => step = Some((done, total, doing)),
            Ok(Message::Note(sentence)) => drop(display.call_method1("note", (sentence,))?),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err(
                    "the job's thread ended without a result",
                ));
            }
        }
        py.check_signals()?;
        if let Some(step) = &step {
            display.call_method1("step", step.clone())?;
        }
    }
}

struct Interruptible {
    source: Arc<dyn Source>,
    cancel: CancellationToken,
}

#[async_trait]
impl Source for Interruptible {
    async fn describe(&self) -> Result<Description, SourceError> {
        self.cancel
            .run_until_cancelled(self.source.describe())
            .await
            .ok_or(Cancelled)?
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        let call = self.source.classify(rows, labelling);
        self.cancel
            .run_until_cancelled(call)
            .await
            .ok_or(Cancelled)?
    }
}
