//! What every strategy shares: the parties, the example limit, and the record of what was sent.

use table::progress::Progress;
use table::random::{Random, permutation, seeded};
use table::score::Evaluation;
use table::source::{Description, Labelling};
use table::{Dataset, Labels, Table};

use crate::supply::Supply;
use crate::{
    Method, Outcome, OwnRows, Pupil, RegionMap, Round, Settings, Stop, Summary, TeachError, Teacher,
};

/// The questions of the closing exam, which no choice of example has seen.
const FRESH_QUESTIONS: usize = 2_000;

pub struct Lesson<'a> {
    pub teacher: Teacher<'a>,
    pub supply: Supply,
    pub random: Random,
    subject: Description,
    own: Option<OwnRows<'a>>,
    /// Rows that the strategy may not draw around, but that the closing exam still should.
    exam_rows: Option<Table>,
    pupil: &'a mut dyn Pupil,
    settings: &'a Settings,
    progress: &'a dyn Progress,
    sent: Option<Dataset>,
    rounds: Vec<Round>,
    questions: usize,
    teacher_queries: usize,
    cut_by_budget: bool,
}

impl<'a> Lesson<'a> {
    pub fn prepare(
        teacher: Teacher<'a>,
        own: Option<OwnRows<'a>>,
        pupil: &'a mut dyn Pupil,
        settings: &'a Settings,
        progress: &'a dyn Progress,
    ) -> Result<Self, TeachError> {
        let subject = teacher.describe()?;
        if subject.budget_left == Some(0) {
            return Err(TeachError::BudgetSpent);
        }
        let mut random = seeded(settings.seed, 0);
        let rows = own.map(|own| own.table);
        // The paper's trainer no longer has the rows that it learned from.
        let drops_rows = matches!(settings.method, Method::Paper(_)) && teacher.model().is_some();
        let (rows, exam_rows) = if drops_rows {
            (None, rows.cloned())
        } else {
            (rows, None)
        };
        let supply = Supply::new(&subject, teacher.model(), rows, &mut random)?;
        let lesson = Self {
            teacher,
            supply,
            random,
            subject,
            own,
            exam_rows,
            pupil,
            settings,
            progress,
            sent: None,
            rounds: Vec::new(),
            questions: 0,
            teacher_queries: 0,
            cut_by_budget: false,
        };
        // An absent or busy trainee should be found before any of a budget is spent.
        if lesson.subject.budget_left.is_some() && !lesson.subject.classes.is_empty() {
            let like = lesson.no_rows()?;
            lesson.pupil.open(&like)?;
        }
        Ok(lesson)
    }

    /// The examples that may still be sent.
    pub fn room(&self) -> usize {
        self.settings.examples - self.sent.as_ref().map_or(0, Dataset::rows)
    }

    /// The rows that the teacher will still label.
    pub fn teacher_allowance(&self) -> usize {
        let budget = self
            .subject
            .budget_left
            .and_then(|left| usize::try_from(left).ok());
        budget
            .unwrap_or(usize::MAX)
            .saturating_sub(self.teacher_queries)
    }

    /// Up to `count` distinct labelled rows. A fifth of a teacher's budget is left for the exam.
    pub fn draw(&mut self, count: usize) -> Result<Dataset, TeachError> {
        let allowance = self.teacher_allowance();
        let affordable = allowance - allowance / 5;
        let rows = self.supply.draw(count.min(affordable), &mut self.random)?;
        self.cut_by_budget |= affordable < count && rows.rows() == affordable;
        self.label(rows)
    }

    /// The rows to which the teacher gives a class, with that class.
    pub fn label(&mut self, rows: Table) -> Result<Dataset, TeachError> {
        let labels = self.ask_teacher(&rows)?;
        // The pupil learns the list of classes with its first batch.
        if self.sent.is_none() {
            self.subject.classes = self.subject.classes.union(&labels.classes);
        }
        self.dataset(rows, labels.align(&self.subject.classes))
    }

    pub fn dataset(&self, rows: Table, codes: Vec<u32>) -> Result<Dataset, TeachError> {
        let labels = Labels {
            classes: self.subject.classes.clone(),
            codes,
        };
        Ok(Dataset::new(rows, &self.subject.target, labels)?)
    }

    fn no_rows(&self) -> Result<Dataset, TeachError> {
        self.dataset(Table::empty(&self.supply.schema), Vec::new())
    }

