//! From a name to a connection, one stage at a time: DNS, TCP, TLS.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use http::Uri;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{AlertDescription as Alert, CertificateError, Error as RustlsError};
use tonic::transport::{Channel, Endpoint};

use super::error::Fault;
use super::{Cause, DialOptions, Security, Target};
use crate::socket::{self, Stream};
use crate::tls::TlsError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// How long to listen for a server's first bytes before going on without them.
const GREETING_TIMEOUT: Duration = Duration::from_secs(1);
/// By default gRPC's own servers hang up on a client that pings more often than every 5 minutes.
const PING_INTERVAL: Duration = Duration::from_secs(330);

pub(super) struct Connector {
    target: Target,
    endpoint: Endpoint,
    tls: Option<(TlsConnector, ServerName<'static>)>,
    loopback_only: bool,
}

impl Connector {
    pub fn new(target: &Target, options: &DialOptions) -> Result<Self, Fault> {
        let plaintext = target.security() == Security::Plaintext;
        let loopback_only = plaintext && !options.insecure_dial;
        if loopback_only && !target.is_loopback() {
            let problem = format!(
                "rows would leave this machine unencrypted; use TLS (https://{}), or pass \
                 --insecure-dial",
                target.authority()
            );
            return Err(Fault::new(Cause::Tls, problem));
        }
        let bad_host = || Fault::new(Cause::Dns, "this is not a valid host name");
        let uri = |scheme| format!("{scheme}://{}", target.authority()).parse::<Uri>();
        // tonic is told `http` because it is handed a connection that needs no more TLS.
        let endpoint = Endpoint::from(uri("http").map_err(|_| bad_host())?)
            .origin(uri(if plaintext { "http" } else { "https" }).map_err(|_| bad_host())?)
            .http2_keep_alive_interval(PING_INTERVAL);
        let tls = if plaintext {
            None
        } else {
            let public = target.security() == Security::PublicTls;
            let config = options.tls.client_config(public)?;
            let name = ServerName::try_from(target.host().to_owned()).map_err(|_| bad_host())?;
            Some((Arc::new(config).into(), name))
        };
        Ok(Self {
            target: target.clone(),
            endpoint,
            tls,
            loopback_only,
        })
    }

    pub fn target(&self) -> &Target {
        &self.target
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
            let mut stream = self.connect_tcp().await.ok()?;
            let preface = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
            stream.write_all(preface).await.ok()?;
            stream.read_u8().await.ok()
        };
        if self.tls.is_none()
            && fault.cause == Cause::Connection
            && timeout(GREETING_TIMEOUT, first_byte).await == Ok(Some(TLS_ALERT))
        {
            let problem = format!(
                "the server expects TLS; write the address as https://{} and pass --tls",
                self.target.authority()
            );
            return Fault::new(Cause::Tls, problem);
        }
        fault
    }

    async fn connect(&self) -> Result<Box<dyn Stream>, Fault> {
        let stream = self.connect_tcp().await?;
        let Some((tls, name)) = &self.tls else {
            return Ok(Box::new(stream));
        };
        let handshake = tls.connect(name.clone(), stream).await;
        let mut stream = handshake.map_err(|error| self.tls_fault(&error))?;
        // In TLS 1.3 the server's verdict on our certificate comes after the handshake.
        if let Ok(Err(error)) = timeout(GREETING_TIMEOUT, stream.fill_buf()).await {
            return Err(self.tls_fault(&error));
        }
        Ok(Box::new(stream))
    }

    async fn connect_tcp(&self) -> Result<TcpStream, Fault> {
        let mut addresses = self.target.resolve().await?;
        addresses
            .retain(|address| !self.loopback_only || address.ip().to_canonical().is_loopback());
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
        let problem = match failure.kind() {
            io::ErrorKind::ConnectionRefused => "nothing is listening on that port; start the \
                server or compare the address with its --listen (--wait allows for a late start)"
                .to_owned(),
            kind => format!(
                "the port cannot be reached ({kind}); check the address and any firewall on the way"
            ),
        };
        Err(Fault::new(Cause::Port, problem))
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
            RustlsError::InvalidCertificate(Theirs::UnknownIssuer | Theirs::BadSignature) => tls(
                "the server's TLS certificate is not from a CA that we trust; pass the CA that \
                 issued it with --tls-ca",
            ),
            RustlsError::InvalidCertificate(
                Theirs::NotValidForName | Theirs::NotValidForNameContext { .. },
            ) => tls(&format!(
                "the server's TLS certificate is for another name; dial that name, or have it \
                 reissued with --host {} ({error})",
                self.target.host()
            )),
            RustlsError::AlertReceived(Alert::CertificateRequired) => tls(
                "the server needs a TLS client certificate; pass --tls, or --tls-cert and --tls-key",
            ),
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
            RustlsError::InvalidMessage(_) => {
                tls("the server does not speak TLS; write the address without https://")
            }
            _ => tls(&format!("the TLS handshake failed: {error}")),
        }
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
