//! The calling side: connections made on demand, deadlines and retries.

mod connect;
mod error;
mod http;
mod retry;
mod target;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tonic::transport::Channel;
use tonic::{Request, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

pub use self::http::HttpPeer;
use crate::tls::TlsFiles;
use connect::{Connector, Protocol};
use error::Fault;
pub use error::{CallError, Cause, Remedy};
use retry::retrying;
pub use target::{Security, Target};

/// Hears that a call has begun to wait, and why.
pub type Notice = Arc<dyn Fn(&CallError) + Send + Sync>;

/// How to reach servers.
#[derive(Clone)]
pub struct DialOptions {
    /// Whom we trust, and who we say that we are.
    pub tls: TlsFiles,
    /// Allows plaintext beyond loopback.
    pub insecure_dial: bool,
    /// How long to keep trying a server that cannot be reached.
    pub wait: Duration,
    /// How long to keep trying a server that answers "ask again": fitting, overloaded or at a
    /// rate limit. `wait` applies instead if it is longer.
    pub wait_if_alive: Duration,
    /// The deadline of one small call.
    pub timeout: Duration,
    /// Told once of each call that has waited for more than a second.
    pub on_wait: Option<Notice>,
}

impl Default for DialOptions {
    fn default() -> Self {
        Self {
            tls: TlsFiles::default(),
            insecure_dial: false,
            wait: Duration::from_secs(8),
            wait_if_alive: Duration::from_secs(600),
            timeout: Duration::from_secs(10),
            on_wait: None,
        }
    }
}

/// One try at a call.
pub struct Attempt {
    /// The connection to make the call on.
    pub channel: Channel,
    deadline: Duration,
}

impl Attempt {
    /// A request that tells the server its deadline.
    pub fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        request.set_timeout(self.deadline);
        request
    }
}

/// A gRPC server that we call.
pub struct Peer {
    connector: Arc<Connector>,
    options: DialOptions,
    channel: Mutex<Option<Channel>>,
}

impl Peer {
    /// Checks the address and reads the certificates. Nothing is dialled until the first call.
    pub fn new(target: &Target, options: &DialOptions) -> Result<Self, CallError> {
        let connector = Connector::new(target, options, Protocol::Grpc);
        let connector = connector.map_err(|fault| fault.at(target))?;
        Ok(Self {
            connector: Arc::new(connector),
            options: options.clone(),
            channel: Mutex::default(),
        })
    }

    /// Where the server is.
    pub fn target(&self) -> &Target {
        self.connector.target()
    }

    /// Runs `attempt` until it succeeds, fails for good, or has been waited for long enough.
    /// Each try gets the usual timeout plus `extra`. It must be safe to repeat.
    pub async fn call<T, Reply>(
        &self,
        extra: Duration,
        mut attempt: impl FnMut(Attempt) -> Reply,
    ) -> Result<T, CallError>
    where
        Reply: Future<Output = Result<T, Status>>,
    {
        let usual = self.options.timeout.saturating_add(extra);
        let attempt = |deadline| {
            let (channel, is_reused) = self.channel();
            let reply = attempt(Attempt { channel, deadline });
            let explained = async move {
                let fault = match reply.await {
                    Ok(reply) => return Ok(reply),
                    Err(status) => Fault::from_status(&status, usual),
                };
                Err(self.connector.explain(fault).await)
            };
            (explained, is_reused)
        };
        let disconnect = || *self.channel.lock().unwrap_or_else(PoisonError::into_inner) = None;
        retrying(self.target(), &self.options, extra, attempt, disconnect).await
    }

    /// Whether standard gRPC health says that `service` is serving; "" is the whole server.
    pub async fn is_serving(&self, service: &str) -> Result<bool, CallError> {
        let ask = |attempt: Attempt| async move {
            let request = attempt.request(HealthCheckRequest {
                service: service.to_owned(),
            });
            HealthClient::new(attempt.channel).check(request).await
        };
        let reply = self.call(Duration::ZERO, ask).await?;
        Ok(reply.get_ref().status() == ServingStatus::Serving)
    }

    /// The channel, and whether an earlier attempt has used it.
    fn channel(&self) -> (Channel, bool) {
        let mut channel = self.channel.lock().unwrap_or_else(PoisonError::into_inner);
        let open = || self.connector.clone().lazy_channel();
        let is_reused = channel.is_some();
        (channel.get_or_insert_with(open).clone(), is_reused)
    }
}
