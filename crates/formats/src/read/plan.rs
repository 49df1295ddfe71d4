//! What to do with each column, from its name and the options.

use super::layout::Header;
use super::{ColumnType, Problem, ReadOptions, Target};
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
    /// Whether the format lists its categories, so that none of them can be a marker.
    pub lists_values: bool,
    /// What the model that the rows are for wants it to hold.
    pub expected: Option<Kind>,
    /// Whether the user asked for it, so that its looks do not count against it.
    pub wanted: bool,
}

impl Planned {
    /// Whether its values are names, even those that look like numbers.
    pub fn is_text(&self) -> bool {
        self.is_class
            || self.stated == Some(ColumnType::Category)
            || self.stated.is_none() && matches!(self.expected, Some(Kind::Categorical(_)))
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
        names[locate(&in_file, "--rename", old)?].clone_from(new);
    }
    let names = Names::new(names);
    let mut columns: Vec<Planned> = (0..names.len())
        .map(|position| Planned {
            position,
            name: names[position].clone(),
            is_class: false,
            has_name: has_name(position) || names[position] != in_file[position],
            stated: header.declared[position],
            lists_values: header.declared[position] == Some(ColumnType::Category),
            expected: None,
            wanted: false,
        })
        .collect();
    for name in &options.keep {
        columns[locate(&names, "--keep", name)?].wanted = true;
    }
    for (name, kind) in &options.retype {
        let column = &mut columns[locate(&names, "--type", name)?];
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
        dropped[locate(&names, "--drop", name)?] = true;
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
        Target::Named(name) => Some(locate(&names, "--target", name)?),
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

fn locate(names: &Names, option: &'static str, name: &str) -> Result<usize, Problem> {
    let absent = || Problem::NoSuchColumn {
        option,
        name: name.to_owned(),
        columns: names.to_vec(),
    };
    names
        .find(name)
        .map(|position| position as usize)
        .ok_or_else(absent)
}
