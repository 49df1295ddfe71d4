//! The Open Inference Protocol over gRPC, which KServe, MLServer and Triton speak.

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use http::HeaderMap;
use serde_json::Value;
use tonic::Status;
use tonic::metadata::MetadataMap;
use transport::{Attempt, Peer, pushback};

use super::Problem;
use super::protocol::{Dialect, Failure, Metadata, Protocol, Reply, Request, Tensor};
use wire::grpc_inference_service_client::GrpcInferenceServiceClient as Client;

mod wire {
    tonic::include_proto!("inference");
}

const REPLY_BYTES: usize = 64 << 20;

pub struct OipGrpc {
    pub peer: Peer,
    pub headers: HeaderMap,
    pub model: String,
    pub version: String,
}

impl OipGrpc {
    fn request<T>(&self, attempt: &Attempt, message: T) -> tonic::Request<T> {
        let mut request = attempt.request(message);
        let mut headers = std::mem::take(request.metadata_mut()).into_headers();
        headers.extend(self.headers.clone());
        *request.metadata_mut() = MetadataMap::from_headers(headers);
        request
    }

    async fn ask_metadata(&self, attempt: Attempt) -> Result<Metadata, Status> {
        let name = || {
            let (name, version) = (self.model.clone(), self.version.clone());
            self.request(&attempt, wire::ModelName { name, version })
        };
        let mut client = Client::new(attempt.channel.clone());
        // Metadata comes first, because only there do all servers say that a model is unknown.
        let model = client.model_metadata(name()).await?.into_inner();
        let server = client
            .server_metadata(self.request(&attempt, wire::Nothing {}))
            .await;
        let server = server.map(tonic::Response::into_inner).unwrap_or_default();
        if !client.model_ready(name()).await?.get_ref().ready {
            let loading = Status::unavailable("the model is not ready");
            return Err(pushback::ask_again(loading, Duration::from_millis(250)));
        }
        let input = |wire::TensorMetadata {
                         name,
                         datatype,
                         shape,
                     }| Tensor {
            name,
            datatype,
            shape,
            data: Vec::new(),
        };
        Ok(Metadata {
            dialect: Dialect::of(&server.name, &server.version),
            versions: model.versions,
            inputs: model.inputs.into_iter().map(input).collect(),
        })
    }
}

#[async_trait]
impl Protocol for OipGrpc {
    async fn metadata(&self) -> Result<Metadata, Failure> {
        let ask = |attempt| self.ask_metadata(attempt);
        Ok(self.peer.call(Duration::ZERO, ask).await?)
    }

    async fn infer(&self, request: &Request, extra: Duration) -> Result<Reply, Failure> {
        let mut inputs: Vec<_> = request.inputs.iter().map(encode).collect();
        let raw = inputs.iter_mut().filter(|_| request.dialect.raw);
        let output = |name: &String| wire::RequestedOutput { name: name.clone() };
        let message = &wire::InferRequest {
            model_name: self.model.clone(),
            model_version: self.version.clone(),
            parameters: content_type(request.content_type()),
            raw_input_contents: raw.map(take_raw).collect(),
            inputs,
            outputs: request.output.iter().map(output).collect(),
        };
        let ask = |attempt: Attempt| async move {
            let request = self.request(&attempt, message.clone());
            let mut client = Client::new(attempt.channel).max_decoding_message_size(REPLY_BYTES);
            client.model_infer(request).await
        };
        let reply = self.peer.call(extra, ask).await?.into_inner();
        let mut raw = reply.raw_output_contents.into_iter();
        let outputs = reply
            .outputs
            .into_iter()
            .map(|tensor| decode(tensor, raw.next()));
        Ok(Reply {
            model_version: Some(reply.model_version),
            outputs: outputs.collect::<Result<_, _>>()?,
        })
    }
}

fn content_type(name: Option<&str>) -> HashMap<String, wire::Parameter> {
    let parameter = |name: &str| {
        let choice = Some(wire::parameter::Choice::Text(name.to_owned()));
        ("content_type".to_owned(), wire::Parameter { choice })
    };
    name.map(parameter).into_iter().collect()
}

/// The values are known to fit the datatype.
fn encode(tensor: &Tensor) -> wire::Tensor {
    let (mut contents, values) = (wire::Contents::default(), tensor.data.iter());
    let floats = values
        .clone()
        .map(|value| value.as_f64().unwrap_or(f64::NAN));
    let (text_type, texts) = tensor.as_text().unzip();
    match tensor.datatype.as_str() {
        "BYTES" => contents.strings = texts.into_iter().flatten().map(Vec::from).collect(),
        "BOOL" => contents.bools = values.filter_map(Value::as_bool).collect(),
        "FP32" => contents.floats = floats.map(|number| number as f32).collect(),
        "FP64" => contents.doubles = floats.collect(),
        "INT64" => contents.longs = values.filter_map(Value::as_i64).collect(),
        "UINT64" => contents.unsigned_longs = values.filter_map(Value::as_u64).collect(),
        "INT8" | "INT16" | "INT32" => contents.ints = floats.map(|number| number as i32).collect(),
        _ => contents.unsigned_ints = floats.map(|number| number as u32).collect(),
    }
    wire::Tensor {
        name: tensor.name.clone(),
        datatype: tensor.datatype.clone(),
        shape: tensor.shape.clone(),
        parameters: content_type(text_type),
        contents: Some(contents),
    }
}

