//! How a long job tells its caller where it is, and learns that it should stop.

/// The caller asked for the job to stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the job was cancelled")]
pub struct Cancelled;

/// What a job has to say while it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event<'a> {
    /// The job has finished `done` of `total` steps, and is now `doing` the next.
    Step {
        /// The steps that are finished.
        done: usize,
        /// All the steps.
        total: usize,
        /// The next step, in words.
        doing: &'a str,
    },
    /// A sentence that the user should see, such as why a member was left out.
    Note(&'a str),
}

/// Receives a job's events. Returning [`Cancelled`] stops the job.
pub trait Progress: Sync {
    /// Takes one event.
    fn report(&self, event: Event) -> Result<(), Cancelled>;

    /// Reports an [`Event::Step`].
    fn step(&self, done: usize, total: usize, doing: &str) -> Result<(), Cancelled> {
        self.report(Event::Step { done, total, doing })
    }

    /// Reports an [`Event::Note`].
    fn note(&self, sentence: &str) -> Result<(), Cancelled> {
        self.report(Event::Note(sentence))
    }
}

/// Ignores every event, and never cancels.
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: Event) -> Result<(), Cancelled> {
        Ok(())
    }
}
