//! Models behind other servers: the Open Inference Protocol over gRPC or REST, and MLflow.
//!
//! These carry tensors. They name no classes or categories, and often no columns, so what is
//! missing comes from the address or from the table that is asked about. That a model accepts a
//! request proves nothing, so the form of the requests is settled once and never varied.

mod credentials;
mod grpc;
mod mlflow;
mod problem;
mod protocol;
mod reply;
mod request;
mod rest;
mod settings;

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use sha2::{Digest, Sha256};
use table::source::{Description, Labelling, Source, SourceError};
use table::{Labels, Table};
use tokio::sync::OnceCell;
use transport::{Cause, DialOptions, HttpPeer, Peer};

use crate::address::{Api, ServedAddress};
use crate::batcher::{Batcher, Pace};
pub(crate) use credentials::{Credentials, Secret, TOKEN_VARIABLE};
use problem::Problem;
use protocol::{Failure, Protocol, Reply, Request};
use reply::{Answer, Numbering};
use request::Form;
use settings::{Layout, Settings};

/// Keeps a batch well under MLServer's 4 MiB.
const MOST_CELLS: usize = 1 << 17;

pub(crate) struct ServedModel {
    address: String,
    protocol: Box<dyn Protocol>,
    settings: Settings,
    /// The form of requests, and the fingerprint.
    settled: OnceCell<(Form, String)>,
    /// Set once the model has shown that it reads the names of columns.
    checks_names: OnceCell<()>,
    numbering: Mutex<Numbering>,
    /// The version that answered first, and must go on answering.
    version: OnceLock<Option<String>>,
}

/// Whether the token in [`TOKEN_VARIABLE`] would go to `address`.
pub(crate) fn uses_the_shared_token(address: &ServedAddress, credentials: &Credentials) -> bool {
    Settings::parse(&address.query).is_ok_and(|mut settings| {
        settings.credentials.join(credentials);
        settings.credentials.use_the_shared_token(address)
    })
}

impl ServedModel {
    /// `credentials` add to those that the address names.
    pub fn new(
        address: &ServedAddress,
        credentials: &Credentials,
        dial: &DialOptions,
    ) -> Result<Self, SourceError> {
        let unusable = |problem| unusable(&address.to_string(), problem);
        let mut settings = Settings::parse(&address.query).map_err(unusable)?;
        settings.credentials.join(credentials);
        let headers = settings
            .credentials
            .headers_for(address)
            .map_err(unusable)?;
        let (target, path) = (&address.target, format!("/{}", address.path));
        let protocol: Box<dyn Protocol> = match address.api {
            Api::OipGrpc => Box::new(grpc::OipGrpc {
                peer: Peer::new(target, dial)?,
                headers,
                model: settings::decode(&address.path),
                version: settings.version.clone(),
            }),
            Api::OipRest => {
                let peer = HttpPeer::new(target, dial, headers)?;
                Box::new(rest::OipRest::new(peer, &path, &settings.version))
            }
            Api::MlFlow => {
                let peer = HttpPeer::new(target, dial, headers)?;
                Box::new(mlflow::MlFlow { peer, path })
            }
        };
        Ok(Self {
            address: address.to_string(),
            protocol,
            numbering: Mutex::new(settings.numbering),
            settings,
            settled: OnceCell::new(),
            checks_names: OnceCell::new(),
            version: OnceLock::new(),
        })
    }

    async fn settled(&self) -> Result<&(Form, String), SourceError> {
        let settle = || async {
            let metadata = self.protocol.metadata().await;
            let metadata = metadata.map_err(|failure| self.failed(failure))?;
            let stated =
                (metadata.inputs.iter()).map(|input| (&input.name, &input.datatype, &input.shape));
            let facts =
                serde_json::json!([self.address, metadata.versions, Vec::from_iter(stated)]);
            let form = Form::settle(metadata, &self.settings);
            let form = form.map_err(|problem| unusable(&self.address, problem))?;
            Ok((form, hex::encode(Sha256::digest(facts.to_string()))))
        };
        self.settled.get_or_try_init(settle).await
    }

