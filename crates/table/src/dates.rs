//! Dates as days since 1970-01-01, times of day as fractions of a day, and their ISO 8601 spelling.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// The days since 1970-01-01, to the second.
pub fn to_days(moment: NaiveDateTime) -> f64 {
    moment.and_utc().timestamp() as f64 / SECONDS_PER_DAY
}

/// Reads what [`format`] writes.
pub fn parse(text: &str) -> Option<f64> {
    let text = text.trim();
    let midnight = || Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN));
    text.parse().ok().or_else(midnight).map(to_days)
}

/// `2024-03-01`, or `2024-03-01T12:30:00` where there is a time of day.
pub fn format(days: f64) -> String {
    match DateTime::from_timestamp((days * SECONDS_PER_DAY).round() as i64, 0) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date_naive().to_string(),
        Some(moment) => format!("{:?}", moment.naive_utc()),
        None => days.to_string(),
    }
}

/// The fraction of the day that has passed, to the second.
pub fn to_fraction(time: NaiveTime) -> f64 {
    f64::from(time.num_seconds_from_midnight()) / SECONDS_PER_DAY
}

/// Reads a time of day such as `5:54` or `05:54:30`.
pub fn parse_time(text: &str) -> Option<f64> {
    text.trim().parse().ok().map(to_fraction)
}

/// `05:54`, or `05:54:30` where there are seconds.
pub fn format_time(fraction: f64) -> String {
    let all = (fraction * SECONDS_PER_DAY).round() as i64;
    let (sign, all) = (if all < 0 { "-" } else { "" }, all.unsigned_abs());
    let (hours, minutes) = (all / 3600, all / 60 % 60);
    match all % 60 {
        0 => format!("{sign}{hours:02}:{minutes:02}"),
        seconds => format!("{sign}{hours:02}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_of_day_reads_back_as_it_was_written() {
        assert_eq!(parse_time("6:00"), Some(0.25));
        for text in ["00:00", "05:54", "23:59:59"] {
            assert_eq!(format_time(parse_time(text).unwrap()), text);
        }
        assert_eq!(parse_time("25:00"), None);
    }
}
