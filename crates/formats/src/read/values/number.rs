//! Numbers as programs, locales and accountants write them.

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;

use crate::read::row::{Origin, Row, Value};
use crate::read::{Decimal, Problem};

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

/// A number that may also have grouped thousands, a currency or percent sign, or a minus written
/// as brackets or at the end. 12% is 0.12, as a workbook stores it.
pub fn dressed(text: &str, decimal: Decimal) -> Option<f64> {
    const CURRENCIES: [char; 9] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', ' '];
    if text.len() > 400
        || text
            .bytes()
            .any(|byte| byte.is_ascii_alphabetic() && !matches!(byte, b'e' | b'E'))
    {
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
    let percent = text.strip_suffix('%').map(str::trim_end);
    let (mark, grouping) = match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    let text = percent.unwrap_or(text);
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
    let scale = if percent.is_some() { "e-2" } else { "" };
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
                [None, Some(_)] => commas += 1,
                // Only semicolons give cause to doubt that 1.234 is what it seems.
                [Some(_), Some(_)]
                    if text.contains(',') || matches!(origin, Origin::Delimited(b';')) =>
                {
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
