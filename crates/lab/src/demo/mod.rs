//! Both jobs from end to end, against real server processes.

mod page;
mod server;

use std::path::{Path, PathBuf};

use jobs::{RemoteTrainee, Session};
use learners::Learner;
use model::Model;
use poor_agent::{Member, Own};
use table::progress::{Progress, Silent};
use table::random::seeded;
use table::{Dataset, split};

use crate::LabError;
use crate::domains::{Concept, Shipped};
use crate::parties::MEMBERS;
use crate::study::accuracy;
use server::Server;

const OWN_CASES: usize = 50;
const EXAMPLES: usize = 200;

pub struct Stage<'a> {
    /// The `tutelage` binary.
    pub program: &'a Path,
    /// Where the data, models and report go.
    pub folder: &'a Path,
    pub session: &'a Session,
    pub seed: u64,
    pub progress: &'a dyn Progress,
}

/// A run and its model's accuracy on test rows, in percent.
pub struct Scored<T> {
    pub name: &'static str,
    pub outcome: T,
    pub accuracy: f64,
    pub file: PathBuf,
}

pub struct CommitteeAct {
    pub test_rows: usize,
    /// Accuracies without asking anyone.
    pub alone: Vec<(&'static str, f64)>,
    pub paper: Scored<poor_agent::Outcome>,
    pub probing: Scored<poor_agent::Outcome>,
}

pub struct TeachingAct {
    pub test_rows: usize,
    pub teacher_accuracy: f64,
    /// Random examples, the paper's loop, then guided teaching.
    pub lessons: Vec<Scored<trainer::Outcome>>,
}

impl Stage<'_> {
    /// Five LID members and a poor agent share Car as in Puertas & Armengol.
    pub fn committee(&self) -> Result<CommitteeAct, LabError> {
        let car = Shipped::Car.load()?;
        let deal = split::deal(
            car.rows(),
            car.rows().div_ceil(10),
            OWN_CASES,
            MEMBERS,
            &mut seeded(self.seed, 0),
        );
        let (own, test) = (car.take(&deal.own).compacted(), car.take(&deal.test));
        self.write_table("own.csv", &own)?;
        self.write_table("test.csv", &test)?;
        let (mut servers, mut members) = (Vec::new(), Vec::new());
        for (number, rows) in (1..).zip(&deal.members) {
            let file = self.write_table(&format!("member-{number}.csv"), &car.take(rows))?;
            let server = Server::start(
                self.program,
                "agent-server",
                &[
                    "--learner".as_ref(),
                    "lid".as_ref(),
                    "--data".as_ref(),
                    file.as_ref(),
                ],
            )?;
            self.progress.note(&format!(
                "Member {number} serves {} Car cases on {}",
                rows.len(),
                server.address
            ))?;
            members.push(Member {
                name: format!("member {number}"),
                source: self.session.open(&server.address)?.source,
            });
            servers.push(server);
        }
        let learn = |name, file: &str, method| {
            self.progress
                .note(&format!("The poor agent asks them, by {name}"))?;
            let settings = poor_agent::Settings {
                method,
                curve: true,
                seed: self.seed,
                ..Default::default()
            };
            let outcome = jobs::committee::learn(
                self.session,
                &Own::labelled(own.clone()),
                &members,
                &settings,
                None,
                &Silent,
            )?;
            let file = self.folder.join(file);
            outcome.model.save(&file)?;
            Ok::<_, LabError>(Scored {
                name,
                accuracy: accuracy(&outcome.model, &test),
                outcome,
                file,
            })
        };
        let alone = |name, learner: Learner| {
            Ok::<_, LabError>((
                name,
                accuracy(&Model::fit(learner, &own, self.seed)?, &test),
            ))
        };
        Ok(CommitteeAct {
            test_rows: test.rows(),
            alone: vec![
                alone("own theory alone", Learner::Indie)?,
                alone("forest alone", Learner::Forest)?,
            ],
            paper: learn(
                "the paper's method",
                "committee-paper.json",
                poor_agent::Method::Paper(Default::default()),
            )?,
            probing: learn("probing", "committee-probe.json", poor_agent::Method::Probe)?,
        })
    }

    /// An IB2 trainer teaches the band to a C4.5 trainee, as in Sen & Kar.
    pub fn teaching(&self) -> Result<TeachingAct, LabError> {
        let band = Concept::Band.sample(self.seed)?;
        let rows: Vec<usize> = (0..band.rows()).collect();
        let (test, training) = rows.split_at(band.rows() / 5);
        let (test, training) = (band.take(test), band.take(training));
        self.write_table("band.csv", &training)?;
        let teacher = Model::fit(Learner::Ib2, &training, self.seed)?;
        let teach = |(name, file, method): (&'static str, &str, trainer::Method)| {
            let file = self.folder.join(file);
            // A model from an earlier demo would be kept beside the new one, each time anew.
            let _ = std::fs::remove_file(&file);
            let server =
                Server::start(self.program, "trainee", &["--out".as_ref(), file.as_ref()])?;
            self.progress.note(&format!(
                "A C4.5 trainee on {} learns the band by {name}",
                server.address
            ))?;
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
                self.progress,
            )?;
            Ok(Scored {
                name,
                outcome,
                accuracy: accuracy(&Model::load(&file)?, &test),
                file,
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
        Ok(TeachingAct {
            test_rows: test.rows(),
            teacher_accuracy: accuracy(&teacher, &test),
            lessons: lessons
                .into_iter()
                .map(teach)
                .collect::<Result<_, LabError>>()?,
        })
    }

    pub fn write_report(
        &self,
        committee: &CommitteeAct,
        teaching: &TeachingAct,
    ) -> Result<PathBuf, LabError> {
        let html = page::page(committee, teaching).html()?;
        self.write("report.html", |file| std::fs::write(file, html))
    }

    fn write_table(&self, name: &str, data: &Dataset) -> Result<PathBuf, LabError> {
        self.write(name, |file| {
            formats::write::csv(data, std::fs::File::create(file)?)
        })
    }

    fn write(
        &self,
        name: &str,
        write: impl FnOnce(&Path) -> std::io::Result<()>,
    ) -> Result<PathBuf, LabError> {
        let path = self.folder.join(name);
        match std::fs::create_dir_all(self.folder).and_then(|()| write(&path)) {
            Ok(()) => Ok(path),
            Err(cause) => Err(LabError::Write { path, cause }),
        }
    }
}

impl CommitteeAct {
    /// Each way of learning, the queries that it put to each member, and its accuracy.
    pub fn results(&self) -> Vec<(&'static str, usize, f64)> {
        let asking = [&self.paper, &self.probing]
            .map(|run| (run.name, run.outcome.summary.queries, run.accuracy));
        self.alone
            .iter()
            .map(|&(name, accuracy)| (name, 0, accuracy))
            .chain(asking)
            .collect()
    }
}

impl TeachingAct {
    /// Each way of teaching, the examples that it sent, and the trainee's accuracy.
    pub fn results(&self) -> Vec<(&'static str, usize, f64)> {
        self.lessons
            .iter()
            .map(|run| (run.name, run.outcome.summary.examples_sent, run.accuracy))
            .collect()
    }
}
