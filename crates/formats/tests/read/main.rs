//! Reading files as people save them. Workbooks and Parquet, which need an outside writer, are in
//! `tests/outside`.

#![allow(clippy::unwrap_used, clippy::panic)]

mod arff;
mod columns;
mod containers;
mod fuzz;
mod layout;
mod spelling;
mod values;

use table::{Cell, Kind};
use tutelage_formats::read::{self, Loaded, ReadOptions};

fn load_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> Loaded {
    read::from_bytes("test", text.as_ref(), options).unwrap()
}

fn load(text: impl AsRef<[u8]>) -> Loaded {
    load_with(text, &ReadOptions::default())
}

#[track_caller]
fn assert_refused_with(text: impl AsRef<[u8]>, options: &ReadOptions, parts: &[&str]) {
    let message = read::from_bytes("test", text.as_ref(), options)
        .unwrap_err()
        .to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, parts: &[&str]) {
    assert_refused_with(text, &ReadOptions::default(), parts);
}

/// A file whose column `x` has the given cells, beside a plain column and the class.
fn file_of<S: AsRef<str>>(name: &str, cells: impl IntoIterator<Item = S>) -> String {
    let line = |cell: S| format!("\"{}\",a,yes\n", cell.as_ref());
    format!("{name},other,class\n") + &cells.into_iter().map(line).collect::<String>()
}

/// The first column's kind and cells, such as `number: 1|?|2`.
fn first_column(loaded: &Loaded) -> String {
    let table = loaded.table();
    let kind = match table.schema().fields()[0].kind {
        Kind::Numeric => "number",
        Kind::Date => "date",
        Kind::Time => "time",
        Kind::Categorical(_) => "category",
    };
    let spell = |row| match table.cell(row, 0) {
        Cell::Unknown => "?".to_owned(),
        cell => cell.to_string(),
    };
    format!(
        "{kind}: {}",
        (0..table.rows()).map(spell).collect::<Vec<_>>().join("|")
    )
}

/// Reads a column whose cells are divided by `|`.
fn read(cells: &str) -> String {
    first_column(&load(file_of("x", cells.split('|'))))
}
