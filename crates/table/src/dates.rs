//! Dates as days since 1970-01-01, and their ISO 8601 spelling.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

const SECONDS_PER_DAY: f64 = 86_400.0;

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
