//! Class columns that hold no classes.

use super::plan::Planned;
use super::values::is_number;
use super::{ColumnType, Note, Problem};
use table::screen::hardly_repeats;
use table::{Field, Labels};

/// More values than this are no set of levels.
const MANY: usize = 20;

/// Refuses a class column that looks like something else. One that was `assumed`, rather than
/// named, gets less benefit of the doubt.
pub fn check_class(
    column: &Planned,
    labels: &Labels,
    assumed: bool,
    notes: &mut Vec<Note>,
) -> Result<(), Problem> {
    let (distinct, rows) = (labels.classes.len(), labels.counts().iter().sum::<usize>());
    let numeric = labels.classes.iter().all(|class| is_number(class));
    let whole: Option<Vec<i64>> = labels
        .classes
        .iter()
        .map(|class| class.trim_end_matches(".0").parse().ok())
        .collect();
    // Classes that are numbered run from 0 or 1 with few gaps; ages and prices do not.
    let numbered = whole.as_ref().is_some_and(|codes| {
        codes.iter().any(|code| (0..=2).contains(code))
            && codes
                .iter()
                .all(|&code| (-1..2 * distinct as i64).contains(&code))
    });
    // A small sample of many classes has few repeats too.
    let unique = distinct == rows && rows >= 12 || rows > MANY && hardly_repeats(distinct, rows);
    let measured = numeric
        && match whole {
            None => distinct > MANY || distinct > 3 && distinct * 2 > rows,
            Some(_) => !numbered && distinct > MANY && (assumed || distinct * 2 > rows),
        };
    if (unique || measured) && column.stated != Some(ColumnType::Category) {
        let what = if measured {
            "a measurement"
        } else {
            "an identifier"
        };
        return Err(Problem::UnlikelyClass {
            column: column.name.clone(),
            what,
            distinct,
            rows,
        });
    }
    if distinct == 1 && assumed {
        notes.push(Note::OneClass(column.name.clone()));
    }
    Ok(())
}

/// A note if the last column was taken as the class while another is named like one.
pub fn likelier_class(class: &str, others: &[Field]) -> Option<Note> {
    let is_usual = |name: &str| ["class", "label", "target"].contains(&&*name.to_lowercase());
    let other = others
        .iter()
        .find(|field| is_usual(&field.name))
        .filter(|_| !is_usual(class))?;
    Some(Note::LikelierClass(class.to_owned(), other.name.clone()))
}
