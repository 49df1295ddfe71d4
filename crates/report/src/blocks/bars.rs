use askama::Template;

use crate::percent;

/// Shares from 0 to 1 side by side. The first is the one that the page is about.
#[derive(Template)]
#[template(path = "bars.html")]
pub struct Bars(pub Vec<Bar>);

/// One of some [`Bars`].
pub struct Bar {
    /// What was measured.
    pub name: String,
    /// From 0 to 1.
    pub share: f64,
    /// The share's 95% interval.
    pub interval: (f64, f64),
}

impl Bar {
    fn width(&self) -> String {
        percent(self.share)
    }

    fn whisker(&self) -> String {
        format!(
            "left: {}; width: {}",
            percent(self.interval.0),
            percent(self.interval.1 - self.interval.0)
        )
    }
}
