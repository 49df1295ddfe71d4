//! Measuring what a recipient could find out. These are tests, not proofs: a better test may find more.

mod answers;
mod membership;
mod nearness;

use std::fmt;

use serde::Serialize;
use table::Table;

use crate::{Summary, private_random};

pub use answers::{AnswerGap, Gap, answer_gap};
pub use membership::{Finding, Membership, Split, Test};

/// A figure with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// The lower and upper ends of its interval.
    pub interval: (f64, f64),
}

/// How much a measurement shows, in words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Leak {
    /// The interval includes no leak at all.
    NotShown,
    /// More than none, and within what the defaults promise.
    Slight,
    /// More than the defaults promise.
    Large,
}

impl Leak {
    /// Judges a figure that is `none` without a leak, and at most `promised` under the defaults.
    fn of(figure: Estimate, none: f64, promised: f64) -> Self {
        match figure {
            _ if figure.interval.0 <= none => Self::NotShown,
            _ if figure.value <= promised => Self::Slight,
            _ => Self::Large,
        }
    }
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotShown => "no leak that these rows can show",
            Self::Slight => "a slight leak",
            Self::Large => "a large leak",
        })
    }
}

/// The most cells drawn for one split, which keeps a job's own check quick.
const CHECKED_CELLS: usize = 100_000;
const CHECKED_ROWS: std::ops::RangeInclusive<usize> = 200..=1_200;

/// What rows drawn from a summary give away about `table`, cheaply enough for every job.
///
/// `summarise` is given the positions of half of the rows, and the others are the strangers. With
/// `real_rows` that half is sent too. `space` is the size of the whole space, if the job sent it
/// all. `None` for a table too small to halve.
pub fn of_sending(
    table: &Table,
    real_rows: bool,
    space: Option<usize>,
    seed: u64,
    summarise: impl Fn(&[usize]) -> Summary,
) -> Option<Membership> {
    let count = (CHECKED_CELLS / table.schema().len().max(1))
        .clamp(*CHECKED_ROWS.start(), *CHECKED_ROWS.end());
    // A stream that no job draws from.
    let mut random = private_random(table, seed, u64::MAX);
    let splits = Split::halves(table.rows(), &mut random);
    let measure = |split: &Split| {
        let strangers = table.take(&split.strangers[..split.strangers.len().min(count / 4)]);
        let scored = table.take(&split.own[..split.own.len().min(count / 4)]);
        let mut received = if real_rows {
            scored.clone()
        } else {
            Table::empty(table.schema())
        };
        let summary = summarise(&split.own);
        let drawn = summary.whole_space(space.unwrap_or(count));
        received.append(&drawn.unwrap_or_else(|| summary.draw(count, &mut random)));
        Membership::measure(&received, &scored, &strangers, None)
    };
    Membership::mean(&Vec::from_iter(splits.iter().filter_map(measure)))
}
