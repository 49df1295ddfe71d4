use crate::paper::PaperOptions;

#[derive(Debug, Clone)]
pub struct Settings {
    pub method: Method,
    /// The most rows that any one member is asked about.
    pub queries: usize,
    pub max_rules: usize,
    pub student: Student,
    /// The columns that may be sent; empty means all.
    pub send: Vec<String>,
    /// How many members must answer to the end; `None` means a majority.
    pub min_members: Option<usize>,
    /// Whether to measure accuracy against queries, which about doubles the local work.
    pub curve: bool,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Probe,
            queries: 5_000,
            max_rules: 64,
            student: Student::Auto,
            send: Vec::new(),
            min_members: None,
            curve: false,
            seed: 0,
        }
    }
}

#[derive(Debug, Clone)]
pub enum Method {
    /// Asks about synthetic rows and distils the answers into one model.
    Probe,
    /// Puertas & Armengol: asks about the own rows and keeps one theory per member.
    Paper(Box<PaperOptions>),
}

/// The kind of model that probing ends in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Student {
    /// Whichever the own cases support.
    Auto,
    Tree,
    Scorecard,
}
