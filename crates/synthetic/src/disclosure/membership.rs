//! Tests of membership: from the rows that it received, can a recipient tell who was in the
//! sender's table?
//!
//! The recipient knows each person's row, and has other real rows to compare with. Each test gives
//! every person a score, and its AUC says how well that tells the sender's rows from strangers.

use std::collections::HashMap;
use std::fmt;

use rayon::prelude::*;
use serde::Serialize;
use table::random::{Random, permutation};
use table::score::auc;
use table::{Column, Labels, Table, UNKNOWN};

use super::nearness::{Points, rank, sorted_numbers};
use super::{Estimate, Leak};
use crate::digest::digests;

/// The most people scored on each side, which keeps the cost linear in the rows.
const MAX_PEOPLE: usize = 1_000;
/// The most strangers that a person is compared with.
const MAX_REFERENCE: usize = 5_000;
/// The bins of a numeric column's frequencies.
const BINS: f64 = 10.0;
/// Splits are repeated until about so many of the sender's rows have been scored.
const ENOUGH_PEOPLE: usize = 600;
const MAX_SPLITS: usize = 12;

/// The highest AUC that the defaults promise on any table.
const PROMISED: f64 = 0.65;

/// A way to score a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// How near the ten nearest rows received lie, in ranks, against the ten nearest real rows.
    TenNearest,
    /// The same for the one nearest row, which finds copies and near copies.
    Nearest,
    /// The likelihood ratio of the person's values: column frequencies received against real ones.
    Frequencies,
    /// The same among the rows of the person's class.
    FrequenciesInClass,
    /// How many of the person's exact values were received, rare ones counting most, and whether
    /// the whole row was.
    ExactValues,
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TenNearest => "the ten nearest rows",
            Self::Nearest => "the nearest row",
            Self::Frequencies => "column frequencies",
            Self::FrequenciesInClass => "frequencies within a class",
            Self::ExactValues => "exact values",
        })
    }
}

/// One test's result.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Finding {
    /// The test.
    pub test: Test,
    /// The chance that it scores one of the sender's rows above a stranger; 0.5 is a guess.
    pub auc: Estimate,
}

/// What the tests of membership found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Membership {
    /// Never empty.
    findings: Vec<Finding>,
}

/// Row positions of a table, dealt at random to a sender and to strangers.
#[derive(Debug, Clone)]
pub struct Split {
    /// The sender's rows.
    pub own: Vec<usize>,
    /// The rows that the sender never sees.
    pub strangers: Vec<usize>,
}

impl Split {
    /// Halvings of a table of so many `rows`: one for a large table, and more for a small one,
    /// where each says little. None for fewer than four rows.
    pub fn halves(rows: usize, random: &mut Random) -> Vec<Self> {
        let halve = |_| {
            let mut own = permutation(rows, random);
            let strangers = own.split_off(rows - (rows / 2).min(MAX_REFERENCE));
            Self { own, strangers }
        };
        let count = if rows < 4 {
            0
        } else {
            ENOUGH_PEOPLE.div_ceil(rows / 2)
        };
        (0..count.min(MAX_SPLITS)).map(halve).collect()
    }
}

impl Membership {
    /// Runs the tests on all the rows `received`. `own` and `strangers` must come in random order
    /// from one table. `classes` are those of the three tables in turn, if the recipient was told
    /// any. `None` without an own row, two strangers and a received row.
    pub fn measure(
        received: &Table,
        own: &Table,
        strangers: &Table,
        classes: Option<[&Labels; 3]>,
    ) -> Option<Self> {
        if received.rows() == 0 || own.rows() == 0 || strangers.rows() < 2 {
            return None;
        }
        let first = |table: &Table, limit: usize| table.slice(0..table.rows().min(limit));
        let mut people = first(own, MAX_PEOPLE);
        let insiders = people.rows();
        people.append(&first(strangers, MAX_PEOPLE));
        let rows = Rows {
            received: received.align(own.schema()),
            reference: first(strangers, MAX_REFERENCE).align(own.schema()),
            scales: people.columns().map(sorted_numbers).collect(),
            people,
            insiders,
        };
        let [ten, one] = rows.nearness();
        let mut scores = vec![
            (Test::TenNearest, ten),
            (Test::Nearest, one),
            (Test::Frequencies, rows.frequencies(None)),
            (Test::ExactValues, rows.exact_values()),
        ];
        if let Some([received, own, strangers]) = classes {
            let reference = strangers.align(&own.classes);
            let people = [
                &own.codes[..insiders],
                &reference[..rows.people.rows() - insiders],
            ]
            .concat();
            let classes = [&received.align(&own.classes)[..], &reference, &people];
            scores.push((Test::FrequenciesInClass, rows.frequencies(Some(classes))));
        }
        let finding = |(test, scores): (Test, Vec<f64>)| {
            let value = auc(scores
                .into_iter()
                .zip((0..).map(|person| person < insiders)))?;
            let auc = with_interval(value, insiders, rows.people.rows() - insiders);
            Some(Finding { test, auc })
        };
        let findings = scores.into_iter().map(finding).collect::<Option<_>>()?;
        Some(Self { findings })
    }

