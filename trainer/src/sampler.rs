//! Where a lesson's rows come from: a summary, and on request the trainer's own rows.

use model::{DecisionRule, Model};
use synthetic::disclosure::{Membership, of_sending};
use synthetic::{Seen, Summary, private_random};
use table::matching::{Comparison, abridged};
use table::random::{Random, permutation, seeded};
use table::source::Description;
use table::{Dataset, Kind, Labels, Schema, Table};

use crate::teacher::Labeller;
use crate::{Method, Settings, TeachError, Teacher};

/// The rows drawn from a model's summary to key the lesson's random stream.
const KEY_ROWS: usize = 100;

/// The rows that a refit draws: so many, and at most so many cells.
const REFIT_ROWS: usize = 4_000;
const REFIT_CELLS: usize = 4_000_000;

/// The trainer's own table.
#[derive(Clone, Copy)]
pub struct OwnRows<'a> {
    /// Its rows.
    pub table: &'a Table,
    /// Their true classes, if those are known. They shape the summary, and are never sent.
    pub labels: Option<&'a Labels>,
}

impl<'a> From<&'a Dataset> for OwnRows<'a> {
    fn from(data: &'a Dataset) -> Self {
        Self {
            table: data.table(),
            labels: Some(data.labels()),
        }
    }
}

pub struct Sampler {
    /// The columns and categories that the trainee is told.
    pub schema: Schema,
    pub summary: Summary,
    /// The teacher's columns that the table lacks.
    pub columns_missing: Vec<String>,
    /// The own rows that may be sent, shuffled.
    pub real_rows: Table,
}

impl Sampler {
    /// Also gives the lesson's random stream, which the trainee cannot replay.
    pub fn new(
        teacher: &Labeller,
        own: Option<OwnRows>,
        settings: &Settings,
    ) -> Result<(Self, Random), TeachError> {
        let model = teacher.teacher.model();
        // The paper's trainer no longer has the rows that it learned from.
        let papers_model = model.filter(|_| matches!(settings.method, Method::Paper(_)));
        let own = own.filter(|_| papers_model.is_none() || settings.real_rows);
        let own = own
            .map(|own| Aligned::new(own, model, &teacher.description))
            .transpose()?;
        let (mut summary, key) = match (&own, model) {
            (Some(own), _) => (
                own.summary(&own.table, own.labels.as_ref()),
                own.table.clone(),
            ),
            (None, Some(model)) => {
                let key = model.summary().draw(KEY_ROWS, &mut seeded(0, 0));
                (model.summary().clone(), key)
            }
            (None, None) => return Err(TeachError::NeedsRows),
        };
        // A rule that favours a rare class is judged on that class's rows as much as on the others.
        if teacher.rule != DecisionRule::MostProbable {
            summary = summary.with_class_shares(|_| 1.0);
        }
        let mut random = private_random(&key, settings.seed, 0);
        let real_rows = match &own {
            Some(own) if settings.real_rows => {
                own.table.take(&permutation(own.table.rows(), &mut random))
            }
            _ => Table::empty(summary.schema()),
        };
        let sampler = Self {
            schema: match papers_model {
                Some(model) => model.schema().clone(),
                None => real_rows.schema().sorted(),
            },
            summary,
            columns_missing: own.map_or_else(Vec::new, |own| own.columns_missing),
            real_rows,
        };
        let blank = sampler.blank_columns().count() == sampler.schema.len();
        if blank && papers_model.is_none() && sampler.real_rows.rows() == 0 {
            return Err(TeachError::TooFewRows);
        }
        Ok((sampler, random))
    }

    /// Replaces the summary by a fine one of rows drawn from it, each with the teacher's class and
    /// weighted by its margin. A coarse summary blurs the classes together, and this parts them
    /// again with nothing but what the teacher's answers tell.
    pub fn refit(&mut self, teacher: &mut Labeller, random: &mut Random) -> Result<(), TeachError> {
        let count = REFIT_ROWS.min(REFIT_CELLS / self.schema.len().max(1));
        let rows = self.summary.draw(count, random);
        let labels = teacher.label(&rows)?;
        let margins = teacher.margins(&rows, &labels);
        self.summary = Summary::fine(&rows, &labels, margins.as_deref());
        let model = teacher.teacher.model();
        if let Some((model, shares)) = model.zip(model.and_then(Model::class_shares)) {
            let share = |class: &str| match (&teacher.rule, model.classes().find(class)) {
                (DecisionRule::MostProbable, Some(code)) => shares[code as usize],
                _ => 1.0,
            };
            self.summary = self.summary.with_class_shares(share);
        }
        Ok(())
    }

