//! How a table meets a source of labels: the one comparison of their columns, categories and classes.

use std::fmt;

use serde::Serialize;

use crate::source::Description;
use crate::{Field, Kind, Names, Schema, Table};

/// Where our table and a source differ. Everything not listed matches.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Comparison {
    /// The columns that the source is sent, in our spelling.
    pub columns_sent: Vec<String>,
    /// Our columns that the source does not take.
    pub columns_only_ours: Vec<String>,
    /// The source sees these as unknown in every row.
    pub columns_only_theirs: Vec<String>,
    /// Columns that hold numbers on one side and categories or dates on the other.
    pub columns_of_another_kind: Vec<String>,
    /// Those of another kind in which the source can read no value. They are not sent.
    pub columns_unreadable: Vec<String>,
    /// Columns of categories on both sides, in which the source lists none of ours.
    pub columns_without_common_category: Vec<String>,
    /// As `column = category`. The source may know one and withhold it as rare.
    pub categories_only_ours: Vec<String>,
    /// As `column = category`.
    pub categories_only_theirs: Vec<String>,
    /// Our classes that the source never answers.
    pub classes_only_ours: Vec<String>,
    /// Classes that the source may answer and that we lack.
    pub classes_only_theirs: Vec<String>,
    /// Whether the source lists no columns, so that ours could not be compared.
    pub columns_unlisted: bool,
}

impl Comparison {
    /// Compares a table, and its classes if it has any, with what a source says of itself.
    pub fn new(table: &Table, classes: Option<&Names>, source: &Description) -> Self {
        Self::of_sendable(table, classes, source, |_| true)
    }

    /// The same, where only the columns whose position `is_sendable` may leave.
    pub fn of_sendable(
        table: &Table,
        classes: Option<&Names>,
        source: &Description,
        is_sendable: impl Fn(usize) -> bool,
    ) -> Self {
        let ours = table.schema();
        let theirs = if source.lists_columns() {
            &source.schema
        } else {
            ours
        };
        let mut comparison = Self {
            columns_unlisted: !source.lists_columns(),
            ..Self::default()
        };
        let unreadable = table.unreadable_in(theirs);
        let partners = ours.names().partners_in(theirs.names());
        for (column, (field, partner)) in ours.fields().iter().zip(partners).enumerate() {
            match partner {
                None => comparison.columns_only_ours.push(field.name.clone()),
                Some(partner) if is_sendable(column) => {
                    let is_readable = !unreadable.contains(&field.name);
                    comparison.add_shared(field, &theirs.fields()[partner], is_readable);
                }
                Some(_) => {}
            }
        }
        let partners = theirs.names().partners_in(ours.names());
        comparison.columns_only_theirs = (theirs.names().iter().zip(partners))
            .filter(|(_, partner)| partner.is_none())
            .map(|(name, _)| name.clone())
            .collect();
        if let Some(classes) = classes.filter(|_| source.lists_classes()) {
            comparison.classes_only_ours = missing(classes, &source.classes).cloned().collect();
            comparison.classes_only_theirs = missing(&source.classes, classes).cloned().collect();
        }
        comparison
    }

    fn add_shared(&mut self, ours: &Field, theirs: &Field, is_readable: bool) {
        let name = || ours.name.clone();
        let in_column = |category: &String| format!("{} = {category}", ours.name);
        match (&ours.kind, &theirs.kind) {
            (Kind::Categorical(ours), Kind::Categorical(theirs)) => {
                self.categories_only_ours
                    .extend(missing(ours, theirs).map(in_column));
                self.categories_only_theirs
                    .extend(missing(theirs, ours).map(in_column));
                if !is_readable {
                    self.columns_without_common_category.push(name());
                }
            }
            _ if !is_readable => return self.columns_unreadable.push(name()),
            (ours, theirs) if ours != theirs => self.columns_of_another_kind.push(name()),
            _ => {}
        }
        self.columns_sent.push(name());
    }

    /// Each kind of difference that occurs, with the names that it concerns.
    pub fn differences(&self) -> Vec<(&'static str, &[String])> {
        [
            ("columns that it lacks", &self.columns_only_ours),
            ("columns that you lack", &self.columns_only_theirs),
            (
                "columns of another kind there",
                &self.columns_of_another_kind,
            ),
            (
                "columns not sent, since it cannot read their values",
                &self.columns_unreadable,
            ),
            (
                "categories that it does not list",
                &self.categories_only_ours,
            ),
            ("categories new to you", &self.categories_only_theirs),
            ("classes that it lacks", &self.classes_only_ours),
            ("classes new to you", &self.classes_only_theirs),
        ]
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(what, names)| (what, names.as_slice()))
        .collect()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sent, differences) = (self.columns_sent.len(), self.differences());
        match (self.columns_unlisted, differences.is_empty()) {
            (true, _) => write!(
                f,
                "it lists no columns, so your {sent} could not be compared"
            ),
            (false, true) => write!(f, "{sent} columns in common, and no differences"),
            (false, false) => write!(f, "{sent} columns in common"),
        }?;
        differences
            .iter()
            .try_for_each(|(what, names)| write!(f, "\n  {what}: {}", abridged(names)))
    }
}

