//! The teaching loop and its strategies.
//!
//! [`teach`] holds the logic and does no I/O: it reaches the two parties through [`Teacher`] and
//! [`Pupil`]. [`LocalPupil`] is a pupil in this process.

mod dry_run;
mod error;
mod guided;
mod lesson;
mod map;
mod paper;
mod parties;
mod random;
mod rows;
mod settings;
mod summary;
mod supply;
mod typical;

use table::Dataset;
use table::progress::Progress;

pub use dry_run::{FirstRound, first_round};
pub use error::TeachError;
pub use map::{MAP_SIDE, RegionMap};
pub use parties::{LocalPupil, Pupil, Teacher};
pub use rows::OwnRows;
pub use settings::{Method, PaperOptions, Settings};
pub use summary::{Round, Stop, Summary};

use lesson::Lesson;

/// What a lesson leaves at the trainer's end; the model is the pupil's.
pub struct Outcome {
    pub summary: Summary,
    /// Every labelled example, in the order sent.
    pub examples: Dataset,
    /// For two numeric columns, if the settings ask for it.
    pub map: Option<RegionMap>,
}

/// Teaches `pupil` what `teacher` knows. `rows` show where to draw examples; a teacher whose
/// model is at hand can do without.
pub fn teach<'a>(
    teacher: impl Into<Teacher<'a>>,
    rows: Option<OwnRows>,
    pupil: &mut dyn Pupil,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Outcome, TeachError> {
    let mut lesson = Lesson::prepare(teacher.into(), rows, pupil, settings, progress)?;
    let stop = match &settings.method {
        Method::Guided => guided::teach(&mut lesson)?,
        Method::Paper(options) => paper::teach(&mut lesson, options)?,
        Method::Random => random::teach(&mut lesson)?,
    };
    lesson.finish(stop)
}
