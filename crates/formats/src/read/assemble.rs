//! From a stream of rows to a table.

use std::ops::Range;
use std::sync::mpsc;

use rayon::prelude::*;

use super::layout::{Body, Header};
use super::parts::Parts;
use super::plan::{Planned, plan};
use super::row::{NextRow, Origin, Row, Rows, Value};
use super::values::{self, Context, Numerals, Store};
use super::{ColumnType, Echo, Loaded, MAX_CELLS, MAX_COLUMNS, Note, Problem, ReadOptions};
use table::{Conventions, Kind};

/// About how many cells are handled at a time. The first batch also shows the layout.
const BATCH_CELLS: usize = 1 << 15;
const LEAST_FIRST_ROWS: usize = 100;

/// What one pass over a file is asked to do.
pub struct Request<'a> {
    pub options: &'a ReadOptions,
    pub conventions: Conventions,
    /// How many bytes the file may unpack to.
    pub most_unpacked: u64,
    /// The positions of the columns whose spelling an earlier pass lost.
    pub keep_spelling: Vec<usize>,
}

impl Request<'_> {
    /// Ordinary cells may repeat any number of times, so only long ones count against a file.
    pub fn check_unpacked(&self, bytes: u64, cells: u64) -> Result<(), Problem> {
        const ORDINARY_CELL: u64 = 100;
        match bytes.saturating_sub(cells.saturating_mul(ORDINARY_CELL)) > self.most_unpacked {
            true => Err(Problem::TooPacked),
            false => Ok(()),
        }
    }
}

/// What came of one pass.
pub enum Pass {
    Done(Box<Loaded>),
    /// These columns began as numbers and turned out to be categories, in which `250.10` is not
    /// `250.1`. That is rare, so the file is read again rather than every spelling kept.
    LostSpelling(Vec<usize>),
}

pub fn assemble(rows: Rows<'_>, request: &Request<'_>) -> Result<Pass, Problem> {
    let Rows {
        next,
        origin,
        count,
        mut notes,
    } = rows;
    let options = request.options;
    let (mut bytes, mut cells) = (0, 0);
    let mut next = |row: &mut Row| {
        let more = next(row)?;
        let all_cells = count.unwrap_or(0).saturating_mul(row.len() as u64);
        if row.len() > MAX_COLUMNS || all_cells > MAX_CELLS {
            return Err(Problem::TooLarge);
        }
        bytes += row.text.as_slice().len() as u64;
        cells += row.len() as u64;
        request.check_unpacked(bytes, cells).map(|()| more)
    };
    let above_data = options
        .header_row
        .unwrap_or(0)
        .saturating_add(options.skip_rows.unwrap_or(0).into());
    let mut head = Vec::new();
    let more = fill(
        &mut head,
        LEAST_FIRST_ROWS.saturating_add(above_data as usize),
        &mut next,
    )?;
    let header = Header::take(&mut head, &origin, options, &mut notes)?;
    let columns = plan(&header, options)?;
    let context = context(&head, &header, &columns, &origin, request, &mut notes)?;

    let with_store = |column: Planned| {
        let at = header.columns.start + column.position;
        let cells = head.iter().map(|row| row.spelling(at));
        let cells = cells.filter(|text| !context.is_own_marker(text));
        let keeps_spelling = match (column.wanted_type(), &origin) {
            (Some(wanted), _) => wanted == ColumnType::Category,
            (None, Origin::Delimited(_)) => {
                request.keep_spelling.contains(&column.position)
                    || values::need_spelling(cells, context.decimal)
            }
            (None, _) => true,
        };
        let numerals = match keeps_spelling {
            true => Numerals::Spell,
            false => Numerals::Parse(context.decimal),
        };
        let store = Store::new(numerals, column.wanted_type() == Some(ColumnType::Number));
        (column, store)
    };
    let mut intake = Intake {
        span: header.columns.clone(),
        columns: columns.into_iter().map(with_store).collect(),
        echo: options.echo.then(|| Echo::new(header.names.clone())),
        rows: 0,
    };
    let mut body = Body::new(&header, &origin, options.expect.as_ref());
    let mut take = |rows: &[Row]| {
        rows.iter()
            .try_for_each(|row| body.push(row, &mut |row| intake.push(row)))
    };
    take(&head)?;
    if more {
        overlap(&mut next, take)?;
    }
    body.finish(&mut notes);
    intake.finish(&context, notes)
}

