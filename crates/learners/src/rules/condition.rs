use table::{Column, Table};

/// A statement about one column of a row.
#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    /// The column's position in the model's schema.
    pub column: usize,
    /// What a known value must be.
    pub check: Check,
    /// Whether an unknown value passes. It never does in a theory's rules.
    pub or_unknown: bool,
}

/// What a known value must be. Categories are codes in the model's schema.
#[derive(Debug, Clone, PartialEq)]
pub enum Check {
    /// This category.
    Is(u32),
    /// In ascending order.
    OneOf(Vec<u32>),
    /// No more than this number.
    AtMost(f64),
    /// More than this number.
    Above(f64),
}

impl Condition {
    /// A condition that an unknown value fails.
    pub fn new(column: usize, check: Check) -> Self {
        Self {
            column,
            check,
            or_unknown: false,
        }
    }

    /// Whether a row passes.
    #[inline]
    pub fn holds(&self, table: &Table, row: usize) -> bool {
        self.holds_in(table.column(self.column), row)
    }

    #[inline(always)]
    pub(crate) fn holds_in(&self, column: &Column, row: usize) -> bool {
        let passes = match (&self.check, column) {
            (Check::Is(category), Column::Codes(codes)) => codes[row] == *category,
            (Check::OneOf(set), Column::Codes(codes)) => set.binary_search(&codes[row]).is_ok(),
            (Check::AtMost(bound), Column::Numbers(numbers)) => numbers[row] <= *bound,
            (Check::Above(bound), Column::Numbers(numbers)) => numbers[row] > *bound,
            _ => false,
        };
        passes || self.or_unknown && !column.is_known(row)
    }

    /// Whether only an unknown value passes.
    pub fn is_unknown_test(&self) -> bool {
        let no_value_passes = match &self.check {
            Check::Above(bound) => *bound == f64::MAX,
            Check::OneOf(set) => set.is_empty(),
            Check::Is(_) | Check::AtMost(_) => false,
        };
        no_value_passes && self.or_unknown
    }

    /// Whether every known number passes, and nothing else.
    pub fn is_known_test(&self) -> bool {
        self.check == Check::AtMost(f64::MAX) && !self.or_unknown
    }

    /// Whether every row that passes this condition passes `other`.
    pub fn implies(&self, other: &Condition) -> bool {
        let narrower = || match (&self.check, &other.check) {
            (Check::Is(ours), Check::Is(theirs)) => ours == theirs,
            (Check::Is(ours), Check::OneOf(theirs)) => theirs.binary_search(ours).is_ok(),
            (Check::OneOf(ours), Check::OneOf(theirs)) => ours
                .iter()
                .all(|category| theirs.binary_search(category).is_ok()),
            (Check::AtMost(ours), Check::AtMost(theirs)) => ours <= theirs,
            (Check::Above(ours), Check::Above(theirs)) => ours >= theirs,
            _ => false,
        };
        self.column == other.column && (other.or_unknown || !self.or_unknown) && narrower()
    }

    /// This condition less the categories, and the unknown value, that `earlier` rules out.
    pub fn after(mut self, earlier: &Condition) -> Self {
        if self.column == earlier.column {
            self.or_unknown &= earlier.or_unknown;
            if let (Check::OneOf(ours), Check::OneOf(theirs)) = (&mut self.check, &earlier.check) {
                ours.retain(|category| theirs.binary_search(category).is_ok());
                if let [only] = ours[..] {
                    self.check = Check::Is(only);
                }
            }
        }
        self
    }

    /// Adds this condition to a conjunction, in place of those that it makes redundant.
    pub fn join(self, conjunction: &mut Vec<Condition>) {
        if !conjunction.iter().any(|earlier| earlier.implies(&self)) {
            let added = conjunction.iter().fold(self, Self::after);
            conjunction.retain(|earlier| !added.implies(earlier));
            conjunction.push(added);
        }
    }
}
