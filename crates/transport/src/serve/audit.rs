//! Who asked how much, and what came of it: one JSON object on each line, with no cell values.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Caller, Method, Usage};

pub(super) struct AuditLog(File);

impl AuditLog {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().create(true).append(true).open(path)?;
        Ok(Self(file))
    }

    pub fn append(
        &self,
        caller: &Caller,
        method: Method,
        outcome: &str,
        usage: Usage,
    ) -> io::Result<()> {
        let time = OffsetDateTime::now_utc().format(&Rfc3339);
        let entry = serde_json::json!({
            "time": time.map_err(io::Error::other)?,
            "caller": caller.name(),
            "method": method.name(),
            "outcome": outcome,
            "rows": usage.rows,
            "charged": usage.charged,
        });
        // One write to a file in append mode, so that concurrent lines never mix.
        (&self.0).write_all(format!("{entry}\n").as_bytes())
    }
}
