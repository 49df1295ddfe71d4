//! Two-way trees in a form that is small and can be followed without branching.

use table::{Column, Schema, UNKNOWN};

use crate::Malformed;
use crate::counting::ordered;
use crate::tree::{Split, Test, Unknowns};

/// Columns with up to this many categories are split on sets of them, held as bits. The others
/// are split on one category against the rest.
pub(super) const SET_CATEGORIES: usize = 63;
const UNKNOWN_BIT: u64 = 1 << SET_CATEGORIES;
const SIGN_BIT: u64 = 1 << 63;

/// The position of a fork, or the class of a leaf.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Child(u32);

impl Child {
    const LEAF: u32 = 1 << 31;

    /// The fork at this position.
    pub fn fork(position: u32) -> Self {
        Self(position & !Self::LEAF)
    }

    /// A leaf that votes for this class.
    pub fn leaf(class: u32) -> Self {
        Self(class | Self::LEAF)
    }

    /// Whether it splits again.
    pub fn is_fork(self) -> bool {
        self.0 < Self::LEAF
    }

    /// The fork's position, or the leaf's class.
    pub fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

/// Every fork comes after its children.
#[derive(Debug, Clone)]
pub struct PackedTree {
    /// Its inner nodes.
    pub forks: Vec<Fork>,
    /// Where every row starts.
    pub root: Child,
}

#[derive(Debug, Clone, Copy)]
pub struct Fork {
    operand: u64,
    pub column: u32,
    pub children: [Child; 2],
    comparison: Comparison,
    /// Added to a number's key, it wraps the unknown key from the highest to the lowest.
    unknown_first: bool,
}

/// When a key goes to the first child.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Comparison {
    AtMost = 1,
    SharesBit = 2,
    Equal = 4,
}

impl Fork {
    /// A column of many categories is split on one, with unknowns second, or on none, with
    /// unknowns first.
    pub(super) fn new(split: &Split, children: [Child; 2], schema: &Schema) -> Self {
        let unknown_first = split.unknowns == Unknowns::Branch(0);
        let (comparison, operand) = match &split.test {
            Test::AtMost(bound) => (
                Comparison::AtMost,
                ordered(*bound) + u64::from(unknown_first),
            ),
            Test::OneOf(set) if has_sets(schema, split.column) => {
                let unknown = if unknown_first { UNKNOWN_BIT } else { 0 };
                let bits = set.iter().fold(unknown, |bits, code| bits | 1 << code);
                (Comparison::SharesBit, bits)
            }
            Test::OneOf(set) => (Comparison::Equal, (*set.first().unwrap_or(&UNKNOWN)).into()),
            Test::Category => (Comparison::Equal, UNKNOWN.into()),
        };
        Self {
            operand,
            column: split.column as u32,
            children,
            comparison,
            unknown_first: unknown_first && comparison == Comparison::AtMost,
        }
    }

    pub fn split(&self) -> Split {
        let (test, unknown_first) = match self.comparison {
            Comparison::AtMost => {
                let key = self.operand - u64::from(self.unknown_first);
                let bits = if key >= SIGN_BIT {
                    key ^ SIGN_BIT
                } else {
                    !key
                };
                (Test::AtMost(f64::from_bits(bits)), self.unknown_first)
            }
            Comparison::SharesBit => {
                let set = (0..SET_CATEGORIES as u32).filter(|code| self.operand >> code & 1 == 1);
                (Test::OneOf(set.collect()), self.operand >= UNKNOWN_BIT)
            }
            Comparison::Equal => match self.operand as u32 {
                UNKNOWN => (Test::OneOf(Vec::new()), true),
                code => (Test::OneOf(vec![code]), false),
            },
        };
        Split {
            column: self.column as usize,
            test,
            unknowns: Unknowns::Branch(usize::from(!unknown_first)),
        }
    }

    /// With `NUMERIC`, the fork is known to test a number.
    #[inline]
    pub(super) fn follow<const NUMERIC: bool>(&self, key: u64) -> Child {
        let at_most = key.wrapping_add(self.unknown_first.into()) <= self.operand;
        let first = if NUMERIC {
            at_most
        } else {
            let outcomes = u8::from(at_most)
                | u8::from(key & self.operand != 0) << 1
                | u8::from(key == self.operand) << 2;
            outcomes & self.comparison as u8 != 0
        };
        self.children[usize::from(!first)]
    }
}

impl PackedTree {
    /// Checks parts that come from outside.
    pub fn checked(
        splits: impl ExactSizeIterator<Item = (Split, [Child; 2])>,
        root: Child,
        schema: &Schema,
        classes: usize,
    ) -> Result<Self, Malformed> {
        let check = |child: Child, forks_before: usize| match child.is_fork() {
            true if child.index() >= forks_before => Err(Malformed::NotATree(forks_before)),
            true => Ok(()),
            false => Malformed::index("class", child.index(), classes),
        };
        let mut forks = Vec::with_capacity(splits.len());
        for (split, children) in splits {
            split.checked_branches(schema)?;
            children
                .iter()
                .try_for_each(|&child| check(child, forks.len()))?;
            let fork = Fork::new(&split, children, schema);
            if fork.comparison == Comparison::Equal && fork.split() != split {
                return Err(Malformed::WrongKind(schema.names()[split.column].clone()));
            }
            forks.push(fork);
        }
        check(root, forks.len())?;
        Ok(Self { forks, root })
    }
}

fn has_sets(schema: &Schema, column: usize) -> bool {
    let categories = schema.fields()[column].categories();
    categories.is_some_and(|names| names.len() <= SET_CATEGORIES)
}

/// Writes what forks compare for the rows from `first` on.
pub(super) fn write_keys(table: &table::Table, column: usize, first: usize, keys: &mut [u64]) {
    match table.column(column) {
        Column::Numbers(numbers) => {
            for (key, &number) in keys.iter_mut().zip(&numbers[first..]) {
                *key = if number.is_nan() {
                    u64::MAX
                } else {
                    ordered(number)
                };
            }
        }
        Column::Codes(codes) => {
            let as_bit = has_sets(table.schema(), column);
            for (key, &code) in keys.iter_mut().zip(&codes[first..]) {
                *key = if as_bit {
                    1 << code.min(SET_CATEGORIES as u32)
                } else {
                    code.into()
                };
            }
        }
    }
}