    /// Up to `count` of the trainer's own rows whose true class is one that it teaches.
    pub fn own_cases(&self, count: usize) -> Result<Dataset, TeachError> {
        let Some(OwnRows {
            table,
            labels: Some(labels),
        }) = self.own
        else {
            return self.no_rows();
        };
        let codes = labels.align(&self.subject.classes);
        let mut rows = permutation(codes.len(), &mut seeded(self.settings.seed, 2));
        rows.retain(|&row| codes[row] != table::UNKNOWN);
        rows.truncate(count);
        let codes = rows.iter().map(|&row| codes[row]).collect();
        self.dataset(table.take(&rows).align(&self.supply.schema), codes)
    }

    pub fn ask_teacher(&mut self, rows: &Table) -> Result<Labels, TeachError> {
        self.teacher_queries += rows.rows();
        self.teacher.label(rows, Labelling::Usual)
    }

    pub fn ask_pupil(&mut self, rows: &Table) -> Result<Labels, TeachError> {
        self.questions += rows.rows();
        self.pupil.test(rows)
    }

    /// Sends as many of `examples` as the limit allows, then asks the `exam` without its classes.
    /// Gives the pupil's answers in the lesson's codes.
    pub fn round(&mut self, examples: &Dataset, exam: &Dataset) -> Result<Vec<u32>, TeachError> {
        let examples = examples.take(&Vec::from_iter(0..examples.rows().min(self.room())));
        if self.sent.is_none() && examples.rows() == 0 {
            return Err(TeachError::NoExamples);
        }
        self.pupil.train(&examples)?;
        self.sent
            .get_or_insert_with(|| examples.take(&[]))
            .append(&examples);
        let answers = self.ask_pupil(exam.table())?.align(exam.classes());
        let round = Round {
            number: self.rounds.len() + 1,
            examples: self.settings.examples - self.room(),
            questions: exam.rows(),
            mistakes: mistakes(&answers, exam).count(),
        };
        self.progress
            .step(round.examples, self.settings.examples, &round.to_string())?;
        self.rounds.push(round);
        Ok(answers)
    }

    pub fn finish(mut self, stopped: Stop) -> Result<Outcome, TeachError> {
        let examples = self.sent.clone().ok_or(TeachError::NoExamples)?;
        let count = FRESH_QUESTIONS.min(self.teacher_allowance());
        let mut random = seeded(self.settings.seed, 1);
        let fresh = match &self.exam_rows {
            Some(rows) => {
                Supply::new(&self.subject, self.teacher.model(), Some(rows), &mut random)?
                    .draw(count, &mut random)?
            }
            None => self.supply.draw(count, &mut random)?,
        };
        let exam = Evaluation::new(&self.ask_teacher(&fresh)?, &self.ask_pupil(&fresh)?);
        let map = if self.settings.map {
            RegionMap::chart(&mut self)?
        } else {
            None
        };
        self.pupil.finish()?;
        let stores_rows = self
            .teacher
            .model()
            .is_some_and(|model| model.body().stored_cases().is_some());
        let summary = Summary {
            method: match self.settings.method {
                Method::Guided => "guided",
                Method::Paper(_) => "paper",
                Method::Random => "random",
            },
            target: self.subject.target,
            examples_sent: examples.rows(),
            questions: self.questions,
            teacher_queries: self.teacher_queries,
            sent_own_rows: stores_rows && matches!(self.settings.method, Method::Paper(_)),
            columns_sent: self.supply.schema.names().to_vec(),
            columns_missing: self.supply.columns_missing,
            agreement: exam.accuracy(),
            interval: exam.interval(),
            stopped: match stopped {
                Stop::NoNewExamples if self.cut_by_budget => Stop::TeacherBudget,
                other => other,
            },
            rounds: self.rounds,
        };
        Ok(Outcome {
            summary,
            examples,
            map,
        })
    }
}

/// The rows of `exam` whose answer is not their class.
pub fn mistakes<'a>(answers: &'a [u32], exam: &'a Dataset) -> impl Iterator<Item = usize> + 'a {
    answers
        .iter()
        .zip(exam.codes())
        .enumerate()
        .filter(|(_, (answer, class))| answer != class)
        .map(|(row, _)| row)
}

/// How many examples should have been sent after each round: a small first batch, and half as
/// many again each time, so that the rounds grow only with the logarithm of the limit.
pub fn milestones(limit: usize) -> Vec<usize> {
    const FIRST_BATCH: usize = 12;
    let earlier =
        |&later: &usize| Some(later - later / 3).filter(|&earlier| earlier >= FIRST_BATCH);
    let mut milestones: Vec<usize> = std::iter::successors(Some(limit), earlier).collect();
    milestones.reverse();
    milestones
}
