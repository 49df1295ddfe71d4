//! A model as people read it, before it is laid out as text, HTML or a drawing.

mod describe;
mod text;

pub(crate) use describe::frequencies;

/// What there is to read in a model, in its own column, category and class names.
#[derive(Debug, Clone, PartialEq)]
pub struct Outline(pub Vec<Part>);

/// One piece of an [`Outline`].
#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    /// Sentences that belong together.
    Text(Vec<String>),
    /// The name of what follows, such as one voter's theory.
    Heading(String),
    /// A decision tree, from its root.
    Tree(Branch),
    /// A theory's rules, class by class.
    Rules(Vec<RuleGroup>),
    /// The lines of a point score, such as `age over 60` and 3.
    Points(Vec<(String, i32)>),
    /// A table of figures.
    Sheet(Sheet),
}

/// A node of a tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Branch {
    /// The test that leads here, such as `age <= 60`. Empty at the root.
    pub test: String,
    /// What happens here.
    pub node: Node,
}

/// What happens at a node of a tree.
#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// A column is tested.
    Fork {
        /// The column's name, with which each branch's test begins.
        column: String,
        /// A branch for each outcome.
        branches: Vec<Branch>,
    },
    /// The answer is given.
    Leaf {
        /// The position of the class among the model's.
        class: usize,
        /// The class's name.
        name: String,
        /// What stands behind the answer: real cases, or a probability.
        support: String,
    },
}

/// The rules for one class.
#[derive(Debug, Clone, PartialEq)]
pub struct RuleGroup {
    /// Such as `loan = yes (confidence 0.80)`.
    pub answer: String,
    /// Each rule's conditions, which must all hold, and its support.
    pub rules: Vec<(Vec<String>, String)>,
}

/// A table whose first column names its rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    /// A heading for the names, and one for each column of entries.
    pub header: Vec<String>,
    /// Each row's name and entries.
    pub rows: Vec<(String, Vec<Entry>)>,
}

/// A cell of a [`Sheet`].
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// The figure as it is shown.
    pub text: String,
    /// How strongly it speaks for its column or against it, from 1 to -1; 0 for a plain figure.
    pub strength: f64,
}

impl Entry {
    /// A figure that speaks neither for nor against.
    pub fn plain(text: impl ToString) -> Self {
        Self {
            text: text.to_string(),
            strength: 0.0,
        }
    }
}
