//! The rows of a file as they were written.

use std::io::Write;
use std::ops::Range;

use super::row::{Row, Value};
use crate::write::{is_formula, push_cell};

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

    /// Every column's name in the file.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// One row with a comma after each cell, ready for another.
    pub fn line(&self, row: usize) -> &[u8] {
        &self.lines[self.bounds[row]..self.bounds[row + 1]]
    }

    pub(super) fn push(&mut self, row: &Row, columns: Range<usize>) {
        // One look at the whole row, which vectorises, spares most cells a search of their own.
        let special = |byte| matches!(byte, b',' | b'"' | b'\n' | b';' | b'\t' | b'\r');
        let all = row.text.as_slice();
        let all = all.strip_suffix('\r').unwrap_or(all);
        let plain = !all.bytes().fold(false, |found, byte| found | special(byte));
        for column in columns {
            match row.spelling(column) {
                "" => {
                    if let Value::Number(number) = row.value(column) {
                        // Writing to memory cannot fail.
                        drop(write!(self.lines, "{number}"));
                    }
                }
                text if plain && !is_formula(text) => self.lines.extend_from_slice(text.as_bytes()),
                text => push_cell(&mut self.lines, text),
            }
            self.lines.push(b',');
        }
        self.bounds.push(self.lines.len());
    }
}
