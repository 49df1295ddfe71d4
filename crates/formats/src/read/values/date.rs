//! Dates and times as people write them.

use chrono::{FixedOffset, Month, NaiveDate, NaiveTime, TimeDelta};

use table::dates;

/// The days since 1970 if the day comes first, and if the month does. A spelling that leaves no
/// doubt gives the same for both.
pub fn readings(text: &str) -> [Option<f64>; 2] {
    let Some((date, time)) = split_time(text).filter(|_| text.len() <= 48) else {
        return [None; 2];
    };
    days(date)
        .unwrap_or_default()
        .map(|day| Some(dates::to_days(day?.and_time(NaiveTime::MIN) + time)))
}

/// A spreadsheet's day number from 1927 on, or digits such as 20240131.
pub fn from_number(number: f64) -> Option<f64> {
    const DAY_NUMBER_OF_1970: f64 = 25_569.0;
    if (10_000.0..100_000.0).contains(&number) {
        return dates::parse(&dates::format(number - DAY_NUMBER_OF_1970));
    }
    let digits = Some(number.to_string()).filter(|digits| digits.len() == 8)?;
    let day = day(&digits[..4], &digits[4..6], &digits[6..])?;
    Some(dates::to_days(day.and_time(NaiveTime::MIN)))
}

/// Whether a two-digit year was read as 2045 or later, where a year of birth is as likely.
pub fn may_be_a_century_off(text: &str, days: f64) -> bool {
    const START_OF_2045: f64 = 27_394.0;
    days >= START_OF_2045
        && !text
            .split(|letter: char| !letter.is_ascii_digit())
            .any(|digits| digits.len() == 4)
}

fn days(text: &str) -> Option<[Option<NaiveDate>; 2]> {
    let mut parts = text
        .split(['-', '/', '.', ' ', ','])
        .filter(|part| !part.is_empty());
    let (first, second) = (parts.next()?, parts.next()?);
    let Some(third) = parts.next() else {
        let is_month = first.len() == 4 && second.len() == 2 && text.get(4..5) == Some("-");
        return is_month.then(|| [day(first, second, "1"); 2]);
    };
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    let is_year = |part: &str| part.len() == 4 && !is_name(part);
    // 1.2.10 and 1-2-10 are more often versions or codes.
    let is_code = third.len() == 2 && !text.contains('/') && first.len() + second.len() < 4;
    Some(match () {
        _ if parts.next().is_some() => return None,
        _ if is_year(first) => [day(first, second, third); 2],
        _ if is_name(first) => [day(third, first, second); 2],
        _ if is_name(second) => [day(third, second, first); 2],
        _ if is_code || text.contains(',') => return None,
        _ if text.contains('.') => [day(third, second, first); 2],
        _ => [day(third, second, first), day(third, first, second)],
    })
}

fn day(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let year = match (year.len(), year.parse().ok()?) {
        (4, year) => year,
        // The turn of the century as POSIX has it.
        (2, year @ 69..) => 1900 + year,
        (2, year) => 2000 + year,
        _ => return None,
    };
    let named = || Some(month.parse::<Month>().ok()?.number_from_month());
    NaiveDate::from_ymd_opt(year, month.parse().ok().or_else(named)?, day.parse().ok()?)
}

/// The date's text, and the time since its midnight in UTC.
fn split_time(text: &str) -> Option<(&str, TimeDelta)> {
    let Some(colon) = text.find(':') else {
        return Some((text, TimeDelta::zero()));
    };
    let start = text[..colon].rfind([' ', 'T'])?;
    let clock = text[start + 1..]
        .trim_end_matches("UTC")
        .trim_end_matches('Z');
    let (clock, offset) = match clock.find(['+', '-']) {
        Some(sign) => {
            let minutes = if clock.len() - sign == 3 { ":00" } else { "" };
            let offset: FixedOffset = format!("{}{minutes}", &clock[sign..]).parse().ok()?;
            (&clock[..sign], offset.local_minus_utc())
        }
        None => (clock, 0),
    };
    let time = super::time::clock(clock)?;
    Some((
        &text[..start],
        time - NaiveTime::MIN - TimeDelta::seconds(offset.into()),
    ))
}
