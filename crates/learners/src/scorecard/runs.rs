//! Finding the terms that apply to a row without trying each of a column's categories.

use table::{Column, Table};

use super::Feature;

/// Neighbouring terms of which at most one applies: a single term, or a column's categories.
pub struct Run {
    pub column: usize,
    /// The position of its first term.
    pub first: usize,
    features: Vec<Feature>,
}

/// `terms` are each a column and a feature.
pub fn runs(terms: impl Iterator<Item = (usize, Feature)>) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (first, (column, feature)) in terms.enumerate() {
        let continues = |run: &&mut Run| {
            run.column == column
                && matches!((run.features.last(), feature), (Some(&Feature::Is(a)), Feature::Is(b)) if a < b)
        };
        match runs.last_mut().filter(continues) {
            Some(run) => run.features.push(feature),
            None => runs.push(Run {
                column,
                first,
                features: vec![feature],
            }),
        }
    }
    runs
}

impl Run {
    /// The position and value of the term that is not zero for this row, if there is one.
    #[inline]
    pub fn applying(&self, table: &Table, row: usize) -> Option<(usize, f64)> {
        let values = table.column(self.column);
        let offset = match values {
            Column::Codes(codes) => self.features.partition_point(
                |feature| matches!(feature, Feature::Is(code) if *code < codes[row]),
            ),
            Column::Numbers(_) => 0,
        };
        let value = self.features.get(offset)?.value(values, row);
        (value != 0.0).then_some((self.first + offset, value))
    }
}
