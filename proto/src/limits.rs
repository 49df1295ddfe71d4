//! The most that a message may hold.

use crate::WireError;

/// The encoded size of a message.
pub const MESSAGE_BYTES: usize = 4 << 20;
/// The rows in a message.
pub const ROWS: usize = 10_000;
/// The columns of a schema.
pub const COLUMNS: usize = 10_000;
/// The classes of a model.
pub const CLASSES: usize = 10_000;
/// Rows times columns. It bounds the table that a small message of absent columns unfolds into.
pub const CELLS: usize = 400_000;
/// The categories of all columns in the reply to Describe, which may be larger than a request.
pub const DESCRIBED_CATEGORIES: usize = 4_000_000;

/// The most rows that one message may hold under a schema of this width.
pub fn rows_for(columns: usize) -> usize {
    (CELLS / columns.max(1)).clamp(1, ROWS)
}

/// Refuses a count of `what` that is past its limit.
pub fn check(what: &'static str, found: usize, limit: usize) -> Result<(), WireError> {
    if found > limit {
        return Err(WireError::PastLimit { what, found, limit });
    }
    Ok(())
}
