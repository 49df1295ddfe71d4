use std::path::PathBuf;

use clap::{Args, ValueEnum};
use formats::read::Target;
use jobs::Session;
use model::Model;
use poor_agent::paper::{Aggregate, PaperOptions};
use poor_agent::{Own, Settings, Student};
use source::Address;
use source::committee::{self, Entry};

use super::outputs::{self, Outputs, WithReading};
use super::{MAX_ROWS, count};
use crate::commands::{Global, WrongUsage};
use crate::options::data::{self, DataOptions};
use crate::options::decision::DecisionArgs;
use crate::options::dial::DialArgs;
use crate::terminal::Progress;

/// Question a committee, and leave with one small readable model
#[derive(Args)]
#[command(after_help = "Examples:\n  \
    tutelage poor-agent --data own.csv --member 127.0.0.1:50051 --member 127.0.0.1:50052 --out model.json\n  \
    tutelage poor-agent --data rows.csv --unlabelled --member oip://localhost:8081/churn --out copy.json")]
pub struct PoorAgent {
    /// Your own rows: CSV, TSV, xlsx, ARFF or Parquet, or - for standard input
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// The rows have no class: copy the members, and report agreement with them
    #[arg(long)]
    unlabelled: bool,
    /// A model file, HOST:PORT, https://HOST:PORT, oip://HOST:PORT/MODEL or a REST URL; repeat for each member
    #[arg(long = "member", value_name = "SOURCE", required_unless_present = "committee", num_args = 1..)]
    members: Vec<Address>,
    /// Named members, each with its address, its TLS files or token, and its names and units
    #[arg(long, value_name = "FILE.toml")]
    committee: Option<PathBuf>,
    /// Where to write the model
    #[arg(long, value_name = "MODEL", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = Method::Probe)]
    method: Method,
    /// The most rows to ask each member about [default: 5000, and with --real-rows your own as well]
    #[arg(long, value_name = "ROWS", value_parser = count(1..=MAX_ROWS))]
    queries: Option<usize>,
    /// Also send the rows of --data themselves, without their classes: for your own black box or a
    /// trusted partner
    #[arg(long)]
    real_rows: bool,
    /// List this many of the rows without a class that are most worth labelling next
    #[arg(long, value_name = "N", conflicts_with = "unlabelled", value_parser = count(1..=MAX_ROWS))]
    label_next: Option<usize>,
    /// The most leaves of a tree, or lines of a scorecard, that probing ends in
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = count(1..=10_000))]
    max_rules: usize,
    /// The kind of model that probing ends in
    #[arg(long, value_enum, default_value_t = Form::Auto)]
    student: Form,
    /// Send only these columns; members see the others as unknown
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    send: Vec<String>,
    /// How many members must answer for the run to finish [default: a majority]
    #[arg(long, value_name = "N", value_parser = count(1..=u64::from(u32::MAX)))]
    min_members: Option<usize>,
    /// Keep the answers here, so that a rerun pays for none of them twice
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Print the rows that the first round would send, and send none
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
    /// Ask about synthetic rows, and distil the answers
    Probe,
    /// Puertas & Armengol's method, which sends your real rows
    Paper,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    /// The smallest tree or scorecard that is about as good as the best
    Auto,
    /// Rules of the form "if this and that, then this class"
    Tree,
    /// Points to add up
    Scorecard,
    /// The most accurate model, which is not readable
    Boosted,
}

#[derive(Args)]
#[command(next_help_heading = "With --method paper")]
struct PaperArgs {
    /// How the theories' votes are settled [default: majority]
    #[arg(long, value_enum)]
    aggregate: Option<Aggregation>,
    /// Let the theory of your own cases vote too
    #[arg(long)]
    own_vote: bool,
    /// Ask every member a third of your cases, and only the best K the rest
    #[arg(long, value_name = "K", value_parser = count(1..=u64::from(u32::MAX)))]
    best: Option<usize>,
    /// Add the members to this model from an earlier run, without asking its own again
    #[arg(long, value_name = "MODEL")]
    extend: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Aggregation {
    /// The paper's three steps
    Majority,
    /// Summed confidence alone
    Confidence,
    /// Learned weights over the theories' proposals
    Combiner,
    /// One more theory, for the rows that get no majority
    Arbiter,
}

impl PoorAgent {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let settings = self.settings(global)?;
        let mut entries = self
            .committee
            .as_deref()
            .map(committee::read)
            .transpose()?
            .unwrap_or_default();
        entries.extend(self.members.iter().cloned().map(Entry::from));
        let member_files = entries
            .iter()
            .flat_map(Entry::files)
            .chain(self.committee.as_deref());
        // The model may replace the one that it extends, but nothing else may.
        data::check_files(&self.outputs.files().reads(&self.paper.extend))?;
        let files = self.outputs.files().reads([&self.data]).reads(member_files);
        let files = files.reads(self.dial.tls.paths()).writes(&self.out);
        data::check_files(&files.keeps_state_in(&self.state))?;
        let target = if self.unlabelled {
            Target::Absent
        } else {
            Target::Last
        };
        let foreign = entries.iter().all(|entry| entry.address.is_foreign());
        let loaded = data::load_for(foreign, &self.data, &self.reading.read_options_or(target))?;
        let table = loaded.table().clone();
        let own = match loaded.target().zip(loaded.labels()) {
            Some((target, labels)) if !self.unlabelled => {
                // This names the file if no row has a class.
                loaded.dataset()?;
                Own::new(table, target, labels.clone())
            }
            _ => Own::unlabelled(table),
        };

