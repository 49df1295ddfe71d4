//! From a name to a connection, one stage at a time: DNS, TCP, any proxy, TLS.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use http::Uri;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{AlertDescription as Alert, CertificateError, Error as RustlsError};
use tonic::transport::{Channel, Endpoint};
use tower::ServiceExt;

use super::error::Fault;
use super::{Cause, DialOptions, Remedy, Security, Target};
use crate::socket::{self, Stream};
use crate::tls::TlsError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// How long to listen for a server's first bytes before going on without them.
const GREETING_TIMEOUT: Duration = Duration::from_secs(1);
/// By default gRPC's own servers hang up on a client that pings more often than every 5 minutes.
const PING_INTERVAL: Duration = Duration::from_secs(330);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Protocol {
    Grpc,
    Http,
}

pub(super) struct Connector {
    target: Target,
    protocol: Protocol,
    proxy: Option<(Target, Intercept)>,
    endpoint: Endpoint,
    tls: Option<(TlsConnector, ServerName<'static>)>,
}

impl Connector {
    pub fn new(target: &Target, options: &DialOptions, protocol: Protocol) -> Result<Self, Fault> {
        let plaintext = target.security() == Security::Plaintext;
        if plaintext && !options.insecure_dial && !target.is_loopback() {
            let problem = "rows would leave this machine unencrypted";
            return Err(Fault::new(Cause::Tls, problem).cured_by(Remedy::AllowPlaintext));
        }
        let bad_host = || Fault::new(Cause::Dns, "this is not a valid host name");
        let uri = |scheme| format!("{scheme}://{}", target.authority()).parse::<Uri>();
        let origin = uri(if plaintext { "http" } else { "https" }).map_err(|_| bad_host())?;
        // tonic is told `http` because it is handed a connection that needs no more TLS.
        let endpoint = Endpoint::from(uri("http").map_err(|_| bad_host())?)
            .origin(origin.clone())
            .http2_keep_alive_interval(PING_INTERVAL);
        let tls = if plaintext {
            None
        } else {
            let public = target.security() == Security::PublicTls;
            let mut config = options.tls.client_config(public)?;
            if protocol == Protocol::Http {
                config.alpn_protocols = vec![b"http/1.1".to_vec()];
            }
            let name = ServerName::try_from(target.host().to_owned()).map_err(|_| bad_host())?;
            Some((Arc::new(config).into(), name))
        };
        Ok(Self {
            target: target.clone(),
            endpoint,
            tls,
            protocol,
            proxy: match protocol {
                Protocol::Http => proxy_for(target, &origin)?,
                Protocol::Grpc => None,
            },
        })
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The proxy that is to be handed each request. With TLS a proxy only passes bytes on.
    pub fn forwarding_proxy(&self) -> Option<&Intercept> {
        let (_, proxy) = self.proxy.as_ref().filter(|_| self.tls.is_none())?;
        Some(proxy)
    }

    pub fn lazy_channel(self: Arc<Self>) -> Channel {
        let endpoint = self.endpoint.clone();
        endpoint.connect_with_connector_lazy(tower::service_fn(move |_: Uri| {
            let connector = self.clone();
            async move { connector.connect().await.map(TokioIo::new) }
        }))
    }

    /// Plaintext sent to a TLS port looks like any broken connection, until one asks again and
    /// reads the reply by hand.
    pub async fn explain(&self, fault: Fault) -> Fault {
        const TLS_ALERT: u8 = 21;
        let first_byte = async {
            let mut stream = connect_tcp(&self.target).await.ok()?;
            let preface = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
            stream.write_all(preface).await.ok()?;
            stream.read_u8().await.ok()
        };
        if self.tls.is_none()
            && fault.cause == Cause::Connection
            && timeout(GREETING_TIMEOUT, first_byte).await == Ok(Some(TLS_ALERT))
        {
            let problem = format!(
                "the server expects TLS; write the address as https://{}",
                self.target.authority()
            );
            return Fault::new(Cause::Tls, problem).cured_by(Remedy::ClientCertificate);
        }
        fault
    }

    pub async fn connect(&self) -> Result<Box<dyn Stream>, Fault> {
        let stream = self.reach().await?;
        let Some((tls, name)) = &self.tls else {
            return Ok(Box::new(stream));
        };
        let handshake = tls.connect(name.clone(), stream).await;
        let mut stream = handshake.map_err(|error| self.tls_fault(&error))?;
        // In TLS 1.3 the server's verdict on our certificate comes after the handshake. Only
        // a gRPC server speaks first, so only there is it worth waiting for.
        if self.protocol == Protocol::Grpc
            && let Ok(Err(error)) = timeout(GREETING_TIMEOUT, stream.fill_buf()).await
        {
            return Err(self.tls_fault(&error));
        }
        Ok(Box::new(stream))
    }

    /// A socket that leads to the server, through the proxy if there is one.
    async fn reach(&self) -> Result<TcpStream, Fault> {
        let Some((place, proxy)) = &self.proxy else {
            return connect_tcp(&self.target).await;
        };
        let at_proxy = |cause, problem: &dyn std::fmt::Display| {
            Fault::new(cause, format!("at the proxy {place}: {problem}"))
        };
        let stream = connect_tcp(place).await;
        let stream = stream.map_err(|fault| at_proxy(fault.cause, &fault))?;
        if self.tls.is_none() {
            return Ok(stream);
        }
        let mut stream = Some(TokioIo::new(stream));
        let opened = tower::service_fn(move |_: Uri| {
            std::future::ready(
                stream
                    .take()
                    .ok_or(io::Error::from(io::ErrorKind::NotConnected)),
            )
        });
        let mut tunnel = Tunnel::new(proxy.uri().clone(), opened);
        if let Some(login) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(login.clone());
        }
        let tunnelled = tunnel.oneshot(self.endpoint.uri().clone()).await;
        Ok(tunnelled
            .map_err(|error| at_proxy(Cause::Port, &error))?
            .into_inner())
    }

