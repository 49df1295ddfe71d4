//! What the three protocols have in common: tensors go in, and tensors come out.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;
use transport::CallError;

use super::Problem;
use super::settings::Layout;

#[async_trait]
pub trait Protocol: Send + Sync {
    /// What the server says of itself and of the model, once that is ready.
    async fn metadata(&self) -> Result<Metadata, Failure>;

    /// The model's outputs. The call may take `extra` beyond the usual timeout.
    async fn infer(&self, request: &Request, extra: Duration) -> Result<Reply, Failure>;
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Call(#[from] CallError),
    #[error(transparent)]
    Reply(#[from] Problem),
}

#[derive(Debug, Default)]
pub struct Metadata {
    pub dialect: Dialect,
    pub versions: Vec<String>,
    /// Empty unless the model's owner has configured them.
    pub inputs: Vec<Tensor>,
}

/// The ways in which servers differ.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Dialect {
    /// MLServer can give scikit-learn's text labels over gRPC only in a raw reply, and so needs a
    /// raw request. KServe builds a data frame only from typed lists.
    pub raw: bool,
    /// Whether a column of text can hold the NaN by which pandas marks an unknown.
    pub has_null_text: bool,
}

impl Dialect {
    /// The dialect of an Open Inference server.
    pub fn of(name: &str, version: &str) -> Self {
        let version: Vec<u32> = version
            .split('.')
            .map_while(|part| part.parse().ok())
            .collect();
        let is_mlserver = name == "mlserver";
        Self {
            raw: is_mlserver,
            has_null_text: is_mlserver && version >= vec![1, 7, 1],
        }
    }
}

pub struct Request {
    pub layout: Layout,
    pub dialect: Dialect,
    pub inputs: Vec<Tensor>,
    /// The output to ask for, if not the model's usual ones.
    pub output: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Reply {
    pub model_version: Option<String>,
    pub outputs: Vec<Tensor>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Tensor {
    pub name: String,
    pub datatype: String,
    /// In metadata, -1 stands for any size.
    pub shape: Vec<i64>,
    /// Row by row. Null is unknown.
    pub data: Vec<Value>,
}

impl Request {
    /// The `content_type` by which MLServer and KServe know to build a data frame.
    pub fn content_type(&self) -> Option<&'static str> {
        (self.layout == Layout::Columns).then_some("pd")
    }
}

impl Tensor {
    /// The `content_type` and the elements of a BYTES tensor. The protocol has no null, but
    /// MLServer can read each element as JSON, with Python's NaN.
    pub fn as_text(&self) -> Option<(&'static str, Vec<String>)> {
        (self.datatype == "BYTES").then(|| {
            let texts = self
                .data
                .iter()
                .map(|value| value.as_str().map(str::to_owned));
            match texts.collect() {
                Some(texts) => ("str", texts),
                None => ("pd_json", self.data.iter().map(python_json).collect()),
            }
        })
    }
}

/// JSON in which unknown is NaN. Null would reach a model as `None`, which imputers overlook.
pub fn python_json(value: &Value) -> String {
    match value {
        Value::Null => "NaN".to_owned(),
        _ => value.to_string(),
    }
}
