//! Times of day and lengths of time, both in days.

use chrono::NaiveTime;

use table::dates;

const SECONDS_PER_DAY: f64 = 86_400.0;

/// Such as `5:54`, `05:54:30.5` or `5:54 PM`.
pub fn clock(text: &str) -> Option<NaiveTime> {
    const FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    let read = |format| NaiveTime::parse_from_str(text.trim(), format).ok();
    FORMATS.into_iter().find_map(read)
}

/// A time of day as a fraction of the day. Minutes have two digits, unlike the ratio `1:2`.
pub fn of_day(text: &str) -> Option<f64> {
    let (_, minutes) = text.split_once(':')?;
    let is_padded = minutes.bytes().take_while(u8::is_ascii_digit).count() == 2;
    clock(text).filter(|_| is_padded).map(dates::to_fraction)
}

/// A length of time as a spreadsheet writes it, `49:30:00`, or as pandas does, `2 days 01:30:00`.
pub fn duration(text: &str) -> Option<f64> {
    let (days, clock) = match text.split_once(" day") {
        Some((days, rest)) => (
            days.parse().ok()?,
            rest.trim_start_matches(['s', ',', ' ', '+']),
        ),
        None => (0_i32, text),
    };
    if clock.is_empty() {
        // pandas leaves the clock out where every length is whole days, but so does a category.
        return None;
    }
    let (sign, clock) = clock
        .strip_prefix('-')
        .map_or((1.0, clock), |rest| (-1.0, rest));
    let [hours, minutes, seconds] = clock.split(':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let (hours, minutes): (u32, u8) = (hours.parse().ok()?, minutes.parse().ok()?);
    let seconds: f64 = seconds.parse().ok()?;
    let whole_minutes = f64::from(hours) * 60.0 + f64::from(minutes);
    let all = f64::from(days) * SECONDS_PER_DAY + sign * (whole_minutes * 60.0 + seconds);
    (minutes < 60 && (0.0..60.0).contains(&seconds)).then_some(all / SECONDS_PER_DAY)
}

/// `49:30:00`, with thousandths of a second if there are any.
pub fn format_duration(days: f64) -> String {
    let sign = if days < 0.0 { "-" } else { "" };
    let millis = (days.abs() * SECONDS_PER_DAY * 1000.0).round() as u64;
    let (hours, minutes, seconds) = (millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
    match millis % 1000 {
        0 => format!("{sign}{hours}:{minutes:02}:{seconds:02}"),
        rest => format!("{sign}{hours}:{minutes:02}:{seconds:02}.{rest:03}"),
    }
}
