//! What to do with each column, from its name and the options.

use super::layout::Header;
use super::row::Declared;
use super::{ColumnType, Problem, Purpose, ReadOptions, Target};
use table::{Kind, Names, TableError};

/// A column to read.
pub struct Planned {
    /// The position among the header's columns.
    pub position: usize,
    pub name: String,
    pub is_class: bool,
    pub has_name: bool,
    /// What the user or the format says that it holds.
    pub stated: Option<ColumnType>,
    /// Whether the format says that its cells are strings, each as it stands.
    pub is_declared_text: bool,
    /// What the model that the rows are for wants it to hold.
    pub expected: Option<Kind>,
    /// Whether the user asked for it, so that its looks do not count against it.
    pub wanted: bool,
}

impl Planned {
    /// What it has to be read as, if anything says so.
    pub fn wanted_type(&self) -> Option<ColumnType> {
        let expected = self.expected.as_ref().map(|kind| match kind {
            Kind::Numeric => ColumnType::Number,
            Kind::Date => ColumnType::Date,
            Kind::Time => ColumnType::Time,
            Kind::Categorical(_) => ColumnType::Category,
        });
        let class = self.is_class.then_some(ColumnType::Category);
        class.or(self.stated).or(expected)
    }

    /// Whether `NA` and the other usual markers are values like any other here.
    pub fn takes_markers_as_values(&self) -> bool {
        self.is_declared_text || self.stated == Some(ColumnType::Category)
    }
}

pub fn plan(header: &Header, options: &ReadOptions) -> Result<Vec<Planned>, Problem> {
    let has_name = |position: usize| !header.names[position].is_empty();
    let in_file = (0..header.names.len()).map(|position| match has_name(position) {
        true => header.names[position].clone(),
        false => format!("column {}", position + 1),
    });
    let in_file: Names = in_file.collect();
    let mut names = in_file.to_vec();
    for (old, new) in &options.rename {
        names[locate(&in_file, Purpose::Rename, old)?].clone_from(new);
    }
    let names = Names::new(names);
    let mut columns: Vec<Planned> = (0..names.len())
        .map(|position| Planned {
            position,
            name: names[position].clone(),
            is_class: false,
            has_name: has_name(position) || names[position] != in_file[position],
            stated: match header.declared[position] {
                Declared::As(kind) => Some(kind),
                _ => None,
            },
            is_declared_text: matches!(
                header.declared[position],
                Declared::Text | Declared::As(ColumnType::Category)
            ),
            expected: None,
            wanted: false,
        })
        .collect();
    for name in &options.keep {
        columns[locate(&names, Purpose::Keep, name)?].wanted = true;
    }
    for (name, kind) in &options.retype {
        let column = &mut columns[locate(&names, Purpose::Retype, name)?];
        (column.stated, column.wanted) = (Some(*kind), true);
    }
    if let Some(schema) = &options.expect {
        for (field, partner) in schema
            .fields()
            .iter()
            .zip(schema.names().partners_in(&names))
        {
            if let Some(position) = partner {
                columns[position].expected = Some(field.kind.clone());
            }
        }
    }
    let mut dropped = vec![false; names.len()];
    for name in &options.drop {
        dropped[locate(&names, Purpose::Drop, name)?] = true;
    }
    let last = || {
        let last = columns
            .iter()
            .rfind(|column| column.has_name && !dropped[column.position]);
        let last = last.filter(|column| column.expected.is_none());
        last.map(|column| column.position).ok_or(Problem::NoClass)
    };
    let find = |name| names.find(name).map(|position| position as usize);
    let class = match &options.target {
        Target::Last => Some(last()?),
        Target::Named(name) => Some(locate(&names, Purpose::Target, name)?),
        Target::Absent => None,
        Target::IfPresent(name) => find(name),
        Target::NamedOrLast(name) => Some(find(name).map_or_else(last, Ok)?),
    };
    if let Some(position) = class {
        columns[position].is_class = true;
        if !options.expect_classes.is_empty() {
            columns[position].expected = Some(Kind::Categorical(options.expect_classes.clone()));
        }
    }
    columns.retain(|column| {
        let needed = options.expect.is_none() || column.expected.is_some();
        column.is_class || needed && !dropped[column.position]
    });
    // Which of two namesakes is meant matters only if one of them is read.
    let mut namesakes =
        (0..names.len()).filter(|&position| find(&names[position]) != Some(position));
    match namesakes.find(|&position| columns.iter().any(|column| column.name == names[position])) {
        Some(position) => Err(TableError::DuplicateColumn(names[position].clone()).into()),
        None => Ok(columns),
    }
}

fn locate(names: &Names, purpose: Purpose, name: &str) -> Result<usize, Problem> {
    let absent = || Problem::NoSuchColumn {
        purpose,
        name: name.to_owned(),
        columns: names.to_vec(),
    };
    names
        .find(name)
        .map(|position| position as usize)
        .ok_or_else(absent)
}