/// Moves a tensor's values out of its typed list.
fn take_raw(tensor: &mut wire::Tensor) -> Vec<u8> {
    let contents = tensor.contents.take().unwrap_or_default();
    let bits = (tensor
        .datatype
        .trim_start_matches(char::is_alphabetic)
        .parse())
    .unwrap_or(8_usize);
    let integers = (contents.ints.into_iter().map(i128::from))
        .chain(contents.longs.into_iter().map(i128::from))
        .chain(contents.unsigned_ints.into_iter().map(i128::from))
        .chain(contents.unsigned_longs.into_iter().map(i128::from))
        .chain(contents.bools.into_iter().map(i128::from));
    let mut raw: Vec<u8> = integers
        .flat_map(|number| number.to_le_bytes().into_iter().take(bits / 8))
        .collect();
    raw.extend(contents.floats.into_iter().flat_map(f32::to_le_bytes));
    raw.extend(contents.doubles.into_iter().flat_map(f64::to_le_bytes));
    for text in contents.strings {
        raw.extend((text.len() as u32).to_le_bytes());
        raw.extend(text);
    }
    raw
}

fn decode(tensor: wire::Tensor, raw: Option<Vec<u8>>) -> Result<Tensor, Problem> {
    let data = match raw {
        // A type that we cannot read matters only if it turns out to hold the labels.
        Some(_) if tensor.datatype.ends_with("P16") || tensor.datatype == "BF16" => Some(vec![]),
        Some(bytes) => unpack(&bytes, &tensor.datatype),
        None => typed(tensor.contents.unwrap_or_default()),
    };
    Ok(Tensor {
        data: data.ok_or(Problem::Malformed("valid for the datatype that it states"))?,
        name: tensor.name,
        datatype: tensor.datatype,
        shape: tensor.shape,
    })
}

fn typed(contents: wire::Contents) -> Option<Vec<Value>> {
    let texts = contents.strings.iter().map(|bytes| text(bytes));
    let mut values: Vec<Value> = texts.collect::<Option<_>>()?;
    values.extend(contents.bools.into_iter().map(Value::from));
    values.extend(contents.ints.into_iter().map(Value::from));
    values.extend(contents.longs.into_iter().map(Value::from));
    values.extend(contents.unsigned_ints.into_iter().map(Value::from));
    values.extend(contents.unsigned_longs.into_iter().map(Value::from));
    values.extend(contents.floats.into_iter().map(Value::from));
    values.extend(contents.doubles.into_iter().map(Value::from));
    Some(values)
}

fn text(bytes: &[u8]) -> Option<Value> {
    str::from_utf8(bytes).ok().map(Value::from)
}

fn unpack(mut bytes: &[u8], datatype: &str) -> Option<Vec<Value>> {
    fn each<const SIZE: usize, T: Into<Value>>(
        bytes: &[u8],
        read: fn([u8; SIZE]) -> T,
    ) -> Option<Vec<Value>> {
        let (values, rest) = bytes.as_chunks();
        rest.is_empty()
            .then(|| values.iter().map(|&value| read(value).into()).collect())
    }
    match datatype {
        "BOOL" => each(bytes, |[byte]| byte != 0),
        "UINT8" => each(bytes, u8::from_le_bytes),
        "INT8" => each(bytes, i8::from_le_bytes),
        "INT16" => each(bytes, i16::from_le_bytes),
        "UINT16" => each(bytes, u16::from_le_bytes),
        "INT32" => each(bytes, i32::from_le_bytes),
        "UINT32" => each(bytes, u32::from_le_bytes),
        "INT64" => each(bytes, i64::from_le_bytes),
        "UINT64" => each(bytes, u64::from_le_bytes),
        "FP32" => each(bytes, f32::from_le_bytes),
        "FP64" => each(bytes, f64::from_le_bytes),
        "BYTES" => {
            let mut texts = Vec::new();
            while !bytes.is_empty() {
                let (length, rest) = bytes.split_first_chunk()?;
                let element;
                (element, bytes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
                texts.push(text(element)?);
            }
            Some(texts)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn raw_values_are_little_endian_and_read_back() {
        for (datatype, value, bytes) in [
            ("INT16", json!(-2), &b"\xFE\xFF"[..]),
            ("BOOL", json!(true), b"\x01"),
            ("FP32", json!(1.0), b"\0\0\x80\x3F"),
            ("BYTES", json!("4"), b"\x01\0\0\x004"),
        ] {
            let tensor = Tensor {
                datatype: datatype.into(),
                data: vec![value],
                ..Tensor::default()
            };
            assert_eq!(take_raw(&mut encode(&tensor)), bytes);
            assert_eq!(unpack(bytes, datatype), Some(tensor.data));
        }
        assert_eq!(unpack(&[0; 7], "FP32"), None);
        assert_eq!(unpack(b"\xFF\xFF\xFF\xFFa", "BYTES"), None);
    }
}
