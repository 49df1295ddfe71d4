//! Excel workbooks, streamed cell by cell.

use std::io::{Read, Seek};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::{NaiveDate, TimeDelta};

use crate::read::assemble::assemble;
use crate::read::row::{Origin, Row};
use crate::read::{Loaded, MAX_COLUMNS, Problem, ReadOptions};
use table::{Names, dates};

pub fn read(file: impl Read + Seek, options: &ReadOptions) -> Result<Loaded, Problem> {
    let mut workbook = Xlsx::new(file).map_err(damaged)?;
    let mut notes = Vec::new();
    let sheet = match &options.sheet {
        Some(name) => named_sheet(name, workbook.sheet_names())?,
        None => first_table(&mut workbook, &mut notes)?,
    };
    let mut cells = workbook.worksheet_cells_reader(&sheet).map_err(damaged)?;
    let mut ahead = cells.next_cell().map_err(damaged)?;
    let mut next = |row: &mut Row| {
        let Some((line, _)) = ahead.as_ref().map(|cell| cell.get_position()) else {
            return Ok(false);
        };
        row.start(u64::from(line) + 1);
        while let Some(cell) = ahead.take_if(|cell| cell.get_position().0 == line) {
            if *cell.get_value() != DataRef::Empty {
                let column = cell.get_position().1 as usize;
                if column >= MAX_COLUMNS {
                    return Err(Problem::TooLarge);
                }
                (row.len()..column).for_each(|_| row.push_text(""));
                push(row, cell.get_value());
            }
            ahead = cells.next_cell().map_err(damaged)?;
        }
        Ok(true)
    };
    assemble(&mut next, Origin::Sheet, options, notes)
}

fn damaged(cause: XlsxError) -> Problem {
    Problem::damaged("an xlsx workbook", cause)
}

fn named_sheet(name: &str, sheets: Vec<String>) -> Result<String, Problem> {
    match Names::new(sheets.clone()).find(name) {
        Some(sheet) => Ok(sheets[sheet as usize].clone()),
        None => Err(Problem::NoSuchSheet {
            name: name.to_owned(),
            sheets,
        }),
    }
}

/// The first visible sheet that holds a table rather than a few remarks.
fn first_table(
    workbook: &mut Xlsx<impl Read + Seek>,
    notes: &mut Vec<String>,
) -> Result<String, Problem> {
    let visible: Vec<String> = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
        .map(|sheet| sheet.name.clone())
        .collect();
    let mut sizes = Vec::new();
    for sheet in &visible {
        sizes.push(values_beside_others(workbook, sheet).map_err(damaged)?);
    }
    let largest = sizes.iter().max().ok_or(Problem::Empty)?;
    let chosen = sizes
        .iter()
        .position(|size| size * 4 >= *largest)
        .unwrap_or(0);
    if chosen > 0 || sizes.iter().filter(|&&size| size > 0).count() > 1 {
        notes.push(format!(
            "Read the sheet {:?}; --sheet chooses another.",
            visible[chosen]
        ));
    }
    Ok(visible[chosen].clone())
}

/// How many values have another to their left, counted up to what only a table has.
fn values_beside_others(
    workbook: &mut Xlsx<impl Read + Seek>,
    sheet: &str,
) -> Result<usize, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let (mut count, mut last_line) = (0, None);
    while let Some(cell) = cells.next_cell()?.filter(|_| count < 100) {
        if *cell.get_value() != DataRef::Empty {
            let line = Some(cell.get_position().0);
            count += usize::from(std::mem::replace(&mut last_line, line) == line);
        }
    }
    Ok(count)
}

fn push(row: &mut Row, value: &DataRef<'_>) {
    match value {
        DataRef::Int(number) => row.push_number(*number as f64),
        DataRef::Float(number) => row.push_number(*number),
        DataRef::SharedString(text) => row.push_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            row.push_text(text)
        }
        DataRef::Bool(truth) => row.push_text(if *truth { "True" } else { "False" }),
        DataRef::DateTime(moment) => match days(moment) {
            Some(days) => row.push_text(&dates::format(days)),
            None => row.push_number(moment.as_f64()),
        },
        DataRef::Error(error) => row.push_text(&error.to_string()),
        DataRef::Empty => row.push_text(""),
    }
}

/// `None` for a duration or a bare time of day, which stay fractions of a day.
fn days(moment: &ExcelDateTime) -> Option<f64> {
    const YEAR_10000: f64 = 2_958_466.0;
    if moment.is_duration() || !(1.0..YEAR_10000).contains(&moment.as_f64()) {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let midnight =
        NaiveDate::from_ymd_opt(year.into(), month.into(), day.into())?.and_hms_opt(0, 0, 0)?;
    let seconds = (i64::from(hour) * 60 + i64::from(minute)) * 60 + i64::from(second);
    // A serial number can fall a hair short of the second that was typed.
    Some(dates::to_days(
        midnight + TimeDelta::seconds(seconds + i64::from(milli >= 999)),
    ))
}
