//! A summary of a table: a mixture of Gaussian copulas over coarse, rounded bins.
//!
//! Each column is cut into bins ([`numbers`], [`categories`]). The rows of each class are cut into
//! clusters, and a cluster keeps its share of each bin and a few factor loadings ([`mixture`]).
//! [`blur`] says how coarse and how noisy all these are.

mod bins;
mod blur;
mod categories;
mod draw;
mod factors;
mod mixture;
mod numbers;
mod sample;
mod stored;
#[cfg(test)]
mod tests;

use rand::SeedableRng;
use rayon::prelude::*;
use table::random::{Random, seeded};
use table::{Column, Field, Labels, Names, Schema, Table};

use crate::digest::{digests, keyed};
use bins::{Binned, Marginal};
use blur::Blur;
use sample::Sample;
use stored::Component;
pub use stored::{Stored, StoredError};

/// What may be known about a table, and all that synthetic rows are drawn from.
///
/// Its noise is keyed to the table's contents. So the same rows give the same summary in any
/// order, and a recipient gains nothing by averaging over runs.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    schema: Schema,
    stored: Stored,
    /// The share of cells that are drawn evenly, and how many ranges beyond its bounds one may lie.
    widening: (f64, f64),
}

impl Summary {
    /// Summarises private rows; class by class if there are `labels`, and then the classes with few
    /// rows together.
    ///
    /// It also draws the categories that the `outside` schemas list, such as members' descriptions.
    /// Those that few own rows have are drawn as if none had them.
    pub fn new(table: &Table, labels: Option<&Labels>, outside: &[&Schema]) -> Self {
        Self::fit(table, labels, None, outside, Blur::private(table))
    }

    /// [`Summary::new`] without classes or lists.
    pub fn of(table: &Table) -> Self {
        Self::of_listed(table, &[])
    }

    /// [`Summary::new`] without classes.
    pub fn of_listed(table: &Table, outside: &[&Schema]) -> Self {
        Self::new(table, None, outside)
    }

    /// [`Summary::new`] without lists.
    pub fn by_class(table: &Table, labels: &Labels) -> Self {
        Self::new(table, Some(labels), &[])
    }

    /// Summarises, class by class and without noise, rows that are no secret, such as earlier
    /// synthetic ones. Each row counts by its weight, if there are `weights`.
    pub fn fine(table: &Table, labels: &Labels, weights: Option<&[f64]>) -> Self {
        Self::fit(table, Some(labels), weights, &[table.schema()], Blur::NONE)
    }

    /// A summary with independent columns, from each numeric column's `quantiles` at evenly spaced
    /// ranks. It draws every category of `schema` equally often.
    pub fn from_quantiles(schema: &Schema, quantiles: &[Vec<f64>]) -> Self {
        let (blur, mut random) = (Blur::OF_QUANTILES, seeded(0, 0));
        let bin = |(column, field): (usize, &Field)| match field.categories() {
            Some(names) => categories::binned(&[], &Names::default(), &[], names, false),
            None => {
                let values = quantiles.get(column).map_or(&[][..], Vec::as_slice);
                numbers::binned(values, false, &blur, &mut random)
            }
        };
        let columns: Vec<Binned> = schema.fields().iter().enumerate().map(bin).collect();
        let component = Component::independent(&mixture::pooled(&columns, &blur, &mut random));
        Self::assemble(schema, columns, vec![component])
    }

