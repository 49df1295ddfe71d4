//! The hook through which a rerun asks the questions of the run before it.

use table::Table;
use table::progress::Cancelled;

/// Keeps each round's questions from one run to the next.
///
/// Later rounds depend on earlier answers. Without a journal, a member that was missing from the
/// first run would change the second run's questions, and every member would be paid again.
pub trait Journal: Sync {
    /// The rows that an earlier run asked in this round, under the schema of `drawn`. If there was
    /// none, `drawn` is recorded and returned. Rounds count from 1.
    fn recall_or_record(&self, round: usize, drawn: Table) -> Result<Table, Cancelled>;
}

/// Keeps nothing.
pub struct NoJournal;

impl Journal for NoJournal {
    fn recall_or_record(&self, _: usize, drawn: Table) -> Result<Table, Cancelled> {
        Ok(drawn)
    }
}
