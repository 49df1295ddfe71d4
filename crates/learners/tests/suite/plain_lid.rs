//! LID exactly as defined, sharing nothing between queries: the reference for the fast one.

use table::{Column, Dataset, Table, UNKNOWN};
use tutelage_learners::lid::Similitude;
use tutelage_learners::rules::{Check, Condition};

/// The table of queries is in the schema of the cases.
pub fn solve(cases: &Dataset, queries: &Table, query: usize) -> Similitude {
    let mut rows: Vec<usize> = (0..cases.rows()).collect();
    let overall = counts(cases, &rows);
    let mut in_play = overall.clone();
    let mut conditions: Vec<Condition> = Vec::new();
    while in_play.iter().filter(|&&count| count > 0).count() > 1 {
        // The least distance, then the most cases passed, then the first offered.
        let mut best: Option<((i64, isize), Condition)> = None;
        let mut offer = |condition: Condition, passing: &[usize]| {
            let passed = passing.iter().sum::<usize>() as isize;
            let merit = (distance(passing, &in_play), -passed);
            if passed > 0 && best.as_ref().is_none_or(|(best, _)| merit < *best) {
                best = Some((merit, condition));
            }
        };
        for column in 0..queries.schema().len() {
            match (queries.column(column), cases.table().column(column)) {
                (Column::Codes(asked), Column::Codes(codes)) if asked[query] != UNKNOWN => {
                    let condition = Condition::new(column, Check::Is(asked[query]));
                    if !conditions.contains(&condition) {
                        let passing = rows.iter().filter(|&&row| codes[row] == asked[query]);
                        offer(condition, &counts(cases, passing));
                    }
                }
                (Column::Numbers(asked), Column::Numbers(numbers)) if !asked[query].is_nan() => {
                    offer_cuts(cases, &rows, numbers, asked[query], |check, passing| {
                        offer(Condition::new(column, check), passing);
                    });
                }
                _ => {}
            }
        }
        let Some((_, condition)) = best else { break };
        rows.retain(|&row| condition.holds(cases.table(), row));
        in_play = counts(cases, &rows);
        condition.join(&mut conditions);
    }
    let classes = (0..in_play.len()).rev();
    let answer = classes.max_by_key(|&class| (in_play[class], overall[class]));
    Similitude {
        conditions,
        classes: (0..).zip(in_play).filter(|(_, count)| *count > 0).collect(),
        answer: answer.unwrap_or(0) as u32,
    }
}

/// Offers the side of each cut that holds `asked`, the widest first and upper bounds before lower.
fn offer_cuts(
    cases: &Dataset,
    rows: &[usize],
    numbers: &[f64],
    asked: f64,
    mut offer: impl FnMut(Check, &[usize]),
) {
    let known = rows.iter().filter(|&&row| !numbers[row].is_nan());
    let all = counts(cases, known.clone());
    let mut sorted: Vec<(f64, u32)> = known
        .map(|&row| (numbers[row], cases.codes()[row]))
        .collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let cut = |pair: &[(f64, u32)]| (pair[0].0 < pair[1].0).then(|| pair[0].0.midpoint(pair[1].0));
    let mut passing = all.clone();
    for pair in sorted.windows(2).rev() {
        passing[pair[1].1 as usize] -= 1;
        if let Some(cut) = cut(pair).filter(|&cut| asked <= cut) {
            offer(Check::AtMost(cut), &passing);
        }
    }
    passing = all;
    for pair in sorted.windows(2) {
        passing[pair[0].1 as usize] -= 1;
        if let Some(cut) = cut(pair).filter(|&cut| asked > cut) {
            offer(Check::Above(cut), &passing);
        }
    }
}

fn counts<'a>(cases: &Dataset, rows: impl IntoIterator<Item = &'a usize>) -> Vec<usize> {
    let mut counts = vec![0; cases.classes().len()];
    rows.into_iter()
        .for_each(|&row| counts[cases.codes()[row] as usize] += 1);
    counts
}

/// The RLM distance, in billionths, between passing or failing and the class.
fn distance(passing: &[usize], all: &[usize]) -> i64 {
    let (passed, total): (usize, usize) = (passing.iter().sum(), all.iter().sum());
    let term = |count: usize| match count as f64 / total as f64 {
        0.0 => 0.0,
        share => -share * share.log2(),
    };
    let split = term(passed) + term(total - passed);
    let classes: f64 = all.iter().map(|&count| term(count)).sum();
    let joint: f64 = passing
        .iter()
        .zip(all)
        .map(|(&p, &a)| term(p) + term(a - p))
        .sum();
    ((2.0 - (split + classes) / joint) * 1e9).round() as i64
}
