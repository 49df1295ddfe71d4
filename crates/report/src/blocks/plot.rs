use askama::Template;

const LEFT: f64 = 52.0;
const BOTTOM: f64 = 250.0;
const SIDE: f64 = 240.0;

/// One share against another, in a square with its diagonal.
#[derive(Template)]
#[template(path = "plot.html")]
pub struct Plot {
    pub(crate) title: String,
    pub(crate) across: String,
    pub(crate) up: String,
    /// The share at the far end of both axes.
    pub(crate) reach: f64,
    pub(crate) line: Vec<(f64, f64)>,
    pub(crate) marks: Vec<Mark>,
}

/// A dot, and the interval of its height.
pub(crate) struct Mark {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
}

impl Plot {
    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let along = |share: f64| ((share / self.reach).clamp(0.0, 1.0) * SIDE).round();
        (LEFT + along(x), BOTTOM - along(y))
    }

    fn corners(&self) -> Vec<(f64, f64)> {
        let mut corners: Vec<_> = self.line.iter().map(|&point| self.place(point)).collect();
        corners.dedup();
        corners
    }

    /// Each mark's place, and the heights of its interval's ends.
    fn dots(&self) -> Vec<(f64, f64, f64, f64)> {
        let dot = |mark: &Mark| {
            let (low, high) = mark.interval.unwrap_or((mark.y, mark.y));
            let [(x, y), (_, low), (_, high)] =
                [mark.y, low, high].map(|y| self.place((mark.x, y)));
            (x, y, low, high)
        };
        self.marks.iter().map(dot).collect()
    }

    /// Each tick's place on both axes, and its percentage.
    fn ticks(&self) -> Vec<(f64, f64, f64)> {
        let tick = |step: u8| {
            let share = self.reach * f64::from(step) / 5.0;
            let (x, y) = self.place((share, share));
            (x, y, (100.0 * share).round())
        };
        (0..=5).map(tick).collect()
    }
}
