//! The bins that a column is cut into.

use serde::{Deserialize, Serialize};
use table::{Kind, Names};

/// The bin of a row whose value is too rare to have one.
pub const NO_BIN: u32 = u32::MAX;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bin {
    /// One number.
    Value(f64),
    /// The low end, the median and the high end of a range of numbers.
    Range(f64, f64, f64),
    /// A category that many rows have.
    Category(String),
    /// Categories that only a list from outside names, all equally likely.
    Listed(Vec<String>),
    Unknown,
}

impl Bin {
    pub fn ends(&self) -> Option<(f64, f64)> {
        match *self {
            Self::Value(value) => Some((value, value)),
            Self::Range(low, _, high) => Some((low, high)),
            _ => None,
        }
    }

    pub fn names(&self) -> &[String] {
        match self {
            Self::Category(name) => std::slice::from_ref(name),
            Self::Listed(names) => names,
            _ => &[],
        }
    }

    /// How likely the bin is beside the others of its column, before any row is counted.
    pub fn prior(&self) -> f64 {
        match self {
            Self::Listed(names) => names.len() as f64,
            Self::Unknown => 0.3,
            _ => 1.0,
        }
    }
}

/// One column's bins: numbers in rising order, or categories by name, and then any unknown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marginal {
    pub bins: Vec<Bin>,
    /// The decimal places that drawn numbers keep; all, if there is no limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
}

impl Marginal {
    /// `bins`, and one for unknown values if they are common or there is no other.
    pub fn new(mut bins: Vec<Bin>, with_unknown: bool, decimals: Option<u8>) -> Self {
        if with_unknown || bins.is_empty() {
            bins.push(Bin::Unknown);
        }
        Self { bins, decimals }
    }

    pub fn unknown_bin(&self) -> u32 {
        match self.bins.last() {
            Some(Bin::Unknown) => self.bins.len() as u32 - 1,
            _ => NO_BIN,
        }
    }

    pub fn bounds(&self) -> Option<(f64, f64)> {
        let ends = self.bins.iter().filter_map(Bin::ends);
        ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// `kind`, with only the categories that can be drawn.
    pub fn kind(&self, kind: &Kind) -> Kind {
        let Kind::Categorical(_) = kind else {
            return kind.clone();
        };
        let mut names: Vec<String> = self.bins.iter().flat_map(Bin::names).cloned().collect();
        names.sort_unstable();
        names.dedup();
        Kind::Categorical(Names::new(names))
    }
}

/// A column's bins, and the bin of each sampled row.
pub struct Binned {
    pub marginal: Marginal,
    pub of_row: Vec<u32>,
}

impl Binned {
    /// How many of `rows` fall in each bin.
    pub fn counts(&self, rows: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut counts = vec![0; self.marginal.bins.len()];
        for row in rows {
            if let Some(count) = counts.get_mut(self.of_row[row] as usize) {
                *count += 1;
            }
        }
        counts
    }
}
