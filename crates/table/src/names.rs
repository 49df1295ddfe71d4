use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use crate::{UNKNOWN, recode};

/// An ordered list of column, category or class names, and the rule for finding one.
///
/// A name matches exactly first. Failing that, it matches ignoring case, outer spaces and the
/// spelling of a number (`2`, `2.0`) or of truth (`true`, `1`), provided that only one name does.
/// Matching never changes a spelling. Clones share the list.
#[derive(Clone, Default)]
pub struct Names(Arc<Inner>);

#[derive(Default)]
struct Inner {
    list: Vec<String>,
    exact: OnceLock<HashMap<String, u32>>,
    /// `None` marks a key that several names share.
    loose: OnceLock<HashMap<String, Option<u32>>>,
}

impl Names {
    /// The names in the given order.
    pub fn new(list: Vec<String>) -> Self {
        Self(Arc::new(Inner {
            list,
            ..Inner::default()
        }))
    }

    /// What two spellings of one name have in common.
    pub fn loose_key(name: &str) -> String {
        // Longer digit strings are codes, which a float would round into each other.
        const EXACT_INTEGERS: f64 = 1e15;
        let name = name.trim();
        match name.parse::<f64>() {
            Ok(number) if number.abs() < EXACT_INTEGERS => (number + 0.0).to_string(),
            _ if name.eq_ignore_ascii_case("true") => "1".to_owned(),
            _ if name.eq_ignore_ascii_case("false") => "0".to_owned(),
            _ => name.to_lowercase(),
        }
    }

    /// The name behind a code; `None` for [`UNKNOWN`].
    pub fn name(&self, code: u32) -> Option<&str> {
        self.get(code as usize).map(String::as_str)
    }

    /// The code of a name's exact match, or else of its only loose one.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.find_exact(name).or_else(|| self.find_loose(name))
    }

    /// For each of these names, its code in `target` or [`UNKNOWN`]. Several spellings may map
    /// to one code, which suits categories and classes.
    pub fn codes_in(&self, target: &Names) -> Vec<u32> {
        self.iter()
            .map(|name| target.find(name).unwrap_or(UNKNOWN))
            .collect()
    }

    /// For each of these names, its one partner in `other`, which suits columns: a loose match
    /// counts only if it is unambiguous on both sides.
    pub fn partners_in(&self, other: &Names) -> Vec<Option<usize>> {
        self.iter()
            .map(|name| {
                let loose = || {
                    other
                        .find_loose(name)
                        .filter(|_| self.find_loose(name).is_some())
                };
                other
                    .find_exact(name)
                    .or_else(loose)
                    .map(|code| code as usize)
            })
            .collect()
    }

    /// These names with their codes unchanged, followed by those of `other` that match none. Two
    /// names that `other` tells apart, such as `117` and `0117`, stay apart.
    pub fn union(&self, other: &Names) -> Names {
        let is_new = |name: &&String| match self.find(name).and_then(|code| self.name(code)) {
            Some(ours) => ours != *name && other.find_exact(ours).is_some(),
            None => true,
        };
        let new = other.iter().filter(is_new);
        self.iter().chain(new).cloned().collect()
    }

    /// These names in an order that tells nothing about the rows that they came from: numbers by
    /// value, then text by code point.
    pub fn sorted(&self) -> Names {
        let order = self.in_order(0..self.len());
        order.into_iter().map(|code| &self[code]).collect()
    }

    /// The names that `codes` use, sorted, and the codes in terms of those.
    pub(crate) fn compacted(&self, codes: &[u32]) -> (Names, Vec<u32>) {
        let mut occurs = vec![false; self.len()];
        for &code in codes {
            if let Some(occurs) = occurs.get_mut(code as usize) {
                *occurs = true;
            }
        }
        let order = self.in_order((0..self.len()).filter(|&code| occurs[code]));
        let mut new_codes = vec![UNKNOWN; self.len()];
        for (new, &old) in (0..).zip(&order) {
            new_codes[old] = new;
        }
        let names = order.into_iter().map(|code| &self[code]).collect();
        (names, recode(codes, &new_codes, UNKNOWN))
    }

    fn in_order(&self, codes: impl Iterator<Item = usize>) -> Vec<usize> {
        let value = |code: usize| self[code].parse().ok().filter(|n: &f64| n.is_finite());
        let mut keys: Vec<_> = codes
            .map(|code| (value(code).unwrap_or(f64::INFINITY), &self[code], code))
            .collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(b.1)));
        keys.into_iter().map(|(_, _, code)| code).collect()
    }

    /// The first name that stands in the list twice.
    pub fn first_duplicate(&self) -> Option<&str> {
        let repeats = |&(code, name): &(u32, &String)| self.find_exact(name) != Some(code);
        let (_, name) = (0..).zip(self.iter()).find(repeats)?;
        Some(name)
    }

    fn find_exact(&self, name: &str) -> Option<u32> {
        let index = self.0.exact.get_or_init(|| {
            let mut index = HashMap::with_capacity(self.len());
            for (code, name) in (0..).zip(self.iter()) {
                index.entry(name.clone()).or_insert(code);
            }
            index
        });
        index.get(name).copied()
    }

    fn find_loose(&self, name: &str) -> Option<u32> {
        let index = self.0.loose.get_or_init(|| {
            let mut index = HashMap::with_capacity(self.len());
            for (code, name) in (0..).zip(self.iter()) {
                index
                    .entry(Self::loose_key(name))
                    .and_modify(|shared| *shared = None)
                    .or_insert(Some(code));
            }
            index
        });
        index.get(&Self::loose_key(name)).copied().flatten()
    }
}

