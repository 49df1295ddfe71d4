//! A page, and its two renderings.

use askama::Template;
use model::wording::printable;

use crate::{Block, Record};

/// Everything that there is to say about one job.
pub struct Page {
    /// What the job was.
    pub title: String,
    /// The answer in plain words, which comes first.
    pub answer: Vec<String>,
    /// The evidence and the details.
    pub sections: Vec<Section>,
}

/// Some blocks under one heading.
pub struct Section {
    heading: String,
    blocks: Vec<Block>,
    in_terminal: bool,
}

impl Section {
    /// A section of the HTML only.
    pub fn new(heading: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self {
            heading: heading.into(),
            blocks: blocks.into_iter().collect(),
            in_terminal: false,
        }
    }

    /// Makes it a part of [`Page::text`] too.
    #[must_use]
    pub fn in_terminal(self) -> Self {
        Self {
            in_terminal: true,
            ..self
        }
    }

    /// Its sentences and tables, without its heading, notes or drawings.
    pub fn text(&self) -> String {
        let text = |block: &Block| match block {
            Block::Text(text) => Some(printable(text)),
            Block::Grid(grid) => Some(grid.sheet().to_string().trim_end().to_owned()),
            _ => None,
        };
        Vec::from_iter(self.blocks.iter().filter_map(text)).join("\n")
    }
}

/// A template failed.
#[derive(Debug, thiserror::Error)]
#[error("cannot write the report: {0}")]
pub struct RenderError(#[from] askama::Error);

#[derive(Template)]
#[template(path = "page.html")]
struct Html<'a> {
    page: &'a Page,
}

impl Page {
    /// Ends the page with the record of its run.
    #[must_use]
    pub fn with_record(mut self, record: Record) -> Self {
        self.sections.push(record.section());
        self
    }

    /// The whole page, as one file.
    pub fn html(&self) -> Result<String, RenderError> {
        Ok(Html { page: self }.render()?)
    }

    /// The answer, and the sections that are marked for a terminal.
    pub fn text(&self) -> String {
        let answer = Vec::from_iter(self.answer.iter().map(|line| printable(line))).join("\n");
        let sections = self.sections.iter().filter(|section| section.in_terminal);
        let parts = [answer].into_iter().chain(sections.map(Section::text));
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
    }
}