    fn fit(
        table: &Table,
        labels: Option<&Labels>,
        weights: Option<&[f64]>,
        outside: &[&Schema],
        blur: Blur,
    ) -> Self {
        let digests = digests(table);
        let mut random = keyed(&digests, 0);
        let sample = Sample::new(&digests, labels, weights, &blur);
        let rows = table.take(&sample.rows);
        let counts: Vec<_> = (0..rows.schema().len())
            .map(|column| categories::Counts::of(&rows, column))
            .collect();
        let ramp = blur.ramp(counts.iter().flat_map(categories::Counts::all), rows.rows());
        let listed = categories::listed(rows.schema(), outside);
        let streams: Vec<Random> = counts
            .iter()
            .map(|_| Random::from_rng(&mut random))
            .collect();
        let bin = |(column, mut random): (usize, Random)| {
            let mut is_common = |count| blur.is_enough(count, ramp, &mut random);
            let with_unknown = is_common(counts[column].unknown);
            let names = rows.schema().fields()[column].categories();
            match (rows.column(column), names) {
                (Column::Codes(codes), Some(names)) => {
                    let common = counts[column].common(names, is_common);
                    categories::binned(codes, names, &common, &listed[column], with_unknown)
                }
                (Column::Numbers(values), _) => {
                    numbers::binned(values, with_unknown, &blur, &mut random)
                }
                (Column::Codes(_), None) => numbers::binned(&[], true, &blur, &mut random),
            }
        };
        let columns: Vec<Binned> = streams.into_par_iter().enumerate().map(bin).collect();
        let components = mixture::components(&columns, &sample.groups, &blur, &mut random);
        Self::assemble(table.schema(), columns, components)
    }

    fn assemble(schema: &Schema, columns: Vec<Binned>, components: Vec<Component>) -> Self {
        let columns = columns.into_iter().map(|column| column.marginal).collect();
        Self::unchecked(
            Stored {
                columns,
                components,
            },
            schema,
        )
    }

    fn unchecked(stored: Stored, schema: &Schema) -> Self {
        Self {
            schema: schema.with_kinds(|column, field| stored.columns[column].kind(&field.kind)),
            stored,
            widening: (0.0, 0.0),
        }
    }

    /// The plain form, for a model file.
    pub fn stored(&self) -> &Stored {
        &self.stored
    }

    /// Checks a plain form against the columns of `schema`, whose lists of categories are ignored.
    pub fn from_stored(stored: Stored, schema: &Schema) -> Result<Self, StoredError> {
        stored.check(schema)?;
        Ok(Self::unchecked(stored, schema))
    }

    /// The table's columns with only the categories that can be drawn, sorted by name.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Whether so many rows have this class that it is summarised on its own.
    pub fn has_class(&self, name: &str) -> bool {
        self.stored
            .components
            .iter()
            .any(|it| it.class.as_deref() == Some(name))
    }

    /// Each numeric column's rounded bounds. A few real values may lie beyond them.
    pub fn bounds(&self) -> Vec<Option<(f64, f64)>> {
        self.stored.columns.iter().map(Marginal::bounds).collect()
    }

    /// A summary that draws this `share` of its cells evenly: a category from all that it knows,
    /// or a number from up to `reach` times its column's range beyond either bound. A column
    /// without negative numbers gets none.
    #[must_use]
    pub fn widened(&self, share: f64, reach: f64) -> Self {
        Self {
            widening: (share, reach.max(0.0)),
            ..self.clone()
        }
    }

    /// A summary that draws its classes in proportion to `share`, which is given each one's name.
    /// Rows that were summarised without a class are drawn as often as before.
    #[must_use]
    pub fn with_class_shares(&self, share: impl Fn(&str) -> f64) -> Self {
        let mut summary = self.clone();
        let components = &mut summary.stored.components;
        let mut classes: Vec<_> = components.chunk_by_mut(|a, b| a.class == b.class).collect();
        classes.retain(|clusters| clusters[0].class.is_some());
        let wanted = |clusters: &[Component]| {
            let share = clusters[0].class.as_deref().map_or(0.0, &share);
            if share.is_finite() {
                share.max(0.0)
            } else {
                0.0
            }
        };
        let held = |clusters: &[Component]| clusters.iter().map(|it| it.weight).sum::<f64>();
        let all_wanted: f64 = classes.iter().map(|clusters| wanted(clusters)).sum();
        let all_held: f64 = classes.iter().map(|clusters| held(clusters)).sum();
        for clusters in classes.into_iter().filter(|_| all_wanted > 0.0) {
            let before = held(clusters).max(f64::MIN_POSITIVE);
            let after = wanted(clusters) / all_wanted * all_held;
            clusters
                .iter_mut()
                .for_each(|it| it.weight = it.weight / before * after);
        }
        summary
    }
}
