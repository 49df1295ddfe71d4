use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use transport::{Security, Target};

/// Where a source is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Address {
    File(PathBuf),
    /// `HOST:PORT` or `https://HOST:PORT`.
    Grpc(Target),
    /// `oip://HOST:PORT/MODEL` or `oips://HOST:PORT/MODEL`. `model` is all after the slash.
    Oip {
        target: Target,
        model: String,
    },
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("expected {0}")]
pub struct AddressError(&'static str);

const SERVER: &str = "HOST:PORT or https://HOST:PORT, with an IPv6 host in brackets";
const SERVED_MODEL: &str = "oip://HOST:PORT/MODEL or oips://HOST:PORT/MODEL";
const ANY: &str = "a model file, HOST:PORT, https://HOST:PORT or oip://HOST:PORT/MODEL";

impl Address {
    /// The server at this address, unless it is a file.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::File(_) => None,
            Self::Grpc(target) | Self::Oip { target, .. } => Some(target),
        }
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let grpc = |text: &str, security| {
            let target = Target::parse(text.trim_end_matches('/'), security);
            target.map(Self::Grpc).ok_or(AddressError(SERVER))
        };
        let oip = |text: &str, security| {
            let (target, model) = text
                .split_once('/')
                .filter(|(_, model)| !model.is_empty())?;
            Some(Self::Oip {
                target: Target::parse(target, security)?,
                model: model.to_owned(),
            })
        };
        match text.split_once("://") {
            Some(("http", rest)) => grpc(rest, Security::Plaintext),
            Some(("https", rest)) => grpc(rest, Security::Tls),
            Some(("oip", rest)) => oip(rest, Security::Plaintext).ok_or(AddressError(SERVED_MODEL)),
            Some(("oips", rest)) => {
                oip(rest, Security::PublicTls).ok_or(AddressError(SERVED_MODEL))
            }
            Some(_) => Err(AddressError(ANY)),
            None if ends_in_a_port(text) && !Path::new(text).exists() => {
                grpc(text, Security::Plaintext)
            }
            None => Ok(Self::File(text.into())),
        }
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
            Self::Grpc(target) => target.fmt(f),
            Self::Oip { target, model } => {
                let scheme = match target.security() {
                    Security::Plaintext => "oip",
                    Security::Tls | Security::PublicTls => "oips",
                };
                write!(f, "{scheme}://{}/{model}", target.authority())
            }
        }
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
            "oips://a:1/m",
        ];
        let files = ["model.json", "out/a:1", "C:\\model.json"];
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
        ] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
