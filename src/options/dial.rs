//! How to reach a server.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;
use transport::DialOptions;
use transport::tls::TlsFiles;

use crate::terminal;

/// Our certificates, for serving and for dialling alike.
#[derive(Args, Clone)]
#[command(next_help_heading = "Network")]
pub struct TlsArgs {
    /// A folder with ca.crt, tls.crt and tls.key, as `tutelage certs` writes it
    #[arg(long, value_name = "DIR", env = "TUTELAGE_TLS")]
    tls: Option<PathBuf>,
    /// The CAs to trust (PEM), in place of the folder's
    #[arg(long, value_name = "FILE", env = "TUTELAGE_TLS_CA")]
    tls_ca: Option<PathBuf>,
    /// Our certificate and any intermediates (PEM), in place of the folder's
    #[arg(long, value_name = "FILE", env = "TUTELAGE_TLS_CERT")]
    tls_cert: Option<PathBuf>,
    /// Our private key (PEM), in place of the folder's
    #[arg(long, value_name = "FILE", env = "TUTELAGE_TLS_KEY")]
    tls_key: Option<PathBuf>,
}

impl TlsArgs {
    /// The files that no output may replace.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.files();
        [files.ca, files.certificate, files.key]
            .into_iter()
            .flatten()
    }

    pub fn files(&self) -> TlsFiles {
        let named = TlsFiles {
            ca: self.tls_ca.clone(),
            certificate: self.tls_cert.clone(),
            key: self.tls_key.clone(),
        };
        named.or_in(self.tls.as_deref())
    }
}

/// Options for any command that may call a server.
#[derive(Args, Clone)]
#[command(next_help_heading = "Network")]
pub struct DialArgs {
    #[command(flatten)]
    pub tls: TlsArgs,
    /// Allow dialling beyond loopback without TLS
    #[arg(long, env = "TUTELAGE_INSECURE_DIAL", value_parser = BoolishValueParser::new())]
    insecure_dial: bool,
    /// How long to wait for a server that is not there yet [default: 8]
    #[arg(long, value_name = "SECONDS", env = "TUTELAGE_WAIT", value_parser = seconds)]
    pub wait: Option<Duration>,
    /// How long a server may take over one small call [default: 10]
    #[arg(long, value_name = "SECONDS", env = "TUTELAGE_TIMEOUT", value_parser = positive_seconds)]
    timeout: Option<Duration>,
}

impl DialArgs {
    pub fn options(&self) -> DialOptions {
        let usual = DialOptions::default();
        DialOptions {
            tls: self.tls.files(),
            insecure_dial: self.insecure_dial,
            wait: self.wait.unwrap_or(usual.wait),
            timeout: self.timeout.unwrap_or(usual.timeout),
            on_wait: Some(Arc::new(|error| {
                terminal::note(format!("Waiting for {error}"));
            })),
            ..usual
        }
    }
}

/// `30`, `0.5`, `30s`, `5m` or `1h`.
fn seconds(text: &str) -> Result<Duration, &'static str> {
    const WEEK: f64 = 7.0 * 86_400.0;
    let in_unit = |(unit, length)| Some((text.strip_suffix(unit)?, length));
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0)];
    let (number, length) = units.into_iter().find_map(in_unit).unwrap_or((text, 1.0));
    (number.parse::<f64>().ok())
        .map(|number| number * length)
        .filter(|seconds| (0.0..=WEEK).contains(seconds))
        .map(Duration::from_secs_f64)
        .ok_or("give a time of up to a week, such as 30, 30s or 5m")
}

pub fn positive_seconds(text: &str) -> Result<Duration, &'static str> {
    Some(seconds(text)?)
        .filter(|time| !time.is_zero())
        .ok_or("give a time above zero")
}
