//! Certificates: reading them, making them, and the TLS settings that they give.

pub mod authority;
mod identity;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio_rustls::rustls::crypto::{self, CryptoProvider};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{ClientConfig, RootCertStore, ServerConfig};

pub use identity::Identity;

/// The CAs in a party's folder. Its three files are named as in a Kubernetes TLS secret.
pub const CA_FILE: &str = "ca.crt";
/// The certificate in a party's folder.
pub const CERTIFICATE_FILE: &str = "tls.crt";
/// The private key in a party's folder.
pub const KEY_FILE: &str = "tls.key";

const HTTP2: &[u8] = b"h2";

/// Why TLS files cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum TlsError {
    #[error("cannot read a PEM {what} from {}: {problem}", path.display())]
    Unreadable {
        what: &'static str,
        path: PathBuf,
        problem: String,
    },
    #[error("the certificate in {} {problem}", path.display())]
    OutOfDate { path: PathBuf, problem: String },
    #[error("a server checks its callers' certificates, so it needs their CA")]
    NoCa,
    #[error("a certificate and its key go together")]
    Unpaired,
    #[error("the TLS files do not work together ({0}); check that the key is the certificate's")]
    Mismatched(String),
}

/// PEM files from any source.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TlsFiles {
    /// The CAs whose certificates we accept.
    pub ca: Option<PathBuf>,
    /// Our certificate, followed by any intermediate ones.
    pub certificate: Option<PathBuf>,
    /// The certificate's private key.
    pub key: Option<PathBuf>,
}

type Credentials = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

impl TlsFiles {
    /// These files, with those of a party's folder in place of any that are not given.
    pub fn or_in(self, folder: Option<&Path>) -> Self {
        let usual = |name| folder.map(|folder| folder.join(name));
        Self {
            ca: self.ca.or_else(|| usual(CA_FILE)),
            certificate: self.certificate.or_else(|| usual(CERTIFICATE_FILE)),
            key: self.key.or_else(|| usual(KEY_FILE)),
        }
    }

    /// Who our certificate says that we are.
    pub fn identity(&self) -> Option<Identity> {
        Identity::of(
            read_certificates(self.certificate.as_ref()?)
                .ok()?
                .first()?,
        )
    }

    pub(crate) fn client_config(&self, system_roots: bool) -> Result<ClientConfig, TlsError> {
        let mut roots = self.roots()?;
        if system_roots || self.ca.is_none() {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        let builder = ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .map_err(mismatched)?
            .with_root_certificates(roots);
        let mut config = match self.credentials()? {
            Some((chain, key)) => builder
                .with_client_auth_cert(chain, key)
                .map_err(mismatched)?,
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![HTTP2.to_vec()];
        Ok(config)
    }

    /// Mutual TLS, or `None` if we have no certificate to serve with.
    pub(crate) fn server_config(&self) -> Result<Option<ServerConfig>, TlsError> {
        let Some((chain, key)) = self.credentials()? else {
            return Ok(None);
        };
        if self.ca.is_none() {
            return Err(TlsError::NoCa);
        }
        let verifier =
            WebPkiClientVerifier::builder_with_provider(self.roots()?.into(), provider());
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .map_err(mismatched)?
            .with_client_cert_verifier(verifier.build().map_err(mismatched)?)
            .with_single_cert(chain, key)
            .map_err(mismatched)?;
        config.alpn_protocols = vec![HTTP2.to_vec()];
        Ok(Some(config))
    }

    fn roots(&self) -> Result<RootCertStore, TlsError> {
        let mut roots = RootCertStore::empty();
        if let Some(path) = &self.ca {
            for certificate in read_certificates(path)? {
                let added = roots.add(certificate);
                added.map_err(|error| unreadable("certificate", path, error))?;
            }
        }
        Ok(roots)
    }

    fn credentials(&self) -> Result<Option<Credentials>, TlsError> {
        let (path, key) = match (&self.certificate, &self.key) {
            (None, None) => return Ok(None),
            (Some(certificate), Some(key)) => (certificate, key),
            _ => return Err(TlsError::Unpaired),
        };
        let chain = read_certificates(path)?;
        let identity = chain.first().and_then(|leaf| Identity::of(leaf));
        if let Some(problem) = identity.and_then(|identity| identity.date_problem()) {
            let path = path.clone();
            return Err(TlsError::OutOfDate { path, problem });
        }
        let key = PrivateKeyDer::from_pem_file(key)
            .map_err(|error| unreadable("private key without a passphrase", key, error))?;
        Ok(Some((chain, key)))
    }
}

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    let certificates: Vec<_> = CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .map_err(|error| unreadable("certificate", path, error))?;
    if certificates.is_empty() {
        return Err(unreadable("certificate", path, "it holds none"));
    }
    Ok(certificates)
}

fn unreadable(what: &'static str, path: &Path, problem: impl ToString) -> TlsError {
    TlsError::Unreadable {
        what,
        path: path.to_owned(),
        problem: problem.to_string(),
    }
}

fn mismatched(error: impl ToString) -> TlsError {
    TlsError::Mismatched(error.to_string())
}

#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but its successor is a far larger C build"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(crypto::ring::default_provider())
}
