//! Drawing rows from a summary, and listing all that a small one allows.

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use table::random::{Random, permutation};
use table::{Column, Table, UNKNOWN};

use super::Summary;
use super::bins::{Bin, Marginal};
use crate::{Seen, normal};

/// Factors explain at most this share of a column's variance.
const MAX_COMMUNALITY: f64 = 0.97;
/// Drawing distinct rows ends when fewer than one draw in so many is new.
const PATIENCE: usize = 50;
const LEAST_BATCH: usize = 500;
/// When draws run dry, a space of at most so many rows supplies the rest from its full list.
const SMALL_SPACE: usize = 50_000;

/// Where a row comes from: its component, and its value on each of that one's factors.
struct Origin {
    component: usize,
    factors: Vec<f64>,
}

impl Summary {
    /// Draws `count` independent rows. Some may repeat, which says how likely they are.
    pub fn draw(&self, count: usize, random: &mut Random) -> Table {
        let components = &self.stored.components;
        let weights = cumulative(components.iter().map(|component| component.weight));
        let origin = |_| {
            let (component, _) = locate(&weights, random.random());
            let factors = components[component]
                .loadings
                .iter()
                .map(|_| normal::draw(random));
            Origin {
                component,
                factors: factors.collect(),
            }
        };
        let origins: Vec<Origin> = (0..count).map(origin).collect();
        let streams: Vec<Random> = (0..self.schema.len())
            .map(|_| Random::from_rng(random))
            .collect();
        let columns = streams.into_par_iter().enumerate();
        let columns = columns.map(|(column, random)| self.draw_column(column, &origins, random));
        self.table(columns.collect(), count)
    }

    /// Draws `count` rows that differ from each other and from those `seen` before, or fewer if
    /// the summary allows no more. Every part of the result that starts at its first row is itself
    /// a random sample.
    pub fn draw_distinct(&self, count: usize, seen: &mut Seen, random: &mut Random) -> Table {
        let mut rows = Table::empty(&self.schema);
        while rows.rows() < count {
            let missing = count - rows.rows();
            let batch = self.draw(missing.max(LEAST_BATCH), random);
            let new = seen.admit(&batch, missing);
            rows.append(&batch.take(&new));
            if new.len() < missing && new.len() < batch.rows() / PATIENCE {
                if let Some(space) = self.whole_space(SMALL_SPACE) {
                    let space = space.take(&permutation(space.rows(), random));
                    rows.append(&space.take(&seen.admit(&space, count - rows.rows())));
                }
                break;
            }
        }
        rows
    }

    /// Every row that the summary allows, if its columns are discrete and there are at most
    /// `limit`. Neither the rows nor their order say how common any value is.
    pub fn whole_space(&self, limit: usize) -> Option<Table> {
        let levels = (0..self.schema.len()).map(|column| self.levels(column));
        let levels: Vec<Vec<f64>> = levels.collect::<Option<_>>()?;
        let size = levels
            .iter()
            .try_fold(1_usize, |size, it| size.checked_mul(it.len()));
        let rows = size.filter(|&size| size <= limit)?;
        let mut period = 1;
        let fill = |(column, levels): (usize, &Vec<f64>)| {
            let values = (0..rows).map(|row| levels[row / period % levels.len()]);
            let column = self.column(column, values);
            period *= levels.len();
            column
        };
        Some(self.table(levels.iter().enumerate().map(fill).collect(), rows))
    }

    /// All the values of a discrete column.
    fn levels(&self, column: usize) -> Option<Vec<f64>> {
        let bins = self.stored.columns[column]
            .bins
            .iter()
            .zip(self.codes(column));
        let of_bin = |(bin, codes): (&Bin, Vec<f64>)| match *bin {
            Bin::Range(..) => None,
            Bin::Value(value) => Some(vec![value]),
            Bin::Unknown => Some(vec![f64::NAN]),
            Bin::Category(_) | Bin::Listed(_) => Some(codes),
        };
        let mut levels = bins.map(of_bin).collect::<Option<Vec<_>>>()?.concat();
        levels.sort_unstable_by(f64::total_cmp);
        Some(levels)
    }

    /// For each bin, the codes of its categories. Until a column is built, a code is an `f64`.
    fn codes(&self, column: usize) -> Vec<Vec<f64>> {
        let names = self.schema.fields()[column].categories();
        let code = |name: &String| names?.find(name).map(f64::from);
        let bins = self.stored.columns[column].bins.iter();
        bins.map(|bin| bin.names().iter().filter_map(code).collect())
            .collect()
    }

