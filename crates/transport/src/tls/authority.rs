//! A small certificate authority for one deployment.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use rcgen::{
    BasicConstraints, CertificateParams, CertificateSigningRequestParams, DistinguishedName,
    DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose, PublicKeyData,
};
use sha2::{Digest, Sha256};
use time::{Duration, OffsetDateTime};
use tokio_rustls::rustls::pki_types::DnsName;

use super::{CA_FILE, CERTIFICATE_FILE, KEY_FILE, TlsError, TlsFiles};

/// The CA's private key in its folder.
pub const CA_KEY_FILE: &str = "ca.key";
/// The signing request in a party's folder.
pub const REQUEST_FILE: &str = "tls.csr";
/// A CA's name, unless it is given another.
pub const CA_NAME: &str = "Tutelage CA";
/// How long a CA is usually valid.
pub const CA_DAYS: u32 = 5 * 365;
/// How long a party's certificate is usually valid.
pub const PARTY_DAYS: u32 = 365;

/// Why a key or a certificate cannot be made.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum AuthorityError {
    #[error("cannot use {}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    #[error("{} already holds a CA, and replacing it would void its certificates; choose another folder", .0.display())]
    Exists(PathBuf),
    #[error("{} holds no CA", .0.display())]
    Missing(PathBuf),
    #[error("{0:?} is neither a DNS name nor an IP address; give the host without a port")]
    BadHost(String),
    #[error("cannot make the certificate: {0}")]
    Signing(String),
    #[error(transparent)]
    Tls(#[from] TlsError),
}

impl From<rcgen::Error> for AuthorityError {
    fn from(error: rcgen::Error) -> Self {
        Self::Signing(error.to_string())
    }
}

/// Who a certificate is for.
pub struct Subject<'a> {
    /// The name that access lists, budgets and audit logs use.
    pub name: &'a str,
    /// The DNS names and IP addresses that it may serve under. With none, it can only call.
    pub hosts: &'a [String],
    /// How long the certificate is valid.
    pub days: u32,
}

/// A CA whose key we hold.
pub struct Authority {
    issuer: Issuer<'static, KeyPair>,
    certificate: String,
    valid_until: OffsetDateTime,
}

impl Authority {
    /// Makes a CA in `folder`.
    pub fn create(folder: &Path, name: &str, days: u32) -> Result<Issued, AuthorityError> {
        if folder.join(CA_KEY_FILE).exists() {
            return Err(AuthorityError::Exists(folder.to_owned()));
        }
        let mut params = parameters(name, &[], days)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        let key = own_key(&folder.join(CA_KEY_FILE))?;
        write(&folder.join(CA_FILE), &params.self_signed(&key)?.pem())?;
        Ok(Issued {
            name: name.to_owned(),
            hosts: Vec::new(),
            is_ca: true,
            folder: folder.to_owned(),
            valid_until: params.not_after,
        })
    }

    /// Reads the CA in `folder`.
    pub fn open(folder: &Path) -> Result<Self, AuthorityError> {
        let (path, key_path) = (folder.join(CA_FILE), folder.join(CA_KEY_FILE));
        if !key_path.exists() {
            return Err(AuthorityError::Missing(folder.to_owned()));
        }
        let files = TlsFiles {
            ca: None,
            certificate: Some(path.clone()),
            key: Some(key_path.clone()),
        };
        // This proves that the CA is in date and that the key is its own.
        files.client_config(false)?;
        let identity = files.identity();
        let identity = identity.ok_or_else(|| unusable(&path, "it is not a certificate"))?;
        let certificate = read(&path)?;
        Ok(Self {
            issuer: Issuer::from_ca_cert_pem(&certificate, own_key(&key_path)?)?,
            certificate,
            valid_until: identity.valid_until,
        })
    }

    /// Writes a certificate and a copy of the CA's into `folder`. The key is that of `request`,
    /// or else the folder's own, made if there is none.
    pub fn issue(
        &self,
        subject: &Subject,
        request: Option<&Path>,
        folder: &Path,
    ) -> Result<Issued, AuthorityError> {
        let mut params = parameters(subject.name, subject.hosts, subject.days)?;
        params.not_after = params.not_after.min(self.valid_until);
        params.is_ca = IsCa::ExplicitNoCa;
        params.use_authority_key_identifier_extension = true;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
        if !subject.hosts.is_empty() {
            (params.extended_key_usages).push(ExtendedKeyUsagePurpose::ServerAuth);
        }
        match request {
            // Only the key is taken from a request: the issuer decides who its holder is.
            Some(path) => {
                let request = CertificateSigningRequestParams::from_pem(&read(path)?)
                    .map_err(|error| unusable(path, error))?;
                self.sign(&params, &request.public_key, folder)?;
            }
            None => self.sign(&params, &own_key(&folder.join(KEY_FILE))?, folder)?,
        }
        Ok(Issued {
            name: subject.name.to_owned(),
            hosts: subject.hosts.to_vec(),
            is_ca: false,
            folder: folder.to_owned(),
            valid_until: params.not_after,
        })
    }

