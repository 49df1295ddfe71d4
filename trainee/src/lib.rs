//! Any learner behind the Trainee service.

mod lesson;
mod seat;
mod service;
mod store;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use learners::Learner;
use proto::v1::trainee_server::{SERVICE_NAME, TraineeServer};
use source::service::ClassifyService;
use source::{LocalModel, SourceError};
use transport::serve::{ServeError, Server};

use service::TraineeService;
use store::Store;

#[derive(Debug, thiserror::Error)]
pub enum TraineeError {
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("{0}")]
    Store(String),
}

/// A learner and the file that it keeps its model in.
pub struct Trainee {
    learner: Learner,
    seed: u64,
    store: Store,
    earlier: Option<model::Model>,
    idle_timeout: Duration,
}

impl Trainee {
    /// Checks that `out` can be written, and reads the model that is there, if any. A lesson whose
    /// trainer says nothing for `idle_timeout` is dropped.
    pub fn new(
        learner: Learner,
        seed: u64,
        out: PathBuf,
        idle_timeout: Duration,
    ) -> Result<Self, TraineeError> {
        let (store, earlier) = Store::open(out).map_err(TraineeError::Store)?;
        Ok(Self {
            learner,
            seed,
            store,
            earlier,
            idle_timeout,
        })
    }

    /// Serves until the server is told to stop.
    pub async fn run(mut self, server: Server) -> Result<(), TraineeError> {
        let context = server.context();
        let classify = ClassifyService::new(context.clone(), None).await;
        match self.earlier.take() {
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
