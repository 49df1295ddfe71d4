//! An experiment's results, in one shape for the terminal, JSON and the report.

use report::blocks::{Cell, Chart, Grid, Point, Series};
use report::{Block, Page, Section};
use serde::Serialize;

/// An experiment's results.
#[derive(Debug, Serialize)]
pub struct Study {
    /// What was compared.
    pub title: String,
    /// The results in plain words.
    pub findings: Vec<String>,
    /// What each column of figures is about.
    pub settings: Vec<String>,
    /// What a learning curve spends.
    pub spent_unit: &'static str,
    /// Its tables.
    pub parts: Vec<Part>,
}

/// One table of results.
#[derive(Debug, Serialize)]
pub struct Part {
    /// What it is about.
    pub heading: String,
    /// How to read its figures.
    pub note: String,
    /// What each column is about, where that differs from the study's settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<Vec<String>>,
    /// Its rows.
    pub measures: Vec<Measure>,
}

/// One row of results.
#[derive(Debug, Serialize)]
pub struct Measure {
    /// What was measured.
    pub name: String,
    /// For a point on a learning curve, the queries or examples allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spent: Option<usize>,
    /// Whether charts draw it as a level to compare with.
    #[serde(skip)]
    pub is_level: bool,
    /// One for each setting.
    pub figures: Vec<Option<Figure>>,
}

/// A percentage or a count.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Figure {
    /// The mean over the runs.
    pub mean: f64,
    /// What follows the ±; the part's note says what it is.
    pub spread: f64,
    /// What the paper gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<f64>,
}

/// One run's value for one measure.
pub(crate) struct Reading {
    pub name: &'static str,
    pub spent: Option<usize>,
    pub is_level: bool,
    pub value: f64,
    pub published: Option<f64>,
}

impl Reading {
    pub fn new(name: &'static str, value: f64) -> Self {
        Self {
            name,
            spent: None,
            is_level: false,
            value,
            published: None,
        }
    }

    pub fn after(self, spent: usize) -> Self {
        Self {
            spent: Some(spent),
            ..self
        }
    }

    pub fn level(self) -> Self {
        Self {
            is_level: true,
            ..self
        }
    }

