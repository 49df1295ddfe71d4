//! The ways to name a source.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use transport::{Security, Target};

use crate::ForeignFormat;

/// Where a source is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Address {
    /// A model file.
    File(PathBuf),
    /// Another library's model, such as `pickle:model.joblib`.
    Foreign {
        /// The format that the user named.
        format: ForeignFormat,
        /// The file or folder.
        path: PathBuf,
    },
    /// A Classify service, at `HOST:PORT` or `https://HOST:PORT`.
    Grpc(Target),
    /// A model behind another kind of server.
    Served(ServedAddress),
}

/// `oip://HOST:PORT/MODEL`, `oips://HOST:PORT/MODEL` or a REST URL, with any `?settings`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ServedAddress {
    pub(crate) target: Target,
    pub(crate) api: Api,
    /// All between the host's slash and any question mark.
    pub(crate) path: String,
    pub(crate) query: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Api {
    OipGrpc,
    OipRest,
    MlFlow,
}

/// Text that is no address. The message lists the forms that come nearest.
#[derive(Debug, Clone, thiserror::Error)]
#[error("expected {0}")]
pub struct AddressError(&'static str);

const SERVER: &str = "HOST:PORT or https://HOST:PORT, with an IPv6 host in brackets; or a REST \
                      URL that ends in /v2/models/MODEL or /invocations";
const OIP: &str = "oip://HOST:PORT/MODEL or oips://HOST:PORT/MODEL";
const REST: &str = "a URL without a login that ends in /v2/models/MODEL (Open Inference) or \
                    /invocations (MLflow)";
const ANY: &str = "a model file, HOST:PORT, https://HOST:PORT, oip://HOST:PORT/MODEL or a REST URL";

impl Address {
    /// The server at this address, unless it is a file.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::File(_) | Self::Foreign { .. } => None,
            Self::Grpc(target) | Self::Served(ServedAddress { target, .. }) => Some(target),
        }
    }

    /// Whether another library's model is here.
    pub fn is_foreign(&self) -> bool {
        match self {
            Self::File(path) => ForeignFormat::of(path).is_some(),
            Self::Foreign { .. } | Self::Served(_) => true,
            Self::Grpc(_) => false,
        }
    }

    /// Whether this is a server that is called over TLS.
    pub fn uses_tls(&self) -> bool {
        self.target()
            .is_some_and(|target| target.security() != Security::Plaintext)
    }

    /// Whether calls follow the proxy variables, in which case we may not see the host ourselves.
    pub fn may_use_a_proxy(&self) -> bool {
        matches!(self, Self::Served(served) if served.api != Api::OipGrpc)
    }

    /// The file or folder at this address, unless it is a server.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Foreign { path, .. } => Some(path),
            Self::Grpc(_) | Self::Served(_) => None,
        }
    }

    /// Reads an address in which a relative path starts from `folder`.
    pub(crate) fn parse_in(text: &str, folder: &Path) -> Result<Self, AddressError> {
        if let Some((scheme, rest)) = text.split_once("://") {
            return Self::parse_url(scheme, rest);
        }
        let file = folder.join(text);
        let foreign = (text.split_once(':'))
            .and_then(|(prefix, path)| Some((ForeignFormat::with_prefix(prefix)?, path)));
        match foreign {
            _ if file.exists() => Ok(Self::File(file)),
            _ if ends_in_a_port(text) => Self::parse_url("http", text),
            Some((format, path)) => Ok(Self::Foreign {
                format,
                path: folder.join(path),
            }),
            None => Ok(Self::File(file)),
        }
    }

    fn parse_url(scheme: &str, rest: &str) -> Result<Self, AddressError> {
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        let path = path.trim_end_matches('/');
        let (ours, public) = match scheme {
            "http" | "oip" => (Security::Plaintext, Security::Plaintext),
            "https" | "oips" => (Security::Tls, Security::PublicTls),
            _ => return Err(AddressError(ANY)),
        };
        let served = |target: Option<Target>, api| {
            let (path, query) = (path.to_owned(), query.to_owned());
            Some(Self::Served(ServedAddress {
                target: target?,
                api,
                path,
                query,
            }))
        };
        if scheme.starts_with("oip") {
            let target = Target::parse(host, public).filter(|_| !path.is_empty());
            return served(target, Api::OipGrpc).ok_or(AddressError(OIP));
        }
        if path.is_empty() {
            let target = Target::parse(host, ours).filter(|_| query.is_empty());
            return target.map(Self::Grpc).ok_or(AddressError(SERVER));
        }
        let api = match format!("/{path}") {
            path if path.contains("/v2/models/") => Api::OipRest,
            path if path.ends_with("/invocations") => Api::MlFlow,
            _ => return Err(AddressError(REST)),
        };
        served(Target::parse_in_url(host, public), api).ok_or(AddressError(REST))
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        Self::parse_in(text, Path::new(""))
    }
}

fn ends_in_a_port(text: &str) -> bool {
    let is_number = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
    !text.contains('/')
        && text
            .rsplit_once(':')
            .is_some_and(|(_, port)| is_number(port))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Foreign { format, path } => write!(f, "{}:{}", format.prefix(), path.display()),
            Self::Grpc(target) => target.fmt(f),
            Self::Served(served) => served.fmt(f),
        }
    }
}

impl fmt::Display for ServedAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, host) = match self.api {
            Api::OipGrpc => ("oip", self.target.authority().to_string()),
            Api::OipRest | Api::MlFlow => ("http", self.target.host_header()),
        };
        let secure = if self.target.security() == Security::Plaintext {
            ""
        } else {
            "s"
        };
        let mark = if self.query.is_empty() { "" } else { "?" };
        write!(
            f,
            "{scheme}{secure}://{host}/{}{mark}{}",
            self.path, self.query
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_back_as_it_was_written() {
        let servers = [
            "[::1]:1",
            "https://a.example:1",
            "oip://a:1/m",
            "oips://a:1/m?classes=a/b,c",
            "http://a:1/v2/models/m/infer",
            "https://a.example/endpoints/m/invocations?token-env=T",
        ];
        let files = [
            "model.json",
            "out/a:1",
            "C:\\model.json",
            "pickle:model.joblib",
        ];
        for text in servers.iter().chain(&files) {
            let address: Address = text.parse().unwrap();
            assert_eq!(address.to_string(), *text);
            assert_eq!(address.target().is_some(), servers.contains(text), "{text}");
        }
    }

    #[test]
    fn a_broken_address_is_not_taken_for_a_file() {
        for text in [
            "::1:50051",
            ":50051",
            "a:70000",
            "a:",
            "https://a",
            "oip://a:1",
            "ftp://a:1",
            "http://a:1/predict",
            "http://a:99999/invocations",
            "https://me:secret@a/invocations",
        ] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
