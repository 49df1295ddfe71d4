//! Choosing a point score's lines by floating forward selection (Pudil and others, 1994).

use table::{Column, Table};

use super::logistic::{self, Cholesky, Fit, Pattern, Terms, sigmoid};
use super::{Line, Params, PointScore, rounding};
use crate::histogram::{Criterion, Entry, Grower, Lanes, WEIGHT};
use crate::rules::{Check, Condition};
use crate::tree::{Split, Test};
use crate::{Binned, SoftTargets};

/// Few bins leave room for very round thresholds.
const BINS: usize = 16;
/// A row's lines are the bits of one word.
const MOST_LINES: usize = 63;
/// A line applies to at least this share of the weight, and spares as much.
const LEAST_SHARE: f32 = 0.01;
const RESIDUAL: usize = 2;
const CURVATURE: usize = 3;

/// Some lines, as positions among those tried, with their regression.
#[derive(Clone, Default)]
pub(super) struct Lines {
    chosen: Vec<usize>,
    fit: Fit,
}

pub(super) struct Selection {
    binned: Binned,
    params: Params,
    class: u32,
    /// The rows that have any weight, and for each its weight and the part on the class at risk.
    entries: Vec<Entry>,
    weights: Vec<[f64; 2]>,
    /// Each line that has been tried, and whether it holds for each of those rows.
    tried: Vec<(Condition, Vec<bool>)>,
}

impl Selection {
    pub fn new(table: &Table, targets: &SoftTargets, params: &Params) -> Self {
        let of =
            |weights: &[f32], class: u32| f64::from(*weights.get(class as usize).unwrap_or(&0.0));
        let totals = targets.class_weights();
        let class = params
            .class
            .unwrap_or((of(&totals, 1) <= of(&totals, 0)).into())
            .min(1);
        let (mut entries, mut weights) = (Vec::new(), Vec::new());
        for row in 0..targets.rows().min(table.rows()) {
            let weight = of(targets.row(row), 0) + of(targets.row(row), 1);
            if weight > 0.0 {
                entries.push(Entry {
                    row: row as u32,
                    position: entries.len() as u32,
                });
                weights.push([weight, of(targets.row(row), class)]);
            }
        }
        let params = Params {
            max_lines: params.max_lines.min(MOST_LINES),
            penalty: params.penalty.max(1e-6),
            ..*params
        };
        Self {
            binned: Binned::with_bins(table, BINS),
            params,
            class,
            entries,
            weights,
            tried: Vec::new(),
        }
    }

    /// The best lines found of each size. After each addition the weakest line is dropped if that
    /// beats the best set of the smaller size, so an early compromise can be undone.
    pub fn run(&mut self) -> Vec<Lines> {
        let mut chosen: Vec<usize> = Vec::new();
        let mut fit = self.fit(&chosen, Vec::new());
        let mut best = vec![Lines {
            chosen: Vec::new(),
            fit: fit.clone(),
        }];
        for _ in 0..3 * self.params.max_lines {
            let Some(line) = self.best_addition(&chosen, &fit) else {
                break;
            };
            chosen.push(line);
            fit = self.fit(&chosen, fit.coefficients);
            let (weakest, rise) = weakest_line(&fit);
            if weakest + 1 < chosen.len() && fit.loss + rise < best[chosen.len() - 1].fit.loss {
                chosen.remove(weakest);
                fit.coefficients.remove(weakest + 1);
                fit = self.fit(&chosen, fit.coefficients);
            }
            if chosen.len() > self.params.max_lines {
                break;
            }
            let lines = Lines {
                chosen: chosen.clone(),
                fit: fit.clone(),
            };
            match best.get_mut(chosen.len()) {
                Some(earlier) if fit.loss < earlier.fit.loss => *earlier = lines,
                Some(_) => {}
                None => best.push(lines),
            }
        }
        best
    }