/// Classes that two parties seem to name differently.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error(
    "{}: it has {} and you have {}",
    if *.any_in_common { "classes that cannot be matched" } else { "no class in common with your table" },
    abridged(.theirs),
    abridged(.ours)
)]
pub struct UnmatchedClasses {
    /// Our classes that the source lacks.
    pub ours: Vec<String>,
    /// The source's classes that we lack.
    pub theirs: Vec<String>,
    /// Whether any other class does match.
    pub any_in_common: bool,
}

/// Refuses a source whose classes seem to be ours under other names, such as `CAD` for `yes`.
///
/// Small tables of many classes differ on both sides as a matter of course. So a source that shares
/// a class is refused only if both have few, and none of the `others` lists the differing names
/// side by side, which would show them to be different classes. If it has more or fewer than we
/// do, another list of yet another length also clears it, since the lists are then plainly partial.
pub fn match_classes(
    ours: &Names,
    theirs: &Names,
    others: &[&Names],
) -> Result<(), UnmatchedClasses> {
    const FEW: usize = 5;
    let only_theirs: Vec<String> = missing(theirs, ours).cloned().collect();
    let unmatched = UnmatchedClasses {
        ours: missing(ours, theirs).cloned().collect(),
        any_in_common: only_theirs.len() < theirs.len(),
        theirs: only_theirs,
    };
    let lists_both = |other: &&Names| {
        let lists_any = |names: &[String]| names.iter().any(|name| other.find(name).is_some());
        lists_any(&unmatched.ours) && lists_any(&unmatched.theirs)
    };
    let differ = !unmatched.ours.is_empty() && !unmatched.theirs.is_empty();
    let is_odd = |other: &&Names| ![0, ours.len(), theirs.len()].contains(&other.len());
    let are_partial = ours.len() != theirs.len() && others.iter().any(is_odd);
    let are_few = ours.len().max(theirs.len()) <= FEW;
    let look_renamed = !unmatched.any_in_common || are_few && !are_partial;
    if differ && look_renamed && !others.iter().any(lists_both) {
        return Err(unmatched);
    }
    Ok(())
}

/// The first few names, and how many more there are.
pub fn abridged(names: &[String]) -> String {
    const SHOWN: usize = 6;
    match names.split_at_checked(SHOWN) {
        Some((first, rest)) if rest.len() > 1 => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

fn missing<'a>(names: &'a Names, from: &'a Names) -> impl Iterator<Item = &'a String> {
    names.iter().filter(|name| from.find(name).is_none())
}

/// The own columns with the categories that `others` add. A column of numbers turns categorical
/// where another party lists most of its values as categories: a small table can hide the `5more`
/// among `2`, `3` and `4`.
pub fn widened(table: &Table, others: &[&Schema]) -> Schema {
    let ours = table.schema();
    let partners: Vec<_> = others
        .iter()
        .map(|other| ours.names().partners_in(other.names()))
        .collect();
    ours.with_kinds(|column, field| {
        let listed: Vec<&Names> = others
            .iter()
            .zip(&partners)
            .filter_map(|(other, partners)| other.fields()[partners[column]?].categories())
            .collect();
        if listed.is_empty() {
            return field.kind.clone();
        }
        let values = table.values_as_categories(column);
        let lists_most = |theirs: &&Names| 2 * missing(&values, theirs).count() <= values.len();
        if field.categories().is_none() && !listed.iter().any(lists_most) {
            return field.kind.clone();
        }
        Kind::Categorical(listed.iter().fold(values, |all, theirs| all.union(theirs)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Column;

    fn names(text: &str) -> Names {
        text.split_whitespace().collect()
    }

    #[test]
    fn each_kind_of_difference_is_listed() {
        let words = |name, categories| Field::categorical(name, names(categories));
        let ours = [
            words("sex", "f x"),
            words("age", "old"),
            words("ward", "a"),
            words("id", "1"),
        ];
        let columns = vec![Column::Codes(vec![0]); 4];
        let table = Table::new(Schema::new(ours.into()).unwrap(), columns, 1).unwrap();
        let theirs = [
            words("Sex", "F m"),
            Field::numeric("age"),
            words("ward", "b"),
            Field::numeric("bmi"),
        ];
        let source = Description::new(Schema::new(theirs.into()).unwrap(), "y", names("no yes"));
        let list = |text: &str| text.split(',').map(str::to_owned).collect();
        let expected = Comparison {
            columns_sent: list("sex,ward"),
            columns_only_ours: list("id"),
            columns_only_theirs: list("bmi"),
            columns_unreadable: list("age"),
            columns_without_common_category: list("ward"),
            categories_only_ours: list("sex = x,ward = a"),
            categories_only_theirs: list("sex = m,ward = b"),
            classes_only_theirs: list("yes"),
            ..Comparison::default()
        };
        assert_eq!(
            Comparison::new(&table, Some(&names("no")), &source),
            expected
        );
    }

    #[test]
    fn a_renamed_class_is_refused_and_an_unseen_one_is_not() {
        let matches = |ours, theirs, other| {
            match_classes(&names(ours), &names(theirs), &[&names(other)]).is_ok()
        };
        assert!(!matches("no yes", "no CAD", "no yes"));
        assert!(!matches("no yes", "0 1 2", ""));
        assert!(
            matches("no", "no yes", "") && matches("no yes", "no", "") && matches("no", "", "")
        );
        assert!(matches("a b", "a c", "a b c"));
        assert!(!matches("no yes", "no CAD MI", "") && matches("a b", "a c d", "a"));
        assert!(matches("a b c d e f", "a b c d e g", ""));
    }
}
