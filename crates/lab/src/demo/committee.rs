//! Puertas & Armengol's setting: five LID members and a poor agent share the Car table.

use learners::Learner;
use model::Model;
use poor_agent::{Method, Outcome, Settings};

use super::{Demo, Scored};
use crate::LabError;
use crate::domains::Shipped;
use crate::study::accuracy;

const OWN_CASES: usize = 50;
/// Holds the paper's behaviour tables and theories.
const THEORIES: &str = "committee-paper.txt";

/// Both methods on the same members.
pub struct Committee {
    /// The cars whose class no party has. Probing asks about every possible car, and so these too.
    pub test_rows: usize,
    /// Accuracies without asking anyone.
    pub alone: Vec<(&'static str, f64)>,
    /// The paper's method.
    pub paper: Scored<Outcome>,
    /// The default method.
    pub probing: Scored<Outcome>,
}

impl Committee {
    /// Each way of learning, the queries that it put to each member, and its accuracy.
    pub fn results(&self) -> Vec<(&'static str, usize, f64)> {
        let asking = [&self.paper, &self.probing];
        let asking = asking.map(|run| (run.name, run.outcome.summary.queries, run.accuracy));
        let alone = self
            .alone
            .iter()
            .map(|&(name, accuracy)| (name, 0, accuracy));
        alone.chain(asking).collect()
    }
}

impl Demo<'_> {
    /// Runs the paper's method and probing.
    pub fn committee(&self) -> Result<Committee, LabError> {
        let car = Shipped::Car.load()?;
        let served = self.serve("", &car, (OWN_CASES, car.rows().div_ceil(10)), Learner::Lid)?;
        let learn = |name, file, method| {
            let outcome = self.ask(
                &served,
                file,
                Settings {
                    method,
                    ..Settings::default()
                },
            )?;
            let accuracy = accuracy(&outcome.model, &served.test);
            Ok::<_, LabError>(Scored {
                name,
                outcome,
                accuracy,
            })
        };
        let alone = |name, learner| {
            let model = Model::fit(learner, &served.own, self.seed)?;
            Ok::<_, LabError>((name, accuracy(&model, &served.test)))
        };
        let paper = learn(
            "the paper's method",
            "committee-paper.json",
            Method::Paper(Default::default()),
        )?;
        let tables = report::committee::behaviour(&paper.outcome.summary).map(|it| it.text());
        let text = format!("{}\n\n{}", tables.unwrap_or_default(), paper.outcome.model);
        self.write(THEORIES, text.as_bytes())?;
        Ok(Committee {
            test_rows: served.test.rows(),
            alone: vec![
                alone("own theory alone", Learner::Indie)?,
                alone("forest alone", Learner::Forest)?,
            ],
            paper,
            probing: learn("probing", "committee-probe.json", Method::Probe)?,
        })
    }
}
