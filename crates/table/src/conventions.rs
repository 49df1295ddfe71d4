//! What the owner of a table said about its cells, and the usual ways of writing "unknown".

use serde::{Deserialize, Serialize};

/// What R, pandas, Weka, databases and spreadsheets write for an unknown value. Letter case
/// counts: `Na` is sodium. A marker that a model lists as a category is that category.
pub const USUAL_MARKERS: [&str; 31] = [
    "",
    "?",
    "NA",
    "N/A",
    "n/a",
    "<NA>",
    "NaN",
    "nan",
    "NaT",
    "NULL",
    "null",
    "\\N",
    "#N/A",
    "#NV",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
    "#FIELD!",
    "#BLOCKED!",
    "#CONNECT!",
    "#BUSY!",
    "#UNKNOWN!",
    "#PYTHON!",
    "#EXTERNAL!",
    "#GETTING_DATA",
    "#ERROR!",
];

/// What may be a real category, but is unknown among numbers, dates or times, in any letter case.
pub const NO_NUMBER_MARKERS: [&str; 20] = [
    "-",
    "--",
    "\u{2013}",
    "\u{2014}",
    ".",
    "..",
    "na",
    "n/a",
    "n.a.",
    "nan",
    "null",
    "nil",
    "none",
    "missing",
    "unknown",
    "inf",
    "-inf",
    "+inf",
    "infinity",
    "-infinity",
];

/// How a table was read. A model stores this, so that later rows are read in the same way.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conventions {
    /// Markers for an unknown value besides the usual ones, such as `-999`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<String>,
    /// The decimal mark, if it was stated. It settles only later files that leave it in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// The order of day and month, if it was stated. It too settles only doubtful files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
}

impl Conventions {
    /// Whether nothing was stated.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// The markers that are numbers. Among numbers they match by value: `-999` covers `-999.0`.
    pub fn unknown_numbers(&self) -> Vec<f64> {
        let numbers = self.unknown.iter().filter_map(|text| text.parse().ok());
        numbers.filter(|number: &f64| number.is_finite()).collect()
    }
}

/// The decimal mark. The other of the two may group thousands.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    /// As in `1,200.5`.
    Point,
    /// As in `1.200,5`.
    Comma,
}

/// How to read `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}
