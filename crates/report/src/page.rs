use askama::Template;

use crate::Block;

pub struct Page {
    pub title: String,
    /// The answer in plain words, which comes first.
    pub answer: Vec<String>,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub heading: String,
    pub blocks: Vec<Block>,
}

impl Section {
    pub fn new(heading: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self {
            heading: heading.into(),
            blocks: blocks.into_iter().collect(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write the report: {0}")]
pub struct RenderError(#[from] askama::Error);

#[derive(Template)]
#[template(path = "page.html")]
struct Html<'a> {
    page: &'a Page,
}

impl Page {
    pub fn html(&self) -> Result<String, RenderError> {
        Ok(Html { page: self }.render()?)
    }
}
