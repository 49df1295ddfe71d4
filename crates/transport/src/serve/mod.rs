//! The serving side: one port for callers, and an optional one for probes and metrics.

mod access;
mod admin;
mod admission;
mod audit;
mod connection;
mod context;
mod metrics;
mod pool;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tonic::service::Routes;
use tonic_health::pb::health_server::{HealthServer, SERVICE_NAME as HEALTH_SERVICE};
use tonic_health::server::HealthService;
use tonic_reflection::server::Builder as Reflection;

use crate::tls::{TlsError, TlsFiles};
pub use access::{Call, Caller};
use admission::Admission;
use context::Method;
pub use context::{Context, Recorded, Usage};
pub use pool::{Pool, Share};

/// How long calls in progress may take once a server is told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
/// Connections past the limit that are kept just long enough to be told so, or to check health.
const SPARE_CONNECTIONS: usize = 128;
/// The message limit of health and reflection.
const SMALL_MESSAGE_BYTES: usize = 4 << 10;

/// How to listen, and for whom.
#[derive(Debug, Clone)]
pub struct ServeOptions {
    /// `HOST:PORT`; port 0 takes any that is free.
    pub listen: String,
    /// A plaintext port for health and metrics alone.
    pub admin_listen: Option<String>,
    /// With a certificate, the server speaks mutual TLS.
    pub tls: TlsFiles,
    /// Allows plaintext beyond loopback.
    pub insecure_listen: bool,
    /// A file of the names that may call.
    pub allow: Option<PathBuf>,
    /// Rows per second for each caller.
    pub rate_limit: Option<NonZeroU32>,
    /// A file that gains a line for each call.
    pub audit_log: Option<PathBuf>,
    /// The most connections that are served at once.
    pub max_connections: u16,
}

impl Default for ServeOptions {
    /// Any free port on loopback, without TLS.
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:0".to_owned(),
            admin_listen: None,
            tls: TlsFiles::default(),
            insecure_listen: false,
            allow: None,
            rate_limit: None,
            audit_log: None,
            max_connections: 512,
        }
    }
}

