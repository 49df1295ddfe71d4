//! From a stream of rows to a table.

use std::sync::mpsc;

use rayon::prelude::*;

use super::layout::{Body, Header};
use super::plan::{Planned, plan};
use super::row::{NextRow, Origin, Row};
use super::values::{self, Resolved, Store};
use super::{
    Decimal, Echo, Loaded, MAX_CELLS, MAX_CLASSES, MAX_COLUMNS, Problem, ReadOptions, Stray,
    Target, class,
};
use table::screen::{self, SetAside};
use table::{Column, Field, Kind, Labels, Schema, Table, UNKNOWN};

/// About how many cells are handled at a time. The first batch also shows the layout.
const BATCH_CELLS: usize = 1 << 15;
const LEAST_FIRST_ROWS: usize = 100;

pub fn assemble(
    next: NextRow<'_>,
    origin: Origin,
    options: &ReadOptions,
    mut notes: Vec<String>,
) -> Result<Loaded, Problem> {
    let options = &ReadOptions {
        unknown: options.conventions().unknown,
        ..options.clone()
    };
    let mut head = Vec::new();
    let first_rows = LEAST_FIRST_ROWS.saturating_add(options.header_row.unwrap_or(0) as usize);
    let more = fill(&mut head, first_rows, next)?;
    let header = Header::take(&mut head, &origin, options.header_row, &mut notes)?;
    let columns = plan(&header, options)?;
    let read = columns.iter().filter(|column| !column.is_text());
    let positions: Vec<usize> = read
        .map(|column| header.columns.start + column.position)
        .collect();
    let decimal = match options.decimal {
        Some(decimal) => decimal,
        None => values::decimal_mark(&head, &positions, &origin)
            .or_else(|doubt| options.remembered.decimal.ok_or(doubt))?,
    };
    let mut body = Body::new(&header, &origin, options.expect.as_ref());
    let mut intake = Intake::new(&header, columns, decimal, options.echo);
    let mut take = |rows: &[Row]| {
        rows.iter()
            .try_for_each(|row| body.push(row, &mut |row| intake.push(row)))
    };
    take(&head)?;
    if more {
        overlap(next, take)?;
    }
    body.finish(&mut notes);
    intake.finish(options, notes)
}

