//! Which of a file's first rows names the columns.

use std::ops::Range;

use foldhash::HashSet;

use crate::read::row::{Declared, Origin, Row, Value};
use crate::read::values::{is_missing_number, is_number, is_quantity, is_unknown};
use crate::read::{Note, Problem, ReadOptions};

pub struct Header {
    /// One for each of `columns`; empty where the file gives none.
    pub names: Vec<String>,
    pub declared: Vec<Declared>,
    /// The cells of a row that belong to the table.
    pub columns: Range<usize>,
}

impl Header {
    /// Finds the header, and leaves in `head` only the rows that follow it.
    pub fn take(
        head: &mut Vec<Row>,
        origin: &Origin,
        options: &ReadOptions,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Problem> {
        if let Origin::Declared(columns) = origin {
            let (names, declared) = columns.iter().cloned().unzip();
            return Ok(Self {
                names,
                declared,
                columns: 0..columns.len(),
            });
        }
        let widest = head.iter().map(Row::len).max().ok_or(Problem::Empty)?;
        let stated_row = options.header_row;
        let position = match stated_row {
            Some(0) => {
                skip(head, 0, options.skip_rows.unwrap_or(0), origin);
                let names = (1..=widest).map(|column| format!("column {column}"));
                return Ok(Self::over(names.collect(), head));
            }
            Some(line) => head
                .iter()
                .position(|row| row.line == line)
                .ok_or(Problem::NoSuchHeader(line))?,
            None => find(head)?,
        };
        let row = head[position].clone();
        if stated_row.is_none()
            && head[..position]
                .iter()
                .any(|row| row.filled().next().is_some())
        {
            notes.push(Note::HeaderRow(row.line));
        }
        head.drain(..=position);
        skip(head, row.line, options.skip_rows.unwrap_or(0), origin);
        let mut names: Vec<String> = (0..row.len()).map(|column| row.tidied(column)).collect();
        match origin {
            Origin::Sheet => names.resize(widest, String::new()),
            _ if has_row_names(&row, head) => {
                notes.push(Note::RowNames);
                names.insert(0, String::new());
            }
            _ => {}
        }
        if let (None, [first, below @ ..]) = (options.skip_rows, head.as_slice()) {
            match further_headers(&row, head) {
                0 | 1 if is_units(first, below) => notes.push(Note::Units(head.remove(0).line)),
                0 => {}
                rows => {
                    return Err(Problem::FurtherHeaders {
                        row: first.line,
                        rows,
                    });
                }
            }
        }
        Ok(Self::over(names, head))
    }

    /// Leaves out the margins: columns at either side with neither a name nor values.
    fn over(names: Vec<String>, rows: &[Row]) -> Self {
        let used = |&column: &usize| {
            !names[column].is_empty() || rows.iter().any(|row| row.is_filled(column))
        };
        let first = (0..names.len()).find(used).unwrap_or(0);
        let end = (0..names.len()).rfind(used).map_or(0, |last| last + 1);
        Self {
            names: names[first..end].to_vec(),
            declared: vec![Declared::Nothing; end - first],
            columns: first..end,
        }
    }
}

/// Drops the `count` rows below the one numbered `line`. Empty lines of text are no rows.
fn skip(head: &mut Vec<Row>, line: u64, count: u16, origin: &Origin) {
    let mut left = count;
    head.retain(|row| match origin {
        Origin::Sheet => row.line > line + u64::from(count),
        _ if left == 0 => true,
        _ => {
            left -= u16::from(!is_empty_line(row));
            false
        }
    });
}

fn is_empty_line(row: &Row) -> bool {
    row.len() <= 1 && !row.is_filled(0)
}

/// How many rows below the header are more of it, as survey tools and Orange write them. In such a
/// row nothing is a value of its column, though the columns hold numbers or a few categories.
fn further_headers(header: &Row, rows: &[Row]) -> usize {
    const MOST: usize = 4;
    const LEAST_BELOW: usize = 6;
    let telling_cells = |at: usize| {
        let (row, below) = (&rows[at], &rows[at + 1..]);
        let is_data = |column| {
            let text = row.tidied(column);
            is_quantity(&text)
                || is_missing_number(&text)
                || below
                    .iter()
                    .any(|other| other.value(column) == row.value(column))
        };
        let has_levels = |&column: &usize| {
            let filled = below.iter().filter(|other| other.is_filled(column));
            let values: Vec<String> = filled.take(200).map(|other| other.tidied(column)).collect();
            let numbers = values.iter().filter(|value| is_quantity(value)).count();
            let distinct = values.iter().collect::<HashSet<_>>().len();
            values.len() >= LEAST_BELOW
                && (distinct * 3 <= values.len() || numbers * 2 > values.len())
        };
        match row.text == header.text || row.filled().any(is_data) {
            true => 0,
            false => row.filled().filter(has_levels).take(2).count(),
        }
    };
    // One odd cell is no more than a rare category, unless a header row stands above it.
    let is_header = |&(rank, at): &(usize, usize)| telling_cells(at) > usize::from(rank == 0);
    let lines = (0..rows.len()).filter(|&at| !is_empty_line(&rows[at]));
    lines.take(MOST).enumerate().take_while(is_header).count()
}

fn find(rows: &[Row]) -> Result<usize, Problem> {
    let filled: Vec<usize> = rows.iter().map(|row| row.filled().count()).collect();
    let mut sorted: Vec<usize> = filled.iter().copied().filter(|&count| count > 0).collect();
    sorted.sort_unstable();
    // Not the maximum, which one broken row could set.
    let full = *sorted.get(sorted.len() * 9 / 10).ok_or(Problem::Empty)?;
    let mut candidates = (0..rows.len()).filter(|&row| filled[row] * 2 > full);
    let mut chosen = candidates.next().ok_or(Problem::Empty)?;
    // Group names, comments and export details give way to a row of names below them.
    let mut passed_data = false;
    for next in candidates.take(10) {
        let is_names =
            filled[next] >= filled[chosen] && is_all_names(&rows[next], &rows[next + 1..]);
        let is_preamble = filled[chosen] < full || rows[chosen].tidied(0).starts_with('#');
        // A row is numbered by its last line, and a quoted cell may span several.
        let lines = 1 + rows[next].text.as_slice().matches('\n').count() as u64;
        let after_gap = filled[next - 1] == 0 || rows[next].line > rows[next - 1].line + lines;
        if is_names && (is_preamble && !passed_data || after_gap && begins_data(&rows[next + 1..]))
        {
            (chosen, passed_data) = (next, false);
        } else {
            passed_data = true;
        }
    }
    if is_data(&rows[chosen], &rows[chosen + 1..]) {
        return Err(Problem::NoHeader(rows[chosen].line));
    }
    Ok(chosen)
}

fn holds_number(row: &Row, column: usize) -> bool {
    match row.value(column) {
        Value::Number(_) | Value::Time(_) => true,
        Value::Text(text) => is_number(text),
    }
}

/// Whether a cell is a number, or stands again further down its column.
fn is_value(row: &Row, column: usize, below: &[Row]) -> bool {
    let repeats = |other: &Row| other.value(column) == row.value(column) && other.text != row.text;
    holds_number(row, column) || below.iter().any(repeats)
}

fn is_all_names(row: &Row, below: &[Row]) -> bool {
    !below.is_empty() && row.filled().all(|column| !is_value(row, column, below))
}

fn begins_data(rows: &[Row]) -> bool {
    rows.first()
        .is_some_and(|row| row.filled().any(|column| holds_number(row, column)))
}

fn is_data(row: &Row, below: &[Row]) -> bool {
    let filled: Vec<usize> = row.filled().collect();
    // pandas numbers the columns that have no names.
    let numbered = (0..)
        .zip(&filled)
        .all(|(number, &column)| row.tidied(column) == format!("{number}"));
    let values = || {
        filled
            .iter()
            .filter(|&&column| is_value(row, column, below))
            .count()
    };
    !numbered
        && filled
            .last()
            .is_some_and(|&last| is_value(row, last, below))
        && values() * 2 > filled.len()
}

/// R's `write.table` gives the column of row names no cell in the header.
fn has_row_names(header: &Row, rows: &[Row]) -> bool {
    let mut names = HashSet::default();
    let mut rows = rows.iter().filter(|row| row.filled().next().is_some());
    rows.clone().any(|row| row.is_filled(header.len()))
        && rows.all(|row| row.len() == header.len() + 1 && names.insert(row.tidied(0)))
}

/// Whether a row has words over the columns of numbers, and nothing that could be data.
fn is_units(row: &Row, below: &[Row]) -> bool {
    let below = &below[..below.len().min(20)];
    let over_numbers = |column| {
        let number = |other: &&Row| holds_number(other, column);
        let missing = |other: &Row| is_missing_number(&other.tidied(column));
        below.iter().any(|other| number(&other))
            && below.iter().filter(|other| !number(other)).all(missing)
    };
    let is_unit = |column| {
        let text = row.tidied(column);
        !holds_number(row, column)
            && !is_unknown(&text)
            && (over_numbers(column)
                || text.starts_with(['(', '[']) && !is_value(row, column, below))
    };
    // A lone word in a table of one column is as likely a slip as a unit.
    row.len() > 1 && row.filled().any(over_numbers) && row.filled().all(is_unit)
}
