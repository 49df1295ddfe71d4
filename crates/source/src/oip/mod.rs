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

use crate::{Description, Labelling, Source, SourceError};
use inputs::{Form, Inputs};
use outputs::Collector;
use settings::Settings;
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
    model: OnceCell<Known>,
    /// The first form of request that the model accepted.
    accepted: OnceLock<Form>,
    /// The version that answered first, and must go on answering.
    version: OnceLock<String>,
}

/// What the server has told us.
struct Known {
    description: Description,
    inputs: Inputs,
    is_mlserver: bool,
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
            accepted: OnceLock::new(),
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

    async fn model(&self) -> Result<&Known, SourceError> {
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
            let server = client
                .server_metadata(self.request(&attempt, wire::Nothing {}))
                .await;
            let is_mlserver = server.is_ok_and(|server| server.get_ref().name == "mlserver");
            match client
                .model_ready(self.request(&attempt, name()))
                .await?
                .get_ref()
                .ready
            {
                true => Ok((metadata.into_inner(), is_mlserver)),
                false => Err(pushback::ask_again(
                    Status::unavailable("the model is not ready"),
                    Duration::from_millis(250),
                )),
            }
        };
        let describe = || async {
            let (metadata, is_mlserver) = self.peer.call(Duration::ZERO, ask).await?;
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
                gives_balanced_labels: false,
                foreign: true,
            };
            Ok(Known {
                description,
                inputs,
                is_mlserver,
            })
        };
        self.model.get_or_try_init(describe).await
    }

    /// The forms of request to try, in order. MLServer can give scikit-learn's text labels only in
    /// a raw reply, while KServe builds a data frame only from typed lists.
    fn forms(&self, known: &Known, rows: &Table) -> Vec<Form> {
        let layouts = (self.settings.layout)
            .map_or_else(|| known.inputs.layouts(rows), |layout| vec![layout]);
        if let Some(&form) = self
            .accepted
            .get()
            .filter(|form| layouts.contains(&form.layout))
        {
            return vec![form];
        }
        let raws: &[bool] = if known.is_mlserver {
            &[true]
        } else {
            &[false, true]
        };
        let with_each = |layout| raws.iter().map(move |&raw| Form { layout, raw });
        layouts.into_iter().flat_map(with_each).collect()
    }

    async fn classify_as(
        &self,
        rows: &Table,
        inputs: &Inputs,
        form: Form,
    ) -> Result<Labels, SourceError> {
        let mut labels = Collector::new(self.settings.classes.clone());
        let mut most = (MOST_CELLS / rows.schema().len().max(1)).max(1);
        let (mut size, mut per_row) = (FIRST_ROWS, Duration::ZERO);
        while labels.rows() < rows.rows() {
            let count = size.min(most).min(rows.rows() - labels.rows());
            let batch = rows.slice(labels.rows()..labels.rows() + count);
            let request = inputs
                .encode(&batch, form)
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
        Ok(self.model().await?.description.clone())
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        if labelling == Labelling::Balanced {
            let address = self.address.clone();
            return Err(SourceError::NoBalancedLabels { address });
        }
        let known = self.model().await?;
        let rows = inputs::arrange(rows, &known.description.schema)
            .map_err(|problem| self.unusable(problem))?;
        let mut refusals = Vec::new();
        for form in self.forms(known, &rows) {
            match self.classify_as(&rows, &known.inputs, form).await {
                Err(SourceError::Call(error))
                    if matches!(error.cause, Cause::Request | Cause::Server) =>
                {
                    refusals.push((form.layout, error.problem));
                }
                Ok(labels) if rows.rows() > 0 => {
                    self.accepted.get_or_init(|| form);
                    return Ok(labels);
                }
                outcome => return outcome,
            }
        }
        refusals.dedup_by(|later, earlier| later.0 == earlier.0 || later.1 == earlier.1);
        let reasons: Vec<String> = refusals.into_iter().map(|(_, problem)| problem).collect();
        Err(self.unusable(format!(
            "the model refused the rows ({}); send just its columns, in its order, as in \
             MODEL?columns=A,B:text",
            reasons.join("; and column by column: ")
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
