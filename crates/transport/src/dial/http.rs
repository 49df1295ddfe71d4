//! Calls over HTTP/1.1, with the same TLS, deadlines and retries as those over gRPC.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HOST, PROXY_AUTHORIZATION, RETRY_AFTER};
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full, Limited};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;

use super::connect::{Connector, Protocol};
use super::error::Fault;
use super::retry::retrying;
use super::{CallError, Cause, DialOptions, Target};

const REPLY_BYTES: usize = 64 << 20;

type Connection = SendRequest<Full<Bytes>>;

/// A REST server that we call. The usual proxy variables apply, and no redirect is followed, so
/// neither rows nor a token go to a host that the user did not name.
pub struct HttpPeer {
    connector: Connector,
    options: DialOptions,
    headers: HeaderMap,
    idle: Mutex<Vec<Connection>>,
}

impl HttpPeer {
    /// Checks the address and reads the certificates. `headers` go with every call.
    pub fn new(
        target: &Target,
        options: &DialOptions,
        headers: HeaderMap,
    ) -> Result<Self, CallError> {
        let connector = Connector::new(target, options, Protocol::Http);
        Ok(Self {
            connector: connector.map_err(|fault| fault.at(target))?,
            options: options.clone(),
            headers,
            idle: Mutex::default(),
        })
    }

    /// The body of the reply to a GET, or to a POST of `json`. Each try gets the usual timeout plus
    /// `extra`, and must be safe to repeat.
    pub async fn call(
        &self,
        path: &str,
        json: Option<Bytes>,
        extra: Duration,
    ) -> Result<Bytes, CallError> {
        let attempt = |_| (self.exchange(path, json.clone()), false);
        let reply = retrying(
            self.connector.target(),
            &self.options,
            extra,
            attempt,
            || (),
        );
        reply.await
    }

    async fn exchange(&self, path: &str, json: Option<Bytes>) -> Result<Bytes, Fault> {
        let request = self.request(path, json)?;
        let mut connection = self.connection().await?;
        let reply = connection.send_request(request).await;
        let (head, body) = reply.map_err(|error| Fault::broken(&error))?.into_parts();
        let body = Limited::new(body, REPLY_BYTES).collect().await;
        let body = body.map_err(|error| Fault::broken(&*error))?.to_bytes();
        (self.idle.lock().unwrap_or_else(PoisonError::into_inner)).push(connection);
        match head.status.is_success() {
            true => Ok(body),
            false => Err(refusal(&Response::from_parts(head, body))),
        }
    }

    fn request(&self, path: &str, json: Option<Bytes>) -> Result<Request<Full<Bytes>>, Fault> {
        let host = self.connector.target().host_header();
        let mut request = Request::builder().header(HOST, &host).uri(path);
        if let Some(proxy) = self.connector.forwarding_proxy() {
            request = request.uri(format!("http://{host}{path}"));
            if let Some(login) = proxy.basic_auth() {
                request = request.header(PROXY_AUTHORIZATION, login);
            }
        }
        if json.is_some() {
            let kind = HeaderValue::from_static("application/json");
            request = request.method(Method::POST).header(CONTENT_TYPE, kind);
        }
        let mut request = (request.body(Full::new(json.unwrap_or_default())))
            .map_err(|error| Fault::new(Cause::Request, format!("the path is invalid: {error}")))?;
        request.headers_mut().extend(self.headers.clone());
        Ok(request)
    }

    async fn connection(&self) -> Result<Connection, Fault> {
        let next_idle = || (self.idle.lock().unwrap_or_else(PoisonError::into_inner)).pop();
        while let Some(mut connection) = next_idle() {
            if connection.ready().await.is_ok() {
                return Ok(connection);
            }
        }
        let stream = TokioIo::new(self.connector.connect().await?);
        let opened = http1::handshake(stream).await;
        let (connection, driver) = opened.map_err(|error| Fault::broken(&error))?;
        tokio::spawn(driver);
        Ok(connection)
    }
}

fn refusal(reply: &Response<Bytes>) -> Fault {
    let status = reply.status();
    if status.is_redirection() {
        let problem = format!(
            "the server redirects ({status}), which is never followed; give the final address"
        );
        return Fault::new(Cause::Permission, problem);
    }
    let retry_after = || {
        reply
            .headers()
            .get(RETRY_AFTER)?
            .to_str()
            .ok()?
            .parse()
            .ok()
    };
    let ask_again_in = match status {
        StatusCode::TOO_MANY_REQUESTS => retry_after().or(Some(1)),
        StatusCode::SERVICE_UNAVAILABLE => retry_after(),
        _ => None,
    };
    let cause = match status.as_u16() {
        _ if ask_again_in.is_some() => Cause::NotReady,
        401 | 403 | 407 => Cause::Permission,
        408 | 502..=504 => Cause::Connection,
        400..=499 => Cause::Request,
        _ => Cause::Server,
    };
    Fault {
        ask_again_in: ask_again_in.map(Duration::from_secs),
        ..Fault::quoting(cause, &format!("{status} {}", explanation(reply.body())))
    }
}

/// Servers put their reason in one of a few JSON fields, or at the end of a Python traceback.
fn explanation(body: &[u8]) -> String {
    let json: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let fields = ["error", "message", "detail"].map(|name| json[name].as_str());
    let text = String::from_utf8_lossy(body);
    let text = fields.into_iter().flatten().next().unwrap_or(&text);
    // Each frame of a traceback is indented.
    let after_frames = || Some(text.rsplit_once("\n  ")?.1.split_once('\n')?.1);
    let reason = text.contains("Traceback").then(after_frames).flatten();
    reason.unwrap_or(text).to_owned()
}
