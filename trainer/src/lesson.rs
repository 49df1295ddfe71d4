//! What every strategy shares: the parties, the example limit, and the record of what was sent.

use learners::Memorisation;
use table::progress::Progress;
use table::random::Random;
use table::score::Evaluation;
use table::{Dataset, Labels, Names, Table};

use crate::exam::{Exam, Questions};
use crate::sampler::Sampler;
use crate::teacher::Labeller;
use crate::{
    Method, Outcome, OwnRows, Round, Settings, Stop, Summary, TeachError, Teacher, Trainee,
};

const EXAM_QUESTIONS: usize = 2_000;
/// The examples of a small space are sent again at most this often.
const MOST_REVISIONS: usize = 7;
/// The most cells of examples that a lesson holds: 160 MB of numbers, of which it keeps a few copies.
const MAX_CELLS: usize = 20_000_000;
/// A row costs at least so many cells, since it is also hashed and indexed.
const LEAST_CELLS_PER_ROW: usize = 20;

pub struct Lesson<'a> {
    pub teacher: Labeller<'a>,
    pub sampler: Sampler,
    pub random: Random,
    /// The classes that the trainee is told, sorted.
    classes: Names,
    trainee: &'a mut dyn Trainee,
    settings: &'a Settings,
    progress: &'a dyn Progress,
    /// Every row that was an example, or that could have guided the choice of one.
    used: Vec<Table>,
    sent: Option<Dataset>,
    rounds: Vec<Round>,
    cut_by_budget: bool,
}

impl<'a> Lesson<'a> {
    pub fn prepare(
        teacher: Teacher<'a>,
        own: Option<OwnRows>,
        trainee: &'a mut dyn Trainee,
        settings: &'a Settings,
        progress: &'a dyn Progress,
    ) -> Result<Self, TeachError> {
        let teacher = Labeller::new(teacher, settings.rule.as_ref())?;
        let (sampler, random) = Sampler::new(&teacher, own, settings)?;
        // A model's class of few rows is named only if an example may have it.
        let is_private_model =
            teacher.teacher.model().is_some() && !matches!(settings.method, Method::Paper(_));
        let is_named = |class: &&String| !is_private_model || sampler.summary.has_class(class);
        let classes: Names = teacher
            .description
            .classes
            .iter()
            .filter(is_named)
            .collect();
        let mut lesson = Self {
            teacher,
            sampler,
            random,
            classes: classes.sorted(),
            trainee,
            settings,
            progress,
            used: Vec::new(),
            sent: None,
            rounds: Vec::new(),
            cut_by_budget: false,
        };
        if settings.examples > lesson.most_rows() {
            return Err(TeachError::TooManyExamples {
                columns: lesson.sampler.schema.len(),
                most: lesson.most_rows(),
            });
        }
        if is_private_model && settings.refit {
            lesson
                .sampler
                .refit(&mut lesson.teacher, &mut lesson.random)?;
        }
        // An absent or busy trainee should be found before any of a budget is spent.
        if lesson.teacher.description.budget_left.is_some() && !lesson.classes.is_empty() {
            let like = lesson.dataset(Table::empty(&lesson.sampler.schema), Vec::new())?;
            lesson.trainee.open(&like)?;
        }
        Ok(lesson)
    }

    /// The most rows that fit in [`MAX_CELLS`].
    pub fn most_rows(&self) -> usize {
        MAX_CELLS / self.sampler.schema.len().max(LEAST_CELLS_PER_ROW)
    }

    /// The examples that may still be sent.
    pub fn room(&self) -> usize {
        self.settings.examples - self.sent.as_ref().map_or(0, Dataset::rows)
    }

    /// Up to `count` distinct labelled rows. A fifth of a teacher's budget is left for the exam.
    pub fn draw(&mut self, count: usize) -> Result<Dataset, TeachError> {
        let allowance = self.teacher.allowance();
        let affordable = allowance - allowance / 5;
        let rows = self.sampler.draw(count.min(affordable), &mut self.random);
        self.cut_by_budget |= affordable < count && rows.rows() == affordable;
        self.label(rows)
    }

    /// The rows to which the teacher gives a class, with that class.
    pub fn label(&mut self, rows: Table) -> Result<Dataset, TeachError> {
        let labels = self.teacher.label(&rows)?;
        self.take_up(rows, &labels)
    }

    /// Makes labelled rows part of the lesson, so that the closing exam avoids them.
    pub fn take_up(&mut self, rows: Table, labels: &Labels) -> Result<Dataset, TeachError> {
        // The trainee learns the list of classes with its first batch.
        if self.sent.is_none() {
            self.classes = self.classes.union(&labels.compacted().classes).sorted();
        }
        self.used.push(rows.clone());
        self.dataset(rows, labels.align(&self.classes))
    }

