//! Tidying text, and the ways of writing "unknown".

use unicode_normalization::UnicodeNormalization;

use crate::write::is_formula;
use table::conventions::{NO_NUMBER_MARKERS, USUAL_MARKERS};

pub fn is_unknown(text: &str) -> bool {
    USUAL_MARKERS.contains(&text)
}

/// Such as `#N/A`. No column has these as values.
pub fn is_spreadsheet_error(text: &str) -> bool {
    text.starts_with('#') && is_unknown(text)
}

/// What `pandas.read_csv` takes as unknown by default.
pub fn is_unknown_to_pandas(text: &str) -> bool {
    const MARKERS: &str = "#N/A|#N/A N/A|#NA|-1.#IND|-1.#QNAN|-NaN|-nan|1.#IND|1.#QNAN|<NA>|N/A|NA|\
        NULL|NaN|None|n/a|nan|null";
    MARKERS.split('|').any(|marker| marker == text)
}

pub fn is_missing_number(text: &str) -> bool {
    is_unknown(text)
        || NO_NUMBER_MARKERS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text))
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
