use std::path::PathBuf;

use clap::{Args, ValueEnum};
use formats::read::{Loaded, ReadOptions, Target};
use jobs::{Classifier, RemoteTrainee, Session};
use learners::Learner;
use source::Address;
use trainer::{FirstRound, OwnRows, PaperOptions, Settings};

use super::outputs::{self, Outputs, WithReading};
use super::{MAX_ROWS, count};
use crate::commands::{Global, WrongUsage};
use crate::options::data::{self, DataOptions};
use crate::options::decision::DecisionArgs;
use crate::options::dial::DialArgs;
use crate::terminal::Progress;

/// Stream well-chosen examples to a trainee until it knows the concept
#[derive(Args)]
#[command(after_help = "Examples:\n  \
    tutelage trainer --data data/spambase.csv --trainee 127.0.0.1:50061\n  \
    tutelage trainer --teacher model.json --trainee 127.0.0.1:50061 --examples 200")]
pub struct Trainer {
    /// The table that the teacher learns from or, with --teacher, typical rows to summarise
    #[arg(long, value_name = "FILE", required_unless_present = "teacher")]
    data: Option<PathBuf>,
    /// The learner that becomes the teacher; any but the default can memorise its rows
    #[arg(long, value_name = "LEARNER", default_value_t = Learner::default(), conflicts_with = "teacher")]
    teacher_learner: Learner,
    /// A ready teacher: a model file, HOST:PORT, https://HOST:PORT or oip://HOST:PORT/MODEL
    #[arg(long, value_name = "SOURCE")]
    teacher: Option<Address>,
    /// HOST:PORT or https://HOST:PORT
    #[arg(long, value_name = "ADDRESS", required_unless_present = "dry_run")]
    trainee: Option<Address>,
    #[arg(long, value_enum, default_value_t = Method::Guided)]
    method: Method,
    /// The most labelled examples ever sent
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = count(1..=MAX_ROWS))]
    examples: usize,
    /// Also send the rows of --data themselves, with the teacher's classes
    #[arg(long, requires = "data")]
    real_rows: bool,
    /// Print the rows that the trainee, or a remote teacher, would get first, and send none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    decision: DecisionArgs,
    #[command(flatten)]
    paper: PaperArgs,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    dial: DialArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Choose each batch from the trainee's answers; sends only synthetic rows
    Guided,
    /// Sen & Kar's loop, which sends the real rows that a teacher stores
    Paper,
    /// The paper's baseline
    Random,
}

#[derive(Args)]
#[command(next_help_heading = "With --method paper")]
struct PaperArgs {
    /// The share of the stored points in the first training set [default: 0.4]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    first_training: Option<f64>,
    /// The share of the stored points in the first test set [default: 0.2]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    first_test: Option<f64>,
    /// The random points made around each mistake [default: 3]
    #[arg(long, value_name = "N", value_parser = count(0..=1_000))]
    points_per_mistake: Option<usize>,
    /// The side of the square around a mistake, as a share of each column's range [default: 0.1]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    side: Option<f64>,
    /// Stop when a test set has fewer mistakes than this [default: 1]
    #[arg(long, value_name = "MISTAKES", value_parser = count(1..=MAX_ROWS))]
    threshold: Option<usize>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| *share > 0.0 && *share <= 1.0)
        .ok_or("expected a number above 0 and at most 1")
}

impl Trainer {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let settings = self.settings(global)?;
        let teacher_file = match &self.teacher {
            Some(address) => address.path(),
            _ => None,
        };
        let files = self.outputs.files().reads(&self.data).reads(teacher_file);
        data::check_files(&files.reads(self.dial.tls.paths()))?;
        let session = Session::new(self.dial.options());
        let progress = Progress::new();
        let (teacher, loaded) = self.teacher(&session, &progress, global.seed)?;
        let rows = loaded.as_ref().map(|loaded| OwnRows {
            table: loaded.table(),
            labels: loaded.labels(),
        });

        let Some(trainee) = self.trainee.filter(|_| !self.dry_run) else {
            let first = jobs::teaching::first_round(&session, &teacher, rows, &settings)?;
            drop(progress);
            let (rows, labelled) = match &first {
                FirstRound::ToTeacher(questions) => (questions, None),
                FirstRound::ToTrainee(examples) => (examples.table(), Some(examples)),
            };
            return outputs::dry_run(global, "examples_sent", rows, labelled);
        };
        let mut remote = RemoteTrainee::new(&session, trainee.clone())?;
        let outcome =
            jobs::teaching::teach(&session, &teacher, rows, &mut remote, &settings, &progress)?;
        drop(progress);

