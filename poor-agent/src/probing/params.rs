//! The constants of probing. The ablation experiment shows what each earns.

/// The constants of probing.
#[derive(Debug, Clone, PartialEq)]
pub struct Params {
    /// The rounds of synthetic questions. Each after the first follows the answers so far.
    pub rounds: usize,
    /// The share of the first round that reaches beyond the own rows' ranges.
    pub wide_share: f64,
    /// Whether members are asked for balanced labels rather than usual ones.
    pub balanced_labels: bool,
    /// Whether members that know nothing about the own rows are left out.
    pub screen_members: bool,
    /// How many independent, reliable members a committee counts as.
    pub independent: f64,
    /// Whether a model of the own cases has a say beside the committee.
    pub own_model: bool,
    /// Whether the own cases calibrate the risk and weigh the two, or only the priors do.
    pub calibrate: bool,
    /// The synthetic rows, drawn class by class like the own cases, that the student also learns
    /// from. They are never sent.
    pub local_rows: usize,
    /// A smaller model wins if it loses at most this share of what the best one explains.
    pub tolerance: f64,
    /// Research knobs.
    pub x: std::collections::BTreeMap<String, f64>,
}

impl Params {
    pub(crate) fn x(&self, name: &str, usual: f64) -> f64 {
        self.x.get(name).copied().unwrap_or(usual)
    }
}

impl Default for Params {
    fn default() -> Self {
        Self {
            rounds: 4,
            wide_share: 0.1,
            balanced_labels: true,
            screen_members: true,
            independent: 2.0,
            own_model: true,
            calibrate: true,
            local_rows: 1_500,
            tolerance: 0.01,
            x: Default::default(),
        }
    }
}
