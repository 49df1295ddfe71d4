//! Workbooks: xlsx, which is streamed cell by cell, and xls and OpenDocument.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{
    Data, DataRef, Dimensions, ExcelDateTime, Ods, Range, Reader, Sheet, SheetType, SheetVisible,
    Xls, XlsError, Xlsx, XlsxError,
};
use chrono::{NaiveDate, TimeDelta};
use memchr::memmem;
use zip::ZipArchive;

use crate::read::assemble::{Pass, Request, assemble};
use crate::read::row::{Origin, Row, Rows};
use crate::read::{MAX_COLUMNS, Note, Problem};
use table::{Names, dates};

type Bytes<'a> = Cursor<&'a [u8]>;
/// A cell that holds something, after its row and column counted from 0.
type Filled<'a> = (u32, u32, DataRef<'a>);
type Cells<'a> = Box<dyn Iterator<Item = Result<Filled<'a>, Problem>> + 'a>;

pub fn read_zipped(bytes: &[u8], request: &Request<'_>) -> Result<Pass, Problem> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let size = zip.decompressed_size().unwrap_or(0);
    request.check_unpacked(size.try_into().unwrap_or(u64::MAX), 0)?;
    let has = |name| zip.index_for_name(name).is_some();
    if has("content.xml") {
        // The library does not tell which cells are merged, so they would be read as unknown.
        let marks = [&b"number-rows-spanned=\""[..], b"number-rows-spanned=\"1\""];
        let [spans, single] = count_marks(zip.by_name("content.xml").map_err(damaged)?, marks)?;
        if spans > single {
            return Err(Problem::Unsupported(
                "an OpenDocument workbook with cells merged across rows",
            ));
        }
        let mut book = Ods::new(Cursor::new(bytes)).map_err(damaged)?;
        read_whole(&mut book, &|_, _| Ok(Vec::new()), request)
    } else if has("xl/workbook.bin") {
        Err(Problem::Unsupported("a binary Excel workbook (xlsb)"))
    } else if has("[Content_Types].xml") {
        let open = || Xlsx::new(Cursor::new(bytes)).map_err(damaged);
        let (book, survey) = rayon::join(open, || survey(zip));
        read_xlsx(book?, survey?, request)
    } else {
        Err(Problem::Archive("a zip"))
    }
}

pub fn read_xls(bytes: &[u8], request: &Request<'_>) -> Result<Pass, Problem> {
    const LOCKED: Problem = Problem::Unsupported("a workbook with a password");
    if let Err(XlsxError::Password) = Xlsx::new(Cursor::new(bytes)) {
        return Err(LOCKED);
    }
    let mut book = match Xls::new(Cursor::new(bytes)) {
        Err(XlsError::Password) => return Err(LOCKED),
        book => book.map_err(damaged)?,
    };
    let merged =
        |book: &Xls<_>, sheet: &str| book.merge_cells_by_sheet_name(sheet).map_err(damaged);
    read_whole(&mut book, &merged, request)
}

fn damaged(cause: impl Display) -> Problem {
    Problem::damaged("a workbook", cause)
}

/// What a quick look through an xlsx workbook's sheets shows.
#[derive(Default)]
struct Survey {
    most_rows: u64,
    has_merged_cells: bool,
}

/// Merged ranges stand at the end of a sheet, and parsing up to there takes as long as reading it.
fn survey(mut zip: ZipArchive<Bytes<'_>>) -> Result<Survey, Problem> {
    let mut survey = Survey::default();
    for index in 0..zip.len() {
        let part = zip.by_index(index).map_err(damaged)?;
        if part.name().is_ok_and(|name| name.contains("worksheets/")) {
            let size = part.size();
            let [rows, merged] = count_marks(part.take(size), [b"row>", b"mergeCell "])?;
            survey.most_rows = survey.most_rows.max(rows);
            survey.has_merged_cells |= merged > 0;
        }
    }
    Ok(survey)
}

fn count_marks(mut part: impl Read, marks: [&[u8]; 2]) -> Result<[u64; 2], Problem> {
    const OVERLAP: usize = 32;
    let (mut block, mut counts) = (Vec::new(), [0; 2]);
    loop {
        let old = block.len();
        let read: io::Result<usize> = part.by_ref().take(1 << 16).read_to_end(&mut block);
        if read.map_err(damaged)? == 0 {
            return Ok(counts);
        }
        for (mark, count) in marks.iter().zip(&mut counts) {
            let unseen = &block[old.saturating_sub(mark.len() - 1)..];
            *count += memmem::find_iter(unseen, mark).count() as u64;
        }
        block.drain(..block.len().saturating_sub(OVERLAP));
    }
}

