//! What the user chooses for a run.

use model::DecisionRule;

use crate::paper::PaperOptions;
use crate::probing::Params;

/// The synthetic rows that each member is asked about, unless the user says otherwise.
pub const QUERIES: usize = 5_000;

/// What the user chooses for a run.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How to ask and learn.
    pub method: Method,
    /// The most rows that any one member is asked about. `None` means [`QUERIES`], and the own
    /// rows as well if `real_rows` is set.
    pub queries: Option<usize>,
    /// The most leaves of a tree, or lines of a scorecard.
    pub max_rules: usize,
    /// The kind of model that probing ends in.
    pub student: Student,
    /// How the model turns its probabilities into a class.
    pub rule: DecisionRule,
    /// Whether probing also sends the own rows themselves, without their classes.
    pub real_rows: bool,
    /// How many of the rows without a class to list as most worth labelling.
    pub label_next: usize,
    /// The columns that may be sent; empty means all.
    pub send: Vec<String>,
    /// How many members must answer to the end; `None` means a majority.
    pub min_members: Option<usize>,
    /// Whether to estimate the model's worth by cross-validation, which is most of the local work.
    /// A caller with test rows of its own can do without.
    pub estimate: bool,
    /// Whether to repeat that estimate for fewer queries.
    pub curve: bool,
    /// The constants of probing.
    pub params: Params,
    /// With the own rows, the source of every random choice.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Probe,
            queries: None,
            max_rules: 64,
            student: Student::Auto,
            rule: DecisionRule::default(),
            real_rows: false,
            label_next: 0,
            send: Vec::new(),
            min_members: None,
            estimate: true,
            curve: false,
            params: Params::default(),
            seed: 0,
        }
    }
}

impl Settings {
    /// The most rows that any one member is asked about by an agent that has `own_rows`.
    pub fn most_queries(&self, own_rows: usize) -> usize {
        let real = if self.real_rows { own_rows } else { 0 };
        self.queries.unwrap_or(QUERIES + real)
    }
}

/// How to ask and learn.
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
    /// The smallest tree or scorecard that is about as good as the best of them.
    Auto,
    /// A decision tree.
    Tree,
    /// Points to add up; whole numbers, if there are two classes.
    Scorecard,
    /// Boosted trees: the most accurate, but not readable.
    Boosted,
}
