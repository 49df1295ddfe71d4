//! A source seen in our terms: it wraps one that names or measures things differently.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use sha2::{Digest, Sha256};
use table::matching::abridged;
use table::{Column, Field, Kind, Labels, Names, Schema, Table, UNKNOWN, recode};

use crate::{Description, Labelling, Source, SourceError};

/// How a member's terms follow from ours. Every key is our name; what is not listed is the same.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mapping {
    /// Its name for a column.
    pub columns: BTreeMap<String, String>,
    /// For a column, its spelling of each of our values.
    pub values: BTreeMap<String, BTreeMap<String, String>>,
    /// For a column of numbers, how ours become its own.
    pub units: BTreeMap<String, Unit>,
    /// The classes of its own that make up one of ours. None means that it lacks that class.
    pub classes: BTreeMap<String, Vec<String>>,
}

/// `theirs = ours * times + plus`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Unit {
    /// 12 turns years into months.
    pub times: f64,
    /// 32, after 1.8 times, turns Celsius into Fahrenheit.
    pub plus: f64,
}

/// A mapping that does not fit the two parties.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum MappingError {
    #[error("its mapping names the column {name:?}, but your columns are {}; your names stand on the left", abridged(.ours))]
    NoColumnHere { name: String, ours: Vec<String> },
    #[error("its mapping names the {what} {name:?}, but it has {}; its names stand on the right", abridged(.theirs))]
    NotThere {
        what: &'static str,
        name: String,
        theirs: Vec<String>,
    },
    #[error("its mapping gives the {what} {name:?} two meanings")]
    Twice { what: &'static str, name: String },
    #[error("its mapping gives units for {0:?}, which is not a column of numbers")]
    NotNumbers(String),
    #[error("its mapping gives {0:?} units that are zero or not finite")]
    Unit(String),
    #[error("after its mapping, {0}")]
    Table(#[from] table::TableError),
}

impl Mapping {
    /// Refuses a mapping that contradicts itself.
    pub fn check(&self) -> Result<(), MappingError> {
        let once = |what, names: Names| match names.first_duplicate() {
            Some(name) => Err(MappingError::Twice {
                what,
                name: name.to_owned(),
            }),
            None => Ok(()),
        };
        once("column", self.columns.values().collect())?;
        once("class", self.classes.values().flatten().collect())?;
        once(
            "column",
            self.values.keys().chain(self.units.keys()).collect(),
        )?;
        let is_sound = |unit: &Unit| unit.times.is_normal() && unit.plus.is_finite();
        match self.units.iter().find(|(_, unit)| !is_sound(unit)) {
            Some((column, _)) => Err(MappingError::Unit(column.clone())),
            None => Ok(()),
        }
    }

    /// Refuses a mapping of columns that our table lacks.
    pub fn check_against(&self, ours: &Schema) -> Result<(), MappingError> {
        for name in self.mapped_columns() {
            let Some(column) = ours.names().find(name) else {
                let (name, ours) = (name.clone(), ours.names().to_vec());
                return Err(MappingError::NoColumnHere { name, ours });
            };
            if self.units.contains_key(name) && ours.fields()[column as usize].kind != Kind::Numeric
            {
                return Err(MappingError::NotNumbers(name.clone()));
            }
        }
        Ok(())
    }

    fn mapped_columns(&self) -> impl Iterator<Item = &String> {
        self.columns
            .keys()
            .chain(self.values.keys())
            .chain(self.units.keys())
    }

    /// Our rows in the member's terms.
    fn rows_for_them(&self, rows: &Table) -> Result<Table, MappingError> {
        let ours = rows.schema().names();
        let (renamed, values, units) = (
            by_column(&self.columns, ours),
            by_column(&self.values, ours),
            by_column(&self.units, ours),
        );
        let taken: Names = self.columns.values().collect();
        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        for (position, field) in rows.schema().fields().iter().enumerate() {
            let name = match renamed.get(&position) {
                Some(&theirs) => theirs.clone(),
                // To the member, this name means another of our columns.
                None if taken.find(&field.name).is_some() => continue,
                None => field.name.clone(),
            };
            let (kind, column) = match (values.get(&position), units.get(&position)) {
                (Some(spellings), _) => respelt(rows, position, spellings),
                (_, Some(unit)) => (Kind::Numeric, converted(rows, position, **unit)),
                (None, None) => (field.kind.clone(), rows.column(position).clone()),
            };
            fields.push(Field { name, kind });
            columns.push(column);
        }
        Ok(Table::new(Schema::new(fields)?, columns, rows.rows())?)
    }

    /// The member's columns in our terms.
    fn schema_for_us(&self, theirs: &Schema) -> Result<Schema, MappingError> {
        let mut fields = theirs.fields().to_vec();
        let renamed: Names = self.columns.keys().collect();
        for field in fields
            .iter_mut()
            .filter(|field| renamed.find(&field.name).is_some())
        {
            field.name += " (its own)";
        }
        for ours in self.mapped_columns().filter(|_| !theirs.is_empty()) {
            let position = find(
                theirs.names(),
                lookup(&self.columns, ours).unwrap_or(ours),
                "column",
            )?;
            let (field, kind) = (&mut fields[position], &theirs.fields()[position].kind);
            field.name = ours.clone();
            if let Some(spellings) = self.values.get(ours) {
                field.kind = Kind::Categorical(categories_for_us(kind, spellings));
            }
        }
        Ok(Schema::new(fields)?)
    }

    /// Our name for each of the member's classes.
    fn class_names(&self, theirs: &Names) -> Vec<String> {
        let pairs = self
            .classes
            .iter()
            .flat_map(|(ours, all)| all.iter().map(move |one| (one, ours)));
        let (listed, meanings): (Vec<&String>, Vec<&String>) = pairs.unzip();
        let listed: Names = listed.into_iter().collect();
        let ours = |name: &String| {
            listed
                .find(name)
                .map_or(name, |at| meanings[at as usize])
                .clone()
        };
        theirs.iter().map(ours).collect()
    }

    fn classes_for_us(&self, theirs: &Names) -> Result<Names, MappingError> {
        if theirs.is_empty() {
            return Ok(Names::default());
        }
        for name in self.classes.values().flatten() {
            find(theirs, name, "class")?;
        }
        // A class that it is said to lack is listed too, so that none is taken for a renamed one.
        Ok(merged(self.class_names(theirs))
            .0
            .union(&self.classes.keys().collect()))
    }
}

fn find(theirs: &Names, name: &str, what: &'static str) -> Result<usize, MappingError> {
    let missing = || MappingError::NotThere {
        what,
        name: name.to_owned(),
        theirs: theirs.to_vec(),
    };
    theirs.find(name).map(|at| at as usize).ok_or_else(missing)
}

fn lookup<'a, T>(map: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    let position = map.keys().collect::<Names>().find(name)?;
    map.values().nth(position as usize)
}

