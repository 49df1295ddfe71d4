//! The Open Inference Protocol over HTTP.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use transport::HttpPeer;

use super::Problem;
use super::protocol::{Dialect, Failure, Metadata, Protocol, Reply, Request, Tensor};

pub struct OipRest {
    peer: HttpPeer,
    /// The path up to and with `/v2`.
    server: String,
    /// The path of the model, with any version.
    model: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stated {
    name: String,
    version: Option<String>,
    versions: Option<Vec<String>>,
    inputs: Option<Vec<Tensor>>,
}

impl OipRest {
    /// `path` is that of the model, or of its `infer` route.
    pub fn new(peer: HttpPeer, path: &str, version: &str) -> Self {
        let (root, model) = path.split_once("/v2/models/").unwrap_or(("", path));
        let model = model.strip_suffix("/infer").unwrap_or(model);
        let version = match version {
            "" => String::new(),
            _ => format!("/versions/{version}"),
        };
        Self {
            peer,
            server: format!("{root}/v2"),
            model: format!("{root}/v2/models/{model}{version}"),
        }
    }

    async fn get(&self, path: &str) -> Result<Stated, Failure> {
        parse(&self.peer.call(path, None, Duration::ZERO).await?)
    }
}

#[async_trait]
impl Protocol for OipRest {
    async fn metadata(&self) -> Result<Metadata, Failure> {
        let model = self.get(&self.model).await?;
        // A gateway may pass on only the model's own routes.
        let server = self.get(&self.server).await.unwrap_or_default();
        Ok(Metadata {
            dialect: Dialect::of(&server.name, &server.version.unwrap_or_default()),
            versions: model.versions.unwrap_or_default(),
            inputs: model.inputs.unwrap_or_default(),
        })
    }

    async fn infer(&self, request: &Request, extra: Duration) -> Result<Reply, Failure> {
        let mut body = json!({ "inputs": Vec::from_iter(request.inputs.iter().map(encode)) });
        if let Some(content_type) = request.content_type() {
            body["parameters"] = json!({ "content_type": content_type });
        }
        if let Some(name) = &request.output {
            body["outputs"] = json!([{ "name": name }]);
        }
        let path = format!("{}/infer", self.model);
        parse(
            &self
                .peer
                .call(&path, Some(body.to_string().into()), extra)
                .await?,
        )
    }
}

fn encode(tensor: &Tensor) -> Value {
    let mut input =
        json!({ "name": tensor.name, "datatype": tensor.datatype, "shape": tensor.shape });
    match tensor.as_text() {
        Some((content_type, texts)) => {
            input["parameters"] = json!({ "content_type": content_type });
            input["data"] = texts.into();
        }
        None => input["data"] = tensor.data.clone().into(),
    }
    input
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    let malformed = Problem::Malformed("the JSON of the Open Inference Protocol");
    serde_json::from_slice(body).map_err(|_| malformed.into())
}
