//! CSV and its relatives.

use std::collections::BTreeMap;
use std::io::Read;

use csv::{ReaderBuilder, Terminator};

use crate::read::assemble::assemble;
use crate::read::row::{Origin, Row};
use crate::read::{Loaded, Problem, ReadOptions};

/// Follows the file as a line of its own. Only a quote that is never closed can swallow it.
const END: &str = "\u{1}end\u{1}";

pub fn read(sample: &[u8], text: impl Read, options: &ReadOptions) -> Result<Loaded, Problem> {
    // The parser counts lines rightly only if it stops at the line feed; rows drop the return.
    let old_mac = sample.contains(&b'\r') && count(sample, b'\r') > 2 * count(sample, b'\n');
    let line_end = if old_mac { '\r' } else { '\n' };
    let separator = match (options.delimiter, sample) {
        (Some(separator), _) => separator,
        (None, [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..]) => *separator,
        _ => best_separator(sample, line_end),
    };
    let ending = format!("{line_end}{END}{line_end}");
    let mut reader = parser(separator, line_end).from_reader(text.chain(ending.as_bytes()));
    let mut next = |row: &mut Row| {
        let more = reader
            .read_record(&mut row.text)
            .map_err(|cause| Problem::damaged("CSV", cause))?;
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
    assemble(&mut next, Origin::Delimited(separator), options, Vec::new())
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
    best.map_or(b',', |(_, separator)| separator)
}

fn count(bytes: &[u8], wanted: u8) -> usize {
    bytes.iter().filter(|&&byte| byte == wanted).count()
}
