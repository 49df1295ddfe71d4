//! Any learner behind the Trainee service.
//!
//! A trainee takes one lesson at a time, keeps the model in a file, and serves it as a member
//! would. With rows of its own, it keeps a lesson only if that does not make it worse.
//!
//! ```
//! use source::trainee::RemoteTrainee;
//! use table::{Column, Dataset, Field, Labels, Names, Schema, Table};
//! use tutelage_trainee::{Host, HostOptions, Settings, Trainee};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (schema, classes) = (Schema::new(vec![Field::numeric("age")])?, Names::from_iter(["minor", "adult"]));
//! let rows = Table::new(schema.clone(), vec![Column::Numbers((0..40).map(f64::from).collect())], 40)?;
//! let labels = Labels { classes: classes.clone(), codes: (0..40).map(|age| u32::from(age >= 18)).collect() };
//!
//! let (folder, host) = (tempfile::tempdir()?, Host::bind(&HostOptions::default()).await?);
//! let address = host.server.address().parse()?;
//! tokio::spawn(Trainee::new(folder.path().join("model.json"), None, Settings::default())?.run(host));
//!
//! let mut lesson = RemoteTrainee::open(&address, &Default::default(), &schema, "group", &classes).await?;
//! lesson.train(&Dataset::new(rows.clone(), "group", labels)?).await?;
//! assert_eq!(lesson.test(&rows).await?.name(39), Some("adult"));
//! # Ok(()) }
//! ```

#![warn(missing_docs)]

mod lesson;
mod own;
mod service;
mod store;
mod turn;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use learners::{FitError, Learner, Memorisation};
use model::Model;
use proto::v1::trainee_server::{SERVICE_NAME, TraineeServer};
pub use source::service::{Host, HostOptions};
use source::{LocalModel, SourceError};
use table::{Conventions, Dataset};
use transport::serve::ServeError;

use own::OwnRows;
use service::TraineeService;
use store::Store;

/// Why a trainee cannot start or go on.
#[derive(Debug, thiserror::Error)]
pub enum TraineeError {
    /// The server failed.
    #[error(transparent)]
    Serve(#[from] ServeError),
    /// The model cannot be served.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The learner cannot fit the trainee's own rows.
    #[error(transparent)]
    Fit(#[from] FitError),
    /// The model's file cannot be written.
    #[error(transparent)]
    Write(#[from] model::WriteError),
    /// Something else stands where the model's file is to be.
    #[error(transparent)]
    NotAModel(#[from] model::LoadError),
}

/// How a trainee learns.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// By default C4.5, or with own rows the learner that does not memorise them.
    pub learner: Option<Learner>,
    /// The source of the learner's random choices.
    pub seed: u64,
    /// A lesson whose trainer says nothing for this long is dropped.
    pub idle_timeout: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            learner: None,
            seed: 0,
            idle_timeout: Duration::from_secs(120),
        }
    }
}

/// A learner, any rows of its own, and the file that it keeps its model in.
pub struct Trainee {
    learner: Learner,
    settings: Settings,
    own: Option<Arc<OwnRows>>,
    store: Store,
    /// The model to serve until a lesson ends.
    first: Option<Arc<Model>>,
}

impl Trainee {
    /// Checks that `out` can be written, reads any model that is there, and fits the `own` rows,
    /// which come with how they were read.
    pub fn new(
        out: PathBuf,
        own: Option<(&Dataset, &Conventions)>,
        settings: Settings,
    ) -> Result<Self, TraineeError> {
        let (store, earlier) = Store::open(out)?;
        let usual = if own.is_some() {
            Learner::default()
        } else {
            Learner::C45
        };
        let learner = settings.learner.unwrap_or(usual);
        let own = own
            .map(|(rows, conventions)| OwnRows::new(rows, conventions, learner, settings.seed))
            .transpose()?;
        let first = earlier
            .map(Arc::new)
            .or_else(|| Some(own.as_ref()?.model().clone()));
        Ok(Self {
            learner,
            settings,
            own: own.map(Arc::new),
            store,
            first,
        })
    }

    /// Serves until the server is told to stop.
    pub async fn run(mut self, host: Host) -> Result<(), TraineeError> {
        let Host { server, classify } = host;
        let context = server.context();
        let memorisation = self.learner.memorisation();
        if self.own.is_some() && memorisation != Memorisation::Guarded {
            tracing::warn!(
                "this trainee serves a {} model of its own rows: {memorisation}",
                self.learner
            );
        }
        match self.first.take() {
            Some(model) => drop(classify.serve(Arc::new(LocalModel::new(model))).await?),
            None => classify.refuse("this trainee has not finished a lesson yet; teach it first"),
        }
        for service in [SERVICE_NAME, ""] {
            context.set_ready(service, true).await;
        }
        tracing::info!(learner = %self.learner, "ready");
        let routes = classify.routes();
        let service = TraineeService::new(self, classify, context);
        let routes = routes.add_service(TraineeServer::new(service));
        let services = [SERVICE_NAME, source::service::SERVICE_NAME];
        Ok(server.run(routes, &services).await?)
    }
}