    /// The mean over random splits of one table, all with the same tests. `None` without any.
    pub fn mean(splits: &[Self]) -> Option<Self> {
        let mut findings = splits.first()?.findings.clone();
        for (at, finding) in findings.iter_mut().enumerate() {
            let all = || {
                splits
                    .iter()
                    .filter_map(|split| Some(split.findings.get(at)?.auc))
            };
            let mean =
                |part: fn(Estimate) -> f64| all().map(part).sum::<f64>() / all().count() as f64;
            // Each split is dealt afresh, so their errors are independent.
            let shrink = (all().count() as f64).sqrt();
            let value = mean(|auc| auc.value);
            let low = value - (value - mean(|auc| auc.interval.0)) / shrink;
            let high = value + (mean(|auc| auc.interval.1) - value) / shrink;
            finding.auc = Estimate {
                value,
                interval: (low, high),
            };
        }
        Some(Self { findings })
    }

    /// Every test's result.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// How much the strongest test shows.
    pub fn leak(&self) -> Leak {
        Leak::of(self.strongest().auc, 0.5, PROMISED)
    }

    /// The result in plain words.
    pub fn sentence(&self) -> String {
        let Estimate { value, interval } = self.strongest().auc;
        let [value, low, high] = [value, interval.0, interval.1].map(|share| 100.0 * share);
        format!(
            "Shown two people, one of them from your table, the best of {} tests on the rows sent picks the right one {value:.0}% of the time (95% interval {low:.0}% to {high:.0}%; a guess has 50%). That is {}.",
            self.findings.len(),
            self.leak()
        )
    }

    /// The result of the test that found most.
    pub fn strongest(&self) -> Finding {
        self.findings[table::argmax(self.findings.iter().map(|it| it.auc.value)) as usize]
    }
}

/// Each score less the mean of its class, so that how often a class was sent counts for nothing.
fn centred(mut scores: Vec<f64>, classes: &[u32]) -> Vec<f64> {
    let mut totals: HashMap<u32, (f64, f64)> = HashMap::new();
    for (score, &class) in scores.iter().zip(classes) {
        let (sum, count) = totals.entry(class).or_default();
        (*sum, *count) = (*sum + score, *count + 1.0);
    }
    for (score, class) in scores.iter_mut().zip(classes) {
        *score -= totals[class].0 / totals[class].1;
    }
    scores
}

/// Hanley and McNeil's interval for an AUC from so many people on each side.
fn with_interval(value: f64, own: usize, strangers: usize) -> Estimate {
    let (own, strangers, square) = (own as f64, strangers as f64, value * value);
    let variance = value * (1.0 - value)
        + (own - 1.0) * (value / (2.0 - value) - square)
        + (strangers - 1.0) * (2.0 * square / (1.0 + value) - square);
    let reach = 1.96 * (variance.max(0.0) / (own * strangers)).sqrt();
    Estimate {
        value,
        interval: ((value - reach).max(0.0), (value + reach).min(1.0)),
    }
}

/// What the recipient works with, under one schema.
struct Rows {
    received: Table,
    /// Other real rows. A stranger is never compared with their own row among these.
    reference: Table,
    /// The first `insiders` are the sender's; the others are the first of the reference.
    people: Table,
    insiders: usize,
    scales: Vec<Vec<f64>>,
}

impl Rows {
    /// The row of the reference that a person is not compared with. Insiders pass over one too,
    /// so that everyone is compared with equally many.
    fn left_out(&self, person: usize) -> usize {
        person
            .checked_sub(self.insiders)
            .unwrap_or(person % self.reference.rows())
    }