    pub fn published(self, published: Option<f64>) -> Self {
        Self { published, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Spread {
    StandardDeviation,
    /// Half the 95% interval of the mean.
    Interval,
}

impl Spread {
    fn of(self, values: &[f64], mean: f64) -> f64 {
        let freedom = values.len().saturating_sub(1).max(1) as f64;
        let deviation = (values
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
            / freedom)
            .sqrt();
        match self {
            Self::StandardDeviation => deviation,
            Self::Interval => students_t(freedom) * deviation / (values.len() as f64).sqrt(),
        }
    }
}

/// The 97.5% point of Student's t, by its series in `1 / freedom`; within 1% from 3 on.
fn students_t(freedom: f64) -> f64 {
    match freedom as usize {
        1 => 12.706,
        2 => 4.303,
        _ => 1.96 + 2.372 / freedom + 2.823 / freedom.powi(2) + 2.556 / freedom.powi(3),
    }
}

impl Part {
    /// From each setting's runs, and each run's readings.
    pub(crate) fn new(
        heading: &str,
        note: String,
        spread: Spread,
        settings: &[Vec<Vec<Reading>>],
    ) -> Self {
        let mut measures: Vec<Measure> = Vec::new();
        for reading in settings.iter().flatten().flatten() {
            if measures
                .iter()
                .any(|measure| measure.name == reading.name && measure.spent == reading.spent)
            {
                continue;
            }
            let figure = |runs: &Vec<Vec<Reading>>| {
                let alike: Vec<&Reading> = runs
                    .iter()
                    .flatten()
                    .filter(|other| (other.name, other.spent) == (reading.name, reading.spent))
                    .collect();
                let values: Vec<f64> = alike.iter().map(|reading| reading.value).collect();
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                Some(Figure {
                    published: alike.first()?.published,
                    mean,
                    spread: spread.of(&values, mean),
                })
            };
            measures.push(Measure {
                name: reading.name.to_owned(),
                spent: reading.spent,
                is_level: reading.is_level,
                figures: settings.iter().map(figure).collect(),
            });
        }
        Self {
            heading: heading.to_owned(),
            note,
            settings: None,
            measures,
        }
    }

    /// The mean of a measure in one setting; of a curve, at its last point.
    pub(crate) fn mean(&self, name: &str, setting: usize) -> f64 {
        let figure = self
            .measures
            .iter()
            .rev()
            .filter(|measure| measure.name == name)
            .find_map(|measure| measure.figures[setting]);
        figure.map_or(f64::NAN, |figure| figure.mean)
    }
}

impl Study {
    /// A part as text cells: each measure, and under it the published figures where there are any.
    pub fn rows(&self, part: &Part) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        for measure in &part.measures {
            let row = |name: String, cell: fn(Figure) -> Option<String>| -> Vec<String> {
                std::iter::once(name)
                    .chain(
                        measure
                            .figures
                            .iter()
                            .map(|figure| figure.and_then(cell).unwrap_or_default()),
                    )
                    .collect()
            };
            let name = measure.spent.map_or(measure.name.clone(), |spent| {
                format!("{}, {spent} {}", measure.name, self.spent_unit)
            });
            rows.push(row(name, |figure| {
                Some(format!("{:.1} ±{:.1}", figure.mean, figure.spread))
            }));
            if measure
                .figures
                .iter()
                .flatten()
                .any(|figure| figure.published.is_some())
            {
                rows.push(row("  published".to_owned(), |figure| {
                    Some(figure.published?.to_string())
                }));
            }
        }
        rows
    }

    /// The headings of a part's columns.
    pub fn header(&self, part: &Part) -> Vec<String> {
        let settings = part.settings.as_ref().unwrap_or(&self.settings);
        [&[String::new()], settings.as_slice()].concat()
    }

    /// The study as a report.
    pub fn page(&self) -> Page {
        let section = |part: &Part| {
            let cells = |row: Vec<String>| {
                let is_published = row[0].starts_with(' ');
                let cell = |(column, text): (usize, String)| match (column, is_published) {
                    (0, false) => Cell::words(text),
                    (0, true) => Cell::words("").with_detail(text),
                    (_, false) => Cell::figure(text),
                    (_, true) => Cell::figure("").with_detail(text),
                };
                row.into_iter().enumerate().map(cell).collect()
            };
            let grid = Grid::new(self.header(part), self.rows(part).into_iter().map(cells));
            Section::new(&part.heading, [Block::text(&part.note), Block::Grid(grid)])
        };
        let mut measures = self.parts.iter().flat_map(|part| &part.measures);
        let has_curves = measures.any(|measure| measure.spent.is_some());
        let curves = (0..self.settings.len())
            .filter(|_| has_curves)
            .flat_map(|setting| {
                [
                    Block::Subheading(self.settings[setting].clone()),
                    Block::Chart(self.chart(setting)),
                ]
            });
        let curves = Section::new(format!("Accuracy against {}", self.spent_unit), curves);
        Page {
            title: self.title.clone(),
            answer: self.findings.clone(),
            sections: self
                .parts
                .iter()
                .map(section)
                .chain(has_curves.then_some(curves))
                .collect(),
        }
    }

    fn chart(&self, setting: usize) -> Chart {
        let mut chart = Chart {
            across: self.spent_unit.to_owned(),
            up: "Accuracy".to_owned(),
            series: Vec::new(),
            levels: Vec::new(),
        };
        for measure in self.parts.iter().flat_map(|part| &part.measures) {
            let Some(figure) = measure.figures[setting] else {
                continue;
            };
            if measure.is_level {
                chart
                    .levels
                    .push((measure.name.clone(), figure.mean / 100.0));
            }
            let Some(count) = measure.spent else { continue };
            let point = Point {
                count,
                share: figure.mean / 100.0,
                spread: figure.spread / 100.0,
            };
            match chart
                .series
                .iter_mut()
                .find(|series| series.name == measure.name)
            {
                Some(series) => series.points.push(point),
                None => chart.series.push(Series {
                    name: measure.name.clone(),
                    points: vec![point],
                }),
            }
        }
        chart
    }
}

/// A model's accuracy on `test`, in percent. No answer and several answers are both wrong.
pub(crate) fn accuracy(model: &model::Model, test: &table::Dataset) -> f64 {
    100.0 * table::score::Evaluation::new(test.labels(), &model.predict(test.table())).accuracy()
}

/// Makes `runs` runs of each of `settings` settings in parallel, and tells `progress` how many are done.
pub(crate) fn run_all<T: Send>(
    settings: usize,
    runs: usize,
    progress: &(dyn Fn() + Sync),
    run: impl Fn(usize, usize) -> Result<T, crate::LabError> + Sync,
) -> Result<Vec<Vec<T>>, crate::LabError> {
    use rayon::prelude::*;
    let of_setting = |setting| {
        (0..runs)
            .into_par_iter()
            .map(|index| run(setting, index).inspect(|_| progress()))
            .collect()
    };
    (0..settings).into_par_iter().map(of_setting).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_matches_a_t_table() {
        assert!((students_t(4.0) - 2.776).abs() < 0.01);
        assert!((students_t(19.0) - 2.093).abs() < 0.001);
        assert!((Spread::Interval.of(&[1.0, 2.0, 3.0], 2.0) - 2.484).abs() < 0.001);
    }
}
