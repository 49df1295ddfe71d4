//! The token and the extra headers that go with each call to a served model.

use std::path::PathBuf;
use std::{env, fs};

use http::{HeaderMap, HeaderName, HeaderValue};
use transport::Security;

use super::Problem;
use crate::address::{Api, ServedAddress};

/// Holds the token of a server that is given none by name.
pub const TOKEN_VARIABLE: &str = "TUTELAGE_OIP_TOKEN";

/// Where the value of a header comes from.
#[derive(Debug, Clone)]
pub enum Secret {
    Text(String),
    Variable(String),
    File(PathBuf),
}

#[derive(Debug, Clone, Default)]
pub struct Credentials {
    pub token: Option<Secret>,
    pub headers: Vec<(String, Secret)>,
}

impl Secret {
    fn read(&self) -> Result<String, Problem> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::Variable(name) => variable(name).ok_or(Problem::UnsetVariable(name.clone())),
            Self::File(path) => {
                fs::read_to_string(path).map_err(|error| Problem::TokenFile(path.clone(), error))
            }
        }
    }
}

impl Credentials {
    pub fn is_empty(&self) -> bool {
        self.token.is_none() && self.headers.is_empty()
    }

    /// Adds `other`, whose token wins.
    pub fn join(&mut self, other: &Self) {
        self.token = other.token.clone().or(self.token.take());
        self.headers.extend(other.headers.iter().cloned());
    }

    /// Whether the token in [`TOKEN_VARIABLE`] would go to `address`.
    pub fn use_the_shared_token(&self, address: &ServedAddress) -> bool {
        let logs_in = |(name, _): &(String, Secret)| name.eq_ignore_ascii_case("authorization");
        self.token.is_none()
            && !self.headers.iter().any(logs_in)
            && address.target.security() != Security::Plaintext
            && variable(TOKEN_VARIABLE).is_some()
    }

    /// A secret travels only over TLS, or by REST to this machine, as through a forwarded port.
    pub fn headers_for(&self, address: &ServedAddress) -> Result<HeaderMap, Problem> {
        let is_private = address.target.security() != Security::Plaintext
            || address.api != Api::OipGrpc && address.target.is_loopback();
        let shared = (self.use_the_shared_token(address))
            .then(|| Secret::Variable(TOKEN_VARIABLE.to_owned()));
        let token = self.token.iter().chain(&shared);
        let token = token.map(|token| ("authorization", "Bearer ", token));
        let others = self
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), "", value));
        let header = |(name, prefix, secret): (&str, &str, &Secret)| {
            if !is_private && !matches!(secret, Secret::Text(_)) {
                return Err(Problem::SecretInPlaintext);
            }
            let value = HeaderValue::try_from(format!("{prefix}{}", secret.read()?.trim()));
            let (Ok(key), Ok(mut value)) = (HeaderName::try_from(name), value) else {
                return Err(Problem::Header(name.to_owned()));
            };
            value.set_sensitive(true);
            Ok((key, value))
        };
        token.chain(others).map(header).collect()
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|text| !text.trim().is_empty())
}