    fn dataset(&self, rows: Table, codes: Vec<u32>) -> Result<Dataset, TeachError> {
        let labels = Labels {
            classes: self.classes.clone(),
            codes,
        };
        Ok(Dataset::new(
            rows,
            &self.teacher.description.target,
            labels,
        )?)
    }

    /// Sends as many of `examples` as the limit allows, then asks the `test` without its classes.
    /// Gives the trainee's answers in the test's codes.
    pub fn round(&mut self, examples: &Dataset, test: &Dataset) -> Result<Vec<u32>, TeachError> {
        let examples = examples.take(&Vec::from_iter(0..examples.rows().min(self.room())));
        if self.sent.is_none() && examples.rows() == 0 {
            return Err(TeachError::NoExamples);
        }
        self.trainee.train(&examples)?;
        self.sent
            .get_or_insert_with(|| examples.take(&[]))
            .append(&examples);
        let answers = self.trainee.test(test.table())?.align(test.classes());
        let round = Round {
            number: self.rounds.len() + 1,
            examples: self.settings.examples - self.room(),
            questions: test.rows(),
            mistakes: mistakes(&answers, test).count(),
        };
        self.progress
            .step(round.examples, self.settings.examples, &round.to_string())?;
        self.rounds.push(round);
        Ok(answers)
    }

    /// Ends a lesson that has no new row left. Many learners ignore what they have seen only once,
    /// so the examples are sent again while the trainee errs and the limit has room for them all.
    pub fn revise(&mut self) -> Result<Stop, TeachError> {
        let all = self.sent.clone().ok_or(TeachError::NoExamples)?;
        for _ in 0..MOST_REVISIONS {
            let errs = self.rounds.last().is_some_and(|round| round.mistakes > 0);
            if !errs || self.cut_by_budget || self.room() < all.rows() {
                break;
            }
            self.round(&all, &all)?;
        }
        Ok(Stop::NoNewExamples)
    }

    fn examine(&mut self) -> Result<Exam, TeachError> {
        let count = EXAM_QUESTIONS.min(self.teacher.allowance());
        let candidates =
            self.sampler
                .summary
                .draw_distinct(count, &mut Default::default(), &mut self.random);
        let questions = Questions::among(candidates.align(&self.sampler.schema), &self.used);
        Ok(Exam {
            teacher: self.teacher.label(questions.table())?,
            trainee: self.trainee.test(questions.table())?,
            questions,
        })
    }

    pub fn finish(mut self, stopped: Stop) -> Result<Outcome, TeachError> {
        let examples = self.sent.take().ok_or(TeachError::NoExamples)?;
        let exam = self.examine()?;
        self.trainee.finish()?;
        let score = Evaluation::new(&exam.teacher, &exam.trainee);
        let memorisation = self
            .teacher
            .teacher
            .model()
            .map(|model| model.body().memorisation());
        let sent_stored_rows = matches!(self.settings.method, Method::Paper(_))
            && memorisation == Some(Memorisation::StoresRows);
        let sent_own_rows = sent_stored_rows || self.sampler.real_rows.rows() > 0;
        let is_withheld =
            |name: &&String| !sent_own_rows && !self.sampler.columns_missing.contains(name);
        let asked: usize = self.rounds.iter().map(|round| round.questions).sum();
        let summary = Summary {
            method: self.settings.method.name(),
            target: self.teacher.description.target,
            rule: self.teacher.rule,
            examples_sent: examples.rows(),
            questions: asked + exam.questions.table().rows(),
            teacher_queries: self.teacher.queries,
            sent_own_rows,
            teacher_may_memorise: memorisation.map(|it| it != Memorisation::Guarded),
            disclosure: None,
            columns_sent: self.sampler.schema.names().to_vec(),
            columns_withheld: self
                .sampler
                .blank_columns()
                .filter(is_withheld)
                .cloned()
                .collect(),
            columns_missing: self.sampler.columns_missing,
            agreement: score.accuracy(),
            interval: score.interval(),
            exam_questions: score.rows(),
            exam_is_fresh: matches!(exam.questions, Questions::Fresh(_)),
            stopped: match stopped {
                Stop::NoNewExamples if self.cut_by_budget => Stop::TeacherBudget,
                other => other,
            },
            rounds: self.rounds,
        };
        Ok(Outcome {
            summary,
            examples,
            exam,
        })
    }
}

/// The rows of `test` whose answer is not their class.
pub fn mistakes<'a>(answers: &'a [u32], test: &'a Dataset) -> impl Iterator<Item = usize> + 'a {
    answers
        .iter()
        .zip(test.codes())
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

#[cfg(test)]
mod tests {
    #[test]
    fn each_round_adds_half_as_many_again() {
        assert_eq!(super::milestones(50), [16, 23, 34, 50]);
        assert_eq!(super::milestones(5), [5]);
    }
}
