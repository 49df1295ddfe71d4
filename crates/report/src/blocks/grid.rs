use askama::Template;
use model::outline::{Entry, Sheet};

use super::colour::shade;

/// A table. Its first column names the rows.
#[derive(Template)]
#[template(path = "grid.html")]
pub struct Grid {
    header: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

/// One entry of a [`Grid`].
#[derive(Default)]
pub struct Cell {
    text: String,
    detail: String,
    background: Option<String>,
    is_figure: bool,
    is_code: bool,
}

impl Grid {
    /// A table with one heading for each cell of a row.
    pub fn new<S: Into<String>>(
        header: impl IntoIterator<Item = S>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    /// The same table for a terminal.
    pub(crate) fn sheet(&self) -> Sheet {
        let row = |cells: &Vec<Cell>| {
            let mut texts = cells.iter().map(|cell| match cell.detail.as_str() {
                "" => cell.text.clone(),
                detail => format!("{} ({detail})", cell.text),
            });
            (
                texts.next().unwrap_or_default(),
                texts.map(Entry::plain).collect(),
            )
        };
        Sheet {
            header: self.header.clone(),
            rows: self.rows.iter().map(row).collect(),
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
    /// Text, flush left.
    pub fn words(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Text to be copied or compared letter by letter, such as a fingerprint.
    pub fn code(text: impl Into<String>) -> Self {
        Self {
            is_code: true,
            ..Self::words(text)
        }
    }

    /// A number, flush right.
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
