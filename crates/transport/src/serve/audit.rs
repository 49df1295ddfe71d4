//! Who asked how much, and what came of it: one JSON object on each line, with no cell values.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Call, Usage};

pub(super) struct AuditLog(Mutex<Lines>);

struct Lines {
    file: File,
    /// The file ends in part of a line, which must not run into the next.
    is_torn: bool,
}

impl AuditLog {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().create(true).append(true).open(path)?;
        let is_torn = file.metadata()?.is_file() && last_byte(path).is_ok_and(|last| last != b'\n');
        Ok(Self(Mutex::new(Lines { file, is_torn })))
    }

    /// Writes a line and then runs `commit`. If either fails, the line is taken back.
    pub fn append<E>(
        &self,
        call: &Call,
        outcome: &str,
        usage: Usage,
        commit: impl FnOnce() -> Result<(), E>,
    ) -> io::Result<Result<(), E>> {
        let time = OffsetDateTime::now_utc().format(&Rfc3339);
        let entry = serde_json::json!({
            "time": time.map_err(io::Error::other)?,
            "caller": call.caller.name(),
            "method": call.method.name(),
            "outcome": outcome,
            "rows": usage.rows,
            "charged": usage.charged,
        });
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let line = format!("{}{entry}\n", if lines.is_torn { "\n" } else { "" });
        let length = lines.file.metadata()?.len();
        let outcome = (lines.file.write_all(line.as_bytes())).map(|()| commit());
        match outcome {
            Ok(Ok(())) => lines.is_torn = false,
            _ => lines.cut_back_to(length),
        }
        outcome
    }
}

impl Lines {
    fn cut_back_to(&mut self, length: u64) {
        let has_grown = self.file.metadata().is_ok_and(|now| now.len() > length);
        // An append-only file cannot be cut.
        self.is_torn |= has_grown && self.file.set_len(length).is_err();
    }
}

fn last_byte(path: &Path) -> io::Result<u8> {
    let (mut file, mut last) = (File::open(path)?, [0]);
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(last[0])
}
