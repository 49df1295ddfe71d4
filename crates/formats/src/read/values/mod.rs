//! What cells mean, and what kind of column they make.

mod categories;
mod date;
mod kind;
mod number;
mod reading;
mod store;
mod text;
mod time;

pub(super) use kind::resolve;
pub(crate) use number::is_number;
pub(super) use number::{decimal_mark, need_spelling};
pub(super) use reading::{Context, Resolved};
pub(super) use store::{Numerals, Store};
pub(crate) use text::is_missing_number;
pub(super) use text::{clean, is_unknown};
pub(super) use time::format_duration;

/// Whether text is a number, a date or a time, and so can be no column's name.
pub(super) fn is_quantity(text: &str) -> bool {
    is_number(text) || date::readings(text) != [None; 2] || time::of_day(text).is_some()
}
