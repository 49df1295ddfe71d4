//! A committee member: a source behind access rules and budgets.

mod ledger;

use std::sync::Arc;

use learners::{FitError, Learner};
use source::service::{ClassifyService, Meter, SERVICE_NAME};
use source::{LocalModel, Source, SourceError};
use table::Dataset;
use transport::serve::{ServeError, Server};

pub use ledger::{Ledger, LedgerError};

/// What a member answers from.
pub enum Knowledge {
    /// Cases to fit a learner to. Callers are told to wait until that is done.
    Cases {
        dataset: Dataset,
        learner: Learner,
        seed: u64,
    },
    Source(Arc<dyn Source>),
}

#[derive(Debug, thiserror::Error)]
pub enum MemberError {
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Fit(#[from] FitError),
    #[error(transparent)]
    Source(#[from] SourceError),
}

/// Serves until the server is told to stop, or until it turns out to have nothing to serve.
pub async fn run(
    server: Server,
    knowledge: Knowledge,
    ledger: Option<Ledger>,
) -> Result<(), MemberError> {
    let context = server.context();
    let meter = ledger.map(|ledger| Box::new(ledger) as Box<dyn Meter>);
    let service = ClassifyService::new(context.clone(), meter).await;
    let prepare = async {
        let description = service.serve(knowledge.into_source().await?).await?;
        context.set_ready("", true).await;
        tracing::info!(
            columns = description.schema.len(),
            classes = description.classes.len(),
            target = description.target,
            fingerprint = description.fingerprint,
            "ready"
        );
        std::future::pending().await
    };
    tokio::select! {
        stopped = server.run(service.routes(), &[SERVICE_NAME]) => Ok(stopped?),
        failed = prepare => failed,
    }
}

impl Knowledge {
    async fn into_source(self) -> Result<Arc<dyn Source>, MemberError> {
        match self {
            Self::Source(source) => Ok(source),
            Self::Cases {
                dataset,
                learner,
                seed,
            } => {
                tracing::info!(%learner, rows = dataset.rows(), "fitting");
                let fitted =
                    tokio::task::spawn_blocking(move || model::Model::fit(learner, &dataset, seed));
                let model = fitted.await.map_err(|_| SourceError::Interrupted)??;
                Ok(Arc::new(LocalModel::new(model)))
            }
        }
    }
}
