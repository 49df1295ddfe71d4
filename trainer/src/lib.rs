//! The teaching loop and its strategies.
//!
//! [`teach`] holds the logic and does no I/O: it reaches the two parties through [`Teacher`] and
//! [`Trainee`]. Examples are drawn from a summary of the teacher's table and labelled by the
//! teacher, so by default the trainee sees no real row.
//!
//! ```
//! use learners::Learner;
//! use model::Model;
//! use table::progress::Silent;
//! use table::{Column, Dataset, Field, Labels, Names, Schema, Table};
//! use tutelage_trainer::{LocalTrainee, Settings, teach};
//!
//! let ages = Column::Numbers((0..300).map(|row| f64::from(row % 90)).collect());
//! let table = Table::new(Schema::new(vec![Field::numeric("age")])?, vec![ages], 300)?;
//! let codes = (0..300).map(|row| u32::from(row % 90 >= 18)).collect();
//! let classes = Names::from_iter(["minor", "adult"]);
//! let data = Dataset::new(table, "group", Labels { classes, codes })?;
//!
//! let teacher = Model::fit(Learner::C45, &data, 0)?;
//! let mut trainee = LocalTrainee::new(Learner::Ib2, 0);
//! let outcome = teach(&teacher, None, &mut trainee, &Settings::default(), &Silent)?;
//! assert!(outcome.summary.agreement > 0.95);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod dry_run;
mod error;
mod exam;
mod guided;
mod lesson;
mod paper;
mod random;
mod sampler;
mod settings;
mod summary;
mod teacher;
mod trainee;

use table::Dataset;
use table::progress::Progress;

pub use dry_run::{FirstRound, first_round};
pub use error::TeachError;
pub use exam::{MAP_SIDE, RegionMap};
pub use sampler::{OwnRows, disclosure};
pub use settings::{GuidedParams, Method, PaperOptions, Settings};
pub use summary::{Round, Stop, Summary};
pub use teacher::Teacher;
pub use trainee::{LocalTrainee, Trainee};

use lesson::Lesson;

/// What a lesson leaves at the trainer's end; the model is the trainee's.
pub struct Outcome {
    /// What was sent, and how well the trainee learned.
    pub summary: Summary,
    /// Every labelled example, in the order sent.
    pub examples: Dataset,
    exam: exam::Exam,
}

impl Outcome {
    /// Both parties' answers over the plane, if there are exactly two columns, both numeric. It is
    /// drawn from the closing exam, so it costs no further question.
    pub fn map(&self) -> Option<RegionMap> {
        self.exam.map()
    }
}

/// Teaches `trainee` what `teacher` knows. Examples are drawn from a summary of `rows`, or else from
/// the one that the teacher's model holds.
pub fn teach<'a>(
    teacher: impl Into<Teacher<'a>>,
    rows: Option<OwnRows>,
    trainee: &mut dyn Trainee,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Outcome, TeachError> {
    let mut lesson = Lesson::prepare(teacher.into(), rows, trainee, settings, progress)?;
    let stop = match &settings.method {
        Method::Guided => guided::teach(&mut lesson, &settings.guided)?,
        Method::Paper(options) => paper::teach(&mut lesson, options)?,
        Method::Random => random::teach(&mut lesson)?,
    };
    lesson.finish(stop)
}