    /// The columns that are unknown in every synthetic row.
    pub fn blank_columns(&self) -> impl Iterator<Item = &String> {
        let columns = self
            .summary
            .schema()
            .fields()
            .iter()
            .zip(self.summary.bounds());
        columns
            .filter(|(field, bounds)| {
                bounds.is_none() && field.categories().is_none_or(|it| it.is_empty())
            })
            .map(|(field, _)| &field.name)
    }

    /// Up to `count` distinct rows: any real ones, and then synthetic ones.
    pub fn draw(&self, count: usize, random: &mut Random) -> Table {
        let mut seen = Seen::default();
        let mut rows = self
            .real_rows
            .take(&seen.admit(&self.real_rows, count))
            .align(&self.schema);
        rows.append(
            &self
                .summary
                .draw_distinct(count - rows.rows(), &mut seen, random),
        );
        rows
    }
}

/// The own rows in the teacher's columns, with the classes to summarise them by.
struct Aligned {
    table: Table,
    labels: Option<Labels>,
    /// What a remote teacher lists. A model at hand lists what its own rows have, which is private.
    listed: Option<Schema>,
    columns_missing: Vec<String>,
}

impl Aligned {
    fn new(own: OwnRows, model: Option<&Model>, teacher: &Description) -> Result<Self, TeachError> {
        let comparison = Comparison::new(own.table, None, teacher);
        if !comparison.columns_unreadable.is_empty() {
            return Err(TeachError::Unreadable(
                comparison.columns_unreadable.join(", "),
            ));
        }
        if comparison.columns_sent.is_empty() {
            return Err(TeachError::NoCommonColumn(abridged(teacher.schema.names())));
        }
        let ours = own.table.schema();
        let taught = if teacher.lists_columns() {
            &teacher.schema
        } else {
            ours
        };
        let partners = taught.names().partners_in(ours.names());
        // A remote teacher withholds its rare categories, and may still know those of the table.
        let schema = taught.with_kinds(|column, field| {
            let ours = partners[column].and_then(|partner| ours.fields()[partner].categories());
            match (field.categories(), ours) {
                (Some(theirs), Some(ours)) => Kind::Categorical(theirs.union(ours)),
                _ => field.kind.clone(),
            }
        });
        let table = own.table.align(&schema);
        let is_shared = |column: usize| partners.get(column).is_some_and(Option::is_some);
        let listed = || {
            Table::empty(&teacher.schema)
                .select(is_shared)
                .schema()
                .clone()
        };
        Ok(Self {
            labels: own.labels.cloned().or_else(|| Some(model?.predict(&table))),
            table,
            listed: model.is_none().then(listed),
            columns_missing: comparison.columns_only_theirs,
        })
    }

    fn summary(&self, rows: &Table, labels: Option<&Labels>) -> Summary {
        Summary::new(rows, labels, self.listed.as_ref().as_slice())
    }
}

/// What the rows of a lesson with these settings give away about `own`, measured on halves of it.
/// It asks the teacher nothing, so it does not cover what a teacher's labels give away.
///
/// `None` for the paper's method with a model at hand, which does not draw from the table.
pub fn disclosure(
    teacher: Teacher,
    own: OwnRows,
    settings: &Settings,
) -> Result<Option<Membership>, TeachError> {
    if matches!(settings.method, Method::Paper(_)) && teacher.model().is_some() {
        return Ok(None);
    }
    let own = Aligned::new(own, teacher.model(), &teacher.describe()?)?;
    let summarise = |half: &[usize]| {
        let labels = own.labels.as_ref().map(|labels| labels.take(half));
        own.summary(&own.table.take(half), labels.as_ref())
    };
    Ok(of_sending(
        &own.table,
        settings.real_rows,
        None,
        settings.seed,
        summarise,
    ))
}