    fn sign(
        &self,
        params: &CertificateParams,
        key: &impl PublicKeyData,
        folder: &Path,
    ) -> Result<(), AuthorityError> {
        let certificate = params.signed_by(key, &self.issuer)?;
        write(&folder.join(CERTIFICATE_FILE), &certificate.pem())?;
        write(&folder.join(CA_FILE), &self.certificate)
    }
}

/// A certificate that has been written.
#[derive(Debug, Clone)]
pub struct Issued {
    /// Whom it names.
    pub name: String,
    /// What it may serve under.
    pub hosts: Vec<String>,
    /// Whether it is a CA's own.
    pub is_ca: bool,
    /// Where it is.
    pub folder: PathBuf,
    /// When it expires.
    pub valid_until: OffsetDateTime,
}

/// Makes a CA in `out/ca` unless there is one, and a folder beside it for each party. A server may
/// serve under its own name and on loopback.
pub fn issue_all(
    out: &Path,
    servers: &[String],
    callers: &[String],
) -> Result<Vec<Issued>, AuthorityError> {
    let (ca, mut issued) = (out.join("ca"), Vec::new());
    if !ca.join(CA_KEY_FILE).exists() {
        issued.push(Authority::create(&ca, CA_NAME, CA_DAYS)?);
    }
    let authority = Authority::open(&ca)?;
    for name in servers.iter().chain(callers) {
        let hosts = [name, "localhost", "127.0.0.1", "::1"].map(str::to_owned);
        let hosts: &[String] = if servers.contains(name) { &hosts } else { &[] };
        let subject = Subject {
            name,
            hosts,
            days: PARTY_DAYS,
        };
        issued.push(authority.issue(&subject, None, &out.join(name))?);
    }
    Ok(issued)
}

/// Writes a signing request for the key in `folder`, made if there is none, and returns the name
/// in it. Without a `name`, one is derived from the key, so that no two parties share one.
pub fn request(
    folder: &Path,
    name: Option<&str>,
    hosts: &[String],
) -> Result<String, AuthorityError> {
    let key = own_key(&folder.join(KEY_FILE))?;
    let from_key = || format!("party-{:.12}", hex::encode(Sha256::digest(key.der_bytes())));
    let name = name.map_or_else(from_key, str::to_owned);
    let mut params = parameters(&name, hosts, 0)?;
    params.serial_number = None;
    write(
        &folder.join(REQUEST_FILE),
        &params.serialize_request(&key)?.pem()?,
    )?;
    Ok(name)
}

fn parameters(
    name: &str,
    hosts: &[String],
    days: u32,
) -> Result<CertificateParams, AuthorityError> {
    let is_host = |host: &str| {
        let name = host.strip_prefix("*.").unwrap_or(host);
        host.parse::<IpAddr>().is_ok() || DnsName::try_from(name).is_ok()
    };
    if let Some(host) = hosts.iter().find(|host| !is_host(host)) {
        return Err(AuthorityError::BadHost(host.clone()));
    }
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    let now = OffsetDateTime::now_utc();
    // The other party's clock may be behind ours.
    params.not_before = now - Duration::hours(1);
    params.not_after = now.saturating_add(Duration::days(days.into()));
    // Left unset, the serial number would follow from the key, and repeat on renewal.
    params.serial_number = Some((now.unix_timestamp_nanos() as u64).into());
    Ok(params)
}

/// The key at `path`. A key is never replaced, since certificates elsewhere may depend on it.
fn own_key(path: &Path) -> Result<KeyPair, AuthorityError> {
    if path.exists() {
        return KeyPair::from_pem(&read(path)?).map_err(|error| unusable(path, error));
    }
    let key = KeyPair::generate()?;
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    make_parent(path)
        .and_then(|()| {
            options
                .open(path)?
                .write_all(key.serialize_pem().as_bytes())
        })
        .map_err(|error| unusable(path, error))?;
    Ok(key)
}

fn read(path: &Path) -> Result<String, AuthorityError> {
    fs::read_to_string(path).map_err(|error| unusable(path, error))
}

fn write(path: &Path, text: &str) -> Result<(), AuthorityError> {
    make_parent(path)
        .and_then(|()| fs::write(path, text))
        .map_err(|error| unusable(path, error))
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn unusable(path: &Path, problem: impl ToString) -> AuthorityError {
    AuthorityError::File {
        path: path.to_owned(),
        problem: problem.to_string(),
    }
}
