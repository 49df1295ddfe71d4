//! CSV and its relatives.

use std::collections::BTreeMap;
use std::io::Read;

use csv::{ErrorKind, ReaderBuilder, StringRecord, Terminator};

use crate::read::assemble::{Pass, Request, assemble};
use crate::read::row::{Origin, Row, Rows};
use crate::read::{Note, Problem};

/// Follows the file as a line of its own. Only a quote that is never closed can swallow it.
const END: &str = "\u{1}end\u{1}";

pub fn read(
    sample: &[u8],
    text: &mut dyn Read,
    notes: Vec<Note>,
    request: &Request<'_>,
) -> Result<Pass, Problem> {
    // The parser counts lines rightly only if it stops at the line feed; rows drop the return.
    let old_mac = sample.contains(&b'\r') && count(sample, b'\r') > 2 * count(sample, b'\n');
    let line_end = if old_mac { '\r' } else { '\n' };
    let separator = match (request.options.delimiter, sample) {
        (Some(separator), _) => separator,
        (None, [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..]) => *separator,
        _ => best_separator(sample, line_end),
    };
    let spaced = sample
        .windows(3)
        .any(|bytes| bytes == [separator, b' ', b'"']);
    let ending = format!("{line_end}{END}{line_end}");
    let mut reader = parser(separator, line_end).from_reader(text.chain(ending.as_bytes()));
    let mut next = |row: &mut Row| {
        let more = reader
            .read_record(&mut row.text)
            .map_err(|cause| match cause.into_kind() {
                ErrorKind::Io(cause) => Problem::Io(cause),
                other => Problem::damaged("CSV", format!("{other:?}")),
            })?;
        if spaced && row.text.as_slice().contains(" \"") {
            row.text = honour_quotes_after_spaces(&row.text, separator.into());
        }
        let after = reader.position();
        row.line = if old_mac {
            after.record()
        } else {
            after.line() - 1
        };
        match row.text.as_slice() {
            END => Ok(false),
            text if text.ends_with(&ending) => {
                let lines = count(text.as_bytes(), b'\n') as u64;
                Err(Problem::OpenQuote(row.line + u64::from(!old_mac) - lines))
            }
            _ => Ok(more),
        }
    };
    let rows = Rows {
        next: &mut next,
        origin: Origin::Delimited(separator),
        count: None,
        notes,
    };
    assemble(rows, request)
}

fn parser(separator: u8, line_end: char) -> ReaderBuilder {
    let mut parser = ReaderBuilder::new();
    parser
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .terminator(Terminator::Any(line_end as u8))
        .buffer_capacity(1 << 16);
    parser
}

/// The separator under which most rows have one width. Commas come last in a tie, since they are
/// the likeliest to stand inside values.
fn best_separator(sample: &[u8], line_end: char) -> u8 {
    let agreement = |&separator: &u8| {
        let mut reader = parser(separator, line_end).from_reader(sample);
        let mut rows_by_width = BTreeMap::new();
        for record in reader.byte_records().take(200).flatten() {
            *rows_by_width.entry(record.len()).or_insert(0) += 1;
        }
        let rows: usize = rows_by_width.values().sum();
        let agreeing = rows_by_width.range(2..).map(|(_, &rows)| rows).max()?;
        (agreeing * 3 >= rows).then_some((agreeing, separator))
    };
    let candidates = b",|;\t".iter().filter_map(agreement);
    let best = candidates.max_by_key(|&(agreeing, _)| agreeing);
    // R's `write.table` puts spaces between quoted names.
    let first_line = sample
        .split(|&byte| byte == line_end as u8)
        .next()
        .unwrap_or_default();
    let otherwise = if first_line.windows(3).any(|bytes| bytes == b"\" \"") {
        b' '
    } else {
        b','
    };
    best.map_or(otherwise, |(_, separator)| separator)
}

/// The parser takes the quotes in `a, "b, c"` for text, and splits between them.
fn honour_quotes_after_spaces(record: &StringRecord, separator: char) -> StringRecord {
    let cells: Vec<&str> = record.iter().collect();
    let (mut mended, mut rest) = (StringRecord::new(), cells.as_slice());
    while let Some(first) = rest.first() {
        let opens = first.starts_with(' ') && first.trim_start().starts_with('"');
        let closes = |(at, cell): (usize, &&str)| {
            cell.trim_end().ends_with('"') && (at > 0 || cell.trim().len() > 1)
        };
        let last = opens
            .then(|| rest.iter().enumerate().position(closes))
            .flatten();
        let (parts, after) = rest.split_at(last.unwrap_or(0) + 1);
        let cell = parts.join(separator.encode_utf8(&mut [0; 4]));
        match last.and_then(|_| cell.trim().strip_prefix('"')?.strip_suffix('"')) {
            Some(inner) => mended.push_field(&inner.replace("\"\"", "\"")),
            None => mended.push_field(&cell),
        }
        rest = after;
    }
    mended
}

fn count(bytes: &[u8], wanted: u8) -> usize {
    bytes.iter().filter(|&&byte| byte == wanted).count()
}
