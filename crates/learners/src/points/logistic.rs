//! Ridge logistic regression on a few terms, by Newton's method.

/// The intercept is only just held, so that it stays finite when one class has no weight.
const INTERCEPT_PENALTY: f64 = 1e-3;
const MOST_STEPS: usize = 30;
/// A step that promises less than this share of the loss is not taken.
const SETTLED: f64 = 1e-5;

pub(super) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Rows that have the same terms.
pub(super) struct Pattern {
    /// What the terms are read from.
    pub key: u64,
    /// The weight of the rows, and the part of it that is on the class at risk.
    pub weight: f64,
    pub events: f64,
}

/// Fills a list with the position and value of each of a key's terms that is not zero, ascending.
/// Term 0 is the constant 1.
pub(super) type Terms = fn(u64, &mut Vec<(usize, f64)>);

/// A regression at its optimum.
#[derive(Clone, Default)]
pub(super) struct Fit {
    pub coefficients: Vec<f64>,
    pub loss: f64,
    /// The loss's second derivatives there.
    pub curvature: Vec<Vec<f64>>,
}

/// Descends from `start`, halving any step that overshoots.
pub(super) fn fit(patterns: &[Pattern], terms: Terms, start: Vec<f64>, penalty: f64) -> Fit {
    let (mut at, mut slope) = evaluate(patterns, terms, start, penalty);
    for _ in 0..MOST_STEPS {
        let step = Cholesky::of(&at.curvature).solve(&slope);
        let promised: f64 = step.iter().zip(&slope).map(|(a, b)| a * b).sum();
        if promised <= SETTLED * at.loss {
            break;
        }
        let moved = |halvings: i32| {
            let pairs = at.coefficients.iter().zip(&step);
            let moved = pairs.map(|(from, step)| from - step * 0.5_f64.powi(halvings));
            evaluate(patterns, terms, moved.collect(), penalty)
        };
        match (0..20).map(moved).find(|(next, _)| next.loss < at.loss) {
            Some(next) => (at, slope) = next,
            None => break,
        }
    }
    at
}

/// The loss and its curvature at a point, and its slope.
fn evaluate(
    patterns: &[Pattern],
    terms: Terms,
    coefficients: Vec<f64>,
    penalty: f64,
) -> (Fit, Vec<f64>) {
    let count = coefficients.len();
    let (mut loss, mut slope) = (0.0, vec![0.0; count]);
    let mut curvature = vec![vec![0.0; count]; count];
    for (term, coefficient) in coefficients.iter().enumerate() {
        let penalty = if term == 0 {
            INTERCEPT_PENALTY * penalty
        } else {
            penalty
        };
        loss += 0.5 * penalty * coefficient * coefficient;
        (slope[term], curvature[term][term]) = (penalty * coefficient, penalty);
    }
    let mut present = Vec::new();
    for &Pattern {
        key,
        weight,
        events,
    } in patterns
    {
        present.clear();
        terms(key, &mut present);
        let log_odds: f64 = present
            .iter()
            .map(|&(term, value)| coefficients[term] * value)
            .sum();
        let odds = (-log_odds.abs()).exp();
        let risk = if log_odds > 0.0 { 1.0 } else { odds } / (1.0 + odds);
        loss += weight * (log_odds.max(0.0) + (1.0 + odds).ln()) - events * log_odds;
        for (at, &(term, value)) in present.iter().enumerate() {
            slope[term] += value * (weight * risk - events);
            let (row, scale) = (
                curvature[term].as_mut_slice(),
                value * weight * risk * (1.0 - risk),
            );
            present[..=at]
                .iter()
                .for_each(|&(other, value)| row[other] += scale * value);
        }
    }
    for (later, earlier) in
        (0..count).flat_map(|later| (0..later).map(move |earlier| (later, earlier)))
    {
        curvature[earlier][later] = curvature[later][earlier];
    }
    (
        Fit {
            coefficients,
            loss,
            curvature,
        },
        slope,
    )
}

/// The lower triangle `L` of a positive definite matrix `L Lᵀ`.
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    pub fn of(matrix: &[Vec<f64>]) -> Self {
        let mut lower = Self(Vec::new());
        for (at, row) in matrix.iter().enumerate() {
            let mut solved = lower.whiten(&row[..at]);
            let left = row[at] - solved.iter().map(|x| x * x).sum::<f64>();
            solved.push(left.max(1e-12).sqrt());
            lower.0.push(solved);
        }
        lower
    }

    /// `L⁻¹ vector`, whose squared length is `vectorᵀ matrix⁻¹ vector`.
    pub fn whiten(&self, vector: &[f64]) -> Vec<f64> {
        let mut solved: Vec<f64> = Vec::with_capacity(vector.len() + 1);
        for (row, value) in self.0.iter().zip(vector) {
            let known: f64 = row.iter().zip(&solved).map(|(a, b)| a * b).sum();
            solved.push((value - known) / row[solved.len()]);
        }
        solved
    }

    /// `matrix⁻¹ vector`.
    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut solved = self.whiten(vector);
        for (at, row) in self.0.iter().enumerate().rev() {
            let value = solved[at] / row[at];
            solved[at] = value;
            solved[..at]
                .iter_mut()
                .zip(row)
                .for_each(|(earlier, factor)| *earlier -= factor * value);
        }
        solved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_term_gets_the_log_of_the_odds_ratio() {
        // Odds of 1 to 4 without the term, and 3 to 2 with it.
        let patterns = [(0, 10.0), (1, 30.0)].map(|(key, events)| Pattern {
            key,
            weight: 50.0,
            events,
        });
        let terms: Terms = |key, terms| terms.extend([(0, 1.0), (1, key as f64)]);
        let found = fit(&patterns, terms, vec![0.0; 2], 1e-6).coefficients;
        assert!((found[0].exp() - 0.25).abs() < 5e-3 && (found[1].exp() - 6.0).abs() < 0.1);
    }
}
