use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub method: &'static str,
    /// The class column.
    pub target: String,
    /// Every labelled example that the trainee was sent.
    pub examples_sent: usize,
    /// Rows without a class that the trainee was asked about.
    pub questions: usize,
    /// Rows that the teacher was asked about.
    pub teacher_queries: usize,
    /// Whether the teacher's stored rows were sent, as they are in the paper's method.
    pub sent_own_rows: bool,
    pub columns_sent: Vec<String>,
    /// The teacher's columns that the table lacks, which were unknown in every example.
    pub columns_missing: Vec<String>,
    /// How often the trainee gives the teacher's answer on fresh questions.
    pub agreement: f64,
    /// The 95% interval of `agreement`.
    pub interval: (f64, f64),
    pub stopped: Stop,
    pub rounds: Vec<Round>,
}

/// One batch of examples and the test that followed it.
#[derive(Debug, Clone, Serialize)]
pub struct Round {
    pub number: usize,
    /// The labelled examples sent so far.
    pub examples: usize,
    pub questions: usize,
    pub mistakes: usize,
}

impl Round {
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    ExampleLimit,
    MistakeThreshold,
    NothingToGain,
    NoNewExamples,
    TeacherBudget,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ExampleLimit => "it reached the --examples limit",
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
        format!(
            "After {} examples the trainee agrees with its teacher on {:.1}% of fresh questions (95% interval {:.1}% to {:.1}%). Teaching stopped because {}.",
            self.examples_sent,
            100.0 * self.agreement,
            100.0 * self.interval.0,
            100.0 * self.interval.1,
            self.stopped
        )
    }
}
