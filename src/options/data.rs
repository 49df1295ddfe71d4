//! How to read a table.

use std::path::Path;

use clap::Args;
use formats::read::{self, ColumnType, DateOrder, Decimal, Encoding, Loaded, ReadOptions, Target};
use model::{Files, FilesError};
use table::{Field, Kind};

use crate::commands::WrongUsage;
use crate::{hints, terminal};

/// Options for any command that reads a table.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading the table")]
pub struct DataOptions {
    /// The column that holds the class [default: the last]
    #[arg(long, value_name = "COLUMN", env = "TUTELAGE_TARGET")]
    pub target: Option<String>,
    /// Use a column although it looks like an identifier or free text (repeatable)
    #[arg(long, value_name = "COLUMN", env = "TUTELAGE_KEEP")]
    keep: Vec<String>,
    /// Leave a column out (repeatable)
    #[arg(long, value_name = "COLUMN", env = "TUTELAGE_DROP")]
    drop: Vec<String>,
    /// Rename a column; the other options then use the new name (repeatable)
    #[arg(long, value_name = "OLD=NEW", env = "TUTELAGE_RENAME", value_parser = renaming)]
    rename: Vec<(String, String)>,
    /// Read a column as number, category, date or time (repeatable)
    #[arg(long = "type", value_name = "COLUMN=TYPE", env = "TUTELAGE_TYPE", value_parser = retyping)]
    retype: Vec<(String, ColumnType)>,
    /// A value that means "unknown", besides the usual ones such as NA and ? (repeatable)
    #[arg(
        long,
        value_name = "VALUE",
        env = "TUTELAGE_UNKNOWN",
        allow_negative_numbers = true
    )]
    unknown: Vec<String>,
    /// The character between cells, or "tab" [default: found from the file]
    #[arg(long, value_name = "CHARACTER", env = "TUTELAGE_DELIMITER")]
    #[arg(value_parser = delimiter, hide_short_help = true)]
    delimiter: Option<u8>,
    /// The decimal mark, point or comma [default: found from the file]
    #[arg(long, value_name = "MARK", env = "TUTELAGE_DECIMAL")]
    #[arg(value_parser = decimal, hide_short_help = true)]
    decimal: Option<Decimal>,
    /// How to read 01/02/2024, day-first or month-first [default: found from the column]
    #[arg(long, value_name = "ORDER", env = "TUTELAGE_DATE_ORDER")]
    #[arg(value_parser = date_order, hide_short_help = true)]
    date_order: Option<DateOrder>,
    /// The sheet of a workbook [default: the first that holds a table]
    #[arg(
        long,
        value_name = "NAME",
        env = "TUTELAGE_SHEET",
        hide_short_help = true
    )]
    sheet: Option<String>,
    /// The row of column names, or 0 if there is none [default: found from the file]
    #[arg(
        long,
        value_name = "ROW",
        env = "TUTELAGE_HEADER_ROW",
        hide_short_help = true
    )]
    header_row: Option<u16>,
    /// How many rows between the column names and the data to skip
    #[arg(
        long,
        value_name = "ROWS",
        env = "TUTELAGE_SKIP_ROWS",
        hide_short_help = true
    )]
    skip_rows: Option<u16>,
    /// The text's encoding, such as utf-8 or windows-1252 [default: found from the file]
    #[arg(long, value_name = "NAME", env = "TUTELAGE_ENCODING")]
    #[arg(value_parser = encoding, hide_short_help = true)]
    encoding: Option<Encoding>,
}

impl DataOptions {
    /// The class is `--target`, or else the last column.
    pub fn read_options(&self) -> ReadOptions {
        self.read_options_or(Target::Last)
    }

