//! Sen & Kar's teaching loop, their Figure 2.

mod knowledge;

use learners::ib2::Metric;
use rand::RngExt;
use table::{Column, Dataset, Table};

use crate::lesson::{Lesson, mistakes};
use crate::{PaperOptions, Stop, TeachError};

/// A numeric column's lowest and highest value.
type Range = Option<(f64, f64)>;

pub fn teach(lesson: &mut Lesson, options: &PaperOptions) -> Result<Stop, TeachError> {
    let (points, ranges) = knowledge::points(lesson, options)?;
    let mut stored = StoredPoints::new(points, Metric::new(ranges.clone()));
    let mut training = stored.take_closest(options.first_training);
    let mut test = stored.take_closest(options.first_test);
    loop {
        let answers = lesson.round(&training, &test)?;
        let wrong = test.take(&mistakes(&answers, &test).collect::<Vec<_>>());
        if wrong.rows() < options.threshold {
            return Ok(Stop::MistakeThreshold);
        }
        if lesson.room() == 0 {
            return Ok(Stop::ExampleLimit);
        }
        if test.rows() == 0 {
            return Ok(Stop::NoNewExamples);
        }
        let around = points_around(wrong.table(), &ranges, lesson, options)?;
        let mut next_test = lesson.label(around)?;
        next_test.append(&stored.take_nearest_to(&wrong));
        // The trainee keeps its earlier examples, so the last test set is all that is new.
        training = std::mem::replace(&mut test, next_test);
    }
}

/// Random points in a square around each mistake, kept within the columns' ranges. Categories
/// have no square: each is redrawn with a chance equal to the side. Unknown values stay unknown.
fn points_around(
    wrong: &Table,
    ranges: &[Range],
    lesson: &mut Lesson,
    options: &PaperOptions,
) -> Result<Table, TeachError> {
    let repeated =
        (0..wrong.rows()).flat_map(|row| std::iter::repeat_n(row, options.points_per_mistake));
    let centres = wrong.take(
        &repeated
            .take(lesson.teacher.allowance())
            .collect::<Vec<_>>(),
    );
    let mut columns: Vec<Column> = centres.columns().cloned().collect();
    for ((column, field), range) in columns.iter_mut().zip(wrong.schema().fields()).zip(ranges) {
        match (column, *range, field.categories()) {
            (Column::Numbers(numbers), Some((low, high)), _) => {
                for number in numbers {
                    let shift = options.side * (lesson.random.random::<f64>() - 0.5);
                    *number = (*number + shift * high - shift * low).clamp(low, high);
                }
            }
            (Column::Codes(codes), _, Some(categories)) => {
                for code in codes.iter_mut().filter(|code| **code != table::UNKNOWN) {
                    if lesson.random.random::<f64>() < options.side {
                        *code = lesson.random.random_range(0..categories.len() as u32);
                    }
                }
            }
            _ => {}
        }
    }
    Ok(Table::new(
        centres.schema().clone(),
        columns,
        centres.rows(),
    )?)
}

/// The trainer's points, and which of them no set has used yet.
struct StoredPoints {
    points: Dataset,
    metric: Metric,
    /// By class, the unused points, nearest to another class first.
    unused: Vec<Vec<usize>>,
}

impl StoredPoints {
    fn new(points: Dataset, metric: Metric) -> Self {
        let mut unused = vec![Vec::new(); points.classes().len()];
        for (point, _) in knowledge::by_distance_to_another_class(&points, &metric) {
            unused[points.codes()[point] as usize].push(point);
        }
        Self {
            points,
            metric,
            unused,
        }
    }

    /// A share of all the points, taken from the classes' lists in turn. When a list runs out,
    /// the others make up the number.
    fn take_closest(&mut self, share: f64) -> Dataset {
        let wanted = (share * self.points.rows() as f64).round() as usize;
        let classes = self
            .unused
            .iter()
            .filter(|points| !points.is_empty())
            .count()
            .max(1);
        let mut ranked: Vec<(usize, usize)> = self
            .unused
            .iter()
            .flat_map(|points| points.iter().copied().enumerate())
            .collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        // Rounding to whole turns keeps the classes equal.
        let taken: Vec<usize> = ranked
            .iter()
            .take((wanted / classes).max(1) * classes)
            .map(|&(_, point)| point)
            .collect();
        let mut is_taken = vec![false; self.points.rows()];
        taken.iter().for_each(|&point| is_taken[point] = true);
        self.unused
            .iter_mut()
            .for_each(|points| points.retain(|&point| !is_taken[point]));
        self.points.take(&taken)
    }

    /// For each mistake, the nearest unused point of its class; the one listed first wins a tie.
    fn take_nearest_to(&mut self, wrong: &Dataset) -> Dataset {
        let mut taken = Vec::new();
        for (row, &class) in wrong.codes().iter().enumerate() {
            let Some(unused) = self.unused.get_mut(class as usize) else {
                continue;
            };
            let distances = unused.iter().map(|&point| {
                self.metric
                    .distance(wrong.table(), row, self.points.table(), point)
            });
            if let Some((place, _)) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
                taken.push(unused.remove(place));
            }
        }
        self.points.take(&taken)
    }
}