    /// The lines with whole points, and a risk fitted to their totals; and its mean log loss.
    pub fn rounded(&self, lines: &Lines) -> (PointScore, f64) {
        let points = rounding::whole_points(&lines.fit, self.params.max_points);
        let line = |(&line, points): (&usize, i32)| {
            self.adding(Line {
                condition: self.tried[line].0.clone(),
                points,
            })
        };
        let mut lines: Vec<Line> = lines.chosen.iter().zip(points).map(line).collect();
        lines.retain(|line| line.points != 0);
        let place = |line: &Line| match line.condition.check {
            Check::AtMost(bound) | Check::Above(bound) => (line.condition.column, bound),
            Check::Is(_) | Check::OneOf(_) => (line.condition.column, f64::from(-line.points)),
        };
        lines.sort_by(|a, b| {
            place(a)
                .0
                .cmp(&place(b).0)
                .then(place(a).1.total_cmp(&place(b).1))
        });
        let mut score = PointScore {
            class: self.class,
            lines,
            intercept: 0.0,
            slope: 0.0,
        };
        let totals = score.totals(self.binned.table());
        let keys = self
            .entries
            .iter()
            .map(|entry| totals[entry.row as usize] as u64);
        let patterns = self.patterns(keys);
        let terms: Terms = |total, terms| terms.extend([(0, 1.0), (1, total as i64 as f64)]);
        let fit = logistic::fit(&patterns, terms, vec![0.0; 2], self.params.penalty);
        (score.intercept, score.slope) = (fit.coefficients[0], fit.coefficients[1]);
        let weight: f64 = patterns.iter().map(|pattern| pattern.weight).sum();
        (score, fit.loss / weight.max(f64::MIN_POSITIVE))
    }

    /// A threshold that takes points away is turned round to add them, which is easier on paper,
    /// unless it would then have to mention unknown values.
    fn adding(&self, line: Line) -> Line {
        let Condition {
            column, or_unknown, ..
        } = line.condition;
        let check = match line.condition.check {
            Check::AtMost(bound) => Check::Above(bound),
            Check::Above(bound) => Check::AtMost(bound),
            Check::Is(_) | Check::OneOf(_) => return line,
        };
        if line.points > 0 || (self.has_unknowns(column) && !or_unknown) {
            return line;
        }
        Line {
            condition: Condition::new(column, check),
            points: -line.points,
        }
    }

    fn has_unknowns(&self, column: usize) -> bool {
        let values: &Column = self.binned.table().column(column);
        self.entries
            .iter()
            .any(|entry| !values.is_known(entry.row as usize))
    }

    /// Adds up the rows that have the same key.
    fn patterns(&self, keys: impl Iterator<Item = u64>) -> Vec<Pattern> {
        let pattern = |(key, &[weight, events]): (u64, &[f64; 2])| Pattern {
            key,
            weight,
            events,
        };
        let mut patterns: Vec<Pattern> = keys.zip(&self.weights).map(pattern).collect();
        patterns.sort_by_key(|pattern| pattern.key);
        patterns.dedup_by(|next, first| {
            if next.key == first.key {
                first.weight += next.weight;
                first.events += next.events;
            }
            next.key == first.key
        });
        patterns
    }

    /// For each row, a bit for each chosen line that holds.
    fn bits(&self, chosen: &[usize]) -> Vec<u64> {
        let mut bits = vec![0; self.entries.len()];
        for (bit, &line) in chosen.iter().enumerate() {
            let rows = bits.iter_mut().zip(&self.tried[line].1);
            rows.for_each(|(bits, &holds)| *bits |= u64::from(holds) << bit);
        }
        bits
    }

    fn fit(&self, chosen: &[usize], mut start: Vec<f64>) -> Fit {
        let terms: Terms = |bits, terms| terms_in(bits).for_each(|term| terms.push((term, 1.0)));
        start.resize(chosen.len() + 1, 0.0);
        let patterns = self.patterns(self.bits(chosen).into_iter());
        logistic::fit(&patterns, terms, start, self.params.penalty)
    }

    /// The line with the highest score statistic, if it is worth its cost.
    fn best_addition(&mut self, chosen: &[usize], fit: &Fit) -> Option<usize> {
        let criterion = ScoreTest::new(fit, &self.bits(chosen), &self.weights, &self.params);
        let grower = Grower {
            binned: &self.binned,
            criterion: &criterion,
            columns: &Vec::from_iter(0..self.binned.columns.len()),
            max_leaves: 2,
            max_depth: 1,
        };
        let (cut, _) = grower.grow(&mut self.entries.clone()).swap_remove(0).fork?;
        let split = self.binned.edges[cut.column].split(cut.column, &cut.first);
        let (condition, table) = (self.plainer_side(&split), self.binned.table());
        let holds = self
            .entries
            .iter()
            .map(|entry| condition.holds(table, entry.row as usize));
        let holds = holds.collect();
        self.tried.push((condition, holds));
        Some(self.tried.len() - 1)
    }