impl Deref for Names {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0.list
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.list == other.0.list
    }
}

impl fmt::Debug for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.list.fmt(f)
    }
}

impl<S: Into<String>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self::new(names.into_iter().map(Into::into).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spaces_and_number_spellings_are_ignored() {
        let names = Names::from_iter(["Low", "2", "5more"]);
        assert_eq!(names.find(" low "), Some(0));
        assert_eq!(names.find("2.0"), Some(1));
        assert_eq!(names.find("5"), None);
    }

    #[test]
    fn an_exact_match_wins_and_an_ambiguous_one_is_no_match() {
        let names = Names::from_iter(["Kurt.maxis", "Kurt.Maxis"]);
        assert_eq!(names.find("Kurt.Maxis"), Some(1));
        assert_eq!(names.find("kurt.maxis"), None);
    }

    #[test]
    fn one_column_never_stands_in_for_two() {
        let wanted = Names::from_iter(["Kurt.maxis", "Kurt.Maxis", "Comp"]);
        let present = Names::from_iter(["COMP", "Kurt.maxis"]);
        assert_eq!(wanted.partners_in(&present), [Some(1), None, Some(0)]);
    }

    #[test]
    fn truth_matches_one_and_zero() {
        let names = Names::from_iter(["FALSE", "TRUE"]);
        assert_eq!((names.find("1.0"), names.find("0")), (Some(1), Some(0)));
    }

    #[test]
    fn a_union_keeps_apart_what_either_side_does() {
        let theirs = Names::from_iter(["0117", "117", "YES"]);
        let all = Names::from_iter(["117", "yes"]).union(&theirs);
        assert_eq!(*all, ["117", "yes", "0117"]);
    }

    #[test]
    fn the_order_does_not_follow_the_rows() {
        let names = Names::from_iter(["low", "10", "unused", "9", "High"]);
        assert_eq!(*names.sorted(), ["9", "10", "High", "low", "unused"]);
        let (used, codes) = names.compacted(&[0, 1, UNKNOWN, 3, 4]);
        assert_eq!(*used, ["9", "10", "High", "low"]);
        assert_eq!(codes, [3, 1, UNKNOWN, 0, 2]);
    }

    #[test]
    fn long_codes_stay_apart() {
        let names = Names::from_iter(["12345678901234567890"]);
        assert_eq!(names.find("12345678901234567891"), None);
    }
}
