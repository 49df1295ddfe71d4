use table::{Column, Schema, UNKNOWN};

use crate::Malformed;
use crate::rules::{Check, Condition};

/// How a node sends rows to its children.
#[derive(Debug, Clone, PartialEq)]
pub struct Split {
    /// The column's position in the model's schema.
    pub column: usize,
    /// Where known values go.
    pub test: Test,
    /// Where unknown values go.
    pub unknowns: Unknowns,
}

/// How a known value picks its branch.
#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    /// Branch 0 for numbers up to the threshold, branch 1 for the others.
    AtMost(f64),
    /// One branch for each of the column's categories, by code.
    Category,
    /// Branch 0 for these categories, branch 1 for the others.
    OneOf(Vec<u32>),
}

/// Where a row goes when its value is unknown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unknowns {
    /// Down every branch, in proportion to the training weight there, as in C4.5.
    Spread,
    /// Down this branch.
    Branch(usize),
}

impl Split {
    /// The branch that a row takes, or `None` where it is spread. `values` is the split's column.
    #[inline(always)]
    pub fn branch(&self, values: &Column, row: usize) -> Option<usize> {
        match (&self.test, values) {
            (Test::AtMost(threshold), Column::Numbers(numbers)) if !numbers[row].is_nan() => {
                Some(usize::from(numbers[row] > *threshold))
            }
            (Test::Category, Column::Codes(codes)) if codes[row] != UNKNOWN => {
                Some(codes[row] as usize)
            }
            (Test::OneOf(set), Column::Codes(codes)) if codes[row] != UNKNOWN => {
                Some(usize::from(!set.contains(&codes[row])))
            }
            _ => match self.unknowns {
                Unknowns::Spread => None,
                Unknowns::Branch(branch) => Some(branch),
            },
        }
    }

    /// The number of branches.
    pub fn branches(&self, schema: &Schema) -> usize {
        match self.test {
            Test::Category => self.categories(schema),
            Test::AtMost(_) | Test::OneOf(_) => 2,
        }
    }

    /// What the rows that go whole down one branch have in common.
    pub fn condition(&self, branch: usize, schema: &Schema) -> Condition {
        let check = match &self.test {
            Test::AtMost(threshold) if branch == 0 => Check::AtMost(*threshold),
            Test::AtMost(threshold) => Check::Above(*threshold),
            Test::Category => Check::Is(branch as u32),
            Test::OneOf(set) => {
                let on_branch = |category: &u32| set.contains(category) == (branch == 0);
                let all = 0..self.categories(schema) as u32;
                match all.filter(on_branch).collect::<Vec<u32>>() {
                    only if only.len() == 1 => Check::Is(only[0]),
                    several => Check::OneOf(several),
                }
            }
        };
        Condition {
            column: self.column,
            check,
            or_unknown: self.unknowns == Unknowns::Branch(branch),
        }
    }

    fn categories(&self, schema: &Schema) -> usize {
        let categories = schema.fields()[self.column].categories();
        categories.map_or(0, |names| names.len())
    }

    /// The number of branches, provided that the split fits the schema.
    pub(crate) fn checked_branches(&self, schema: &Schema) -> Result<usize, Malformed> {
        match &self.test {
            Test::AtMost(threshold) => Malformed::threshold(schema, self.column, *threshold)?,
            Test::Category => Malformed::categories(schema, self.column, &[0])?,
            Test::OneOf(set) => Malformed::categories(schema, self.column, set)?,
        }
        let branches = self.branches(schema);
        if let Unknowns::Branch(branch) = self.unknowns {
            Malformed::index("branch", branch, branches)?;
        }
        Ok(branches)
    }
}
