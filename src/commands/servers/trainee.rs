use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use learners::Learner;
use trainee::{Settings, Trainee};

use super::lifetime;
use crate::commands::Global;
use crate::options::data::{self, DataOptions};
use crate::options::dial::{TlsArgs, positive_seconds};
use crate::options::serve::ServeArgs;

#[derive(Args)]
#[command(after_help = "Example:
  tutelage trainee --learner c45 --out learned.json")]
pub struct Arguments {
    /// The learner to teach [default: c45, or with --data one that does not memorise its rows]
    #[arg(long, env = "TUTELAGE_LEARNER")]
    learner: Option<Learner>,
    /// Start from these rows, and keep a lesson only if it does no worse on them
    #[arg(long, value_name = "FILE", env = "TUTELAGE_DATA")]
    data: Option<PathBuf>,
    /// Where to keep the model; earlier ones stay beside it, numbered
    #[arg(long, value_name = "MODEL", env = "TUTELAGE_OUT")]
    out: PathBuf,
    /// Where to listen; port 0 takes any that is free
    #[arg(
        long,
        value_name = "HOST:PORT",
        env = "TUTELAGE_LISTEN",
        default_value = "127.0.0.1:50061"
    )]
    listen: String,
    /// Drop a lesson whose trainer is silent for this long
    #[arg(long, value_name = "SECONDS", env = "TUTELAGE_IDLE_TIMEOUT", default_value = "120", value_parser = positive_seconds)]
    idle_timeout: Duration,
    #[command(flatten)]
    serve: ServeArgs,
    #[command(flatten)]
    tls: TlsArgs,
    #[command(flatten)]
    reading: DataOptions,
}

impl Arguments {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        data::check_files(
            &self
                .serve
                .files(&self.tls)
                .reads(&self.data)
                .writes([&self.out]),
        )?;
        self.serve.start_logging();
        let options = self.serve.options(&self.listen, &self.tls);
        let own = self
            .data
            .map(|path| super::read_rows(&path, &self.reading))
            .transpose()?;
        let settings = Settings {
            learner: self.learner,
            seed: global.seed,
            idle_timeout: self.idle_timeout,
        };
        let own = own.as_ref().map(|(rows, conventions)| (rows, conventions));
        let trainee = Trainee::new(self.out, own, settings)?;
        lifetime::block_on(async {
            let host = lifetime::listen(&options, &self.serve, global).await?;
            Ok(trainee.run(host).await?)
        })
    }
}