    /// The side of a split that is quicker to read: "is unknown", or else the one without unknowns.
    fn plainer_side(&self, split: &Split) -> Condition {
        let schema = self.binned.table().schema();
        let [first, second] = [0, 1].map(|branch| split.condition(branch, schema));
        match split.test {
            _ if second.is_unknown_test() => second,
            Test::AtMost(_) if first.or_unknown => second,
            _ => first,
        }
    }
}

/// The intercept, and the term of each line whose bit is set.
fn terms_in(bits: u64) -> impl Iterator<Item = usize> {
    let mut terms = bits << 1 | 1;
    std::iter::from_fn(move || {
        let term = (terms != 0).then(|| terms.trailing_zeros() as usize)?;
        terms &= terms - 1;
        Some(term)
    })
}

/// The whitened form of each term's unit vector.
fn whitened_terms(fit: &Fit) -> Vec<Vec<f64>> {
    let (factor, terms) = (Cholesky::of(&fit.curvature), 0..fit.coefficients.len());
    let unit = |term| {
        terms
            .clone()
            .map(|other| f64::from(other == term))
            .collect::<Vec<_>>()
    };
    terms
        .clone()
        .map(|term| factor.whiten(&unit(term)))
        .collect()
}

/// The line whose loss would raise the log loss least, by Wald's statistic, and by how much.
fn weakest_line(fit: &Fit) -> (usize, f64) {
    let rise = |(coefficient, whitened): (&f64, Vec<f64>)| {
        0.5 * coefficient * coefficient / whitened.iter().map(|x| x * x).sum::<f64>()
    };
    let rises = fit
        .coefficients
        .iter()
        .zip(whitened_terms(fit))
        .skip(1)
        .map(rise);
    rises
        .enumerate()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or((0, 0.0))
}

/// Rao's score test for one more line: about how far the loss would fall once every coefficient
/// was refitted. A row's statistics end with its whitened terms times its curvature, so the squared
/// length of their sum is the part of a line's curvature that the present lines already explain.
struct ScoreTest {
    statistics: Vec<Lanes>,
    width: usize,
    penalty: f32,
    line_cost: f32,
}

impl ScoreTest {
    fn new(fit: &Fit, bits: &[u64], weights: &[[f64; 2]], params: &Params) -> Self {
        let (whitened, width) = (whitened_terms(fit), 1 + fit.coefficients.len().div_ceil(4));
        let single = |term: Vec<f64>| {
            let padded = term
                .into_iter()
                .map(|x| x as f32)
                .chain(std::iter::repeat(0.0));
            padded.take(4 * (width - 1)).collect::<Vec<f32>>()
        };
        let whitened: Vec<Vec<f32>> = whitened.into_iter().map(single).collect();
        let mut statistics = vec![[0.0; 4]; width * bits.len()];
        for ((row, &bits), [weight, events]) in statistics.chunks_mut(width).zip(bits).zip(weights)
        {
            let risk = sigmoid(terms_in(bits).map(|term| fit.coefficients[term]).sum());
            let curvature = weight * risk * (1.0 - risk);
            row[0] = [1.0, *weight, events - weight * risk, curvature].map(|x| x as f32);
            for term in terms_in(bits) {
                let sums = row[1..].as_flattened_mut().iter_mut().zip(&whitened[term]);
                sums.for_each(|(sum, value)| *sum += curvature as f32 * value);
            }
        }
        Self {
            statistics,
            width,
            penalty: params.penalty as f32,
            line_cost: params.line_cost as f32,
        }
    }
}

impl Criterion for ScoreTest {
    type Sums = Vec<Lanes>;

    fn zero(&self) -> Vec<Lanes> {
        vec![[0.0; 4]; self.width]
    }

    fn statistics(&self) -> &[Lanes] {
        &self.statistics
    }

    fn score_to_beat(&self, _: &[Lanes]) -> Option<f32> {
        Some(self.line_cost)
    }

    fn score(&self, first: &[Lanes], all: &[Lanes]) -> Option<f32> {
        let explained: f32 = first[1..].as_flattened().iter().map(|x| x * x).sum();
        let new = first[0][CURVATURE] - explained;
        let share = first[0][WEIGHT] / all[0][WEIGHT];
        // Less than the penalty is new only where the present lines already say the same.
        let is_new = new > self.penalty + 1e-3 * first[0][CURVATURE];
        (is_new && share.min(1.0 - share) >= LEAST_SHARE)
            .then(|| 0.5 * first[0][RESIDUAL].powi(2) / (new + self.penalty))
    }

    fn rank(&self, category: &[Lanes], _: usize) -> f32 {
        category[0][RESIDUAL] / (category[0][CURVATURE] + self.penalty)
    }
}
