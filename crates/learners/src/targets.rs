use table::Probabilities;

/// What a model should learn: for each row, a weight on every class.
///
/// A row's weights sum to its importance, so one type carries both doubt about the class and
/// how much the row counts.
#[derive(Debug, Clone)]
pub struct SoftTargets {
    classes: usize,
    weights: Vec<f32>,
}

impl SoftTargets {
    /// With no rows yet.
    pub fn new(classes: usize) -> Self {
        Self {
            classes: classes.max(1),
            weights: Vec::new(),
        }
    }

    /// Weight 1 on each row's class; a row without one counts for nothing.
    pub fn from_labels(labels: &[u32], classes: usize) -> Self {
        let mut targets = Self::new(classes);
        for &label in labels {
            targets.push_label(label, 1.0);
        }
        targets
    }

    /// Each row's probabilities, at weight 1.
    pub fn from_probabilities(probabilities: &Probabilities) -> Self {
        Self {
            classes: probabilities.classes(),
            weights: probabilities.iter().flatten().map(|&p| p as f32).collect(),
        }
    }

    /// Adds a row that is sure of its class.
    pub fn push_label(&mut self, label: u32, weight: f32) {
        self.push((0..).map(|class| if class == label { weight } else { 0.0 }));
    }

    /// Adds a row from its weights in class order. Missing ones are 0.
    pub fn push(&mut self, weights: impl IntoIterator<Item = f32>) {
        let padded = weights.into_iter().chain(std::iter::repeat(0.0));
        self.weights.extend(padded.take(self.classes));
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.weights.len() / self.classes
    }

    /// One row's weight on each class.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.weights[row * self.classes..][..self.classes]
    }

    /// The weight of each class over all rows.
    pub fn class_weights(&self) -> Vec<f32> {
        let of_class = |class: usize| {
            self.weights
                .iter()
                .skip(class)
                .step_by(self.classes)
                .map(|&weight| f64::from(weight))
                .sum::<f64>() as f32
        };
        (0..self.classes).map(of_class).collect()
    }

    /// The weight of all rows.
    pub fn weight(&self) -> f32 {
        self.class_weights().iter().sum()
    }

    /// The same targets with no weight on the rows that are `left_out`.
    pub fn without(&self, left_out: &[bool]) -> Self {
        let mut kept = self.clone();
        let rows = kept.weights.chunks_mut(self.classes).zip(left_out);
        rows.filter(|(_, left_out)| **left_out)
            .for_each(|(weights, _)| weights.fill(0.0));
        kept
    }
}
