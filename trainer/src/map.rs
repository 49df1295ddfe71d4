//! Both parties' answers over a plane, for drawing.

use table::{Column, Labels, Table};

use crate::TeachError;
use crate::lesson::Lesson;

/// Cells along each side of a map.
pub const MAP_SIDE: usize = 80;

/// The class at the centre of each cell, row by row from the lowest values of both columns.
pub struct RegionMap {
    pub ranges: [(f64, f64); 2],
    pub teacher: Labels,
    pub trainee: Labels,
}

impl RegionMap {
    /// `None` unless the lesson has exactly two columns, both numeric.
    pub(crate) fn chart(lesson: &mut Lesson) -> Result<Option<Self>, TeachError> {
        let [Some(across), Some(up)] = lesson.supply.ranges[..] else {
            return Ok(None);
        };
        let cells = MAP_SIDE * MAP_SIDE;
        if lesson.teacher_allowance() < cells {
            return Ok(None);
        }
        let axis = |(low, high): (f64, f64), period: usize| {
            let centre = |cell: usize| ((cell / period % MAP_SIDE) as f64 + 0.5) / MAP_SIDE as f64;
            Column::Numbers(
                (0..cells)
                    .map(|cell| low * (1.0 - centre(cell)) + high * centre(cell))
                    .collect(),
            )
        };
        let grid = Table::new(
            lesson.supply.schema.clone(),
            vec![axis(across, 1), axis(up, MAP_SIDE)],
            cells,
        )?;
        Ok(Some(Self {
            ranges: [across, up],
            teacher: lesson.ask_teacher(&grid)?,
            trainee: lesson.ask_pupil(&grid)?,
        }))
    }
}
