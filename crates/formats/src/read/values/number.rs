//! Numbers as programs, locales and accountants write them.

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::is_missing_number;
use crate::read::row::{Origin, Row, Value};
use crate::read::{Decimal, Problem};

/// The most different numbers that can still be levels, like the 2, 3 and 4 beside `5more`.
pub const LEVELS: usize = 20;

/// What may stand around an amount: a space, and then the currency signs.
const CURRENCIES: [char; 9] = [' ', '$', '€', '£', '¥', '₹', '₩', '₽', '₺'];

/// A number with nothing but a sign, a decimal mark and an exponent. Digits that may be a code,
/// since they start with 0 or are too many for a float, do not count.
#[inline]
pub fn plain(text: &str, decimal: Decimal) -> Option<f64> {
    let bytes = text.as_bytes().trim_ascii();
    match bytes {
        [b'0', b'0'..=b'9', ..] => return None,
        _ if bytes.len() > 15 && bytes.iter().all(u8::is_ascii_digit) => return None,
        [b'0'..=b'9' | b'-' | b'+' | b'.' | b',', ..] => {}
        _ => return None,
    }
    let number: f64 = match decimal {
        Decimal::Point => fast_float2::parse(bytes).ok()?,
        Decimal::Comma => {
            let mut buffer = [0; 32];
            let swapped = buffer.get_mut(..bytes.len())?;
            for (to, &byte) in swapped.iter_mut().zip(bytes) {
                *to = match byte {
                    b',' => b'.',
                    b'.' => return None,
                    other => other,
                };
            }
            fast_float2::parse(swapped).ok()?
        }
    };
    number.is_finite().then_some(number)
}

/// A [`plain`] number, or any run of digits.
pub fn bare(text: &str, decimal: Decimal) -> Option<f64> {
    let digits = || {
        text.parse()
            .ok()
            .filter(|n: &f64| is_digits(text) && n.is_finite())
    };
    plain(text, decimal).or_else(digits)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether digits are not what their value would be written as: `0117`, or too many for a float.
pub fn loses_digits(text: &str, value: f64) -> bool {
    is_digits(text) && (text.starts_with('0') || text.len() > 15) && value.to_string() != text
}

/// Such as the ward `1E5`. Programs write an exponent with a sign, a point or a small letter.
pub fn is_exponent_code(text: &str) -> bool {
    text.split_once('E')
        .is_some_and(|(left, right)| is_digits(left) && is_digits(right))
}

/// Among a few levels, the first numeral that spells an earlier one's value in another way, as
/// `250.10` does after `250.1`, or `01` after `1`. A plus sign and `.0` are no other way.
pub fn first_twin<'a, T>(numerals: impl Iterator<Item = (&'a str, f64, T)>) -> Option<T> {
    let (mut spellings, mut twin) = (HashMap::default(), None);
    for (text, value, tag) in numerals {
        let text = text.trim_start_matches('+');
        let text = match text.split_once(['.', ',']) {
            Some((whole, zeros)) if zeros.bytes().all(|digit| digit == b'0') => whole,
            _ => text,
        };
        // Programs switch to an exponent as they please.
        let is_spelled = !text.contains(['e', 'E']) || is_exponent_code(text);
        if is_spelled && *spellings.entry(value.to_bits()).or_insert(text) != text {
            twin.get_or_insert(tag);
        }
        if spellings.len() > LEVELS {
            return None;
        }
    }
    twin
}

/// Whether a column's first cells suggest that it holds codes or other categories.
pub fn need_spelling<'a>(cells: impl Iterator<Item = &'a str> + Clone, decimal: Decimal) -> bool {
    let cells = cells.map(str::trim);
    let is_word = |text| match plain(text, decimal) {
        Some(_) => is_exponent_code(text),
        None => is_digits(text) || !is_missing_number(text) && !is_number(text),
    };
    let numerals = cells
        .clone()
        .filter_map(|text| Some((text, plain(text, decimal)?, ())));
    first_twin(numerals).is_some() || { cells }.any(is_word)
}

/// Such as `1,3`, which is also how a survey lists the boxes that were ticked.
pub fn may_be_a_list(text: &str) -> bool {
    let is_choice = |part: &str| {
        is_digits(part) && (part.len() == 1 || part.len() == 2 && !part.starts_with('0'))
    };
    let parts = text.trim().split_once(',');
    parts.is_some_and(|(left, right)| is_choice(left) && is_choice(right) && left != right)
}