    async fn answers(&self, form: &Form, rows: &Table) -> Result<Vec<Answer>, SourceError> {
        let unusable = |problem| unusable(&self.address, problem);
        let unstated_order = || SourceError::UnstatedOrder {
            address: self.address.clone(),
            columns: settings::listing(rows.schema()),
        };
        // With `layout=matrix` the user vouches for the table's own order.
        let needs_names = form.schema.is_empty()
            && self.settings.layout != Some(Layout::Matrix)
            && rows.schema().len() > 1;
        if needs_names && !form.sends_names() {
            return Err(unstated_order());
        }
        let tensors = form.tensors_for(rows).map_err(unusable)?;
        let mut batcher = Batcher::new(
            rows.rows(),
            MOST_CELLS / rows.schema().len().max(1),
            Pace::REPEATABLE,
        );
        let mut answers = Vec::with_capacity(rows.rows());
        while let Some(batch) = batcher.upcoming() {
            let (count, started) = (batch.len(), Instant::now());
            let (request, sent) = form.request(&tensors, rows, batch).map_err(unusable)?;
            match self
                .protocol
                .infer(&request, batcher.extra_time(count))
                .await
            {
                Ok(reply) => {
                    batcher.answered(count, started.elapsed());
                    answers.extend(self.read(reply, sent)?.into_iter().take(count));
                }
                // No server states its limits on rows and bytes; it only refuses.
                Err(Failure::Call(error))
                    if count > 1 && matches!(error.cause, Cause::Request | Cause::Budget) =>
                {
                    batcher.refused(count);
                    continue;
                }
                Err(Failure::Call(error)) if is_refusal(error.cause) => {
                    let (address, problem) = (self.address.clone(), error.problem);
                    return Err(SourceError::RefusedRows { address, problem });
                }
                Err(failure) => return Err(self.failed(failure)),
            }
            if needs_names {
                let control = || async {
                    let refuses = self.refuses_other_names(request).await?;
                    refuses.then_some(()).ok_or_else(unstated_order)
                };
                self.checks_names.get_or_try_init(control).await?;
            }
        }
        Ok(answers)
    }

    /// The control for a request that was accepted: the same values under names that no model has.
    /// A model that takes those too goes by position, whatever it is sent.
    async fn refuses_other_names(&self, mut request: Request) -> Result<bool, SourceError> {
        for (position, tensor) in request.inputs.iter_mut().enumerate() {
            tensor.name = format!("tutelage_name_check_{position}");
        }
        match self.protocol.infer(&request, Duration::ZERO).await {
            Ok(_) => Ok(false),
            Err(Failure::Call(error)) if is_refusal(error.cause) => Ok(true),
            Err(failure) => Err(self.failed(failure)),
        }
    }

    fn read(&self, reply: Reply, rows: usize) -> Result<Vec<Answer>, SourceError> {
        if *self.version.get_or_init(|| reply.model_version.clone()) != reply.model_version {
            let address = self.address.clone();
            return Err(SourceError::Changed { address });
        }
        let (output, classes) = (self.settings.output.as_deref(), self.settings.classes.len());
        reply::answers(reply.outputs, output, rows, classes)
            .map_err(|problem| self.failed(problem.into()))
    }

    fn failed(&self, failure: Failure) -> SourceError {
        match failure {
            Failure::Call(mut error) => {
                error.address = self.address.clone();
                error.into()
            }
            Failure::Reply(problem) => SourceError::BadReply {
                address: self.address.clone(),
                problem: problem.to_string(),
            },
        }
    }
}

/// Servers report an exception inside a model in either way.
fn is_refusal(cause: Cause) -> bool {
    matches!(cause, Cause::Request | Cause::Server)
}

fn unusable(address: &str, problem: Problem) -> SourceError {
    SourceError::Unusable {
        address: address.to_owned(),
        problem: problem.to_string(),
    }
}

#[async_trait]
impl Source for ServedModel {
    async fn describe(&self) -> Result<Description, SourceError> {
        let (form, fingerprint) = self.settled().await?;
        Ok(Description {
            fingerprint: fingerprint.clone(),
            foreign: true,
            ..Description::new(form.schema.clone(), "class", self.settings.classes.clone())
        })
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        if labelling == Labelling::Balanced {
            let address = self.address.clone();
            return Err(SourceError::NoBalancedLabels { address });
        }
        let (form, _) = self.settled().await?;
        let rows = form
            .arrange(rows)
            .map_err(|problem| unusable(&self.address, problem))?;
        let answers = self.answers(form, &rows).await?;
        let mut numbering = self
            .numbering
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        reply::labels(answers, &self.settings.classes, &mut numbering)
            .map_err(|problem| unusable(&self.address, problem))
    }
}
