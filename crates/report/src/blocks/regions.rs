use askama::Template;
use table::{Column, Dataset, Labels};
use trainer::{MAP_SIDE, RegionMap};

use super::class_colour;

/// The teacher's and the trainee's classes over a plane, with the examples that were sent.
#[derive(Template)]
#[template(path = "regions.html")]
pub struct Regions {
    panels: Vec<Panel>,
    legend: Vec<(String, String)>,
    axes: String,
}

struct Panel {
    title: &'static str,
    /// Runs of cells of one class: x, y, length and colour.
    runs: Vec<(usize, usize, usize, String)>,
    dots: Vec<(f64, f64, String)>,
}

impl Regions {
    pub(crate) fn new(map: &RegionMap, examples: &Dataset) -> Self {
        let classes = examples.classes();
        let runs = |labels: &Labels| {
            let mut runs = Vec::new();
            for (line, cells) in labels.align(classes).chunks(MAP_SIDE).enumerate() {
                let mut x = 0;
                for run in cells.chunk_by(|a, b| a == b) {
                    if run[0] != table::UNKNOWN {
                        runs.push((
                            x,
                            MAP_SIDE - 1 - line,
                            run.len(),
                            class_colour(run[0] as usize),
                        ));
                    }
                    x += run.len();
                }
            }
            runs
        };
        let along = |column: usize, row: usize| match examples.table().column(column) {
            Column::Numbers(numbers) => {
                let (low, high) = map.ranges[column];
                ((numbers[row] - low) / (high - low) * MAP_SIDE as f64 * 100.0).round() / 100.0
            }
            Column::Codes(_) => f64::NAN,
        };
        let dot = |row| {
            (
                along(0, row),
                MAP_SIDE as f64 - along(1, row),
                class_colour(examples.codes()[row] as usize),
            )
        };
        let dots = (0..examples.rows())
            .map(dot)
            .filter(|(x, y, _)| x.is_finite() && y.is_finite())
            .collect();
        let axis = |column: usize| {
            let (low, high) = map.ranges[column];
            format!(
                "{}, from {low:.2} to {high:.2}",
                examples.table().schema().names()[column]
            )
        };
        Self {
            panels: vec![
                Panel {
                    title: "The teacher",
                    runs: runs(&map.teacher),
                    dots: Vec::new(),
                },
                Panel {
                    title: "The examples chosen",
                    runs: runs(&map.teacher),
                    dots,
                },
                Panel {
                    title: "The trainee",
                    runs: runs(&map.trainee),
                    dots: Vec::new(),
                },
            ],
            legend: classes
                .iter()
                .enumerate()
                .map(|(class, name)| (name.clone(), class_colour(class)))
                .collect(),
            axes: format!("Across: {}. Up: {}.", axis(0), axis(1)),
        }
    }
}