    fn tls_fault(&self, error: &io::Error) -> Fault {
        use CertificateError as Theirs;
        let Some(error) = error.get_ref().and_then(|inner| inner.downcast_ref()) else {
            return Fault::broken(error);
        };
        let tls = |problem: &str| Fault::new(Cause::Tls, problem);
        match error {
            RustlsError::InvalidCertificate(Theirs::Expired | Theirs::ExpiredContext { .. }) => {
                let problem = "the server's certificate has expired; its operator must renew it";
                Fault::new(Cause::Expiry, problem)
            }
            RustlsError::InvalidCertificate(
                Theirs::NotValidYet | Theirs::NotValidYetContext { .. },
            ) => {
                let problem = "the server's certificate is not valid yet; check both clocks";
                Fault::new(Cause::Expiry, problem)
            }
            RustlsError::AlertReceived(Alert::CertificateExpired) => {
                let problem = "the server finds our certificate expired; renew it";
                Fault::new(Cause::Expiry, problem)
            }
            RustlsError::InvalidCertificate(Theirs::UnknownIssuer | Theirs::BadSignature) => {
                tls("the server's TLS certificate is not from a CA that we trust")
                    .cured_by(Remedy::TrustCa)
            }
            RustlsError::InvalidCertificate(
                Theirs::NotValidForName | Theirs::NotValidForNameContext { .. },
            ) => tls(&format!(
                "the server's TLS certificate is for another name ({error})"
            ))
            .cured_by(Remedy::CertifyHost(self.target.host().to_owned())),
            RustlsError::AlertReceived(Alert::CertificateRequired) => {
                tls("the server needs a TLS client certificate").cured_by(Remedy::ClientCertificate)
            }
            RustlsError::AlertReceived(
                Alert::UnknownCA
                | Alert::BadCertificate
                | Alert::DecryptError
                | Alert::CertificateUnknown
                | Alert::UnsupportedCertificate,
            ) => tls(
                "the server refused our TLS certificate; ask its operator for a client \
                 certificate from the CA that it trusts",
            ),
            RustlsError::InvalidMessage(_) => tls(match self.protocol {
                Protocol::Grpc => {
                    "the server does not speak TLS; write the address without https://"
                }
                Protocol::Http => "the server does not speak TLS; write the address with http://",
            }),
            _ => tls(&format!("the TLS handshake failed: {error}")),
        }
    }
}

async fn connect_tcp(target: &Target) -> Result<TcpStream, Fault> {
    let addresses = target.resolve().await?;
    let mut failure = io::Error::from(io::ErrorKind::AddrNotAvailable);
    for address in &addresses {
        // An address that drops packets must leave time for the others.
        let share = CONNECT_TIMEOUT / addresses.len().min(4) as u32;
        let connected = timeout(share, TcpStream::connect(address)).await;
        match connected.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            Ok(stream) => {
                socket::tune(&stream).map_err(|error| Fault::broken(&error))?;
                return Ok(stream);
            }
            Err(error) if failure.kind() != io::ErrorKind::ConnectionRefused => failure = error,
            Err(_) => {}
        }
    }
    Err(match failure.kind() {
        io::ErrorKind::ConnectionRefused => {
            Fault::new(Cause::Port, "nothing is listening on that port").cured_by(Remedy::Wait)
        }
        kind => Fault::new(
            Cause::Port,
            format!(
                "the port cannot be reached ({kind}); check the address and any firewall on the way"
            ),
        ),
    })
}

/// The proxy that the environment names for `target`.
fn proxy_for(target: &Target, origin: &Uri) -> Result<Option<(Target, Intercept)>, Fault> {
    let Some(proxy) = Matcher::from_env().intercept(origin) else {
        return Ok(None);
    };
    let place = (proxy.uri().authority())
        .and_then(|place| Target::parse_in_url(place.as_str(), Security::Plaintext));
    // To a proxy elsewhere, "this machine" would mean its own.
    if target.is_loopback() && !place.as_ref().is_some_and(Target::is_loopback) {
        return Ok(None);
    }
    match place.filter(|_| proxy.uri().scheme_str() == Some("http")) {
        Some(place) => Ok(Some((place, proxy))),
        None => Err(Fault::new(
            Cause::Request,
            format!(
                "the proxy {} is not an http:// proxy; name one that is, or list this host in NO_PROXY",
                proxy.uri()
            ),
        )),
    }
}

impl From<TlsError> for Fault {
    fn from(error: TlsError) -> Self {
        let cause = match error {
            TlsError::OutOfDate { .. } => Cause::Expiry,
            _ => Cause::Tls,
        };
        Self::new(cause, error.to_string())
    }
}
