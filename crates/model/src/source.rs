//! A model as a source of labels, which reveals no more than a server would.

use async_trait::async_trait;
use table::source::{Description, Labelling, Source, SourceError};
use table::{Labels, Table};

use crate::Model;

#[async_trait]
impl Source for Model {
    async fn describe(&self) -> Result<Description, SourceError> {
        Ok(Description {
            fingerprint: self.fingerprint().to_owned(),
            ..Description::new(self.public_schema(), self.target(), self.classes().clone())
        })
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        match labelling {
            Labelling::Usual => Ok(self.predict(rows)),
            Labelling::Balanced => Err(SourceError::NoBalancedLabels {
                address: "the model".to_owned(),
            }),
        }
    }
}