        let session = Session::new(self.dial.options());
        let members = session.open_committee(&entries, loaded.table().schema())?;
        let progress = Progress::new();
        let Some(out) = self.out.filter(|_| !self.dry_run) else {
            let rows =
                jobs::committee::first_round(&session, &own, &members, &settings, &progress)?;
            drop(progress);
            return outputs::dry_run(global, "queries", &rows, None);
        };
        let state = self.state.as_deref();
        let mut outcome =
            jobs::committee::learn(&session, &own, &members, &settings, state, &progress)?;
        outcome.model = outcome.model.with_conventions(loaded.conventions().clone());
        outcome.model.save(&out)?;
        drop(progress);

        let summary = &outcome.summary;
        let text = || {
            let (model, out) = (report::committee::model_in_words(summary), out.display());
            format!(
                "{}{}\n\nSaved {model} to {out}. Read it with: tutelage show {out}",
                report::committee::page(&outcome).text(),
                outputs::set_aside_line(&loaded)
            )
        };
        self.outputs.deliver(
            global,
            &WithReading::new(summary, Some(&loaded)),
            || {
                report::committee::page(&outcome)
                    .with_record(outputs::record(global, Some(&loaded)))
            },
            text,
        )
    }

    fn settings(&self, global: Global) -> anyhow::Result<Settings> {
        let PaperArgs {
            aggregate,
            own_vote,
            best,
            ref extend,
        } = self.paper;
        let has_paper_options =
            aggregate.is_some() || own_vote || best.is_some() || extend.is_some();
        let wrong = match self.method {
            Method::Probe if has_paper_options => {
                Some("--aggregate, --own-vote, --best and --extend need --method paper")
            }
            Method::Paper if self.unlabelled => Some(
                "the paper's method needs rows with a class; drop --method paper or --unlabelled",
            ),
            Method::Paper if self.student != Form::Auto => {
                Some("the paper's method always ends in theories; drop --method paper or --student")
            }
            Method::Paper if self.label_next.is_some() => Some("--label-next needs --method probe"),
            _ => None,
        };
        if let Some(message) = wrong {
            return Err(WrongUsage(message.to_owned()).into());
        }
        let method = match self.method {
            Method::Probe => poor_agent::Method::Probe,
            Method::Paper => poor_agent::Method::Paper(Box::new(PaperOptions {
                aggregate: match aggregate {
                    None | Some(Aggregation::Majority) => Aggregate::Majority,
                    Some(Aggregation::Confidence) => Aggregate::Confidence,
                    Some(Aggregation::Combiner) => Aggregate::Combiner,
                    Some(Aggregation::Arbiter) => Aggregate::Arbiter,
                },
                own_voter: own_vote,
                best,
                extend: extend.as_deref().map(Model::load).transpose()?,
            })),
        };
        Ok(Settings {
            method,
            queries: self.queries,
            max_rules: self.max_rules,
            student: match self.student {
                Form::Auto => Student::Auto,
                Form::Tree => Student::Tree,
                Form::Scorecard => Student::Scorecard,
                Form::Boosted => Student::Boosted,
            },
            rule: self.decision.rule().unwrap_or_default(),
            real_rows: self.real_rows,
            label_next: self.label_next.unwrap_or(0),
            send: self.send.clone(),
            min_members: self.min_members,
            curve: self.outputs.report.is_some(),
            seed: global.seed,
            ..Settings::default()
        })
    }
}
