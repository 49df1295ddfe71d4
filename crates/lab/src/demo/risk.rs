//! A small lender asks five partners about the risk that a loan goes bad.

use learners::Learner;
use model::Model;
use poor_agent::{Outcome, Settings};

use super::Demo;
use crate::LabError;
use crate::domains::Shipped;
use crate::sites::Scores;

const OWN_CASES: usize = 100;
const TEST_ROWS: usize = 1_000;
const LINES: usize = 8;

/// The lender's run, beside learning alone and pooling.
pub struct Risk {
    /// The lender's model and summary.
    pub outcome: Outcome,
    /// The loans that the models are tested on, which no party has.
    pub test_rows: usize,
    /// Alone, by asking, and with everyone's rows pooled.
    pub scores: [(&'static str, Scores); 3],
}

impl Risk {
    /// The comparison as text cells, with the headings first.
    pub fn table(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let row = |(name, scores): &(&str, Scores)| {
            vec![
                (*name).to_owned(),
                format!("{:.3}", scores.auc / 100.0),
                format!("{:.1}%", scores.balanced_accuracy),
                format!("{:.1}%", scores.accuracy),
            ]
        };
        let headings = ["", "AUC", "balanced accuracy", "accuracy"].map(str::to_owned);
        (headings.into(), self.scores.iter().map(row).collect())
    }
}

impl Demo<'_> {
    /// The members use the default learner, and the lender asks for a short scorecard.
    pub fn risk(&self) -> Result<Risk, LabError> {
        let rows = (OWN_CASES, TEST_ROWS);
        let served = self.serve(
            "credit-",
            &Shipped::Credit.load()?,
            rows,
            Learner::default(),
        )?;
        let settings = Settings {
            max_rules: LINES,
            ..Settings::default()
        };
        let outcome = self.ask(&served, "credit.json", settings)?;
        let fitted =
            |learner, data| Scores::of(&Model::fit(learner, data, self.seed)?, &served.test);
        Ok(Risk {
            scores: [
                (
                    "a regression on its own 100 loans",
                    fitted(Learner::Scorecard, &served.own)?,
                ),
                (
                    "the model from asking",
                    Scores::of(&outcome.model, &served.test)?,
                ),
                (
                    "boosted trees on everyone's rows",
                    fitted(Learner::Boosted, &served.pooled)?,
                ),
            ],
            test_rows: served.test.rows(),
            outcome,
        })
    }
}
