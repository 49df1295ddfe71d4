use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use http::uri::Authority;

use super::error::Fault;
use super::{CallError, Cause};

/// How a connection is protected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Security {
    /// No encryption.
    Plaintext,
    /// TLS that trusts the given CA alone, or the system's if none is given.
    Tls,
    /// TLS that trusts the system's CAs as well as the given one.
    PublicTls,
}

impl Security {
    fn default_port(self) -> u16 {
        if self == Self::Plaintext { 80 } else { 443 }
    }
}

/// A host, a port and how to speak to them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Target {
    authority: Authority,
    port: u16,
    security: Security,
}

impl Target {
    /// Reads `HOST:PORT`, with an IPv6 host in brackets.
    pub fn parse(text: &str, security: Security) -> Option<Self> {
        let authority: Authority = text.parse().ok()?;
        let port = authority.port_u16()?;
        let is_whole = !authority.host().is_empty() && !text.contains('@');
        is_whole.then_some(Self {
            authority,
            port,
            security,
        })
    }

    /// Reads the `HOST` or `HOST:PORT` of a URL, in which the port defaults to HTTP's own.
    pub fn parse_in_url(text: &str, security: Security) -> Option<Self> {
        let with_port = || format!("{text}:{}", security.default_port());
        Self::parse(text, security).or_else(|| Self::parse(&with_port(), security))
    }

    /// The host, with the port unless that is HTTP's own.
    pub fn host_header(&self) -> String {
        match self.port == self.security.default_port() {
            true => self.authority.host().to_owned(),
            false => self.authority.to_string(),
        }
    }

    /// `HOST:PORT`.
    pub fn authority(&self) -> &Authority {
        &self.authority
    }

    /// How the connection is protected.
    pub fn security(&self) -> Security {
        self.security
    }

    pub(crate) fn host(&self) -> &str {
        self.authority.host().trim_matches(['[', ']'])
    }

    /// Whether the host is this machine. DNS is not asked, since its answer could change.
    pub fn is_loopback(&self) -> bool {
        match self.host().parse::<IpAddr>() {
            Ok(ip) => ip.to_canonical().is_loopback(),
            Err(_) => self.host().eq_ignore_ascii_case("localhost"),
        }
    }

    /// Checks that the host has an address.
    pub async fn check_name(&self) -> Result<(), CallError> {
        let addresses = self.resolve().await;
        addresses.map(drop).map_err(|fault| fault.at(self))
    }

    pub(super) async fn resolve(&self) -> Result<Vec<SocketAddr>, Fault> {
        if self.host().eq_ignore_ascii_case("localhost") {
            let both: [IpAddr; 2] = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
            return Ok(both.map(|ip| SocketAddr::new(ip, self.port)).into());
        }
        let unresolved = |_| {
            let problem = format!(
                "DNS cannot resolve the host name {:?}; check its spelling, or use an IP address",
                self.host()
            );
            Fault::new(Cause::Dns, problem)
        };
        let addresses = tokio::net::lookup_host((self.host(), self.port)).await;
        Ok(addresses.map_err(unresolved)?.collect())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.security {
            Security::Plaintext => self.authority.fmt(f),
            Security::Tls | Security::PublicTls => write!(f, "https://{}", self.authority),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |text| Target::parse(text, Security::Plaintext).map(|t| t.is_loopback());
        for text in ["localhost:1", "127.0.0.1:1", "127.8.0.1:1", "[::1]:1"] {
            assert_eq!(is_loopback(text), Some(true), "{text}");
        }
        for text in ["localhost.example:1", "0.0.0.0:1", "192.0.2.1:1", "[::]:1"] {
            assert_eq!(is_loopback(text), Some(false), "{text}");
        }
        for text in ["localhost", ":1", "::1:1", "a:99999", "localhost@b:1"] {
            assert_eq!(is_loopback(text), None, "{text}");
        }
    }
}
