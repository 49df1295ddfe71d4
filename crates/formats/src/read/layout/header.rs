//! Which of a file's first rows names the columns.

use std::ops::Range;

use crate::read::row::{Origin, Row, Value};
use crate::read::values::{is_missing_number, is_number, is_unknown};
use crate::read::{ColumnType, Problem};

pub struct Header {
    /// One for each of `columns`; empty where the file gives none.
    pub names: Vec<String>,
    pub declared: Vec<Option<ColumnType>>,
    /// The cells of a row that belong to the table.
    pub columns: Range<usize>,
}

impl Header {
    /// Finds the header, and leaves in `head` only the rows that follow it.
    pub fn take(
        head: &mut Vec<Row>,
        origin: &Origin,
        stated_row: Option<u64>,
        notes: &mut Vec<String>,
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
        let position = match stated_row {
            Some(0) => {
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
            notes.push(format!(
                "Took row {} as the column names and skipped what is above it.",
                row.line
            ));
        }
        head.drain(..=position);
        let mut names: Vec<String> = (0..row.len()).map(|column| row.spelled(column)).collect();
        match origin {
            Origin::Sheet => names.resize(widest, String::new()),
            _ if has_row_names(&row, head) => {
                let note = "The header is one cell short, so the first column counts as row names.";
                notes.push(note.into());
                names.insert(0, String::new());
            }
            _ => {}
        }
        if let Some(units) = head
            .split_first()
            .filter(|(first, below)| is_units(first, below))
        {
            notes.push(format!("Skipped row {}, which holds units.", units.0.line));
            head.remove(0);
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
            declared: vec![None; end - first],
            columns: first..end,
        }
    }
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
        let is_preamble = filled[chosen] < full || rows[chosen].spelled(0).starts_with('#');
        let after_gap = filled[next - 1] == 0 || rows[next].line > rows[next - 1].line + 1;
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
        Value::Number(_) => true,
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
        .all(|(number, &column)| row.spelled(column) == format!("{number}"));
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
    let mut names = std::collections::HashSet::new();
    let mut rows = rows.iter().filter(|row| row.filled().next().is_some());
    rows.clone().any(|row| row.is_filled(header.len()))
        && rows.all(|row| row.len() == header.len() + 1 && names.insert(row.spelled(0)))
}

/// Whether a row has words over the columns of numbers, and nothing that could be data.
fn is_units(row: &Row, below: &[Row]) -> bool {
    let below = &below[..below.len().min(20)];
    let over_numbers = |column| {
        let number = |other: &&Row| holds_number(other, column);
        let missing = |other: &Row| is_missing_number(&other.spelled(column));
        below.iter().any(|other| number(&other))
            && below.iter().filter(|other| !number(other)).all(missing)
    };
    let is_unit = |column| {
        let text = row.spelled(column);
        !holds_number(row, column)
            && !is_unknown(&text)
            && (over_numbers(column)
                || text.starts_with(['(', '[']) && !is_value(row, column, below))
    };
    // A lone word in a table of one column is as likely a slip as a unit.
    row.len() > 1 && row.filled().any(over_numbers) && row.filled().all(is_unit)
}
