//! The closing exam, and the picture of both parties' answers that it gives.

use table::holdout::HeldOut;
use table::{Column, Labels, Table, argmax};

/// Cells along each side of a map.
pub const MAP_SIDE: usize = 80;
/// Fewer unused rows than this are too few to measure on, unless the exam is that short.
const LEAST_FRESH: usize = 100;

/// The questions of the closing exam.
pub enum Questions {
    /// Rows that were no example and guided no choice.
    Fresh(HeldOut<Table>),
    /// The columns allow so few rows that the lesson has used nearly all.
    Reused(Table),
}

impl Questions {
    pub fn among(candidates: Table, used: &[Table]) -> Self {
        match HeldOut::apart_from(&candidates, &Vec::from_iter(used)) {
            Some(fresh) if fresh.rows() >= LEAST_FRESH.min(candidates.rows() / 2) => {
                Self::Fresh(fresh)
            }
            _ => Self::Reused(candidates),
        }
    }

    pub fn table(&self) -> &Table {
        match self {
            Self::Fresh(rows) => rows,
            Self::Reused(rows) => rows,
        }
    }
}

pub struct Exam {
    pub questions: Questions,
    pub teacher: Labels,
    pub trainee: Labels,
}

/// For each cell of a grid, the answers to the nearest question. The cells run row by row from the
/// lowest values of both columns.
pub struct RegionMap {
    /// The lowest and highest value across, and up.
    pub ranges: [(f64, f64); 2],
    /// The teacher's answers.
    pub teacher: Labels,
    /// The trainee's answers.
    pub trainee: Labels,
}

impl Exam {
    pub fn map(&self) -> Option<RegionMap> {
        let table = self.questions.table();
        let [Some(across), Some(up)] = learners::ib2::ranges(table)[..] else {
            return None;
        };
        let (Column::Numbers(xs), Column::Numbers(ys)) = (table.column(0), table.column(1)) else {
            return None;
        };
        let in_cells =
            |value: f64, (low, high): (f64, f64)| (value - low) / (high - low) * MAP_SIDE as f64;
        let points = xs
            .iter()
            .zip(ys)
            .map(|(&x, &y)| (in_cells(x, across), in_cells(y, up)));
        let points: Vec<(f64, f64)> = points.collect();
        let nearest = |cell: usize| {
            let centre = [cell % MAP_SIDE, cell / MAP_SIDE].map(|at| at as f64 + 0.5);
            // An unknown value gives NaN, which `min` turns into the furthest distance.
            let apart = |&(x, y): &(f64, f64)| {
                ((x - centre[0]).powi(2) + (y - centre[1]).powi(2)).min(f64::MAX)
            };
            argmax(points.iter().map(|point| -apart(point))) as usize
        };
        let nearest: Vec<usize> = (0..MAP_SIDE * MAP_SIDE).map(nearest).collect();
        Some(RegionMap {
            ranges: [across, up],
            teacher: self.teacher.take(&nearest),
            trainee: self.trainee.take(&nearest),
        })
    }
}
