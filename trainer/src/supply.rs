//! Where a lesson's synthetic rows come from.

use learners::Model;
use learners::probes::{self, Sampler, Seen};
use table::random::Random;
use table::{Schema, Table};

use crate::{Subject, TeachError};

pub struct Supply {
    pub schema: Schema,
    /// Each numeric column's lowest and highest value.
    pub ranges: Vec<Option<(f64, f64)>>,
    pub columns_missing: Vec<String>,
    origin: Origin,
}

enum Origin {
    Rows(Box<Sampler>),
    Quantiles(Vec<Vec<f64>>),
}

impl Supply {
    /// Draws around `rows`, else around the cases that the model stores, else from its quantiles.
    pub fn new(
        subject: &Subject,
        model: Option<&Model>,
        rows: Option<&Table>,
        random: &mut Random,
    ) -> Result<Self, TeachError> {
        let stored = || Some(model?.body().stored_cases()?.0);
        let Some(rows) = rows.cloned().or_else(stored) else {
            return model.map(Self::of_model).ok_or(TeachError::NeedsRows);
        };
        let taught = subject.schema.as_ref().unwrap_or(rows.schema());
        let partners = taught.names().partners_in(rows.schema().names());
        if partners.iter().all(Option::is_none) {
            return Err(TeachError::NoCommonColumn(taught.names().join(", ")));
        }
        // A remote teacher withholds its rare categories, and may still know those of the table.
        let schema = taught.with_kinds(|column, field| {
            let ours =
                partners[column].and_then(|partner| rows.schema().fields()[partner].categories());
            match (field.categories(), ours) {
                (Some(theirs), Some(ours)) => table::Kind::Categorical(theirs.union(ours)),
                _ => field.kind.clone(),
            }
        });
        let rows = rows.align(&schema);
        let classes = model.map(|model| model.predict(&rows).codes);
        let missing = taught
            .names()
            .iter()
            .zip(&partners)
            .filter(|(_, partner)| partner.is_none());
        Ok(Self {
            ranges: learners::ib2::ranges(&rows),
            columns_missing: missing.map(|(name, _)| name.clone()).collect(),
            origin: Origin::Rows(Box::new(Sampler::new(&rows, classes.as_deref(), random))),
            schema,
        })
    }

    /// Uses nothing but what the model file records.
    pub fn of_model(model: &Model) -> Self {
        Self {
            schema: model.schema().clone(),
            ranges: model.ranges().to_vec(),
            columns_missing: Vec::new(),
            origin: Origin::Quantiles(model.quantiles().to_vec()),
        }
    }

    /// Up to `count` rows that differ from each other, in random order.
    pub fn draw(&self, count: usize, random: &mut Random) -> Result<Table, TeachError> {
        let mut seen = Seen::default();
        Ok(match &self.origin {
            Origin::Rows(sampler) => sampler.draw_unseen(count, &mut seen, random)?.table,
            Origin::Quantiles(quantiles) => {
                let drawn = probes::from_quantiles(&self.schema, quantiles, count, random)?;
                drawn.take(&seen.admit(&drawn, count))
            }
        })
    }
}
