//! Columns that should not be learned from or sent anywhere, and classes that are none.

use super::plan::Planned;
use super::values::{Resolved, count_distinct, is_number};
use super::{ColumnType, Problem};
use table::{Column, Field, Kind, Labels, Names, UNKNOWN};

const IDENTIFIER: &str = "an identifier";
/// Last words of a column's name that point at a person or a record.
const PERSONAL: [&str; 17] = [
    "forename",
    "username",
    "tel",
    "id",
    "uuid",
    "guid",
    "ssn",
    "iban",
    "passport",
    "phone",
    "telephone",
    "email",
    "mail",
    "name",
    "surname",
    "firstname",
    "lastname",
];
/// Last words that do so over text, but over numbers only if those are long or hardly repeat.
const SERIAL: [&str; 10] = [
    "#", "no", "nr", "num", "number", "key", "rowid", "account", "address", "mobile",
];
/// Last words that do so over text alone.
const PEOPLE: [&str; 8] = [
    "customer", "client", "employee", "patient", "person", "student", "user", "contact",
];
/// Before the last word, these make short numbers an amount: minutes on phone.
const PREPOSITIONS: [&str; 2] = ["on", "per"];
/// Whole names that do so. As last words they name measurements too: a body mass index.
const POSITIONS: [&str; 3] = ["index", "idx", "row"];
/// Things that are measured, though a table may list each value once and in order.
const STEPS: [&str; 8] = [
    "year", "month", "week", "day", "hour", "time", "age", "step",
];
/// More values than this are no set of levels.
const MANY: usize = 20;

/// `resolved` is `None` if the column could not be read; `alone` if the table has no other.
pub fn reason_to_set_aside(
    column: &Planned,
    resolved: Option<&Resolved>,
    alone: bool,
) -> Option<&'static str> {
    if !column.has_name || column.name.starts_with("Unnamed: ") {
        return Some("it has no name");
    }
    let is_position = POSITIONS.contains(&&*column.name.to_lowercase());
    let word = if is_position {
        "key".into()
    } else {
        last_word(&column.name)
    };
    let Some(resolved) = resolved else {
        return PERSONAL.contains(&word.as_str()).then_some(IDENTIFIER);
    };
    match (&resolved.kind, &resolved.values) {
        (Kind::Categorical(names), Column::Codes(codes)) => {
            let known = codes.iter().filter(|&&code| code != UNKNOWN).count();
            text_reason(&word, names, known)
        }
        (Kind::Numeric, Column::Numbers(numbers)) => {
            // x and x1 are how people name a coordinate.
            let may_count_rows = !alone && column.name.len() > 2 && !STEPS.contains(&word.as_str());
            (is_numeric_identifier(&column.name, &word, numbers)
                || may_count_rows && counts_rows(numbers))
            .then_some(IDENTIFIER)
        }
        _ => None,
    }
}

fn text_reason(word: &str, names: &Names, known: usize) -> Option<&'static str> {
    let distinct = names.len();
    let most =
        |test: fn(&str) -> bool| names.iter().filter(|name| test(name)).count() * 2 > distinct;
    let varied = distinct * 2 > known;
    let named_so = [&PERSONAL[..], &SERIAL, &PEOPLE]
        .iter()
        .any(|words| words.contains(&word));
    if most(is_email) {
        Some("e-mail addresses")
    } else if (varied || distinct > 5 * MANY)
        && most(|name| name.split_whitespace().nth(3).is_some())
    {
        Some("free text")
    } else if most(is_phone_number)
        || named_so && (distinct > MANY || varied && distinct > 2)
        || known >= 10 && hardly_repeats(distinct, known)
        || distinct > MANY && distinct * 3 > known * 2
    {
        Some(IDENTIFIER)
    } else {
        None
    }
}

fn is_numeric_identifier(name: &str, word: &str, numbers: &[f64]) -> bool {
    /// No count is this long, whatever its column is called.
    const CODE: f64 = 1e15;
    const LONG: f64 = 1e5;
    let known = || numbers.iter().copied().filter(|number| !number.is_nan());
    let all_from = |least: f64| known().all(|number| number.fract() == 0.0 && number >= least);
    let personal = PERSONAL.contains(&word);
    let least = match (personal || SERIAL.contains(&word), names_an_amount(name)) {
        (false, _) => CODE,
        (true, true) => LONG,
        (true, false) => 0.0,
    };
    if !all_from(least) {
        return false;
    }
    let (distinct, count) = (count_distinct(known(), usize::MAX), known().count());
    distinct > MANY && (personal || all_from(LONG)) || count > 2 && hardly_repeats(distinct, count)
}

fn hardly_repeats(distinct: usize, known: usize) -> bool {
    distinct * 10 > known * 9
}

fn counts_rows(numbers: &[f64]) -> bool {
    numbers.len() >= MANY
        && numbers
            .windows(2)
            .all(|pair| pair[0].fract() == 0.0 && pair[1] == pair[0] + 1.0)
}

fn is_email(text: &str) -> bool {
    !text.contains(' ')
        && text
            .split_once('@')
            .is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

fn is_phone_number(text: &str) -> bool {
    text.starts_with(['+', '(', '0'])
        && text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"+()- ".contains(&byte))
        && text.bytes().filter(u8::is_ascii_digit).count() >= 9
}

fn names_an_amount(name: &str) -> bool {
    let name = name.to_lowercase();
    matches!(words(&name).collect::<Vec<_>>()[..], [_, .., before, last] if PREPOSITIONS.contains(&before) && last != "id")
}

fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(|letter: char| !letter.is_alphanumeric() && letter != '#')
        .filter(|word| !word.is_empty())
}

/// `id` for `customer_id`, `Customer ID` and `customerId`.
fn last_word(name: &str) -> String {
    let last = words(name).next_back().unwrap_or_default();
    let pairs = last.chars().zip(last.char_indices().skip(1));
    let humps =
        pairs.filter(|(before, (_, letter))| before.is_lowercase() && letter.is_uppercase());
    last[humps.last().map_or(0, |(_, (start, _))| start)..].to_lowercase()
}

/// Refuses a class column that looks like something else. One that was `assumed`, rather than
/// named, gets less benefit of the doubt.
pub fn check_class(
    column: &Planned,
    labels: &Labels,
    assumed: bool,
    notes: &mut Vec<String>,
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
            IDENTIFIER
        };
        return Err(Problem::UnlikelyClass {
            column: column.name.clone(),
            what,
            distinct,
            rows,
        });
    }
    if distinct == 1 && assumed {
        notes.push(format!(
            "Every row has the same class in the last column, {:?}; --target names another.",
            column.name
        ));
    }
    Ok(())
}

/// A remark if the last column was taken as the class while another is named like one.
pub fn likelier_class(class: &str, others: &[Field]) -> Option<String> {
    let is_usual = |name: &str| ["class", "label", "target"].contains(&&*name.to_lowercase());
    let other = others
        .iter()
        .find(|field| is_usual(&field.name))
        .filter(|_| !is_usual(class))?;
    Some(format!(
        "The class is the last column, {class:?}, not {:?}; --target changes that.",
        other.name
    ))
}
