use std::path::PathBuf;
use std::sync::Arc;

use agent_server::Knowledge;
use anyhow::Context;
use clap::{ArgGroup, Args};
use learners::Learner;
use source::Address;

use super::lifetime;
use crate::commands::Global;
use crate::options::data::{self, DataOptions};
use crate::options::dial::DialArgs;
use crate::options::serve::ServeArgs;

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
        default_value_t,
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
    #[command(flatten)]
    serve: ServeArgs,
    #[command(flatten)]
    dial: DialArgs,
    #[command(flatten)]
    reading: DataOptions,
}

impl Arguments {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        let model_file = self.model.as_ref().and_then(Address::path);
        let files = self.serve.files(&self.dial.tls);
        data::check_files(&files.reads(&self.data).reads(model_file))?;
        self.serve.start_logging();
        let options = self.serve.options(&self.listen, &self.dial.tls);
        lifetime::block_on(async {
            let knowledge = self.knowledge(global.seed).await?;
            let host = lifetime::listen(&options, &self.serve, global).await?;
            Ok(agent_server::run(host, knowledge).await?)
        })
    }

    async fn knowledge(&self, seed: u64) -> anyhow::Result<Knowledge> {
        if let Some(address) = &self.model {
            let mut dial = self.dial.options();
            dial.on_wait = Some(Arc::new(|error| tracing::warn!(%error, "waiting")));
            return Ok(Knowledge::open(address, &dial).await?);
        }
        let path = self.data.as_ref().context("give --data or --model")?;
        Ok(Knowledge::Cases {
            dataset: super::read_rows(path, &self.reading)?.0,
            learner: self.learner,
            seed,
        })
    }
}
