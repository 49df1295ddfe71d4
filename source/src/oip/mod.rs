//! The client of the Open Inference Protocol, which KServe, MLServer and Triton speak.
//!
//! The protocol carries tensors. It names no classes or categories, and often no columns, so
//! what is missing comes from the address or from the table that is asked about.

mod inputs;
mod outputs;
mod settings;
mod wire {
    tonic::include_proto!("inference");
}

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use prost::Message;
use sha2::{Digest, Sha256};
use table::{Labels, Table};
use tokio::sync::OnceCell;
use tonic::metadata::AsciiMetadataValue;
use tonic::{Request, Status};
use transport::{Attempt, Cause, DialOptions, Peer, Security, Target, pushback};

use crate::{Description, Source, SourceError};
use inputs::Inputs;
use outputs::Collector;
use settings::{Layout, Settings};
use wire::grpc_inference_service_client::GrpcInferenceServiceClient as Client;

const TOKEN_VARIABLE: &str = "TUTELAGE_OIP_TOKEN";
/// Batches start small, to learn the server's pace, and grow to well under MLServer's 4 MiB.
const FIRST_ROWS: usize = 64;
const GROWTH: usize = 8;
const MOST_CELLS: usize = 1 << 17;
/// How many times slower than its last batch a server may become.
const SLOWDOWN_ALLOWED: f64 = 3.0;

pub(crate) struct ServedModel {
    address: String,
    peer: Peer,
    settings: Settings,
    authorization: Option<AsciiMetadataValue>,
    model: OnceCell<(Description, Inputs)>,
    /// The layout that the model first accepted when there was a choice.
    accepted_layout: OnceLock<Layout>,
    /// The version that answered first, and must go on answering.
    version: OnceLock<String>,
}

impl ServedModel {
    pub fn new(
        address: String,
        target: &Target,
        model: &str,
        dial: &DialOptions,
    ) -> Result<Self, SourceError> {
        let read = || {
            let settings = Settings::parse(model)?;
            Ok((authorization(&settings, target.security())?, settings))
        };
        let (authorization, settings) = read().map_err(|problem| SourceError::Unusable {
            address: address.clone(),
            problem,
        })?;
        Ok(Self {
            address,
            peer: Peer::new(target, dial)?,
            settings,
            authorization,
            model: OnceCell::new(),
            accepted_layout: OnceLock::new(),
            version: OnceLock::new(),
        })
    }

    fn request<T>(&self, attempt: &Attempt, message: T) -> Request<T> {
        let mut request = attempt.request(message);
        if let Some(authorization) = &self.authorization {
            request
                .metadata_mut()
                .insert("authorization", authorization.clone());
        }
        request
    }

    async fn model(&self) -> Result<&(Description, Inputs), SourceError> {
        let name = || wire::ModelName {
            name: self.settings.model.clone(),
            version: self.settings.version.clone(),
        };
        // Metadata comes first, because only there do all servers say that a model is unknown.
        let ask = |attempt: Attempt| async move {
            let mut client = Client::new(attempt.channel.clone());
            let metadata = client
                .model_metadata(self.request(&attempt, name()))
                .await?;
            match client
                .model_ready(self.request(&attempt, name()))
                .await?
                .get_ref()
                .ready
            {
                true => Ok(metadata.into_inner()),
                false => Err(pushback::ask_again(
                    Status::unavailable("the model is not ready"),
                    Duration::from_millis(250),
                )),
            }
        };
        let describe = || async {
            let metadata = self.peer.call(Duration::ZERO, ask).await?;
            let digest =
                Sha256::new_with_prefix(&self.address).chain_update(metadata.encode_to_vec());
            let inputs = Inputs::new(metadata.inputs).map_err(|problem| self.unusable(problem))?;
            let schema = self
                .settings
                .columns
                .clone()
                .map_or_else(|| inputs.schema(), Ok);
            let description = Description {
                schema: schema.map_err(|problem| self.unusable(problem))?,
                target: "class".to_owned(),
                classes: self.settings.classes.clone(),
                fingerprint: format!("{:x}", digest.finalize()),
                budget_left: None,
            };
            Ok((description, inputs))
        };
        self.model.get_or_try_init(describe).await
    }

