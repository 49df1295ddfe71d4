//! What a caller can choose about a lesson.

use model::DecisionRule;

/// The choices for one lesson.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How examples are chosen.
    pub method: Method,
    /// The most labelled examples ever sent.
    pub examples: usize,
    /// The rule by which the teacher labels. Without one it follows its own.
    pub rule: Option<DecisionRule>,
    /// Whether the trainer's own rows are sent too, with the teacher's classes.
    pub real_rows: bool,
    /// Whether a model at hand sharpens the summary first: it labels rows drawn from it, and those
    /// that it is surest of are summarised in turn. The paper's method never does.
    pub refit: bool,
    /// The parameters of [`Method::Guided`].
    pub guided: GuidedParams,
    /// Together with the trainer's table, the source of every random choice.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Guided,
            examples: 500,
            rule: None,
            real_rows: false,
            refit: true,
            guided: GuidedParams::default(),
            seed: 0,
        }
    }
}

/// A way to choose examples.
#[derive(Debug, Clone, Copy)]
pub enum Method {
    /// Searches for the examples that best teach a surrogate of the trainee.
    Guided,
    /// Sen & Kar's loop.
    Paper(PaperOptions),
    /// The paper's baseline.
    Random,
}

impl Method {
    /// Its name in a summary.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Guided => "guided",
            Self::Paper(_) => "paper",
            Self::Random => "random",
        }
    }
}

/// The parameters of guided teaching.
#[derive(Debug, Clone, Copy)]
pub struct GuidedParams {
    /// The rows that the trainee is asked about in each round, and that plans are scored on.
    pub questions: usize,
    /// The pool holds this many rows more for each example that may be sent.
    pub choices_per_example: usize,
    /// The searching done in a whole lesson, in table cells handled by C4.5. The default takes a
    /// second or two.
    pub work: usize,
    /// The share of a first plan that is the trainee's own mistakes.
    pub mistake_share: f64,
    /// From this similarity on, the surrogate is taken to be the trainee's own learner, and all the
    /// remaining examples are planned together.
    pub same_learner: f64,
}

impl Default for GuidedParams {
    fn default() -> Self {
        Self {
            questions: 3_000,
            choices_per_example: 4,
            work: 20_000_000,
            mistake_share: 0.3,
            same_learner: 0.95,
        }
    }
}

/// The parameters of Sen & Kar's loop. The defaults are the paper's.
#[derive(Debug, Clone, Copy)]
pub struct PaperOptions {
    /// The share of the stored points in the first training set.
    pub first_training: f64,
    /// The share of the stored points in the first test set.
    pub first_test: f64,
    /// The random points made around each mistake.
    pub points_per_mistake: usize,
    /// The side of the square around a mistake, as a share of each column's range.
    pub side: f64,
    /// The loop stops when a test set has fewer mistakes than this.
    pub threshold: usize,
}

impl Default for PaperOptions {
    fn default() -> Self {
        Self {
            first_training: 0.4,
            first_test: 0.2,
            points_per_mistake: 3,
            side: 0.1,
            threshold: 1,
        }
    }
}
