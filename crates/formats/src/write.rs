//! Writing tables as CSV that [`crate::read`] reads back.

use std::io::{self, BufWriter, Write};

use crate::read::values::{is_missing_number, is_number};
use table::{Cell, Dataset, Table};

/// Writes the rows with their class as the last column.
pub fn csv(data: &Dataset, out: impl Write) -> io::Result<()> {
    write(data.table(), Some(data), out)
}

/// Writes rows that have no class.
pub fn csv_rows(table: &Table, out: impl Write) -> io::Result<()> {
    write(table, None, out)
}

/// Appends `text` as one CSV cell. What a spreadsheet would run as a formula gets the apostrophe
/// that keeps it text.
pub fn push_cell(line: &mut Vec<u8>, text: &str) {
    let guard = if is_formula(text) { "'" } else { "" };
    if text
        .bytes()
        .any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t'))
    {
        line.extend(format!("\"{guard}{}\"", text.replace('"', "\"\"")).bytes());
    } else {
        line.extend_from_slice(guard.as_bytes());
        line.extend_from_slice(text.as_bytes());
    }
}

/// Whether a spreadsheet would calculate with a cell rather than show it. Signed numbers, and
/// classes such as `+` and `--`, stay as they are.
#[inline]
pub(crate) fn is_formula(text: &str) -> bool {
    let text = text.trim_ascii_start();
    match text.as_bytes() {
        [b'=', _, ..] => true,
        [b'+' | b'-' | b'@', rest @ ..] => {
            let is_numeral = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b' ');
            let is_sign = |byte: &u8| b"+-/ ".contains(byte);
            !(rest.iter().all(is_numeral) && !text.starts_with('@')
                || rest.iter().all(is_sign)
                || is_number(text)
                || is_missing_number(text))
        }
        _ => false,
    }
}

fn write(table: &Table, data: Option<&Dataset>, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let mut line = Vec::new();
    let names = table.schema().names().iter().map(String::as_str);
    let header = names.chain(data.map(Dataset::target));
    write_line(header.map(Cell::Category), &mut line, &mut out)?;
    for row in 0..table.rows() {
        let cells = (0..table.schema().len()).map(|column| table.cell(row, column));
        let class = data.and_then(|data| data.labels().name(row));
        write_line(cells.chain(class.map(Cell::Category)), &mut line, &mut out)?;
    }
    out.flush()
}

fn write_line<'a>(
    cells: impl Iterator<Item = Cell<'a>>,
    line: &mut Vec<u8>,
    out: &mut impl Write,
) -> io::Result<()> {
    line.clear();
    for cell in cells {
        match cell {
            Cell::Category(name) => push_cell(line, name),
            other => write!(line, "{other}")?,
        }
        line.push(b',');
    }
    line.pop();
    if line.is_empty() {
        // An empty line would be no row at all.
        line.extend_from_slice(b"\"\"");
    }
    line.push(b'\n');
    out.write_all(line)
}
