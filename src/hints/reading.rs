//! The options that settle what the reader could not, or change what it assumed.

use formats::read::{ColumnNote, Misfit, Note, Problem, Purpose, ReadError};
use table::TableError;

pub fn error(error: &ReadError) -> Option<String> {
    Some(match &error.problem {
        Problem::NotText => "if it is UTF-16, give --encoding utf-16le".into(),
        Problem::NoSuchSheet { .. } => "give --sheet one of them".into(),
        Problem::NoHeader(row) => format!(
            "add the names, or give --header-row 0 to number the columns, or --header-row {row} if \
             these are the names"
        ),
        Problem::NoSuchHeader(_) => "correct --header-row".into(),
        Problem::FurtherHeaders { rows, .. } => {
            format!("give --skip-rows {rows} if so, or --skip-rows 0 if it is data")
        }
        Problem::Ragged { .. } => "or give --delimiter or --header-row".into(),
        Problem::NoSuchColumn { purpose, .. } => format!("correct {}", flag(*purpose)),
        Problem::NoClass | Problem::EmptyClass(_) | Problem::TooManyClasses(_) => {
            "name the class with --target".into()
        }
        Problem::UnlikelyClass { column, .. } => format!(
            "name the class with --target, or give {} if these are the classes",
            retype(column, "category")
        ),
        Problem::NoColumns(none) if none.is_empty() => "if it has more, give --delimiter".into(),
        Problem::NoColumns(_) => "use --keep".into(),
        Problem::AmbiguousNumber { .. } => "give --decimal point or --decimal comma".into(),
        Problem::NumberOrList { column, .. } => {
            format!("give --decimal comma or {}", retype(column, "category"))
        }
        Problem::AmbiguousDate { .. } => {
            "give --date-order day-first or --date-order month-first".into()
        }
        Problem::Strays(strays) => {
            let first = strays.first()?;
            let as_date = retype(&first.column, "date");
            match first.misfit {
                Misfit::NumberAmongDates => {
                    format!(
                        "correct the file, or give {as_date} to read a spreadsheet's day numbers"
                    )
                }
                Misfit::DoubtfulCentury => {
                    format!("write the year in full, or give {as_date} to read 00 to 68 as 20xx")
                }
                _ => "correct the file, or give --unknown VALUE to read a value as unknown, or \
                      --type COLUMN=category"
                    .into(),
            }
        }
        Problem::Table(TableError::DuplicateColumn(_)) => "or give --rename OLD=NEW".into(),
        _ => return None,
    })
}

/// A note as a sentence, with the option that changes it.
pub fn sentence(note: &Note) -> String {
    match change(note) {
        Some(change) => format!("{note}; {change}."),
        None => format!("{note}."),
    }
}

fn change(note: &Note) -> Option<String> {
    Some(match note {
        Note::Encoding(_) => "if letters come out wrong, give --encoding".into(),
        Note::Sheet(_) => "--sheet chooses another".into(),
        Note::Units(_) => "--skip-rows 0 reads it as data".into(),
        Note::OneClass(_) | Note::LikelierClass(..) => "--target names another".into(),
        Note::DecimalAsRemembered => "--decimal says otherwise".into(),
        Note::SetAside(_) => "--keep uses it all the same".into(),
        Note::UnknownCells(markers) => {
            let mut real = markers
                .iter()
                .filter_map(|cells| Some((cells, cells.among_categories.as_ref()?)));
            let (cells, column) = real.next()?;
            format!(
                "{} keeps {:?} as a value",
                retype(column, "category"),
                cells.marker
            )
        }
        Note::Column(column, note) => match note {
            ColumnNote::Codes(_) | ColumnNote::StoredAsText => {
                format!("{} reads it as numbers", retype(column, "number"))
            }
            ColumnNote::DayNumbers => format!("if they are, give {}", retype(column, "date")),
            ColumnNote::AsRemembered => "--decimal or --date-order says otherwise".into(),
            ColumnNote::NaIsACode => "--unknown NA says otherwise".into(),
            ColumnNote::CasesJoined => format!("{} keeps them apart", retype(column, "category")),
            _ => return None,
        },
        _ => return None,
    })
}

/// The option as a shell takes it. A name that needs quotes gets those that run nothing.
fn retype(column: &str, kind: &str) -> String {
    match column
        .chars()
        .all(|letter| letter.is_alphanumeric() || "_-.".contains(letter))
    {
        true => format!("--type {column}={kind}"),
        false => format!("--type '{}={kind}'", column.replace('\'', r"'\''")),
    }
}

fn flag(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Target => "--target",
        Purpose::Keep => "--keep",
        Purpose::Drop => "--drop",
        Purpose::Rename => "--rename",
        Purpose::Retype => "--type",
    }
}
