//! What a lesson reports.

use std::fmt;

use model::DecisionRule;
use serde::Serialize;
use synthetic::disclosure::Membership;

/// What was sent in a lesson, and how well the trainee learned.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// The method's name.
    pub method: &'static str,
    /// The class column.
    pub target: String,
    /// The rule by which the teacher labelled.
    pub rule: DecisionRule,
    /// Every labelled example that the trainee was sent.
    pub examples_sent: usize,
    /// Rows without a class that the trainee was asked about.
    pub questions: usize,
    /// Rows that the teacher was asked about.
    pub teacher_queries: usize,
    /// Whether real rows were sent: the trainer's own, or those that the teacher stores.
    pub sent_own_rows: bool,
    /// Whether the teacher's labels may give away its rows' classes, if its model is at hand.
    pub teacher_may_memorise: Option<bool>,
    /// What the rows sent give away, once the caller has measured it with [`crate::disclosure`].
    pub disclosure: Option<Membership>,
    /// The columns of every example.
    pub columns_sent: Vec<String>,
    /// The columns that were unknown in every example, since too few rows share a value there.
    pub columns_withheld: Vec<String>,
    /// The teacher's columns that the table lacks, which were unknown in every example.
    pub columns_missing: Vec<String>,
    /// How often the trainee gives the teacher's answer in the closing exam.
    pub agreement: f64,
    /// The 95% interval of `agreement`.
    pub interval: (f64, f64),
    /// The length of the closing exam.
    pub exam_questions: usize,
    /// Whether its questions played no part in the lesson. In a small space none may be left.
    pub exam_is_fresh: bool,
    /// Why the lesson ended.
    pub stopped: Stop,
    /// Each round in turn.
    pub rounds: Vec<Round>,
}

/// One batch of examples and the test that followed it.
#[derive(Debug, Clone, Serialize)]
pub struct Round {
    /// Counted from 1.
    pub number: usize,
    /// The labelled examples sent so far.
    pub examples: usize,
    /// The length of the test.
    pub questions: usize,
    /// The answers that were not the teacher's.
    pub mistakes: usize,
}

impl Round {
    /// The share of the answers that were the teacher's.
    pub fn agreement(&self) -> f64 {
        1.0 - self.mistakes as f64 / self.questions.max(1) as f64
    }
}

impl fmt::Display for Round {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            number,
            examples,
            questions,
            ..
        } = self;
        let agreement = 100.0 * self.agreement();
        write!(
            f,
            "Round {number}: {examples} examples sent, {agreement:.1}% agreement on {questions} questions"
        )
    }
}

/// Why a lesson ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// All the examples allowed were sent.
    ExampleLimit,
    /// The paper's loop met a test with few enough mistakes.
    MistakeThreshold,
    /// More examples would not help.
    NothingToGain,
    /// Every possible example was sent.
    NoNewExamples,
    /// The teacher would label no more.
    TeacherBudget,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ExampleLimit => "it reached the limit on examples",
            Self::MistakeThreshold => "the mistakes fell below the threshold",
            Self::NothingToGain => "the trainee had nothing left to gain",
            Self::NoNewExamples => "there were no new examples to send",
            Self::TeacherBudget => "your budget at the teacher ran out",
        })
    }
}

impl Summary {
    /// The result in plain words.
    pub fn conclusion(&self) -> String {
        let [agreement, low, high] =
            [self.agreement, self.interval.0, self.interval.1].map(|it| 100.0 * it);
        let count = self.exam_questions;
        let exam = if self.exam_is_fresh {
            format!("{count} fresh questions (95% interval {low:.1}% to {high:.1}%).")
        } else {
            format!(
                "{count} questions, which include the examples: the columns allow so few rows that the lesson used nearly all."
            )
        };
        format!(
            "After {} examples the trainee agrees with its teacher on {agreement:.1}% of {exam} Teaching stopped because {}.",
            self.examples_sent, self.stopped
        )
    }

    /// Sentences on what the trainee could find out about the rows behind the lesson.
    pub fn privacy(&self) -> Vec<String> {
        let rows = if self.sent_own_rows {
            "Real rows were sent, as you chose."
        } else {
            "Only synthetic rows were sent, drawn from a summary of the table."
        };
        let labels = "This teacher can memorise its rows, so its labels may give away a known person's class.";
        let mut sentences = vec![rows.to_owned()];
        sentences.extend(self.disclosure.as_ref().map(Membership::sentence));
        sentences.extend((self.teacher_may_memorise == Some(true)).then(|| labels.to_owned()));
        sentences
    }

    /// Sentences on the columns that were unknown in every example.
    pub fn blank_columns(&self) -> Vec<String> {
        let reasons = [
            (
                "Your table lacks these columns of the teacher",
                &self.columns_missing,
            ),
            (
                "Too few rows share a value in these columns",
                &self.columns_withheld,
            ),
        ];
        let reasons = reasons
            .into_iter()
            .filter(|(_, columns)| !columns.is_empty());
        reasons
            .map(|(reason, columns)| {
                format!(
                    "{reason}, so they were left unknown: {}.",
                    columns.join(", ")
                )
            })
            .collect()
    }
}