/// What stands before and after the number in `12 kg`, `56.7M` or `USD 90`.
pub fn unit_of(text: &str) -> Option<(&str, &str)> {
    let start = text.find(|letter: char| letter.is_ascii_digit())?;
    let end = text.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let (before, after) = (text[..start].trim_matches('-'), &text[end..]);
    let is_currency = before.contains(&CURRENCIES[1..])
        || before.len() == 4 && before.ends_with(' ') && !before.contains(char::is_lowercase);
    ((start == 0 || text[..start] == *"-" || is_currency) && is_number(&text[start..end]))
        .then_some((before, after))
}

/// A number that may also have grouped thousands, a currency or percent sign, or a minus written
/// as brackets or at the end. 12% is 0.12, as a workbook stores it, and $1.5M is 1500000.
pub fn dressed(text: &str, decimal: Decimal) -> Option<f64> {
    const SCALES: [(&str, &str); 8] = [
        ("%", "e-2"),
        ("K", "e3"),
        ("k", "e3"),
        ("M", "e6"),
        ("m", "e6"),
        ("B", "e9"),
        ("bn", "e9"),
        ("T", "e12"),
    ];
    // Without a currency, 10K may be a race and 2B a ward.
    let has_letters = text
        .bytes()
        .any(|byte| byte.is_ascii_alphabetic() && !matches!(byte, b'e' | b'E'));
    if text.len() > 400 || has_letters && !text.contains(&CURRENCIES[1..]) {
        return None;
    }
    let text: String = text
        .nfkc()
        .map(|letter| if letter == '\u{2212}' { '-' } else { letter })
        .collect();
    let text = text.trim_matches(CURRENCIES);
    let negative = (text
        .strip_prefix('(')
        .and_then(|text| text.strip_suffix(')')))
    .or_else(|| text.strip_prefix('-'))
    .or_else(|| text.strip_suffix('-'));
    let text = negative
        .or(text.strip_prefix('+'))
        .unwrap_or(text)
        .trim_matches(CURRENCIES);
    let scaled = |(suffix, scale)| Some((text.strip_suffix(suffix)?.trim_end(), scale));
    let (text, scale) = SCALES.into_iter().find_map(scaled).unwrap_or((text, ""));
    let (mark, grouping) = match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([grouping, ' ', '\'', '\u{2019}']).collect();
    let well_grouped = match groups.as_slice() {
        // India groups by twos above the thousands.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle
                    .iter()
                    .all(|group| group.len() == 3 || group.len() == 2 && decimal == Decimal::Point)
                && last.len() == 3
        }
        _ => true,
    };
    if !well_grouped || whole.starts_with(['-', '+']) {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    let number: f64 = format!("{}{point}{fraction}{scale}", groups.concat())
        .parse()
        .ok()?;
    number.is_finite().then_some(if negative.is_some() {
        0.0 - number
    } else {
        number
    })
}

/// Whether text is a number under either decimal mark.
pub fn is_number(text: &str) -> bool {
    plain(text, Decimal::Point).is_some()
        || [Decimal::Point, Decimal::Comma]
            .iter()
            .any(|&decimal| dressed(text.trim(), decimal).is_some())
}

/// The decimal mark that the given columns of a file's first rows show.
pub fn decimal_mark(rows: &[Row], columns: &[usize], origin: &Origin) -> Result<Decimal, Problem> {
    if matches!(origin, Origin::Delimited(b',') | Origin::Declared(_)) {
        return Ok(Decimal::Point);
    }
    let has_semicolons = matches!(origin, Origin::Delimited(b';'));
    let (mut points, mut commas, mut ambiguous) = (0, 0, None);
    for row in rows {
        for &column in columns {
            let Value::Text(text) = row.value(column) else {
                continue;
            };
            if !text.contains(['.', ',']) {
                continue;
            }
            match [Decimal::Point, Decimal::Comma].map(|decimal| dressed(text.trim(), decimal)) {
                [Some(_), None] => points += 1,
                [None, Some(_)] if has_semicolons || !may_be_a_list(text) => commas += 1,
                // Only semicolons give cause to doubt that 1.234 is what it seems.
                [Some(_), Some(_)] if text.contains(',') || has_semicolons => {
                    ambiguous.get_or_insert((row.line, text));
                }
                _ => {}
            }
        }
    }
    match ambiguous {
        Some((row, value)) if points + commas == 0 => Err(Problem::AmbiguousNumber {
            row,
            value: value.to_owned(),
        }),
        _ if commas > points => Ok(Decimal::Comma),
        _ => Ok(Decimal::Point),
    }
}

/// How many different numbers there are, counted up to `limit`.
pub fn count_distinct(numbers: impl Iterator<Item = f64>, limit: usize) -> usize {
    let mut seen = HashSet::default();
    numbers
        .filter(|number| seen.insert(number.to_bits()))
        .take(limit)
        .count()
}
