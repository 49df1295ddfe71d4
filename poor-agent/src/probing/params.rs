//! The constants of probing. The ablation experiment shows what each earns.

/// The constants of probing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Params {
    /// The rounds of synthetic questions. Each after the first follows the answers so far.
    pub rounds: usize,
    /// The share of the first round that reaches beyond the own rows' ranges.
    pub wide_share: f64,
    /// Whether members may be asked for balanced labels.
    pub balanced_labels: bool,
    /// The share of the queries that then goes to a last round of usual labels.
    pub usual_share: f64,
    /// Whether members that know nothing about the own rows are left out.
    pub screen_members: bool,
    /// The power to which the committee's beliefs are raised, which favours the majority.
    pub sharpness: f64,
    /// Before the own cases are heard: the standard deviation of the true log-odds between rows.
    /// The default goes with an AUC of about 0.83.
    pub risk_spread: f64,
    /// Before the own cases are heard: the weight of their own model beside the committee.
    pub own_weight: f64,
    /// Whether the own cases calibrate the risk and weigh the two, or only the priors do.
    pub calibrate: bool,
    /// The synthetic rows that the student learns from, for each class.
    pub student_rows: usize,
    /// The share of those that are drawn like the own cases, class by class, and never sent.
    pub local_share: f64,
    /// A tree's leaf must remove this share of the squared error.
    pub leaf_cost: f32,
    /// A line of whole-number points must remove this share of the log loss that could be removed.
    pub line_cost: f64,
    /// A smaller model wins if it loses at most this share of what the best one explains.
    pub tolerance: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            rounds: 4,
            wide_share: 0.1,
            balanced_labels: true,
            usual_share: 0.06,
            screen_members: true,
            sharpness: 2.0,
            risk_spread: 1.4,
            own_weight: 0.15,
            calibrate: true,
            student_rows: 1_500,
            local_share: 0.3,
            leaf_cost: 0.0002,
            line_cost: 0.001,
            tolerance: 0.02,
        }
    }
}