fn read_xlsx(
    mut book: Xlsx<Bytes<'_>>,
    survey: Survey,
    request: &Request<'_>,
) -> Result<Pass, Problem> {
    let sheets = book.sheets_metadata().to_vec();
    let mut size = |sheet: &str| table_size(stream(&mut book, sheet)?);
    let (sheet, notes) = choose_sheet(&sheets, &mut size, request)?;
    let merged = match survey.has_merged_cells {
        true => book.merge_cells_by_sheet_name(&sheet).map_err(damaged)?,
        false => Vec::new(),
    };
    read_cells(
        stream(&mut book, &sheet)?,
        merged,
        survey.most_rows,
        notes,
        request,
    )
}

fn stream<'a>(book: &'a mut Xlsx<Bytes<'_>>, sheet: &str) -> Result<Cells<'a>, Problem> {
    let mut reader = book.worksheet_cells_reader(sheet).map_err(damaged)?;
    let cells = std::iter::from_fn(move || reader.next_cell().transpose()).fuse();
    Ok(Box::new(cells.filter_map(|cell| match cell {
        Ok(cell) if *cell.get_value() == DataRef::Empty => None,
        Ok(cell) => Some(Ok((
            cell.get_position().0,
            cell.get_position().1,
            cell.get_value().clone(),
        ))),
        Err(cause) => Some(Err(damaged(cause))),
    })))
}

type MergedRanges<'a, Book> = &'a dyn Fn(&Book, &str) -> Result<Vec<Dimensions>, Problem>;

/// For the formats that the library holds in memory.
fn read_whole<'a, Book: Reader<Bytes<'a>, Error: Display>>(
    book: &mut Book,
    merged: MergedRanges<'_, Book>,
    request: &Request<'_>,
) -> Result<Pass, Problem> {
    let sheets = book.sheets_metadata().to_vec();
    let mut size =
        |sheet: &str| table_size(cells_in(&book.worksheet_range(sheet).map_err(damaged)?));
    let (sheet, notes) = choose_sheet(&sheets, &mut size, request)?;
    let range = book.worksheet_range(&sheet).map_err(damaged)?;
    read_cells(
        cells_in(&range),
        merged(book, &sheet)?,
        range.height() as u64,
        notes,
        request,
    )
}

fn cells_in(range: &Range<Data>) -> Cells<'_> {
    let (top, left) = range.start().unwrap_or_default();
    Box::new(range.used_cells().map(move |(row, column, value)| {
        let value = match value {
            Data::Int(number) => DataRef::Int(*number),
            Data::Float(number) => DataRef::Float(*number),
            Data::String(text) | Data::DateTimeIso(text) => DataRef::SharedString(text),
            Data::Bool(truth) => DataRef::Bool(*truth),
            Data::DateTime(moment) => DataRef::DateTime(*moment),
            Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
            Data::Error(error) => DataRef::Error(error.clone()),
            Data::Empty => DataRef::Empty,
        };
        Ok((top + row as u32, left + column as u32, value))
    }))
}

/// The named sheet, or else the first visible one that holds a table rather than a few remarks.
fn choose_sheet(
    sheets: &[Sheet],
    table_size: &mut dyn FnMut(&str) -> Result<usize, Problem>,
    request: &Request<'_>,
) -> Result<(String, Vec<Note>), Problem> {
    if let Some(name) = &request.options.sheet {
        let names: Names = sheets.iter().map(|sheet| &sheet.name).collect();
        let found = names.find(name).ok_or_else(|| Problem::NoSuchSheet {
            name: name.clone(),
            sheets: names.to_vec(),
        })?;
        return Ok((names[found as usize].clone(), Vec::new()));
    }
    let is_shown = |sheet: &&Sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    };
    let visible: Vec<&str> = sheets
        .iter()
        .filter(is_shown)
        .map(|sheet| &*sheet.name)
        .collect();
    let sizes = visible.iter().map(|sheet| table_size(sheet));
    let sizes: Vec<usize> = sizes.collect::<Result<_, _>>()?;
    let largest = sizes.iter().max().ok_or(Problem::Empty)?;
    let chosen = sizes
        .iter()
        .position(|size| size * 4 >= *largest)
        .unwrap_or(0);
    let name = visible[chosen].to_owned();
    let had_choice = chosen > 0 || sizes.iter().filter(|&&size| size > 0).count() > 1;
    let notes = Vec::from_iter(had_choice.then(|| Note::Sheet(name.clone())));
    Ok((name, notes))
}

