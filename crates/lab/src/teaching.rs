//! Sen & Kar's experiments, with guided teaching beside their loop.

use learners::{Body, Learner, c45};
use model::Model;
use table::random::seeded;
use table::{Dataset, split};
use trainer::{LocalPupil, Method, PaperOptions, Settings};

use crate::domains::{Concept, Shipped};
use crate::study::{Reading, Spread, accuracy, run_all};
use crate::{LabError, Part, Study};

const FOLDS: usize = 5;
/// On noisy data the paper's loop never runs out of mistakes, so even its full run has a limit.
const FULL_LOOP_LIMIT: usize = 2_000;
const GUIDED: &str = "guided";
const PAPER: &str = "paper's loop";
const RANDOM: &str = "random";

pub struct Options {
    /// A table to use instead of the paper's domains, with its name.
    pub data: Option<(String, Dataset)>,
    /// The teacher for every domain. By default the paper's IB2, and a forest for `data`.
    pub teacher: Option<Learner>,
    pub trainee: Learner,
    /// The points of the learning curves, in rising order.
    pub examples: Vec<usize>,
    /// How many times the cross-validation is repeated.
    pub repeats: usize,
    pub seed: u64,
}

/// The paper's figures for an IB2 teacher and a C4.5 trainee.
#[derive(Default, Clone, Copy)]
struct Published {
    teacher: Option<f64>,
    all_rows: Option<f64>,
    one_shot: Option<f64>,
    full_loop: Option<f64>,
}

struct Domain {
    name: String,
    data: Dataset,
    teacher: Learner,
    published: Published,
}

fn domains(options: &Options) -> Result<Vec<Domain>, LabError> {
    let domain = |name: &str, data: Dataset, teacher: Learner, published: Published| {
        let teacher = options.teacher.unwrap_or(teacher);
        let as_published = (teacher, options.trainee) == (Learner::Ib2, Learner::C45);
        Domain {
            name: format!("{name}, {teacher}"),
            data,
            teacher,
            published: if as_published {
                published
            } else {
                Published::default()
            },
        }
    };
    let none = Published::default();
    if let Some((name, data)) = &options.data {
        if data.rows() < 2 * FOLDS {
            return Err(LabError::TooFewRows {
                rows: data.rows(),
                needed: 2 * FOLDS,
            });
        }
        return Ok(vec![domain(name, data.clone(), Learner::Forest, none)]);
    }
    let band = Published {
        one_shot: Some(75.0),
        full_loop: Some(88.0),
        ..none
    };
    let spam = Published {
        teacher: Some(83.2),
        all_rows: Some(86.0),
        full_loop: Some(80.0),
        ..none
    };
    let mut domains = vec![
        domain(
            "circle",
            Concept::Circle.sample(options.seed)?,
            Learner::Ib2,
            none,
        ),
        domain(
            "band*",
            Concept::Band.sample(options.seed)?,
            Learner::Ib2,
            band,
        ),
        domain(
            "diagonal*",
            Concept::Diagonal.sample(options.seed)?,
            Learner::Ib2,
            none,
        ),
        domain(
            "crossed*",
            Concept::CrossedDiagonals.sample(options.seed)?,
            Learner::Ib2,
            none,
        ),
        domain("cancer", Shipped::BreastCancer.load()?, Learner::Ib2, none),
        domain("Spambase", Shipped::Spambase.load()?, Learner::Ib2, spam),
    ];
    if options.teacher.is_none() {
        domains.push(domain(
            "Spambase",
            Shipped::Spambase.load()?,
            Learner::Forest,
            none,
        ));
    }
    Ok(domains)
}