/// Why a server cannot start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum ServeError {
    #[error("cannot listen on {address}: {problem}; choose another HOST:PORT")]
    Bind { address: String, problem: io::Error },
    #[error("anyone who can reach {0} could call this server, unencrypted")]
    Exposed(String),
    #[error("an access list holds the names in certificates, so it needs mutual TLS")]
    AllowWithoutTls,
    #[error("cannot use the {what} {}: {problem}", path.display())]
    File {
        what: &'static str,
        path: PathBuf,
        problem: io::Error,
    },
    #[error(transparent)]
    Tls(#[from] TlsError),
    #[error("the built-in service descriptors are damaged")]
    Reflection(#[from] tonic_reflection::server::Error),
}

/// A bound port that is not yet answering.
pub struct Server {
    listener: Listener,
    admin: Option<Listener>,
    tls: Option<TlsAcceptor>,
    max_connections: usize,
    context: Arc<Context>,
}

impl Server {
    /// Checks every option, then binds. The server starts out not ready.
    pub async fn bind(options: &ServeOptions) -> Result<Self, ServeError> {
        let tls = options.tls.server_config()?;
        let address = resolve(&options.listen)?;
        if tls.is_none() && !address.ip().to_canonical().is_loopback() && !options.insecure_listen {
            return Err(ServeError::Exposed(options.listen.clone()));
        }
        if tls.is_none() && options.allow.is_some() {
            return Err(ServeError::AllowWithoutTls);
        }
        let context = Arc::new(Context::new(options)?);
        context.set_ready("", false).await;
        let admin = options.admin_listen.as_deref().map(resolve).transpose()?;
        Ok(Self {
            listener: Listener::bind(address).await?,
            admin: match admin {
                Some(address) => Some(Listener::bind(address).await?),
                None => None,
            },
            tls: tls.map(|config| Arc::new(config).into()),
            max_connections: options.max_connections.into(),
            context,
        })
    }

    /// The address with its real port, as a caller would write it.
    pub fn address(&self) -> String {
        let scheme = if self.tls.is_some() { "https://" } else { "" };
        format!("{scheme}{}", self.listener.address)
    }

    /// Where health and metrics are served, if anywhere.
    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.admin.as_ref().map(|admin| admin.address)
    }

    /// What services need of the server, and the way to stop it.
    pub fn context(&self) -> Arc<Context> {
        self.context.clone()
    }

    /// Answers `routes`, health and reflection until [`Context::stop`], then gives calls in
    /// progress a short while to finish. `services` names what `routes` holds, for reflection.
    pub async fn run(self, routes: Routes, services: &[&str]) -> Result<(), ServeError> {
        let context = self.context;
        let health = HealthService::from_health_reporter(context.health.clone());
        let health = HealthServer::new(health).max_decoding_message_size(SMALL_MESSAGE_BYTES);
        let reflection = || {
            (services.iter().chain(&[HEALTH_SERVICE]))
                .fold(Reflection::configure(), |all, name| {
                    all.with_service_name(*name)
                })
                .register_encoded_file_descriptor_set(proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let (v1, v1alpha) = (reflection().build_v1()?, reflection().build_v1alpha()?);
        let routes = routes
            .add_service(health.clone())
            .add_service(v1.max_decoding_message_size(SMALL_MESSAGE_BYTES))
            .add_service(v1alpha.max_decoding_message_size(SMALL_MESSAGE_BYTES));
        let admission = Arc::new(Admission::new(routes.prepare(), context.clone()));
        if let Some(listener) = self.admin {
            tokio::spawn(admin::serve(listener, Routes::new(health), context.clone()));
        }

        let connections = Pool::new(self.max_connections, SPARE_CONNECTIONS);
        // Each connection holds a receiver, so the sender can wait for the last to close.
        let open = watch::Sender::new(());
        while let Some((stream, peer)) = self.listener.accept(&context).await {
            let Some(share) = connections.take(1) else {
                continue;
            };
            let (tls, admission, held) = (self.tls.clone(), admission.clone(), open.subscribe());
            tokio::spawn(async move {
                connection::serve(stream, peer, tls, share, admission).await;
                drop(held);
            });
        }

        drop(self.listener);
        context.set_ready("", false).await;
        if timeout(SHUTDOWN_GRACE, open.closed()).await.is_err() {
            tracing::warn!("closing connections that are still open");
        }
        Ok(())
    }
}

/// `localhost` may stand for two addresses. Taking IPv4's makes the choice the same everywhere.
fn resolve(address: &str) -> Result<SocketAddr, ServeError> {
    let first = |all: std::vec::IntoIter<SocketAddr>| {
        let first = all.min_by_key(SocketAddr::is_ipv6);
        first.ok_or(io::ErrorKind::AddrNotAvailable.into())
    };
    (address.to_socket_addrs().and_then(first)).map_err(|problem| ServeError::Bind {
        address: address.to_owned(),
        problem,
    })
}

struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    async fn bind(address: SocketAddr) -> Result<Self, ServeError> {
        let failed = |problem| ServeError::Bind {
            address: address.to_string(),
            problem,
        };
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        let address = socket.local_addr().map_err(failed)?;
        Ok(Self { socket, address })
    }

    /// The next connection, or `None` once the server is stopping.
    async fn accept(&self, context: &Context) -> Option<(TcpStream, SocketAddr)> {
        loop {
            tokio::select! {
                () = context.stopping() => return None,
                accepted = self.socket.accept() => match accepted {
                    Ok(connection) => return Some(connection),
                    Err(error) => {
                        // Usually a lack of file descriptors, which only time can cure.
                        tracing::warn!(%error, "cannot accept a connection");
                        sleep(Duration::from_millis(100)).await;
                    }
                },
            }
        }
    }
}
