//! Tidying text, and the ways of writing "unknown".

use unicode_normalization::UnicodeNormalization;

use crate::write::is_formula;

/// What R, pandas, Weka, databases and spreadsheets write. Case counts: `Na` is sodium.
const UNKNOWN: [&str; 20] = [
    "", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "#N/A",
    "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV",
];

/// What may be a real category, but is no value in a column of numbers or dates.
const NO_NUMBER: [&str; 20] = [
    "-",
    "--",
    "\u{2013}",
    "\u{2014}",
    ".",
    "..",
    "na",
    "n/a",
    "n.a.",
    "nan",
    "null",
    "nil",
    "none",
    "missing",
    "unknown",
    "inf",
    "-inf",
    "+inf",
    "infinity",
    "-infinity",
];

pub fn is_unknown(text: &str) -> bool {
    UNKNOWN.contains(&text)
}

pub fn is_missing_number(text: &str) -> bool {
    is_unknown(text) || NO_NUMBER.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Removes the differences that nobody can see, and the marks that only protected the text.
pub fn clean(raw: &str) -> String {
    let mut text = raw.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\0' | '\u{200B}' | '\u{FEFF}')
    });
    text = text
        .strip_prefix('\'')
        .filter(|rest| is_formula(rest))
        .unwrap_or(text);
    if text.is_ascii() && !text.contains('\r') {
        return text.to_owned();
    }
    let plain_space = |letter| {
        if matches!(letter, '\u{A0}' | '\u{202F}') {
            ' '
        } else {
            letter
        }
    };
    text.replace("\r\n", "\n").nfc().map(plain_space).collect()
}
