use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{Args, Subcommand};
use lab::{LabError, Study};
use learners::Learner;
use table::Dataset;

use super::outputs::Outputs;
use super::{MAX_ROWS, count};
use crate::commands::Global;
use crate::options::data::{self, DataOptions};
use crate::terminal::{Progress, grid};

#[derive(Subcommand)]
pub enum Experiment {
    /// What a small site gains by asking, beside learning alone and pooling everyone's rows
    #[command(after_help = "Examples:\n  tutelage experiment sites\n  \
        tutelage experiment sites --data mine.csv --site hospital --own 80")]
    Sites {
        /// The column that says which site holds each row [default: a column named "site", or else
        /// five members dealt at random]
        #[arg(long, value_name = "COLUMN", requires = "data")]
        site: Option<String>,
        /// The poor agent's cases
        #[arg(long, value_name = "ROWS", default_value_t = 100, value_parser = count(2..=MAX_ROWS))]
        own: usize,
        /// The most cases that a member holds
        #[arg(long, value_name = "ROWS", default_value_t = 1_000, value_parser = count(1..=MAX_ROWS))]
        member_rows: usize,
        /// The random splits to average over; the sites take turns as the poor agent's
        #[arg(long, value_name = "N", default_value_t = 12, value_parser = count(1..=10_000))]
        splits: usize,
        #[command(flatten)]
        common: Common,
    },
    /// What each part and constant of the two default methods earns
    Ablation {
        /// The random splits to average over
        #[arg(long, value_name = "N", default_value_t = 4, value_parser = count(1..=10_000))]
        splits: usize,
        #[command(flatten)]
        common: Common,
    },
    /// Puertas & Armengol's Table 1, their future work, and probing
    #[command(
        after_help = "Examples:\n  tutelage experiment committee --probe-splits 20\n  \
        tutelage experiment committee --data mine.csv --own 80"
    )]
    Committee {
        /// The random splits that the paper's method runs on
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = count(1..=10_000))]
        splits: usize,
        /// The splits that probing runs on; each takes about as long as all the paper's together
        #[arg(long, value_name = "N", default_value_t = 3, value_parser = count(0..=10_000))]
        probe_splits: usize,
        /// The points of probing's learning curve
        #[arg(long, value_name = "ROWS,...", value_delimiter = ',', default_value = "100,500,5000", value_parser = count(1..=MAX_ROWS))]
        queries: Vec<usize>,
        /// With --data: the poor agent's cases
        #[arg(long, value_name = "ROWS", default_value_t = 50, requires = "data", value_parser = count(2..=MAX_ROWS))]
        own: usize,
        /// With --data: the most cases that a member holds
        #[arg(long, value_name = "ROWS", default_value_t = 300, requires = "data", value_parser = count(1..=MAX_ROWS))]
        member_rows: usize,
        #[command(flatten)]
        common: Common,
    },
    /// Sen & Kar's learning curves, with guided teaching beside their loop
    #[command(after_help = "Examples:\n  tutelage experiment teaching\n  \
        tutelage experiment teaching --data mine.csv --trainee-learner svm")]
    Teaching {
        /// The teacher [default: ib2 as in the paper, and self-distilled for --data]
        #[arg(long, value_name = "LEARNER")]
        teacher_learner: Option<Learner>,
        #[arg(long, value_name = "LEARNER", default_value_t = Learner::C45)]
        trainee_learner: Learner,
        /// Teach balanced labels, and score balanced accuracy
        #[arg(long)]
        balanced: bool,
        /// The points of the learning curves
        #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "50,100,200,500", value_parser = count(1..=MAX_ROWS))]
        examples: Vec<usize>,
        /// How many times to repeat the five-fold cross-validation
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = count(1..=1_000))]
        repeats: usize,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub struct Common {
    /// Your own table, in place of the shipped ones
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    #[arg(skip)]
    keep: Option<String>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    reading: DataOptions,
}

impl Experiment {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let seed = global.seed;
        match self {
            Self::Sites {
                site,
                own,
                member_rows,
                splits,
                mut common,
            } => {
                // Site names often look like identifiers.
                common.keep = site.clone();
                common.run(global, |data, progress| {
                    let names = data.as_ref().map(|(_, data)| data.table().schema().names());
                    let usual = names.and_then(|names| names.name(names.find("site")?));
                    let options = lab::sites::Options {
                        site_column: site.or(usual.map(str::to_owned)),
                        data,
                        own_cases: own,
                        member_cases: member_rows,
                        splits,
                        seed,
                    };
                    lab::sites::run(options, progress)
                })
            }
            Self::Ablation { splits, common } => common.run(global, |data, progress| {
                lab::ablation::run(data, splits, seed, progress)
            }),
            Self::Committee {
                splits,
                probe_splits,
                queries,
                own,
                member_rows,
                common,
            } => common.run(global, |data, progress| {
                let options = lab::committee::Options {
                    data,
                    own_cases: own,
                    member_cases: member_rows,
                    splits,
                    probe_splits,
                    queries: rising(queries),
                    seed,
                };
                lab::committee::run(options, progress)
            }),
            Self::Teaching {
                teacher_learner,
                trainee_learner,
                balanced,
                examples,
                repeats,
                common,
            } => common.run(global, |data, progress| {
                let options = lab::teaching::Options {
                    data,
                    teacher: teacher_learner,
                    trainee: trainee_learner,
                    balanced,
                    examples: rising(examples),
                    repeats,
                    seed,
                };
                lab::teaching::run(&options, progress)
            }),
        }
    }
}

impl Common {
    fn run(
        self,
        global: Global,
        experiment: impl FnOnce(
            Option<(String, Dataset)>,
            &(dyn Fn(usize) + Sync),
        ) -> Result<Study, LabError>,
    ) -> anyhow::Result<()> {
        data::check_files(&self.outputs.files().reads(&self.data))?;
        let load = |path: &PathBuf| {
            let name = path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let mut options = self.reading.read_options();
            options.keep.extend(self.keep.clone());
            anyhow::Ok((name, data::load(path, &options)?.dataset()?))
        };
        let data = self.data.as_ref().map(load).transpose()?;
        let (progress, done) = (Progress::new(), AtomicUsize::new(0));
        let study = experiment(data, &|runs| {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if done.is_multiple_of(runs.div_ceil(10)) {
                progress.step(done, runs, format!("{done} of {runs} runs"));
            }
        })?;
        drop(progress);
        self.outputs
            .deliver(global, &study, || study.page(), || text(&study))
    }
}

fn rising(mut counts: Vec<usize>) -> Vec<usize> {
    counts.sort_unstable();
    counts.dedup();
    counts
}

fn text(study: &Study) -> String {
    let part = |part: &lab::Part| {
        format!(
            "{}\n{}\n{}\n\n",
            part.heading,
            part.note,
            grid(study.header(part), study.rows(part))
        )
    };
    format!(
        "{}\n\n{}{}",
        study.title,
        study.parts.iter().map(part).collect::<String>(),
        study.findings.join("\n")
    )
}
