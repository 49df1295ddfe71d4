use askama::Template;

use super::class_colour;

const LEFT: f64 = 46.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 232.0;

/// Shares from 0 to 1 against a count.
#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    /// What is counted.
    pub across: String,
    /// What the shares measure.
    pub up: String,
    /// The lines.
    pub series: Vec<Series>,
    /// Levels to compare with, drawn as dashed lines.
    pub levels: Vec<(String, f64)>,
}

/// One line of a [`Chart`].
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// From left to right.
    pub points: Vec<Point>,
}

/// One point of a [`Series`].
#[derive(Clone, Copy)]
pub struct Point {
    /// Its place across.
    pub count: usize,
    /// Its height, from 0 to 1.
    pub share: f64,
    /// Half the height of the point's whisker.
    pub spread: f64,
}

/// An axis from `low` to `high` in round steps.
struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    fn covering(low: f64, high: f64) -> Self {
        let rough = ((high - low) / 5.0).max(1.0);
        let magnitude = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|factor| factor * magnitude)
            .into_iter()
            .find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * magnitude);
        let high = (high / step).ceil().max(1.0) * step;
        Self {
            low: ((low / step).floor() * step).min(high - step),
            high,
            step,
        }
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let along = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        ((from + along * (to - from)) * 10.0).round() / 10.0
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=10)
            .map(|tick| self.low + f64::from(tick) * self.step)
            .filter(|&tick| tick <= self.high)
    }
}

impl Chart {
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    fn counts(&self) -> Axis {
        Axis::covering(
            0.0,
            self.points().map(|point| point.count).max().unwrap_or(1) as f64,
        )
    }

    fn percentages(&self) -> Axis {
        let ends = self
            .points()
            .flat_map(|point| [point.share - point.spread, point.share + point.spread]);
        let shares = ends.chain(self.levels.iter().map(|level| level.1));
        let (low, high) = shares.fold((1.0_f64, 0.0_f64), |(low, high), share| {
            (low.min(share), high.max(share))
        });
        Axis::covering(
            (100.0 * low - 1.0).max(0.0),
            (100.0 * high + 1.0).min(100.0),
        )
    }

    fn x(&self, point: &Point) -> f64 {
        self.counts().place(point.count as f64, LEFT, RIGHT)
    }

    fn y(&self, share: impl std::borrow::Borrow<f64>) -> f64 {
        self.percentages()
            .place(100.0 * share.borrow(), BOTTOM, TOP)
    }

    fn x_ticks(&self) -> Vec<(f64, f64)> {
        let axis = self.counts();
        axis.ticks()
            .map(|tick| (axis.place(tick, LEFT, RIGHT), tick))
            .collect()
    }

    fn y_ticks(&self) -> Vec<(f64, f64)> {
        self.percentages()
            .ticks()
            .map(|tick| (self.y(tick / 100.0), tick))
            .collect()
    }

    fn series_colour(&self, index: &usize) -> String {
        class_colour(*index)
    }

    fn level_colour(&self, index: &usize) -> String {
        class_colour(self.series.len() + index)
    }
}
