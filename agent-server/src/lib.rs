//! A committee member: a source behind access rules and budgets.
//!
//! ```
//! use learners::Learner;
//! use table::{Column, Dataset, Field, Labels, Names, Schema, Table};
//! use tutelage_agent_server::{Host, HostOptions, Knowledge, run};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let ages = Column::Numbers((0..40).map(f64::from).collect());
//! let rows = Table::new(Schema::new(vec![Field::numeric("age")])?, vec![ages], 40)?;
//! let codes = (0..40).map(|age| u32::from(age >= 18)).collect();
//! let labels = Labels { classes: Names::from_iter(["minor", "adult"]), codes };
//! let dataset = Dataset::new(rows.clone(), "group", labels)?;
//!
//! let host = Host::bind(&HostOptions::default()).await?;
//! let member = source::open(&host.server.address().parse()?, &Default::default()).await?;
//! tokio::spawn(run(host, Knowledge::Cases { dataset, learner: Learner::C45, seed: 0 }));
//!
//! let answers = member.classify(&rows, Default::default()).await?;
//! assert_eq!(answers.name(39), Some("adult"));
//! # Ok(()) }
//! ```

#![warn(missing_docs)]

use std::sync::Arc;

use learners::{FitError, Learner, Memorisation};
use model::Model;
use source::service::SERVICE_NAME;
pub use source::service::{Host, HostError, HostOptions};
use source::{Address, LocalModel, Source, SourceError};
use table::Dataset;
use transport::DialOptions;
use transport::serve::ServeError;

/// What a member answers from.
pub enum Knowledge {
    /// Cases to fit a learner to. Callers are told to wait until that is done.
    Cases {
        /// The member's own rows.
        dataset: Dataset,
        /// What learns from them.
        learner: Learner,
        /// The source of the learner's random choices.
        seed: u64,
    },
    /// A model that is already fitted.
    Model(Arc<Model>),
    /// Another server, or any other source.
    Source(Arc<dyn Source>),
}

/// Why a member stopped serving.
#[derive(Debug, thiserror::Error)]
pub enum MemberError {
    /// The server failed.
    #[error(transparent)]
    Serve(#[from] ServeError),
    /// The learner cannot fit the cases.
    #[error(transparent)]
    Fit(#[from] FitError),
    /// The model file cannot be read.
    #[error(transparent)]
    Load(#[from] model::LoadError),
    /// The source cannot describe itself.
    #[error(transparent)]
    Source(#[from] SourceError),
}

/// Serves until the server is told to stop, or until it turns out to have nothing to serve.
pub async fn run(host: Host, knowledge: Knowledge) -> Result<(), MemberError> {
    let Host { server, classify } = host;
    let context = server.context();
    let prepare = async {
        let description = classify.serve(knowledge.into_source().await?).await?;
        if description.foreign {
            tracing::warn!(
                "this member serves another library's model: if that memorises its rows, its \
                 answers may give away a known person's class"
            );
        }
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
        stopped = server.run(classify.routes(), &[SERVICE_NAME]) => Ok(stopped?),
        failed = prepare => failed,
    }
}

impl Knowledge {
    /// Loads a model file, or prepares to stand in front of a server.
    pub async fn open(address: &Address, dial: &DialOptions) -> Result<Self, MemberError> {
        Ok(match address {
            Address::File(path) if !address.is_foreign() => Self::Model(Model::load(path)?.into()),
            _ => Self::Source(source::open(address, dial).await?),
        })
    }

    async fn into_source(self) -> Result<Arc<dyn Source>, MemberError> {
        let model = match self {
            Self::Source(source) => return Ok(source),
            Self::Model(model) => {
                warn_of(model.body().kind(), model.body().memorisation());
                model
            }
            Self::Cases {
                dataset,
                learner,
                seed,
            } => {
                warn_of(learner.name(), learner.memorisation());
                tracing::info!(%learner, rows = dataset.rows(), "fitting");
                let fitted =
                    tokio::task::spawn_blocking(move || Model::fit(learner, &dataset, seed));
                fitted.await.map_err(|_| SourceError::Interrupted)??.into()
            }
        };
        Ok(Arc::new(LocalModel::new(model)))
    }
}

/// Tells the operator what a model gives away, if that is more than the default learner does.
fn warn_of(kind: &str, memorisation: Memorisation) {
    if memorisation != Memorisation::Guarded {
        tracing::warn!("this member serves a {kind} model: {memorisation}");
    }
}