/// Refills a batch, reusing its rows' memory, and says whether more rows may follow.
fn fill(batch: &mut Vec<Row>, least_rows: usize, next: NextRow<'_>) -> Result<bool, Problem> {
    let (mut rows, mut cells, mut more) = (0, 0, true);
    while more && (rows < least_rows || cells < BATCH_CELLS) {
        if rows == batch.len() {
            batch.push(Row::default());
        }
        more = next(&mut batch[rows])?;
        if batch[rows].len() > MAX_COLUMNS {
            return Err(Problem::TooLarge);
        }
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
    span: std::ops::Range<usize>,
    columns: Vec<(Planned, Store)>,
    decimal: Decimal,
    echo: Option<Echo>,
    rows: usize,
}

impl Intake {
    fn new(header: &Header, columns: Vec<Planned>, decimal: Decimal, echo: bool) -> Self {
        let with_store = |column: Planned| {
            let store = Store::new((!column.is_text()).then_some(decimal));
            (column, store)
        };
        Self {
            span: header.columns.clone(),
            columns: columns.into_iter().map(with_store).collect(),
            decimal,
            echo: echo.then(|| Echo::new(header.names.clone())),
            rows: 0,
        }
    }

    fn push(&mut self, row: &Row) -> Result<(), Problem> {
        self.rows += 1;
        if self.rows * self.span.len() > MAX_CELLS {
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

    fn finish(self, options: &ReadOptions, notes: Vec<String>) -> Result<Loaded, Problem> {
        if self.rows == 0 && self.echo.is_none() {
            return Err(Problem::NoRows);
        }
        let resolve = |(column, store): (Planned, Store)| {
            let resolved = values::resolve(store, &column, self.decimal, options);
            let screened = options.expect.is_none() && !column.is_class && !column.wanted;
            let reason = match column.has_name {
                true => screen::reason_by_name(&column.name).filter(|_| resolved.is_err()),
                false => Some(screen::Reason::Unnamed),
            };
            (column, resolved, reason.filter(|_| screened))
        };
        let resolved: Vec<_> = self.columns.into_par_iter().map(resolve).collect();
        let mut parts = Parts {
            notes,
            ..Parts::default()
        };
        for (column, resolved, reason) in resolved {
            match reason {
                Some(reason) => parts.set_aside.push(SetAside {
                    column: column.name,
                    reason,
                }),
                None => parts.add(column, resolved)?,
            }
        }
        parts.check(options)?;
        parts.join(self.rows, self.echo, options)
    }
}

/// Finished columns, sorted by their use.
#[derive(Default)]
struct Parts {
    fields: Vec<Field>,
    columns: Vec<Column>,
    /// The columns that the user asked for, whatever they look like.
    wanted: Vec<String>,
    class: Option<(Planned, Labels)>,
    set_aside: Vec<SetAside>,
    /// From all columns, so that one message names them all.
    strays: Vec<Stray>,
    notes: Vec<String>,
}

impl Parts {
    fn add(&mut self, column: Planned, resolved: Result<Resolved, Problem>) -> Result<(), Problem> {
        let Resolved {
            kind,
            values,
            remarks,
        } = match resolved {
            Err(Problem::Strays(strays)) => {
                self.strays.extend(strays);
                return Ok(());
            }
            other => other?,
        };
        let note = |remark| format!("Column {:?}: {remark}.", column.name);
        self.notes.extend(remarks.iter().map(note));
        match (kind, values) {
            (Kind::Categorical(classes), Column::Codes(codes)) if column.is_class => {
                self.class = Some((column, Labels { classes, codes }.compacted()));
            }
            (kind, values) => {
                self.wanted
                    .extend(column.wanted.then(|| column.name.clone()));
                self.fields.push(Field {
                    name: column.name,
                    kind,
                });
                self.columns.push(values);
            }
        }
        Ok(())
    }

    fn check(&mut self, options: &ReadOptions) -> Result<(), Problem> {
        if let Some((column, labels)) = &self.class {
            let assumed = options.target == Target::Last;
            if options.expect.is_none() {
                class::check_class(column, labels, assumed, &mut self.notes)?;
            }
            if labels.classes.len() > MAX_CLASSES {
                return Err(Problem::TooManyClasses(column.name.clone()));
            }
            self.notes
                .extend(class::likelier_class(&column.name, &self.fields).filter(|_| assumed));
        }
        if !self.strays.is_empty() {
            self.strays.sort_by_key(|stray| stray.row);
            return Err(Problem::Strays(std::mem::take(&mut self.strays)));
        }
        Ok(())
    }

    fn join(
        mut self,
        rows: usize,
        echo: Option<Echo>,
        options: &ReadOptions,
    ) -> Result<Loaded, Problem> {
        let mut table = Table::new(Schema::new(self.fields)?, self.columns, rows)?;
        if options.expect.is_none() {
            let (passed, set_aside) = screen::apply(&table, &self.wanted);
            self.set_aside.extend(set_aside);
            table = passed;
            if table.schema().is_empty() {
                let names = self.set_aside.into_iter().map(|aside| aside.column);
                return Err(Problem::NoColumns(names.collect()));
            }
        }
        self.notes
            .extend(self.set_aside.iter().map(|SetAside { column, reason }| {
                format!("Set aside the column {column:?} ({reason}); --keep uses it all the same.")
            }));
        let codes = self.class.iter().flat_map(|(_, labels)| &labels.codes);
        let rows_without_class = codes.filter(|&&code| code == UNKNOWN).count();
        if rows_without_class > 0 {
            self.notes.push(format!(
                "Rows with no class: {rows_without_class} of {rows}."
            ));
        }
        Ok(Loaded {
            file: String::new(),
            table: table.compacted(),
            conventions: options.conventions(),
            class: self.class.map(|(column, labels)| (column.name, labels)),
            notes: self.notes,
            echo,
            set_aside: self.set_aside,
            rows_without_class,
        })
    }
}