fn by_column<'a, T>(map: &'a BTreeMap<String, T>, columns: &Names) -> HashMap<usize, &'a T> {
    let placed = |(name, value): (&String, _)| Some((columns.find(name)? as usize, value));
    map.iter().filter_map(placed).collect()
}

/// The distinct names, and the position of each name among them.
fn merged(names: Vec<String>) -> (Names, Vec<u32>) {
    let mut distinct = names.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let distinct = Names::new(distinct);
    let codes = Names::new(names).codes_in(&distinct);
    (distinct, codes)
}

/// One column of `rows` as `kind`.
fn column_as(rows: &Table, position: usize, kind: Kind) -> Column {
    let column = rows.select(|column| column == position);
    column
        .align(&column.schema().with_kinds(|_, _| kind.clone()))
        .column(0)
        .clone()
}

fn converted(rows: &Table, position: usize, unit: Unit) -> Column {
    let mut column = column_as(rows, position, Kind::Numeric);
    if let Column::Numbers(numbers) = &mut column {
        numbers
            .iter_mut()
            .for_each(|number| *number = *number * unit.times + unit.plus);
    }
    column
}

/// A column under the member's spellings. If those are all numbers, so is the column.
fn respelt(rows: &Table, position: usize, spellings: &BTreeMap<String, String>) -> (Kind, Column) {
    let ours = rows.values_as_categories(position);
    let codes = match column_as(rows, position, Kind::Categorical(ours.clone())) {
        Column::Codes(codes) => codes,
        Column::Numbers(_) => Vec::new(),
    };
    let (listed, theirs): (Names, Vec<_>) =
        (spellings.keys().collect(), spellings.values().collect());
    let spelt = |name: &String| {
        listed
            .find(name)
            .map_or(name, |at| theirs[at as usize])
            .clone()
    };
    let names: Vec<String> = ours.iter().map(spelt).collect();
    // A code such as 01 is not the number that it looks like.
    let number = |name: &String| {
        name.parse()
            .ok()
            .filter(|n: &f64| n.is_finite() && n.to_string() == *name)
    };
    let numbers: Option<Vec<f64>> = names.iter().map(number).collect();
    match numbers.filter(|_| spellings.values().all(|name| number(name).is_some())) {
        Some(numbers) => (
            Kind::Numeric,
            Column::Numbers(recode(&codes, &numbers, f64::NAN)),
        ),
        None => {
            let (names, merged) = merged(names);
            (
                Kind::Categorical(names),
                Column::Codes(recode(&codes, &merged, UNKNOWN)),
            )
        }
    }
}

