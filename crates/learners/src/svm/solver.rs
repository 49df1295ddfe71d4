//! Sequential minimal optimisation with second-order pair selection (Fan, Chen and Lin).

use std::collections::VecDeque;
use std::rc::Rc;

use super::kernel::Points;

const TOLERANCE: f64 = 1e-3;
const CACHE_BYTES: usize = 100 << 20;
/// Stands in for the curvature between identical points.
const FLAT: f64 = 1e-12;

/// The signed weight of each point and the bias, for telling the first `positives` points from
/// the rest.
pub(super) fn solve(points: &Points, positives: usize, cost: f64) -> (Vec<f64>, f64) {
    let count = points.len();
    let sign = |at: usize| if at < positives { 1.0 } else { -1.0 };
    let bounds = |at: usize| {
        if at < positives {
            (0.0, cost)
        } else {
            (-cost, 0.0)
        }
    };
    let mut rows = KernelRows::new(points);
    let mut weights = vec![0.0; count];
    // Each point's sign less its margin so far. It equals the bias at the free support vectors.
    let mut residuals: Vec<f64> = (0..count).map(sign).collect();
    let mut bias = 0.0;
    for _ in 0..100 * count + 10_000 {
        let (mut up, mut highest, mut lowest) = (0, f64::MIN, f64::MAX);
        for (at, (&weight, &residual)) in weights.iter().zip(&residuals).enumerate() {
            if residual > highest && weight < bounds(at).1 {
                (up, highest) = (at, residual);
            }
            if residual < lowest && weight > bounds(at).0 {
                lowest = residual;
            }
        }
        bias = highest.midpoint(lowest);
        if highest - lowest < TOLERANCE {
            break;
        }
        let raised = rows.get(up);
        let curvature = |at: usize| (2.0 - 2.0 * f64::from(raised[at])).max(FLAT);
        let (mut down, mut best) = (up, 0.0);
        for (at, (&weight, &residual)) in weights.iter().zip(&residuals).enumerate() {
            let gap = highest - residual;
            if gap * gap.abs() > best * curvature(at) && weight > bounds(at).0 {
                (down, best) = (at, gap * gap / curvature(at));
            }
        }
        let step = ((highest - residuals[down]) / curvature(down))
            .min(bounds(up).1 - weights[up])
            .min(weights[down] - bounds(down).0);
        weights[up] += step;
        weights[down] -= step;
        let lowered = rows.get(down);
        for ((residual, raised), lowered) in residuals.iter_mut().zip(&*raised).zip(&*lowered) {
            *residual -= step * (f64::from(*raised) - f64::from(*lowered));
        }
    }
    (weights, bias)
}

/// Rows of the kernel matrix, of which the latest are kept.
struct KernelRows<'a> {
    points: &'a Points,
    rows: Vec<Option<Rc<[f32]>>>,
    kept: VecDeque<usize>,
}

impl<'a> KernelRows<'a> {
    fn new(points: &'a Points) -> Self {
        Self {
            points,
            rows: vec![None; points.len()],
            kept: VecDeque::new(),
        }
    }

    fn get(&mut self, at: usize) -> Rc<[f32]> {
        if let Some(row) = &self.rows[at] {
            return row.clone();
        }
        if self.kept.len() * self.points.len() * size_of::<f32>() > CACHE_BYTES
            && let Some(oldest) = self.kept.pop_front()
        {
            self.rows[oldest] = None;
        }
        let mut row = vec![0.0; self.points.len()];
        self.points.similarities(self.points, at, &mut row);
        self.kept.push_back(at);
        self.rows[at].insert(row.into()).clone()
    }
}
