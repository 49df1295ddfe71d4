//! A model as a source of labels, which reveals no more than a server would.

use async_trait::async_trait;
use table::source::{Description, Labelling, Source, SourceError};
use table::{Labels, Table};

use crate::{DecisionRule, Model};

#[async_trait]
impl Source for Model {
    async fn describe(&self) -> Result<Description, SourceError> {
        Ok(Description {
            fingerprint: self.fingerprint(),
            gives_balanced_labels: self.class_shares().is_some(),
            ..Description::new(self.public_schema(), self.target(), self.classes().clone())
        })
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        let rule = match labelling {
            Labelling::Usual => self.rule(),
            Labelling::Balanced => &DecisionRule::Balanced,
        };
        let refusal = |_| SourceError::NoBalancedLabels {
            address: "the model".to_owned(),
        };
        self.predict_with(rows, rule).map_err(refusal)
    }
}