/// `progress` is called after each run with the number of runs in all.
pub fn run(options: &Options, progress: &(dyn Fn(usize) + Sync)) -> Result<Study, LabError> {
    let domains = domains(options)?;
    let runs = FOLDS * options.repeats;
    let readings = run_all(
        domains.len(),
        runs,
        &|| progress(domains.len() * runs),
        |domain, run| {
            let domain = &domains[domain];
            let mut folds = split::folds(
                domain.data.rows(),
                FOLDS,
                &mut seeded(options.seed, (run / FOLDS) as u64),
            );
            let test = domain.data.take(&folds.remove(run % FOLDS));
            let training = domain.data.take(&folds.concat()).compacted();
            let seed = options.seed.wrapping_add(run as u64);
            Fold {
                teacher: Model::fit(domain.teacher, &training, seed)?,
                training,
                test,
                trainee: options.trainee,
                seed,
            }
            .readings(&options.examples, domain.published)
        },
    )?;
    let stand_ins = if options.data.is_none() {
        " A * marks a stand-in: the paper's figure of its domains is lost, and the band takes the place of its \"2/1\". Cancer is the Wisconsin breast cancer set."
    } else {
        ""
    };
    let note = format!(
        "The {} trainee's accuracy on test rows in percent, mean ± standard deviation over {runs} folds of five-fold cross-validation. Each column names a domain and its teacher.{stand_ins}",
        options.trainee
    );
    let part = Part::new(
        "Learning curves",
        note,
        Spread::StandardDeviation,
        &readings,
    );
    let finding = |(index, domain): (usize, &Domain)| {
        let [guided, paper, random] =
            [GUIDED, PAPER, RANDOM].map(|method| part.mean(method, index));
        let limit = options.examples.last().unwrap_or(&0);
        format!(
            "{}: with up to {limit} examples, guided teaching scores {guided:.1}%, the paper's loop {paper:.1}% and random examples {random:.1}%.",
            domain.name
        )
    };
    Ok(Study {
        title: "Teaching a trainee: Sen & Kar's results beside ours".to_owned(),
        findings: domains.iter().enumerate().map(finding).collect(),
        settings: domains.iter().map(|domain| domain.name.clone()).collect(),
        spent_unit: "examples",
        parts: vec![part],
    })
}

struct Fold {
    teacher: Model,
    training: Dataset,
    test: Dataset,
    trainee: Learner,
    seed: u64,
}

impl Fold {
    fn readings(&self, curve: &[usize], published: Published) -> Result<Vec<Reading>, LabError> {
        let trained_on = |examples: &Dataset| {
            Ok::<_, LabError>(accuracy(
                &Model::fit(self.trainee, examples, self.seed)?,
                &self.test,
            ))
        };
        let mut readings = vec![
            Reading::new("the teacher itself", accuracy(&self.teacher, &self.test))
                .published(published.teacher)
                .level(),
            Reading::new("trainee on all true rows", trained_on(&self.training)?)
                .published(published.all_rows)
                .level(),
        ];
        if let Some((rows, codes)) = self.teacher.body().stored_cases() {
            let stored = Dataset::new(
                rows,
                self.teacher.target(),
                table::Labels {
                    classes: self.teacher.classes().clone(),
                    codes,
                },
            )?;
            readings.push(Reading::new("points stored (count)", stored.rows() as f64));
            readings.push(
                Reading::new("stored points in one shot", trained_on(&stored)?)
                    .published(published.one_shot)
                    .level(),
            );
            if self.trainee == Learner::C45 {
                // The paper cites the 1993 C4.5, which lacks the later penalty on numeric splits.
                let tree = Model::new(Body::Tree(c45::fit_as_of_1993(&stored)), &stored);
                readings.push(
                    Reading::new("the same, C4.5 of 1993", accuracy(&tree, &self.test))
                        .published(published.one_shot),
                );
            }
        }
        let paper = Method::Paper(PaperOptions::default());
        let (score, examples_sent) = self.teach(paper, FULL_LOOP_LIMIT)?;
        readings
            .push(Reading::new("paper's loop to its end", score).published(published.full_loop));
        readings.push(Reading::new(
            "examples that took (count)",
            examples_sent as f64,
        ));
        for (name, method) in [
            (GUIDED, Method::Guided),
            (PAPER, paper),
            (RANDOM, Method::Random),
        ] {
            for &examples in curve {
                readings.push(Reading::new(name, self.teach(method, examples)?.0).after(examples));
            }
        }
        Ok(readings)
    }

    /// The trainee's accuracy, and the examples that it was sent.
    fn teach(&self, method: Method, examples: usize) -> Result<(f64, usize), LabError> {
        let mut pupil = LocalPupil::new(self.trainee, self.seed);
        let settings = Settings {
            method,
            examples,
            map: false,
            seed: self.seed,
        };
        let outcome = trainer::teach(
            &self.teacher,
            Some((&self.training).into()),
            &mut pupil,
            &settings,
            &table::progress::Silent,
        )?;
        Ok((
            accuracy(pupil.model()?, &self.test),
            outcome.summary.examples_sent,
        ))
    }
}
