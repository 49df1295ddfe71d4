//! MLflow's scoring server. It says nothing of its model, and takes a data frame as JSON.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use transport::{Cause, HttpPeer};

use super::Problem;
use super::protocol::{Dialect, Failure, Metadata, Protocol, Reply, Request, Tensor, python_json};
use super::settings::Layout;

pub struct MlFlow {
    pub peer: HttpPeer,
    /// It ends in `/invocations`.
    pub path: String,
}

#[async_trait]
impl Protocol for MlFlow {
    async fn metadata(&self) -> Result<Metadata, Failure> {
        let ping = format!("{}ping", self.path.trim_end_matches("invocations"));
        match self.peer.call(&ping, None, Duration::ZERO).await {
            // A hosted endpoint may have no such route.
            Err(error) if !matches!(error.cause, Cause::Request | Cause::Server) => {
                Err(error.into())
            }
            _ => Ok(Metadata {
                dialect: Dialect {
                    raw: false,
                    has_null_text: true,
                },
                ..Metadata::default()
            }),
        }
    }

    async fn infer(&self, request: &Request, extra: Duration) -> Result<Reply, Failure> {
        let reply = self
            .peer
            .call(&self.path, Some(encode(request).into()), extra)
            .await?;
        let outputs = serde_json::from_slice(&reply).ok().and_then(decode);
        Ok(Reply {
            outputs: outputs.ok_or(Problem::Malformed("MLflow's JSON with `predictions`"))?,
            model_version: None,
        })
    }
}

fn encode(request: &Request) -> String {
    let rows = request
        .inputs
        .first()
        .map_or(0, |tensor| tensor.shape[0] as usize);
    let row = |row: usize| {
        let cells = request.inputs.iter().flat_map(|tensor| {
            let width = tensor.data.len() / rows;
            &tensor.data[row * width..][..width]
        });
        format!("[{}]", Vec::from_iter(cells.map(python_json)).join(","))
    };
    let data = Vec::from_iter((0..rows).map(row)).join(",");
    let columns = json!(Vec::from_iter(
        request.inputs.iter().map(|tensor| &tensor.name)
    ));
    match request.layout {
        Layout::Matrix => format!(r#"{{"inputs":[{data}]}}"#),
        Layout::Columns => {
            format!(r#"{{"dataframe_split":{{"columns":{columns},"data":[{data}]}}}}"#)
        }
    }
}

/// Predictions come as a list, as a list of records, or as named lists.
fn decode(mut reply: Value) -> Option<Vec<Tensor>> {
    let tensor = |name: &str, data| Tensor {
        name: name.to_owned(),
        data,
        ..Tensor::default()
    };
    let predictions = reply
        .get_mut("predictions")
        .map(Value::take)
        .unwrap_or(reply);
    Some(match predictions {
        Value::Array(rows) => match rows.first() {
            Some(Value::Object(first)) => {
                let column = |name| {
                    rows.iter()
                        .map(|row| row.get(name).cloned())
                        .collect::<Option<_>>()
                };
                let columns = first.keys().map(|name| Some(tensor(name, column(name)?)));
                columns.collect::<Option<_>>()?
            }
            _ => vec![tensor("predictions", rows)],
        },
        Value::Object(named) => (named.into_iter())
            .map(|(name, data)| tensor(&name, vec![data]))
            .collect(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_become_one_output_for_each_field() {
        let records = json!([{"label": "a", "risk": 0.5}, {"label": "b", "risk": 0.25}]);
        let outputs = decode(json!({ "predictions": records })).unwrap();
        assert_eq!(
            (outputs[0].name.as_str(), json!(outputs[0].data)),
            ("label", json!(["a", "b"]))
        );
        assert!(decode(json!({"predictions": [{"label": "a"}, 3]})).is_none());
    }
}
