//! The serving side: one port for callers, and an optional one for probes and metrics.

mod access;
mod admin;
mod admission;
mod audit;
mod connection;
mod context;
mod metrics;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tonic::service::Routes;
use tonic_health::pb::health_server::{HealthServer, SERVICE_NAME as HEALTH_SERVICE};
use tonic_health::server::HealthService;
use tonic_reflection::server::Builder as Reflection;

use crate::tls::{TlsError, TlsFiles};
pub use access::Caller;
use admission::Admission;
pub use context::{Context, Method, Usage};

/// How long calls in progress may take once a server is told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
/// Connections past the limit that are kept just long enough to be told so, or to check health.
const SPARE_CONNECTIONS: usize = 128;
/// The message limit of health and reflection.
const SMALL_MESSAGE_BYTES: usize = 4 << 10;

/// How to listen, and for whom.
#[derive(Debug, Clone)]
pub struct ServeOptions {
    pub listen: String,
    /// A plaintext port for health and metrics alone.
    pub admin_listen: Option<String>,
    pub tls: TlsFiles,
    /// Allows plaintext beyond loopback.
    pub insecure_listen: bool,
    /// A file of the names that may call.
    pub allow: Option<PathBuf>,
    /// Rows per second for each caller.
    pub rate_limit: Option<NonZeroU32>,
    pub audit_log: Option<PathBuf>,
    pub max_connections: u16,
}

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot listen on {address}: {problem}; choose another HOST:PORT")]
    Bind { address: String, problem: io::Error },
    #[error(
        "anyone who can reach {0} could call this server, unencrypted; pass --tls for mutual TLS \
         (see `tutelage certs`), or --insecure-listen"
    )]
    Exposed(String),
    #[error("--allow lists names in certificates, so it needs mutual TLS; pass --tls")]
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

    pub fn admin_address(&self) -> Option<SocketAddr> {
        self.admin.as_ref().map(|admin| admin.address)
    }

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

        let seats = Arc::new(Semaphore::new(self.max_connections));
        let spare_seats = Arc::new(Semaphore::new(SPARE_CONNECTIONS));
        while let Some((stream, peer)) = self.listener.accept(&context).await {
            let seat = (seats.clone().try_acquire_owned().map(|seat| (seat, true)))
                .or_else(|_| (spare_seats.clone().try_acquire_owned()).map(|seat| (seat, false)));
            let Ok((seat, within_limit)) = seat else {
                context.metrics.refused_connections.inc();
                continue;
            };
            let (tls, admission) = (self.tls.clone(), admission.clone());
            tokio::spawn(async move {
                connection::serve(stream, peer, tls, within_limit, admission).await;
                drop(seat);
            });
        }

        drop(self.listener);
        context.set_ready("", false).await;
        let all_closed = seats.acquire_many(self.max_connections as u32);
        if timeout(SHUTDOWN_GRACE, all_closed).await.is_err() {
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
