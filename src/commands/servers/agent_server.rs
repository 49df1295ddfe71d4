use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use agent_server::{Knowledge, Ledger};
use anyhow::Context;
use clap::{ArgGroup, Args};
use formats::read;
use learners::Learner;
use source::Address;

use super::lifetime;
use crate::commands::Global;
use crate::options::data::DataOptions;
use crate::options::dial::DialArgs;
use crate::options::serve::ServeArgs;

const AUDIT_FILE: &str = "audit.jsonl";

#[derive(Args)]
#[command(
    group = ArgGroup::new("knowledge").required(true).args(["data", "model"]),
    after_help = "Examples:
  tutelage agent-server --data data/car.csv
  tutelage agent-server --model model.json --listen 0.0.0.0:50051 --tls tls/member \\
      --allow callers.txt --budget 5000 --state state"
)]
pub struct Arguments {
    /// The table to learn from
    #[arg(long, value_name = "FILE", env = "TUTELAGE_DATA")]
    data: Option<PathBuf>,
    /// The learner to fit to --data
    #[arg(
        long,
        env = "TUTELAGE_LEARNER",
        default_value = "forest",
        conflicts_with = "model"
    )]
    learner: Learner,
    /// A model file, or a served model to stand in front of
    #[arg(long, value_name = "SOURCE", env = "TUTELAGE_MODEL")]
    model: Option<Address>,
    /// Where to listen; port 0 takes any that is free
    #[arg(
        long,
        value_name = "HOST:PORT",
        env = "TUTELAGE_LISTEN",
        default_value = "127.0.0.1:50051"
    )]
    listen: String,
    /// The most rows that each caller may ever ask about
    #[arg(long, value_name = "ROWS", env = "TUTELAGE_BUDGET", requires = "state")]
    budget: Option<u64>,
    /// A folder for the budget's ledger and the audit log
    #[arg(long, value_name = "DIR", env = "TUTELAGE_STATE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    serve: ServeArgs,
    #[command(flatten)]
    dial: DialArgs,
    #[command(flatten)]
    reading: DataOptions,
}

impl Arguments {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        self.serve.start_logging();
        let mut options = self.serve.options(&self.listen, &self.dial.tls);
        let mut ledger = None;
        if let Some(state) = &self.state {
            fs::create_dir_all(state)
                .with_context(|| format!("cannot make the --state folder {}", state.display()))?;
            options.audit_log.get_or_insert(state.join(AUDIT_FILE));
            let open = |budget| Ledger::open(state, budget);
            ledger = self.budget.map(open).transpose()?;
        }
        lifetime::block_on(async {
            let knowledge = self.knowledge(global.seed).await?;
            let server = lifetime::listen(&options, &self.serve, global).await?;
            Ok(agent_server::run(server, knowledge, ledger).await?)
        })
    }

    async fn knowledge(&self, seed: u64) -> anyhow::Result<Knowledge> {
        if let Some(address) = &self.model {
            let mut dial = self.dial.options();
            dial.on_wait = Some(Arc::new(|error| tracing::warn!(%error, "waiting")));
            return Ok(Knowledge::Source(source::open(address, &dial).await?));
        }
        let path = self.data.as_ref().context("give --data or --model")?;
        let loaded = read::from_path(path, &self.reading.read_options())?;
        for note in loaded.notes() {
            tracing::info!("{note}");
        }
        Ok(Knowledge::Cases {
            dataset: loaded.dataset()?,
            learner: self.learner,
            seed,
        })
    }
}
