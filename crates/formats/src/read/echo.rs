use std::io::Write;
use std::ops::Range;

use super::row::{Row, Value};
use crate::write::push_cell;

/// A file's rows with every column, spelled as in the file, as lines of CSV.
#[derive(Debug, Clone)]
pub struct Echo {
    names: Vec<String>,
    lines: Vec<u8>,
    bounds: Vec<usize>,
}

impl Echo {
    pub(super) fn new(names: Vec<String>) -> Self {
        Self {
            names,
            lines: Vec::new(),
            bounds: vec![0],
        }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// One row with a comma after each cell, ready for another.
    pub fn line(&self, row: usize) -> &[u8] {
        &self.lines[self.bounds[row]..self.bounds[row + 1]]
    }

    pub(super) fn push(&mut self, row: &Row, columns: Range<usize>) {
        // One look at the whole row, which vectorises, spares most rows a look at each cell.
        let special = |byte| {
            matches!(
                byte,
                b',' | b'"' | b'\n' | b';' | b'\t' | b'=' | b'(' | b'|' | b'!' | b'\r'
            )
        };
        let all = row.text.as_slice();
        let all = all.strip_suffix('\r').unwrap_or(all);
        let plain = !all.bytes().fold(false, |found, byte| found | special(byte));
        for column in columns {
            match row.value(column) {
                Value::Text(text) if plain => self.lines.extend_from_slice(text.as_bytes()),
                Value::Text(text) => push_cell(&mut self.lines, text),
                // Writing to memory cannot fail.
                Value::Number(number) => drop(write!(self.lines, "{number}")),
            }
            self.lines.push(b',');
        }
        self.bounds.push(self.lines.len());
    }
}
