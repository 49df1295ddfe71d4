//! How probabilities become labels.

use clap::Args;
use model::DecisionRule;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Choosing the class (by default, the most probable)")]
pub struct DecisionArgs {
    /// Decide as if the classes were equally common
    #[arg(long, conflicts_with_all = ["positive", "recall"])]
    balanced: bool,
    /// The class to find, with --recall
    #[arg(
        long,
        value_name = "CLASS",
        requires = "recall",
        allow_negative_numbers = true
    )]
    positive: Option<String>,
    /// The share of that class's cases to find, such as 0.8
    #[arg(long, value_name = "SHARE", requires = "positive", value_parser = share)]
    recall: Option<f64>,
}

impl DecisionArgs {
    /// `None` if no option was given.
    pub fn rule(&self) -> Option<DecisionRule> {
        match self.positive.clone().zip(self.recall) {
            Some((class, recall)) => Some(DecisionRule::Recall { class, recall }),
            None => self.balanced.then_some(DecisionRule::Balanced),
        }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text
        .parse()
        .ok()
        .filter(|&share| share > 0.0 && share <= 1.0);
    share.ok_or("give a number above 0 and at most 1, such as 0.8")
}
