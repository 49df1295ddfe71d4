//! From finished columns to a table, its class, and what to say about them.

use super::plan::Planned;
use super::values::{Context, Resolved};
use super::{
    ColumnNote, Echo, Loaded, MAX_CLASSES, Note, Problem, Stray, Target, UnknownCells, class,
};
use table::screen::{self, Reason, SetAside};
use table::{Column, Field, Kind, Labels, Schema, Table, UNKNOWN};

/// Finished columns, sorted by their use.
pub struct Parts<'a> {
    context: &'a Context<'a>,
    rows: usize,
    fields: Vec<Field>,
    columns: Vec<Column>,
    class: Option<(Planned, Labels)>,
    /// The columns that the identifier screen is to pass, whatever they look like.
    exempt: Vec<String>,
    set_aside: Vec<SetAside>,
    /// From all columns, so that one message names them all.
    strays: Vec<Stray>,
    /// For each column, what was read as unknown, and in how many cells.
    markers: Vec<Markers>,
    notes: Vec<Note>,
}

struct Markers {
    column: String,
    has_categories: bool,
    counts: Vec<(String, usize)>,
}

impl<'a> Parts<'a> {
    pub fn new(context: &'a Context<'a>, rows: usize, notes: Vec<Note>) -> Self {
        Self {
            context,
            rows,
            fields: Vec::new(),
            columns: Vec::new(),
            class: None,
            exempt: Vec::new(),
            set_aside: Vec::new(),
            strays: Vec::new(),
            markers: Vec::new(),
            notes,
        }
    }

    pub fn add(
        &mut self,
        column: Planned,
        resolved: Result<Resolved, Problem>,
    ) -> Result<(), Problem> {
        let name = column.name.clone();
        let reason = match column.has_name {
            true => resolved
                .as_ref()
                .err()
                .and_then(|_| screen::reason_by_name(&name)),
            false => Some(Reason::Unnamed),
        };
        let is_screened =
            self.context.options.expect.is_none() && !column.is_class && !column.wanted;
        let resolved = match (reason.filter(|_| is_screened), resolved) {
            (Some(reason), _) => {
                self.set_aside.push(SetAside {
                    column: name,
                    reason,
                });
                return Ok(());
            }
            (None, Err(Problem::Strays(strays))) => {
                self.strays.extend(strays);
                return Ok(());
            }
            (None, resolved) => resolved?,
        };
        let is_empty = self.rows > 0 && !(0..self.rows).any(|row| resolved.values.is_known(row));
        // Whoever asks a model names its empty columns, but cannot know of formulas.
        let is_news = self.context.is_sheet || column.expected.is_none();
        let empty =
            (is_empty && is_news && !column.is_class).then_some(match self.context.is_sheet {
                true => ColumnNote::EmptyInWorkbook,
                false => ColumnNote::Empty,
            });
        let notes = resolved.notes.into_iter().chain(empty);
        self.notes
            .extend(notes.map(|note| Note::Column(name.clone(), note)));
        self.markers.push(Markers {
            column: name.clone(),
            has_categories: matches!(resolved.kind, Kind::Categorical(_)),
            counts: resolved.markers,
        });
        match (resolved.kind, resolved.values) {
            (Kind::Categorical(classes), Column::Codes(codes)) if column.is_class => {
                self.class = Some((column, Labels { classes, codes }));
            }
            (kind, values) => {
                self.exempt
                    .extend((column.wanted || resolved.passes_screen).then(|| name.clone()));
                self.fields.push(Field { name, kind });
                self.columns.push(values);
            }
        }
        Ok(())
    }

    pub fn join(mut self, echo: Option<Echo>) -> Result<Loaded, Problem> {
        self.check()?;
        let schema = Schema::new(std::mem::take(&mut self.fields))?;
        let mut table = Table::new(schema, std::mem::take(&mut self.columns), self.rows)?;
        if self.context.options.expect.is_none() {
            table = self.screen(&table)?;
        }
        let unknown_cells = self.unknown_cells();
        if !unknown_cells.is_empty() {
            self.notes.push(Note::UnknownCells(unknown_cells.clone()));
        }
        let codes = self.class.iter().flat_map(|(_, labels)| &labels.codes);
        let rows_without_class = codes.filter(|&&code| code == UNKNOWN).count();
        if rows_without_class > 0 {
            self.notes
                .push(Note::RowsWithoutClass(rows_without_class, self.rows));
        }
        Ok(Loaded {
            file: String::new(),
            table: table.compacted(),
            class: self
                .class
                .map(|(column, labels)| (column.name, labels.compacted())),
            conventions: self.context.conventions.clone(),
            notes: self.notes,
            echo,
            set_aside: self.set_aside,
            unknown_cells,
            rows_without_class,
        })
    }

    fn check(&mut self) -> Result<(), Problem> {
        let options = self.context.options;
        if let Some((column, labels)) = &self.class {
            let assumed = options.target == Target::Last;
            if options.expect.is_none() {
                class::check_class(column, labels, assumed, &mut self.notes)?;
            }
            if labels.classes.len() > MAX_CLASSES {
                return Err(Problem::TooManyClasses(column.name.clone()));
            }
            let likelier = class::likelier_class(&column.name, &self.fields);
            self.notes.extend(likelier.filter(|_| assumed));
        }
        self.strays.sort_by_key(|stray| stray.row);
        match self.strays.is_empty() {
            true => Ok(()),
            false => Err(Problem::Strays(std::mem::take(&mut self.strays))),
        }
    }

    fn screen(&mut self, table: &Table) -> Result<Table, Problem> {
        let (passed, set_aside) = screen::apply(table, &self.exempt);
        self.set_aside.extend(set_aside);
        let gone: foldhash::HashSet<&String> =
            self.set_aside.iter().map(|aside| &aside.column).collect();
        if passed.schema().is_empty() {
            let names = self.set_aside.iter().map(|aside| aside.column.clone());
            return Err(Problem::NoColumns(names.collect()));
        }
        // Why numbers became text may be why they were set aside. The rest no longer matters.
        self.notes.retain(|note| match note {
            Note::Column(
                _,
                ColumnNote::StoredAsText | ColumnNote::WithUnits(_) | ColumnNote::Codes(_),
            ) => true,
            Note::Column(name, _) => !gone.contains(name),
            _ => true,
        });
        self.markers
            .retain(|markers| !gone.contains(&markers.column));
        self.notes
            .extend(self.set_aside.iter().cloned().map(Note::SetAside));
        Ok(passed)
    }

    fn unknown_cells(&self) -> Vec<UnknownCells> {
        let mut by_marker = std::collections::BTreeMap::new();
        for Markers {
            column,
            has_categories,
            counts,
        } in &self.markers
        {
            for (marker, cells) in counts
                .iter()
                .filter(|(text, cells)| !text.is_empty() && *cells > 0)
            {
                let entry = by_marker.entry(marker).or_insert_with(|| UnknownCells {
                    marker: marker.clone(),
                    cells: 0,
                    columns: Vec::new(),
                    among_categories: None,
                });
                entry.cells += cells;
                if entry.columns.last() != Some(column) {
                    entry.columns.push(column.clone());
                }
                let is_wordlike =
                    marker.starts_with(char::is_alphabetic) && !self.context.is_own_marker(marker);
                if *has_categories && is_wordlike {
                    entry.among_categories.get_or_insert_with(|| column.clone());
                }
            }
        }
        by_marker.into_values().collect()
    }
}
