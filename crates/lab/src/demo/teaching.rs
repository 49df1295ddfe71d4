//! Sen & Kar's setting: three ways of teaching one concept.

use jobs::RemoteTrainee;
use learners::Learner;
use model::Model;
use table::progress::Silent;

use super::server::Server;
use super::{Demo, Scored};
use crate::LabError;
use crate::domains::Concept;
use crate::study::accuracy;

const EXAMPLES: usize = 200;

/// The lessons and their results.
pub struct Teaching {
    /// The points that the trainees are tested on.
    pub test_rows: usize,
    /// The teacher's own accuracy on those, in percent.
    pub teacher_accuracy: f64,
    /// Random examples, the paper's loop, then guided teaching.
    pub lessons: Vec<Scored<trainer::Outcome>>,
}

impl Teaching {
    /// Each way of teaching, the examples that it sent, and the trainee's accuracy.
    pub fn results(&self) -> Vec<(&'static str, usize, f64)> {
        let result = |run: &Scored<trainer::Outcome>| {
            (run.name, run.outcome.summary.examples_sent, run.accuracy)
        };
        self.lessons.iter().map(result).collect()
    }
}

impl Demo<'_> {
    /// An IB2 trainer teaches the band to a C4.5 trainee, as in Sen & Kar.
    pub fn teaching(&self) -> Result<Teaching, LabError> {
        let band = Concept::Band.sample(self.seed)?;
        let rows: Vec<usize> = (0..band.rows()).collect();
        let (test, training) = rows.split_at(band.rows() / 5);
        let (test, training) = (band.take(test), band.take(training));
        self.write_table("band.csv", &training)?;
        let teacher = Model::fit(Learner::Ib2, &training, self.seed)?;
        self.progress
            .note("Three C4.5 trainees learn a diagonal band from an IB2 trainer")?;
        let teach = |(name, file, method): (&'static str, &str, trainer::Method)| {
            let file = self.folder.join(file);
            // A model from an earlier demo would be kept beside the new one, each time anew.
            let _ = std::fs::remove_file(&file);
            let server =
                Server::start(self.program, "trainee", &["--out".as_ref(), file.as_ref()])?;
            let mut trainee = RemoteTrainee::new(self.session, server.address.clone())?;
            let settings = trainer::Settings {
                method,
                examples: EXAMPLES,
                seed: self.seed,
                ..Default::default()
            };
            let outcome = trainer::teach(
                &teacher,
                Some((&training).into()),
                &mut trainee,
                &settings,
                &Silent,
            )?;
            Ok(Scored {
                name,
                outcome,
                accuracy: accuracy(&Model::load(&file)?, &test),
            })
        };
        let lessons = [
            (
                "random examples",
                "trainee-random.json",
                trainer::Method::Random,
            ),
            (
                "the paper's loop",
                "trainee-paper.json",
                trainer::Method::Paper(Default::default()),
            ),
            (
                "guided teaching",
                "trainee-guided.json",
                trainer::Method::Guided,
            ),
        ];
        Ok(Teaching {
            test_rows: test.rows(),
            teacher_accuracy: accuracy(&teacher, &test),
            lessons: lessons
                .into_iter()
                .map(teach)
                .collect::<Result<_, LabError>>()?,
        })
    }
}
