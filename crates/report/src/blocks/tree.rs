use askama::Template;

/// A node of a drawn tree, with the test that leads to it.
#[derive(Template)]
#[template(path = "branch.html")]
pub struct Branch {
    pub(crate) test: String,
    pub(crate) leaf: Option<Leaf>,
    pub(crate) branches: Vec<Branch>,
}

pub struct Leaf {
    pub class: String,
    pub colour: String,
    pub support: String,
}