/// How many values have another to their left, counted up to what only a table has.
fn table_size(cells: Cells<'_>) -> Result<usize, Problem> {
    let (mut count, mut last_line) = (0, None);
    for cell in cells {
        let line = Some(cell?.0);
        count += usize::from(std::mem::replace(&mut last_line, line) == line);
        if count == 100 {
            break;
        }
    }
    Ok(count)
}

fn read_cells(
    mut cells: Cells<'_>,
    merged: Vec<Dimensions>,
    row_count: u64,
    notes: Vec<Note>,
    request: &Request<'_>,
) -> Result<Pass, Problem> {
    // A range that is merged across rows gives its value to each of them, in its first column.
    let tall = merged.iter().filter(|range| range.end.0 > range.start.0);
    let last_lines: BTreeMap<(u32, u32), u32> =
        tall.map(|range| (range.start, range.end.0)).collect();
    let mut carried: BTreeMap<u32, (u32, DataRef<'_>)> = BTreeMap::new();
    let mut ahead = cells.next().transpose()?;
    let mut values = Vec::new();
    let mut next = |row: &mut Row| {
        let Some(line) = ahead.as_ref().map(|cell| cell.0) else {
            return Ok(false);
        };
        carried.retain(|_, (last_line, _)| *last_line >= line);
        values.extend(
            carried
                .iter()
                .map(|(&column, (_, value))| (column, value.clone())),
        );
        while let Some((_, column, value)) = ahead.take_if(|cell| cell.0 == line) {
            if let Some(&last_line) = last_lines.get(&(line, column)) {
                carried.insert(column, (last_line, value.clone()));
            }
            values.push((column, value));
            ahead = cells.next().transpose()?;
        }
        values.sort_by_key(|&(column, _)| column);
        values.dedup_by_key(|&mut (column, _)| column);
        row.start(u64::from(line) + 1);
        for (column, value) in values.drain(..) {
            if column as usize >= MAX_COLUMNS {
                return Err(Problem::TooLarge);
            }
            (row.len()..column as usize).for_each(|_| row.push_text(""));
            push(row, &value);
            request.check_unpacked(row.text.as_slice().len() as u64, 0)?;
        }
        Ok(true)
    };
    let rows = Rows {
        next: &mut next,
        origin: Origin::Sheet,
        count: Some(row_count),
        notes,
    };
    assemble(rows, request)
}

fn push(row: &mut Row, value: &DataRef<'_>) {
    match value {
        DataRef::Int(number) => row.push_number(*number as f64),
        DataRef::Float(number) => row.push_number(*number),
        DataRef::SharedString(text) => row.push_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) => row.push_text(text),
        // OpenDocument writes a time of day as PT08H53M00S.
        DataRef::DurationIso(text) => row.push_text(
            &text
                .replace("PT", "")
                .replace(['H', 'M'], ":")
                .replace('S', ""),
        ),
        DataRef::Bool(truth) => row.push_truth(*truth),
        DataRef::DateTime(moment) if moment.is_duration() => row.push_duration(moment.as_f64()),
        DataRef::DateTime(moment) => match (moment.as_f64(), days(moment)) {
            (fraction @ 0.0..1.0, _) => row.push_time(fraction),
            (_, Some(days)) => row.push_text(&dates::format(days)),
            (number, None) => row.push_number(number),
        },
        DataRef::Error(error) => match error.to_string() {
            text if crate::read::values::is_unknown(&text) => row.push_text(&text),
            _ => row.push_text("#N/A"),
        },
        DataRef::Empty => row.push_text(""),
    }
}

/// The days since 1970, if the number is a date at all.
fn days(moment: &ExcelDateTime) -> Option<f64> {
    const YEAR_10000: f64 = 2_958_466.0;
    if !(1.0..YEAR_10000).contains(&moment.as_f64()) {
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
