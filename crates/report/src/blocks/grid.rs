use askama::Template;

use super::colour::shade;

/// A table. Its first column names the rows.
#[derive(Template)]
#[template(path = "grid.html")]
pub struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Default)]
pub struct Cell {
    text: String,
    detail: String,
    background: Option<String>,
    is_figure: bool,
}

impl Grid {
    pub fn new<S: Into<String>>(
        header: impl IntoIterator<Item = S>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    /// Many columns only fit with their headings on end.
    fn is_dense(&self) -> bool {
        self.header.len() > 9
    }

    fn holds_figures(&self, column: &usize) -> bool {
        self.rows
            .iter()
            .any(|row| row.get(*column).is_some_and(|cell| cell.is_figure))
    }
}

impl Cell {
    pub fn words(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn figure(text: impl ToString) -> Self {
        Self {
            text: text.to_string(),
            is_figure: true,
            ..Self::default()
        }
    }

    /// Adds smaller, fainter text after the cell's own.
    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self {
            detail: detail.into(),
            ..self
        }
    }

    /// Tints the cell by a strength from -1 to 1.
    pub fn shaded(self, strength: f64) -> Self {
        Self {
            background: Some(shade(strength)),
            ..self
        }
    }
}