    fn draw_column(&self, column: usize, origins: &[Origin], mut random: Random) -> Column {
        let (marginal, codes) = (&self.stored.columns[column], self.codes(column));
        let components = self.stored.components.iter().map(|component| {
            let loadings = component.loadings.iter().map(|factor| factor[column]);
            let shares = component.shares[column]
                .iter()
                .map(|&share| f64::from(share));
            (Copula::new(loadings.collect()), cumulative(shares))
        });
        let components: Vec<(Copula, Vec<f64>)> = components.collect();
        let (widened, reach) = self.widening;
        let categories = self.schema.fields()[column]
            .categories()
            .map_or(0, |names| names.len());
        let wide_bounds = marginal.bounds().map(|bounds| widen(bounds, reach));
        let draw = |origin: &Origin| {
            if widened > 0.0 && random.random::<f64>() < widened {
                return match wide_bounds {
                    Some((low, high)) => {
                        marginal.rounded(between(low, high, random.random()), f64::round)
                    }
                    None if categories > 0 => random.random_range(0..categories) as f64,
                    None => f64::NAN,
                };
            }
            let (copula, shares) = &components[origin.component];
            let (bin, along) = locate(shares, copula.rank(&origin.factors, &mut random));
            match marginal.bins[bin] {
                Bin::Value(value) => value,
                Bin::Range(low, median, high) => {
                    marginal.rounded(quantile(low, median, high, along), f64::floor)
                }
                _ => {
                    let codes = &codes[bin];
                    let code = codes.get((along * codes.len() as f64) as usize);
                    code.or(codes.last()).copied().unwrap_or(f64::NAN)
                }
            }
        };
        self.column(column, origins.iter().map(draw))
    }

    fn column(&self, column: usize, values: impl Iterator<Item = f64>) -> Column {
        let code = |value: f64| {
            if value.is_nan() {
                UNKNOWN
            } else {
                value as u32
            }
        };
        match self.schema.fields()[column].categories() {
            Some(_) => Column::Codes(values.map(code).collect()),
            None => Column::Numbers(values.collect()),
        }
    }

    fn table(&self, columns: Vec<Column>, rows: usize) -> Table {
        // A checked summary gives only finite numbers and listed codes, so the table is accepted.
        Table::new(self.schema.clone(), columns, rows)
            .unwrap_or_else(|_| Table::empty(&self.schema))
    }
}

impl Marginal {
    fn rounded(&self, value: f64, round: fn(f64) -> f64) -> f64 {
        let scale = self.decimals.map(|places| 10_f64.powi(places.into()));
        let rounded = scale.map(|scale| round(value * scale) / scale + 0.0);
        rounded.filter(|it| it.is_finite()).unwrap_or(value)
    }
}

/// One column of a Gaussian copula with a few factors.
struct Copula {
    loadings: Vec<f64>,
    /// The deviation of the part that the factors leave.
    unique: f64,
}

impl Copula {
    fn new(mut loadings: Vec<f64>) -> Self {
        let communality: f64 = loadings.iter().map(|loading| loading * loading).sum();
        let scale = (MAX_COMMUNALITY / communality.max(MAX_COMMUNALITY)).sqrt();
        loadings.iter_mut().for_each(|loading| *loading *= scale);
        Self {
            loadings,
            unique: (1.0 - communality.min(MAX_COMMUNALITY)).sqrt(),
        }
    }

    /// A rank from 0 to 1, which is uniform over all rows.
    fn rank(&self, factors: &[f64], random: &mut Random) -> f64 {
        if self.loadings.is_empty() {
            return random.random();
        }
        let shared: f64 = self.loadings.iter().zip(factors).map(|(a, b)| a * b).sum();
        normal::cdf(shared + self.unique * normal::draw(random))
    }
}

fn cumulative(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let sums = weights.scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    sums.collect()
}

/// The part in which `rank`, from 0 to 1, falls, and how far along that part.
fn locate(cumulative: &[f64], rank: f64) -> (usize, f64) {
    let total = cumulative.last().copied().unwrap_or(0.0);
    let point = (rank * total).min(total.next_down());
    let part = cumulative.partition_point(|&sum| sum <= point);
    let start = part.checked_sub(1).map_or(0.0, |before| cumulative[before]);
    (part, (point - start) / (cumulative[part] - start))
}

/// The number at rank `along` of a smooth distribution with these ends and this median.
fn quantile(low: f64, median: f64, high: f64, along: f64) -> f64 {
    let skew = (median / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0);
    let skew = if skew > 0.0 && skew < 1.0 { skew } else { 0.5 };
    between(
        low,
        high,
        along * skew / (along * skew + (1.0 - along) * (1.0 - skew)),
    )
}

fn between(low: f64, high: f64, along: f64) -> f64 {
    (low * (1.0 - along) + high * along).max(low).min(high)
}

fn widen((low, high): (f64, f64), reach: f64) -> (f64, f64) {
    let range = if high > low { high - low } else { high.abs() };
    let further = (reach * range.min(f64::MAX)).min(f64::MAX);
    let floor = if low >= 0.0 { 0.0 } else { f64::MIN };
    ((low - further).max(floor), (high + further).min(f64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_falls_in_a_part_that_has_weight() {
        assert_eq!(locate(&[0.0, 2.0, 2.0, 8.0], 0.0), (1, 0.0));
        assert_eq!(locate(&[0.0, 2.0, 2.0, 8.0], 0.625), (3, 0.5));
        assert_eq!(locate(&[2.0, 2.0], 1.0).0, 0);
    }

    #[test]
    fn a_range_passes_through_its_ends_and_its_median() {
        let at = |along| quantile(0.0, 25.0, 100.0, along);
        assert_eq!(
            [at(0.0), at(0.5), at(0.75), at(1.0)],
            [0.0, 25.0, 50.0, 100.0]
        );
    }

    #[test]
    fn widening_makes_no_amount_negative() {
        assert_eq!(widen((10.0, 30.0), 1.0), (0.0, 50.0));
        assert_eq!(widen((-10.0, 10.0), 0.5), (-20.0, 20.0));
    }
}
