//! Sen & Kar's experiments, with guided teaching beside their loop.

use learners::{Body, Learner, c45};
use model::{DecisionRule, Model};
use table::random::seeded;
use table::score::Evaluation;
use table::{Dataset, split};
use trainer::{LocalTrainee, Method, PaperOptions, Settings};

use crate::domains::{Concept, Shipped};
use crate::study::{Reading, Spread, run_all};
use crate::{LabError, Part, Study};

const FOLDS: usize = 5;
/// On noisy data the paper's loop never runs out of mistakes, so even its full run has a limit.
const FULL_LOOP_LIMIT: usize = 2_000;
const GUIDED: &str = "guided";
const PAPER: &str = "paper's loop";
const RANDOM: &str = "random";

/// What to teach, and to whom.
pub struct Options {
    /// A table to use instead of the paper's domains, with its name.
    pub data: Option<(String, Dataset)>,
    /// The teacher for every domain. By default the paper's IB2, and the default learner for `data`.
    pub teacher: Option<Learner>,
    /// The learner that is taught.
    pub trainee: Learner,
    /// Whether every model decides by the balanced rule, and is scored by balanced accuracy.
    pub balanced: bool,
    /// The points of the learning curves, in rising order.
    pub examples: Vec<usize>,
    /// How many times the cross-validation is repeated.
    pub repeats: usize,
    /// The source of every random choice.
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
        return Ok(vec![domain(name, data.clone(), Learner::default(), none)]);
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
            Learner::default(),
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
            Fold::new(&domain.data, domain.teacher, options, run)?
                .readings(&options.examples, domain.published)
        },
    )?;
    let stand_ins = if options.data.is_none() {
        " A * marks a stand-in: the paper's figure of its domains is lost, and the band takes the place of its \"2/1\". Cancer is the Wisconsin breast cancer set."
    } else {
        ""
    };
    let measure = if options.balanced {
        "balanced accuracy"
    } else {
        "accuracy"
    };
    let note = format!(
        "The {} trainee's {measure} on test rows in percent, mean ± standard deviation over {runs} folds of five-fold cross-validation. Each column names a domain and its teacher.{stand_ins}",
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

/// A name, and the change to the defaults that it stands for.
type Variant = (&'static str, fn(&mut Settings));

const VARIANTS: &[Variant] = &[
    ("random examples", |it| it.method = Method::Random),
    ("no search", |it| it.guided.work = 0),
    ("twice the search", |it| it.guided.work *= 2),
    ("no planning ahead", |it| {
        it.guided.same_learner = f64::INFINITY
    }),
    ("no mistakes in a first plan", |it| {
        it.guided.mistake_share = 0.0
    }),
    ("a quarter of the choices", |it| {
        it.guided.choices_per_example = 1
    }),
    ("no refit of the summary", |it| it.refit = false),
    ("a third of the questions", |it| it.guided.questions /= 3),
    ("real rows", |it| it.real_rows = true),
];
const ABLATION_EXAMPLES: usize = 200;
/// The shipped tables that the ablation teaches.
pub(crate) const ABLATION_TABLES: usize = 3;

/// What each part of guided teaching earns, on `splits` folds of `data` or of the shipped tables.
pub(crate) fn ablation(
    data: Option<(String, Dataset)>,
    splits: usize,
    seed: u64,
    tick: &(dyn Fn() + Sync),
) -> Result<Study, LabError> {
    let options = Options {
        data,
        teacher: Some(Learner::default()),
        trainee: Learner::C45,
        balanced: false,
        examples: Vec::new(),
        repeats: 1,
        seed,
    };
    let tables = match &options.data {
        Some(data) => vec![data.clone()],
        None => vec![
            ("Band".to_owned(), Concept::Band.sample(seed)?),
            ("Spambase".to_owned(), Shipped::Spambase.load()?),
            ("Soybean".to_owned(), Shipped::Soybean.load()?),
        ],
    };
    let runs = run_all(tables.len(), splits, tick, |table, split| {
        let fold = Fold::new(&tables[table].1, Learner::default(), &options, split)?;
        let defaults = fold.settings(Method::Guided, ABLATION_EXAMPLES);
        let usual = fold.teach(&defaults)?.0;
        let mut readings = vec![Reading::new("the defaults", usual)];
        for (name, change) in VARIANTS {
            let mut settings = defaults.clone();
            change(&mut settings);
            readings.push(Reading::new(name, fold.teach(&settings)?.0 - usual));
        }
        Ok(readings)
    })?;
    let note = format!(
        "A C4.5 trainee's accuracy in percent on test rows after {ABLATION_EXAMPLES} examples from the default teacher, and how each variant changes it: mean ± 95% interval over {splits} splits."
    );
    Ok(Study {
        title: "What each part of guided teaching earns".to_owned(),
        findings: Vec::new(),
        settings: tables.into_iter().map(|(name, _)| name).collect(),
        spent_unit: "examples",
        parts: vec![Part::new("Guided teaching", note, Spread::Interval, &runs)],
    })
}

struct Fold {
    teacher: Model,
    training: Dataset,
    test: Dataset,
    trainee: Learner,
    rule: DecisionRule,
    seed: u64,
}

impl Fold {
    /// The fold of this number, in five-fold cross-validation that is repeated as far as need be.
    fn new(
        data: &Dataset,
        teacher: Learner,
        options: &Options,
        run: usize,
    ) -> Result<Self, LabError> {
        let mut folds = split::folds(
            data.rows(),
            FOLDS,
            &mut seeded(options.seed, (run / FOLDS) as u64),
        );
        let test = data.take(&folds.remove(run % FOLDS));
        let training = data.take(&folds.concat()).compacted();
        let seed = options.seed.wrapping_add(run as u64);
        Ok(Self {
            teacher: Model::fit(teacher, &training, seed)?,
            training,
            test,
            trainee: options.trainee,
            rule: if options.balanced {
                DecisionRule::Balanced
            } else {
                DecisionRule::MostProbable
            },
            seed,
        })
    }

    /// The accuracy of `model` under `rule`, or its balanced accuracy in a balanced experiment.
    fn score(&self, model: &Model, rule: &DecisionRule) -> Result<f64, LabError> {
        let answers = model
            .predict_with(self.test.table(), rule)
            .map_err(trainer::TeachError::from)?;
        let evaluation = Evaluation::new(self.test.labels(), &answers);
        Ok(100.0
            * match self.rule {
                DecisionRule::Balanced => evaluation.balanced_accuracy(),
                _ => evaluation.accuracy(),
            })
    }

    fn readings(&self, curve: &[usize], published: Published) -> Result<Vec<Reading>, LabError> {
        let trained_on = |examples: &Dataset| {
            self.score(&Model::fit(self.trainee, examples, self.seed)?, &self.rule)
        };
        let mut readings = vec![
            Reading::new("the teacher itself", self.score(&self.teacher, &self.rule)?)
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
                    Reading::new("the same, C4.5 of 1993", self.score(&tree, &self.rule)?)
                        .published(published.one_shot),
                );
            }
        }
        let paper = Method::Paper(PaperOptions::default());
        let (score, examples_sent) = self.teach(&self.settings(paper, FULL_LOOP_LIMIT))?;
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
                readings.push(
                    Reading::new(name, self.teach(&self.settings(method, examples))?.0)
                        .after(examples),
                );
            }
        }
        Ok(readings)
    }

    fn settings(&self, method: Method, examples: usize) -> Settings {
        Settings {
            method,
            examples,
            rule: Some(self.rule.clone()),
            seed: self.seed,
            ..Settings::default()
        }
    }

    /// The trainee's score, and the examples that it was sent.
    fn teach(&self, settings: &Settings) -> Result<(f64, usize), LabError> {
        let mut trainee = LocalTrainee::new(self.trainee, self.seed);
        let rows = Some((&self.training).into());
        let outcome = trainer::teach(
            &self.teacher,
            rows,
            &mut trainee,
            settings,
            &table::progress::Silent,
        )?;
        // The examples' labels already follow the rule.
        let score = self.score(&trainee.model()?, &DecisionRule::MostProbable)?;
        Ok((score, outcome.summary.examples_sent))
    }
}
