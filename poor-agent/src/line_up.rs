//! How the own table meets each member's, and the one schema that a run works in.

use std::fmt;

use serde::Serialize;
use table::{Field, Kind, Names, Schema, Table};

use crate::Member;

/// Where the own table and one member differ. Everything not listed matches.
#[derive(Debug, Clone, Default, Serialize)]
pub struct LineUp {
    /// The columns that this member is sent, in the own table's spelling.
    pub columns_sent: Vec<String>,
    pub columns_only_ours: Vec<String>,
    /// The member sees these as unknown in every row.
    pub columns_only_theirs: Vec<String>,
    /// Columns that hold numbers on one side and categories or dates on the other.
    pub columns_of_another_kind: Vec<String>,
    /// Those of another kind in which the member can read no value. They are not sent.
    pub columns_unreadable: Vec<String>,
    /// As `column = category`. The member may know one and withhold it as rare.
    pub categories_only_ours: Vec<String>,
    pub categories_only_theirs: Vec<String>,
    pub classes_only_ours: Vec<String>,
    pub classes_only_theirs: Vec<String>,
}

impl LineUp {
    /// `sendable` says which own columns the user lets out.
    pub(crate) fn new(
        table: &Table,
        our_classes: Option<&Names>,
        sendable: &[bool],
        member: &Member,
    ) -> Self {
        let mut line_up = Self::default();
        let ours = table.schema();
        let theirs = member.schema.as_ref().unwrap_or(ours);
        let unreadable = table.unreadable_in(theirs);
        let partners = ours.names().partners_in(theirs.names());
        for ((field, partner), &sendable) in ours.fields().iter().zip(&partners).zip(sendable) {
            match partner {
                None => line_up.columns_only_ours.push(field.name.clone()),
                Some(partner) if sendable => {
                    let partner = &theirs.fields()[*partner];
                    let both_list = field.categories().and(partner.categories()).is_some();
                    if !both_list && unreadable.contains(&field.name) {
                        line_up.columns_unreadable.push(field.name.clone());
                    } else {
                        line_up.add_shared(field, partner);
                    }
                }
                Some(_) => {}
            }
        }
        let unmatched = theirs
            .names()
            .iter()
            .zip(theirs.names().partners_in(ours.names()));
        line_up.columns_only_theirs = unmatched
            .filter(|(_, partner)| partner.is_none())
            .map(|(name, _)| name.clone())
            .collect();
        if let Some(our_classes) = our_classes.filter(|_| !member.classes.is_empty()) {
            line_up.classes_only_ours = missing(our_classes, &member.classes).cloned().collect();
            line_up.classes_only_theirs = missing(&member.classes, our_classes).cloned().collect();
        }
        line_up
    }

    fn add_shared(&mut self, ours: &Field, theirs: &Field) {
        self.columns_sent.push(ours.name.clone());
        let in_column = |category: &String| format!("{} = {category}", ours.name);
        match (&ours.kind, &theirs.kind) {
            (Kind::Categorical(ours), Kind::Categorical(theirs)) => {
                self.categories_only_ours
                    .extend(missing(ours, theirs).map(in_column));
                self.categories_only_theirs
                    .extend(missing(theirs, ours).map(in_column));
            }
            (our_kind, their_kind) if our_kind != their_kind => {
                self.columns_of_another_kind.push(ours.name.clone());
            }
            _ => {}
        }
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
                "columns not sent, since it cannot read their values (see --type)",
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

impl fmt::Display for LineUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} columns in common", self.columns_sent.len())?;
        let differences = self.differences();
        if differences.is_empty() {
            return f.write_str(", and no differences");
        }
        differences
            .iter()
            .try_for_each(|(what, names)| write!(f, "\n  {what}: {}", abridged(names)))
    }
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
pub(crate) fn widened(table: &Table, others: &[&Schema]) -> Schema {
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
