#[derive(Debug, Clone)]
pub struct Settings {
    pub method: Method,
    /// The most labelled examples ever sent.
    pub examples: usize,
    /// Whether to chart both parties' answers over a domain of two numeric columns.
    pub map: bool,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Guided,
            examples: 500,
            map: false,
            seed: 0,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Method {
    /// Chooses each batch by rehearsing it on a stand-in for the trainee.
    Guided,
    /// Sen & Kar's loop.
    Paper(PaperOptions),
    /// The paper's baseline.
    Random,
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