    /// The scores by the ten nearest rows, and by the nearest.
    fn nearness(&self) -> [Vec<f64>; 2] {
        let [people, received, reference] =
            [&self.people, &self.received, &self.reference].map(|it| Points::new(it, &self.scales));
        let received = people.nearest(&received, |_| None);
        let real = people.nearest(&reference, |person| Some(self.left_out(person)));
        [super::nearness::NEIGHBOURS, 1].map(|count| {
            let total = |near: &Vec<u32>| {
                1.0 + near
                    .iter()
                    .take(count)
                    .map(|&it| f64::from(it))
                    .sum::<f64>()
            };
            real.iter()
                .zip(&received)
                .map(|(real, received)| total(real) / total(received))
                .collect()
        })
    }

    /// Each person's sum, over some columns, of what `score` makes of how many rows share their
    /// key: among those received, and in the reference. `keys` gives one column's keys for the
    /// received rows, the reference and the people.
    fn summed(
        &self,
        columns: usize,
        keys: impl Fn(usize) -> [Vec<u64>; 3] + Sync,
        score: impl Fn(f64, f64) -> f64 + Sync,
    ) -> Vec<f64> {
        let of_column = |column| {
            let [received, reference, people] = keys(column);
            let mut counts: HashMap<u64, [f64; 2]> =
                people.iter().map(|&key| (key, [0.0; 2])).collect();
            for (side, keys) in [&received, &reference].into_iter().enumerate() {
                for key in keys {
                    counts.entry(*key).and_modify(|counts| counts[side] += 1.0);
                }
            }
            let of_person = |(person, key): (usize, &u64)| {
                let [received, real] = counts[key];
                score(
                    received,
                    real - f64::from(reference[self.left_out(person)] == *key),
                )
            };
            people.iter().enumerate().map(of_person).collect()
        };
        let columns: Vec<Vec<f64>> = (0..columns).into_par_iter().map(of_column).collect();
        let total = |person: usize| columns.iter().map(|scores| scores[person]).sum();
        (0..self.people.rows()).map(total).collect()
    }

    fn tables(&self) -> [&Table; 3] {
        [&self.received, &self.reference, &self.people]
    }

    fn frequencies(&self, classes: Option<[&[u32]; 3]>) -> Vec<f64> {
        let class =
            |side: usize, row: usize| u64::from(classes.map_or(0, |it| it[side][row])) << 32;
        let columns = self.scales.len();
        let keys = |column: usize| {
            std::array::from_fn(|side| {
                let table = self.tables()[side];
                let bin = |row: usize| match table.column(column) {
                    Column::Numbers(numbers) if numbers[row].is_nan() => UNKNOWN,
                    Column::Numbers(numbers) => {
                        (rank(&self.scales[column], numbers[row]) * BINS).min(BINS - 1.0) as u32
                    }
                    Column::Codes(codes) => codes[row],
                };
                (0..table.rows())
                    .map(|row| class(side, row) | u64::from(bin(row)))
                    .collect()
            })
        };
        // Half a row is added to each count, on the scale of the smaller side.
        let sizes = [self.received.rows() as f64, self.reference.rows() as f64];
        let half = 0.5 / sizes[0].min(sizes[1]);
        let ratio = |received: f64, real: f64| {
            ((received / sizes[0] + half) / (real / sizes[1] + half)).ln()
        };
        let scores = self.summed(columns, keys, ratio);
        match classes {
            Some([.., of_people]) => centred(scores, of_people),
            None => scores,
        }
    }

    fn exact_values(&self) -> Vec<f64> {
        // One more column stands for the whole row.
        let columns = self.scales.len();
        let keys = |column: usize| {
            self.tables()
                .map(|table| match table.columns().nth(column) {
                    Some(values) => (0..table.rows()).map(|row| values.key(row)).collect(),
                    None => digests(table),
                })
        };
        // A value that was not received counts against membership, the more the rarer it is.
        let missed = |received: f64, real: f64| {
            if received > 0.0 {
                0.0
            } else {
                -1.0 / (1.0 + real)
            }
        };
        self.summed(columns + 1, keys, missed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_has_the_variance_of_the_rank_sum() {
        // (n + m + 1) / (12 n m) with 50 people on each side.
        let reach = 1.96 * (101.0_f64 / 30_000.0).sqrt();
        assert!((with_interval(0.5, 50, 50).interval.1 - 0.5 - reach).abs() < 1e-12);
    }
}
