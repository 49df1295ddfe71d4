use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use learners::Learner;
use trainee::Trainee;

use super::lifetime;
use crate::commands::Global;
use crate::options::dial::{TlsArgs, positive_seconds};
use crate::options::serve::ServeArgs;

#[derive(Args)]
#[command(after_help = "Example:
  tutelage trainee --learner c45 --out learned.json")]
pub struct Arguments {
    /// The learner to teach
    #[arg(long, env = "TUTELAGE_LEARNER", default_value = "c45")]
    learner: Learner,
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
}

impl Arguments {
    pub fn run(self, global: Global) -> anyhow::Result<()> {
        self.serve.start_logging();
        let options = self.serve.options(&self.listen, &self.tls);
        let trainee = Trainee::new(self.learner, global.seed, self.out, self.idle_timeout)?;
        lifetime::block_on(async {
            let server = lifetime::listen(&options, &self.serve, global).await?;
            Ok(trainee.run(server).await?)
        })
    }
}
