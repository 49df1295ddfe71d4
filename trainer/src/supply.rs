//! Where a lesson's synthetic rows come from.

use model::Model;
use synthetic::probes::{Sampler, Seen};
use table::matching::{Comparison, abridged};
use table::random::Random;
use table::source::Description;
use table::{Schema, Table};

use crate::{TeachError, typical};

pub struct Supply {
    pub schema: Schema,
    /// Each numeric column's lowest and highest value.
    pub ranges: Vec<Option<(f64, f64)>>,
    pub columns_missing: Vec<String>,
    sampler: Sampler,
}

impl Supply {
    /// Draws around `rows`, else around the cases that the model stores, else around rows bred for it.
    pub fn new(
        subject: &Description,
        model: Option<&Model>,
        rows: Option<&Table>,
        random: &mut Random,
    ) -> Result<Self, TeachError> {
        let rows = match (rows, model) {
            (Some(rows), _) => rows.clone(),
            (None, Some(model)) => match model.body().stored_cases() {
                Some((stored, _)) => stored,
                None => typical::rows(model, random)?,
            },
            (None, None) => return Err(TeachError::NeedsRows),
        };
        let comparison = Comparison::new(&rows, None, subject);
        if !comparison.columns_unreadable.is_empty() {
            return Err(TeachError::Unreadable(
                comparison.columns_unreadable.join(", "),
            ));
        }
        if comparison.columns_sent.is_empty() {
            return Err(TeachError::NoCommonColumn(abridged(subject.schema.names())));
        }
        let taught = if subject.lists_columns() {
            &subject.schema
        } else {
            rows.schema()
        };
        let partners = taught.names().partners_in(rows.schema().names());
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
        Ok(Self {
            ranges: model.map_or_else(
                || learners::ib2::ranges(&rows),
                |model| model.summary().bounds(),
            ),
            columns_missing: comparison.columns_only_theirs,
            sampler: Sampler::new(&rows, classes.as_deref(), random),
            schema,
        })
    }

    /// Up to `count` rows that differ from each other, in random order.
    pub fn draw(&self, count: usize, random: &mut Random) -> Result<Table, TeachError> {
        Ok(self
            .sampler
            .draw_unseen(count, &mut Seen::default(), random)?
            .table)
    }
}