    /// The class is `--target`, or else what `otherwise` says.
    pub fn read_options_or(&self, otherwise: Target) -> ReadOptions {
        ReadOptions {
            target: self.target.clone().map_or(otherwise, Target::Named),
            keep: self.keep.clone(),
            drop: self.drop.clone(),
            rename: self.rename.clone(),
            retype: self.retype.clone(),
            unknown: self.unknown.clone(),
            delimiter: self.delimiter,
            decimal: self.decimal,
            date_order: self.date_order,
            sheet: self.sheet.clone(),
            header_row: self.header_row.map(u64::from),
            skip_rows: self.skip_rows,
            encoding: self.encoding,
            ..ReadOptions::default()
        }
    }
}

/// Reads a file and tells the user whatever was left out or assumed.
pub fn load(path: &Path, options: &ReadOptions) -> anyhow::Result<Loaded> {
    load_for(false, path, options)
}

/// The same, for rows to draw questions from. If only `foreign` models will be asked, values keep
/// the spelling that pandas would give them; but dates must be read as dates to be drawn.
pub fn load_for(foreign: bool, path: &Path, options: &ReadOptions) -> anyhow::Result<Loaded> {
    let mut loaded = read::from_path(path, options)?;
    let is_moment = |field: &Field| matches!(field.kind, Kind::Date | Kind::Time);
    if foreign && path.is_file() && !loaded.table().schema().fields().iter().any(is_moment) {
        loaded = read::from_path(
            path,
            &ReadOptions {
                verbatim: true,
                ..options.clone()
            },
        )?;
    }
    notes(&loaded).for_each(terminal::note);
    Ok(loaded)
}

/// Whatever the reader left out or assumed, each with the option that changes it.
pub fn notes(loaded: &Loaded) -> impl Iterator<Item = String> {
    loaded.notes().iter().map(hints::reading::sentence)
}

/// Refuses, before any work, outputs that cannot be written or would harm another file.
pub fn check_files(files: &Files) -> anyhow::Result<()> {
    files.check().map_err(as_usage)
}

/// A collision is the options' fault.
pub fn as_usage(error: FilesError) -> anyhow::Error {
    match error {
        FilesError::Unwritable(error) => error.into(),
        collision => WrongUsage(collision.to_string()).into(),
    }
}

fn renaming(text: &str) -> Result<(String, String), &'static str> {
    match text.rsplit_once('=') {
        Some((old, new)) if !new.trim().is_empty() => Ok((old.to_owned(), new.trim().to_owned())),
        _ => Err("write it as OLD=NEW"),
    }
}

fn retyping(text: &str) -> Result<(String, ColumnType), &'static str> {
    let (column, kind) = match text.rsplit_once('=') {
        Some((column, "number" | "numeric")) => (column, ColumnType::Number),
        Some((column, "category" | "categorical")) => (column, ColumnType::Category),
        Some((column, "date")) => (column, ColumnType::Date),
        Some((column, "time")) => (column, ColumnType::Time),
        _ => return Err("write it as COLUMN=number, COLUMN=category, COLUMN=date or COLUMN=time"),
    };
    Ok((column.to_owned(), kind))
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[character] if !matches!(character, b'"' | b'\n' | b'\r') => Ok(character),
        _ => Err("give one ASCII character, or tab"),
    }
}

fn encoding(text: &str) -> Result<Encoding, &'static str> {
    let encoding = Encoding::named(text).or_else(|| Encoding::named(&text.replace('-', "")));
    encoding.ok_or("give a name such as utf-8, windows-1252, latin1, utf-16le or shift_jis")
}

fn decimal(text: &str) -> Result<Decimal, &'static str> {
    match text {
        "point" | "." => Ok(Decimal::Point),
        "comma" | "," => Ok(Decimal::Comma),
        _ => Err("give point or comma"),
    }
}

fn date_order(text: &str) -> Result<DateOrder, &'static str> {
    match text {
        "day-first" => Ok(DateOrder::DayFirst),
        "month-first" => Ok(DateOrder::MonthFirst),
        _ => Err("give day-first or month-first"),
    }
}