/// Our values that a column of the member's can take.
fn categories_for_us(theirs: &Kind, spellings: &BTreeMap<String, String>) -> Names {
    let Kind::Categorical(listed) = theirs else {
        return spellings.keys().collect();
    };
    let mapped: [Names; 2] = [spellings.keys().collect(), spellings.values().collect()];
    let same = listed
        .iter()
        .filter(|name| mapped.iter().all(|side| side.find(name).is_none()));
    let known = spellings
        .iter()
        .filter(|(_, theirs)| listed.find(theirs).is_some());
    merged(known.map(|(ours, _)| ours).chain(same).cloned().collect()).0
}

/// A member behind its [`Mapping`].
pub struct Mapped {
    name: String,
    source: Arc<dyn Source>,
    mapping: Mapping,
}

impl Mapped {
    /// `name` is what errors call the member.
    pub fn new(name: impl Into<String>, source: Arc<dyn Source>, mapping: Mapping) -> Self {
        Self {
            name: name.into(),
            source,
            mapping,
        }
    }

    fn mistaken(&self, error: MappingError) -> SourceError {
        SourceError::Mapping {
            member: self.name.clone(),
            problem: error.to_string(),
        }
    }
}

#[async_trait]
impl Source for Mapped {
    async fn describe(&self) -> Result<Description, SourceError> {
        let theirs = self.source.describe().await?;
        let in_our_terms = || {
            // The same question means something else under another mapping.
            let digest = Sha256::digest(format!("{:?}", (&theirs.fingerprint, &self.mapping)));
            Ok(Description {
                schema: self.mapping.schema_for_us(&theirs.schema)?,
                classes: self.mapping.classes_for_us(&theirs.classes)?,
                fingerprint: hex::encode(digest),
                ..theirs.clone()
            })
        };
        in_our_terms().map_err(|error| self.mistaken(error))
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        let rows = self
            .mapping
            .rows_for_them(rows)
            .map_err(|error| self.mistaken(error))?;
        let theirs = self.source.classify(&rows, labelling).await?;
        let (classes, merged) = merged(self.mapping.class_names(&theirs.classes));
        let lacked = self
            .mapping
            .classes
            .iter()
            .filter(|(_, theirs)| theirs.is_empty());
        Ok(Labels {
            classes: classes.union(&lacked.map(|(ours, _)| ours).collect()),
            codes: recode(&theirs.codes, &merged, UNKNOWN),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(text: &str) -> BTreeMap<String, String> {
        let pair = |pair: &str| {
            pair.split_once('=')
                .map(|(a, b)| (a.to_owned(), b.to_owned()))
        };
        text.split_whitespace().filter_map(pair).collect()
    }

    fn words(name: &str, categories: &str) -> Field {
        Field::categorical(name, categories.split_whitespace().collect())
    }

    fn mapping() -> Mapping {
        Mapping {
            columns: pairs("heat=temp"),
            values: [
                ("sex".into(), pairs("f=1 m=0")),
                ("ward".into(), pairs("1=A 2=A")),
            ]
            .into(),
            units: [(
                "heat".into(),
                Unit {
                    times: 1.8,
                    plus: 32.0,
                },
            )]
            .into(),
            classes: [("yes".into(), vec!["CAD".into(), "MI".into()])].into(),
        }
    }

    #[test]
    fn rows_go_out_in_the_members_terms() {
        let fields = vec![
            Field::numeric("Heat"),
            Field::numeric("temp"),
            words("sex", "f m"),
            Field::numeric("ward"),
        ];
        let numbers = |pair: [f64; 2]| Column::Numbers(pair.into());
        let columns = vec![
            numbers([10.0, f64::NAN]),
            numbers([7.0; 2]),
            Column::Codes(vec![1, 0]),
            numbers([2.0, 3.0]),
        ];
        let ours = Table::new(Schema::new(fields).unwrap(), columns, 2).unwrap();
        let theirs = mapping().rows_for_them(&ours).unwrap();
        assert_eq!(**theirs.schema().names(), ["temp", "sex", "ward"]);
        let row = |row| [0, 1, 2].map(|column| theirs.cell(row, column).to_string());
        assert_eq!([row(0), row(1)], [["50", "0", "A"], ["", "1", "3"]]);
        assert_eq!(theirs.schema().fields()[1].kind, Kind::Numeric);
    }

    #[test]
    fn a_description_comes_back_in_ours() {
        let fields = vec![
            Field::numeric("heat"),
            Field::numeric("temp"),
            Field::numeric("sex"),
            words("ward", "A B"),
        ];
        let ours = mapping()
            .schema_for_us(&Schema::new(fields).unwrap())
            .unwrap();
        let expected = [
            Field::numeric("heat (its own)"),
            Field::numeric("heat"),
            words("sex", "f m"),
            words("ward", "1 2 B"),
        ];
        assert_eq!(ours.fields(), expected);
        let classes = |text: &str| mapping().classes_for_us(&text.split(' ').collect());
        assert_eq!(*classes("CAD MI no").unwrap(), ["no", "yes"]);
        assert!(
            matches!(classes("CAD no"), Err(MappingError::NotThere { name, .. }) if name == "MI")
        );
    }
}
