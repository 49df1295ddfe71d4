//! Training rows, which LID, IB2 and the SVM keep.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use table::{Column, Table, UNKNOWN};

use super::{Frame, each};
use learners::Malformed;
use learners::svm::{Pairwise, Scale, Svm};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredCases<'a> {
    classes: Cow<'a, [u32]>,
    columns: Vec<StoredValues<'a>>,
}

/// An unknown value is `null`, which is also how JSON gets NaN.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredValues<'a> {
    Numbers(#[serde(deserialize_with = "read_numbers")] Cow<'a, [f64]>),
    Codes(#[serde(deserialize_with = "read_codes", serialize_with = "write_codes")] Cow<'a, [u32]>),
}

fn read_numbers<'a, 'de, D: Deserializer<'de>>(reader: D) -> Result<Cow<'a, [f64]>, D::Error> {
    let numbers = Vec::<Option<f64>>::deserialize(reader)?;
    Ok(numbers
        .iter()
        .map(|number| number.unwrap_or(f64::NAN))
        .collect())
}

fn read_codes<'a, 'de, D: Deserializer<'de>>(reader: D) -> Result<Cow<'a, [u32]>, D::Error> {
    let codes = Vec::<Option<u32>>::deserialize(reader)?;
    Ok(codes.iter().map(|code| code.unwrap_or(UNKNOWN)).collect())
}

fn write_codes<S: Serializer>(codes: &[u32], writer: S) -> Result<S::Ok, S::Error> {
    writer.collect_seq(codes.iter().map(|&code| (code != UNKNOWN).then_some(code)))
}

impl<'a> StoredCases<'a> {
    pub fn of((table, labels): (&'a Table, &'a [u32])) -> Self {
        let values = |column: &'a Column| match column {
            Column::Numbers(numbers) => StoredValues::Numbers(numbers.into()),
            Column::Codes(codes) => StoredValues::Codes(codes.into()),
        };
        Self {
            classes: labels.into(),
            columns: table.columns().map(values).collect(),
        }
    }

    pub fn checked(self, frame: Frame) -> Result<(Table, Vec<u32>), Malformed> {
        let labels = each(self.classes.into_owned(), |class| frame.class(class))?;
        if labels.is_empty() {
            return Err(Malformed::Empty("list of cases"));
        }
        let columns = self.columns.into_iter().map(|values| match values {
            StoredValues::Numbers(numbers) => Column::Numbers(numbers.into_owned()),
            StoredValues::Codes(codes) => Column::Codes(codes.into_owned()),
        });
        Ok((
            Table::new(frame.schema.clone(), columns.collect(), labels.len())?,
            labels,
        ))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredSvm<'a> {
    cases: StoredCases<'a>,
    /// Each column's mean and standard deviation.
    scales: Vec<Option<(f64, f64)>>,
    gamma: f64,
    duels: Vec<StoredDuel>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredDuel {
    classes: [u32; 2],
    bias: f64,
    weights: Vec<(u32, f64)>,
}

impl<'a> StoredSvm<'a> {
    pub fn of(svm: &'a Svm) -> Self {
        let (scales, gamma, duels) = svm.parts();
        let duel = |duel: &Pairwise| StoredDuel {
            classes: duel.classes,
            bias: duel.bias,
            weights: duel.weights.clone(),
        };
        Self {
            cases: StoredCases::of(svm.cases()),
            scales: scales
                .iter()
                .map(|scale| scale.map(|s| (s.mean, s.deviation)))
                .collect(),
            gamma,
            duels: duels.iter().map(duel).collect(),
        }
    }

    pub fn checked(self, frame: Frame) -> Result<Svm, Malformed> {
        let (cases, labels) = self.cases.checked(frame)?;
        Malformed::count("scales", self.scales.len(), frame.schema.len())?;
        if self.gamma <= 0.0 || self.scales.iter().flatten().any(|scale| scale.1 <= 0.0) {
            return Err(Malformed::BadNumber("kernel width"));
        }
        let scale = |(mean, deviation)| Scale { mean, deviation };
        let scales = self
            .scales
            .into_iter()
            .map(|stored| stored.map(scale))
            .collect();
        let duels = each(self.duels, |duel| {
            for &(case, _) in &duel.weights {
                Malformed::index("case", case as usize, labels.len())?;
            }
            Ok(Pairwise {
                classes: [frame.class(duel.classes[0])?, frame.class(duel.classes[1])?],
                bias: duel.bias,
                weights: duel.weights,
            })
        })?;
        Ok(Svm::new(
            cases,
            labels,
            frame.classes,
            scales,
            self.gamma,
            duels,
        ))
    }
}