    async fn classify_as(
        &self,
        rows: &Table,
        inputs: &Inputs,
        layout: Layout,
    ) -> Result<Labels, SourceError> {
        let mut labels = Collector::new(self.settings.classes.clone());
        let mut most = (MOST_CELLS / rows.schema().len().max(1)).max(1);
        let (mut size, mut per_row) = (FIRST_ROWS, Duration::ZERO);
        while labels.rows() < rows.rows() {
            let count = size.min(most).min(rows.rows() - labels.rows());
            let batch = rows.slice(labels.rows()..labels.rows() + count);
            let request = inputs
                .encode(&batch, layout)
                .map_err(|problem| self.unusable(problem))?;
            let started = Instant::now();
            match self
                .infer(request, per_row.mul_f64(count as f64 * SLOWDOWN_ALLOWED))
                .await
            {
                Ok(reply) => {
                    (size, per_row) = (count * GROWTH, started.elapsed() / count as u32);
                    let added = labels.add(reply, count, self.settings.output.as_deref());
                    added.map_err(|problem| SourceError::BadReply {
                        address: self.address.clone(),
                        problem,
                    })?;
                }
                // No server states its limits on rows and bytes; it only refuses.
                Err(SourceError::Call(error))
                    if count > 1 && matches!(error.cause, Cause::Request | Cause::Budget) =>
                {
                    most = count.div_ceil(4)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(labels.finish())
    }

    async fn infer(
        &self,
        inputs: wire::InferRequest,
        extra: Duration,
    ) -> Result<wire::InferResponse, SourceError> {
        let output = |name: &String| wire::RequestedOutput { name: name.clone() };
        let request = &wire::InferRequest {
            model_name: self.settings.model.clone(),
            model_version: self.settings.version.clone(),
            outputs: self.settings.output.iter().map(output).collect(),
            ..inputs
        };
        let ask = |attempt: Attempt| async move {
            let request = self.request(&attempt, request.clone());
            let mut client = Client::new(attempt.channel).max_decoding_message_size(256 << 20);
            client.model_infer(request).await
        };
        let reply = self.peer.call(extra, ask).await?.into_inner();
        if *self.version.get_or_init(|| reply.model_version.clone()) != reply.model_version {
            return Err(SourceError::Changed {
                address: self.address.clone(),
            });
        }
        Ok(reply)
    }

    fn unusable(&self, problem: String) -> SourceError {
        SourceError::Unusable {
            address: self.address.clone(),
            problem,
        }
    }
}

#[async_trait]
impl Source for ServedModel {
    async fn describe(&self) -> Result<Description, SourceError> {
        Ok(self.model().await?.0.clone())
    }

    async fn classify(&self, rows: &Table) -> Result<Labels, SourceError> {
        let (description, inputs) = self.model().await?;
        let rows =
            inputs::arrange(rows, &description.schema).map_err(|problem| self.unusable(problem))?;
        let mut layouts = self
            .settings
            .layout
            .map_or_else(|| inputs.layouts(&rows), |layout| vec![layout]);
        if let (Some(&accepted), [_, _]) = (self.accepted_layout.get(), &*layouts) {
            layouts = vec![accepted];
        }
        let mut refusals = Vec::new();
        for &layout in &layouts {
            match self.classify_as(&rows, inputs, layout).await {
                Err(SourceError::Call(error))
                    if matches!(error.cause, Cause::Request | Cause::Server) =>
                {
                    refusals.push(error.problem)
                }
                Ok(labels) if layouts.len() > 1 && rows.rows() > 0 => {
                    self.accepted_layout.get_or_init(|| layout);
                    return Ok(labels);
                }
                outcome => return outcome,
            }
        }
        refusals.dedup();
        Err(self.unusable(format!(
            "the model refused the rows ({}); send just its columns, in its order, as in MODEL?columns=A,B:text",
            refusals.join("; and column by column: ")
        )))
    }
}

/// A token never travels without TLS.
fn authorization(
    settings: &Settings,
    security: Security,
) -> Result<Option<AsciiMetadataValue>, String> {
    let variable = settings.token_variable.as_deref().unwrap_or(TOKEN_VARIABLE);
    let token = std::env::var(variable)
        .ok()
        .filter(|token| !token.trim().is_empty());
    match (token, settings.token_variable.is_some(), security) {
        (_, true, Security::Plaintext) => Err("a token is sent only over TLS; use oips://".into()),
        (None, true, _) => Err(format!("the environment variable {variable} is not set")),
        (None, ..) | (.., Security::Plaintext) => Ok(None),
        (Some(token), ..) => {
            let header = format!("Bearer {}", token.trim()).parse();
            let mut header: AsciiMetadataValue =
                header.map_err(|_| format!("{variable} must be one line of plain text"))?;
            header.set_sensitive(true);
            Ok(Some(header))
        }
    }
}