/// What a file's first rows show about all its columns.
fn context<'a>(
    head: &[Row],
    header: &Header,
    columns: &[Planned],
    origin: &Origin,
    request: &'a Request<'_>,
    notes: &mut Vec<Note>,
) -> Result<Context<'a>, Problem> {
    let may_be_numbers = |column: &&Planned| column.wanted_type() != Some(ColumnType::Category);
    let position = |column: &Planned| header.columns.start + column.position;
    let positions: Vec<usize> = columns
        .iter()
        .filter(may_be_numbers)
        .map(position)
        .collect();
    let found = request
        .options
        .decimal
        .map_or_else(|| values::decimal_mark(head, &positions, origin), Ok);
    let decimal = match (found, request.conventions.decimal) {
        (Err(_), Some(remembered)) => {
            notes.push(Note::DecimalAsRemembered);
            remembered
        }
        (found, _) => found?,
    };
    let has_number = |row: &Row| (0..row.len()).any(|at| matches!(row.value(at), Value::Number(_)));
    Ok(Context {
        options: request.options,
        conventions: &request.conventions,
        decimal,
        is_sheet: matches!(origin, Origin::Sheet),
        types_numbers: head.iter().any(has_number),
    })
}

/// Refills a batch, reusing its rows' memory, and says whether more rows may follow.
fn fill(batch: &mut Vec<Row>, least_rows: usize, next: NextRow<'_>) -> Result<bool, Problem> {
    let (mut rows, mut cells, mut more) = (0, 0, true);
    while more && (rows < least_rows || cells < BATCH_CELLS) {
        if rows == batch.len() {
            batch.push(Row::default());
        }
        more = next(&mut batch[rows])?;
        cells += batch[rows].len().max(1);
        rows += usize::from(more);
    }
    batch.truncate(rows);
    Ok(more)
}

/// Splits rows into cells on this thread while another converts them.
fn overlap(
    next: NextRow<'_>,
    mut take: impl FnMut(&[Row]) -> Result<(), Problem> + Send,
) -> Result<(), Problem> {
    let (send_full, full) = mpsc::sync_channel::<Vec<Row>>(4);
    let (send_spent, spent) = mpsc::channel();
    std::thread::scope(|scope| {
        let converter = scope.spawn(move || {
            full.into_iter().try_for_each(|batch| {
                take(&batch)?;
                // The last few batches are not wanted back.
                let _ = send_spent.send(batch);
                Ok(())
            })
        });
        let mut split = move || loop {
            let mut batch = spent.try_recv().unwrap_or_default();
            let more = fill(&mut batch, 1, next)?;
            if send_full.send(batch).is_err() || !more {
                return Ok(());
            }
        };
        let splitting = split();
        drop(split);
        let converting: Result<(), Problem> = converter
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        converting.and(splitting)
    })
}

/// The columns so far.
struct Intake {
    span: Range<usize>,
    columns: Vec<(Planned, Store)>,
    echo: Option<Echo>,
    rows: usize,
}

impl Intake {
    fn push(&mut self, row: &Row) -> Result<(), Problem> {
        self.rows += 1;
        if self.rows as u64 * self.span.len() as u64 > MAX_CELLS {
            return Err(Problem::TooLarge);
        }
        for (column, store) in &mut self.columns {
            store.push(row.value(self.span.start + column.position), row.line);
        }
        if let Some(echo) = &mut self.echo {
            echo.push(row, self.span.clone());
        }
        Ok(())
    }

    fn finish(self, context: &Context<'_>, notes: Vec<Note>) -> Result<Pass, Problem> {
        if self.rows == 0 && self.echo.is_none() {
            return Err(Problem::NoRows);
        }
        let resolve = |(column, store): (Planned, Store)| {
            let lost_spelling = store.has_lost_spelling();
            let resolved = values::resolve(store.finish(), &column, context);
            let needs_it = resolved
                .as_ref()
                .is_ok_and(|done| matches!(done.kind, Kind::Categorical(_)));
            (
                (lost_spelling && needs_it).then_some(column.position),
                (column, resolved),
            )
        };
        let (lost, columns): (Vec<_>, Vec<_>) = self.columns.into_par_iter().map(resolve).unzip();
        if lost.iter().any(Option::is_some) {
            return Ok(Pass::LostSpelling(lost.into_iter().flatten().collect()));
        }
        let mut parts = Parts::new(context, self.rows, notes);
        for (column, resolved) in columns {
            parts.add(column, resolved)?;
        }
        Ok(Pass::Done(Box::new(parts.join(self.echo)?)))
    }
}