        let page = || report::teaching::page(&outcome, &teacher.name, &trainee.to_string());
        let record = || {
            let record = outputs::record(global, loaded.as_ref());
            // The lesson is over, so a teacher that has since gone must not cost the report.
            let described = jobs::teaching::describe(&session, &teacher);
            let fingerprint = described.map_or("unknown".into(), |teacher| teacher.fingerprint);
            record.with("Fingerprint of the teacher", fingerprint)
        };
        let set_aside = loaded.as_ref().map(outputs::set_aside_line);
        self.outputs.deliver(
            global,
            &WithReading::new(&outcome.summary, loaded.as_ref()),
            || page().with_record(record()),
            || page().text() + &set_aside.unwrap_or_default(),
        )
    }

    fn teacher(
        &self,
        session: &Session,
        progress: &Progress,
        seed: u64,
    ) -> anyhow::Result<(Classifier, Option<Loaded>)> {
        let foreign = self.teacher.as_ref().is_some_and(Address::is_foreign);
        let load = |options| {
            (self.data.as_ref())
                .map(|path| data::load_for(foreign, path, &options))
                .transpose()
        };
        if let Some(address) = &self.teacher {
            let teacher = session.open(address)?;
            let taught = jobs::teaching::describe(session, &teacher)?;
            let remembered = teacher
                .model
                .as_ref()
                .map(|model| model.conventions().clone());
            let options = ReadOptions {
                remembered: remembered.unwrap_or_default(),
                ..self
                    .reading
                    .read_options_or(Target::IfPresent(taught.target))
            };
            return Ok((teacher, load(options)?));
        }
        let loaded = load(self.reading.read_options())?
            .ok_or(WrongUsage("give --data or --teacher".to_owned()))?;
        source::trainee::check_width(loaded.table().schema())?;
        let model = jobs::fit::fit(self.teacher_learner, &loaded.dataset()?, seed, progress)?;
        let name = format!("{} in this process", self.teacher_learner);
        Ok((Classifier::from_model(name, model), Some(loaded)))
    }

    fn settings(&self, global: Global) -> Result<Settings, WrongUsage> {
        let PaperArgs {
            first_training,
            first_test,
            points_per_mistake,
            side,
            threshold,
        } = self.paper;
        let usual = PaperOptions::default();
        let paper = PaperOptions {
            first_training: first_training.unwrap_or(usual.first_training),
            first_test: first_test.unwrap_or(usual.first_test),
            points_per_mistake: points_per_mistake.unwrap_or(usual.points_per_mistake),
            side: side.unwrap_or(usual.side),
            threshold: threshold.unwrap_or(usual.threshold),
        };
        let has_paper_options = first_training.or(first_test).or(side).is_some()
            || points_per_mistake.or(threshold).is_some();
        let is_remote = self
            .teacher
            .as_ref()
            .is_some_and(|teacher| teacher.target().is_some());
        let wrong = if has_paper_options && self.method != Method::Paper {
            Some("--first-training, --first-test, --points-per-mistake, --side and --threshold need --method paper".to_owned())
        } else if paper.first_training + paper.first_test > 1.0 {
            Some("--first-training and --first-test add up to more than 1; lower one".to_owned())
        } else if !matches!(self.trainee, None | Some(Address::Grpc(_))) {
            Some("--trainee takes HOST:PORT or https://HOST:PORT".to_owned())
        } else {
            (is_remote && self.data.is_none())
                .then(|| crate::hints::explain(&trainer::TeachError::NeedsRows.into()))
        };
        let method = match self.method {
            Method::Guided => trainer::Method::Guided,
            Method::Paper => trainer::Method::Paper(paper),
            Method::Random => trainer::Method::Random,
        };
        let settings = Settings {
            method,
            examples: self.examples,
            rule: self.decision.rule(),
            real_rows: self.real_rows,
            seed: global.seed,
            ..Settings::default()
        };
        wrong.map_or(Ok(settings), |message| Err(WrongUsage(message)))
    }
}
