//! Choosing among candidate models by the own cases, and scoring that choice fairly.

use learners::Body;
use table::Dataset;

use crate::estimate::Folds;
use crate::{AgentError, Student};

/// A few dozen cases cannot tell close candidates apart, so fidelity to the vote counts as if it
/// were accuracy on this many more. With many own cases, they decide.
const FIDELITY_IN_CASES: f64 = 100.0;
/// In cases. A tree also copies the vote's noise, so at equal scores it does worse on real rows.
const SCORECARD_HEAD_START: f64 = 1.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Tree,
    Scorecard,
}

impl Form {
    pub fn allowed_by(student: Student) -> Vec<Self> {
        match student {
            Student::Auto => vec![Self::Tree, Self::Scorecard],
            Student::Tree => vec![Self::Tree],
            Student::Scorecard => vec![Self::Scorecard],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    pub form: Form,
    /// Whether it learns from the members' answers as well as from the own cases.
    pub asks: bool,
}

impl Candidate {
    pub fn alone(student: Student) -> Vec<Self> {
        Form::allowed_by(student)
            .into_iter()
            .map(|form| Self { form, asks: false })
            .collect()
    }

    pub fn all(student: Student) -> Vec<Self> {
        let alone = Self::alone(student);
        alone
            .iter()
            .map(|alone| Self {
                asks: true,
                ..*alone
            })
            .chain(alone.clone())
            .collect()
    }
}

/// A fitted candidate.
pub struct Entry {
    pub body: Body,
    /// How closely it follows the vote on probes, from 0 to 1.
    pub fidelity: f64,
}

pub struct Contest<'a> {
    candidates: Vec<Candidate>,
    folds: &'a Folds,
    /// By case and candidate: whether it was right, and the fidelity of that fold's model.
    results: Vec<Vec<(bool, f64)>>,
}

impl<'a> Contest<'a> {
    /// `enter` fits every candidate on the given cases.
    pub fn hold(
        cases: &Dataset,
        folds: &'a Folds,
        candidates: Vec<Candidate>,
        enter: impl Fn(&[usize]) -> Vec<Entry> + Sync,
    ) -> Result<Self, AgentError> {
        let results = folds.held_out(|learn_from, held_out| {
            let exam = cases.take(held_out);
            let answers: Vec<_> = enter(learn_from)
                .iter()
                .map(|entry| (entry.body.predict(exam.table()), entry.fidelity))
                .collect();
            let of_case = |case: usize| {
                answers
                    .iter()
                    .map(|(answers, fidelity)| (answers[case] == exam.codes()[case], *fidelity))
                    .collect()
            };
            Ok::<_, AgentError>((0..exam.rows()).map(of_case).collect())
        })?;
        Ok(Self {
            candidates,
            folds,
            results,
        })
    }

    pub fn winner(&self) -> Candidate {
        self.candidates[self.best(|_| true, |_| true)]
    }

    /// Each case's result under the candidate that the other folds would have chosen.
    pub fn outer_results(&self, admit: impl Fn(Candidate) -> bool) -> Vec<bool> {
        let choice = |fold| self.best(&admit, |case| self.folds.fold_of[case] != fold);
        let choices: Vec<usize> = (0..self.folds.count).map(choice).collect();
        self.results
            .iter()
            .zip(&self.folds.fold_of)
            .map(|(results, &fold)| results[choices[fold]].0)
            .collect()
    }

    /// The admitted candidate that scores highest on the judging cases; the first wins a tie.
    fn best(&self, admit: impl Fn(Candidate) -> bool, judges: impl Fn(usize) -> bool) -> usize {
        let judged: Vec<&Vec<(bool, f64)>> = (0..self.results.len())
            .filter(|&case| judges(case))
            .map(|case| &self.results[case])
            .collect();
        let score = |candidate: usize| {
            let right = judged.iter().filter(|results| results[candidate].0).count() as f64;
            let fidelity = judged
                .iter()
                .map(|results| results[candidate].1)
                .sum::<f64>()
                / judged.len().max(1) as f64;
            let head_start = if self.candidates[candidate].form == Form::Scorecard {
                SCORECARD_HEAD_START
            } else {
                0.0
            };
            right + FIDELITY_IN_CASES * fidelity + head_start
        };
        let admitted =
            (0..self.candidates.len()).filter(|&candidate| admit(self.candidates[candidate]));
        admitted
            .min_by(|&a, &b| score(b).total_cmp(&score(a)))
            .unwrap_or(0)
    }
}
