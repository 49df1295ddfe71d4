//! Options as the package passes them: in JSON, and already checked.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use transport::DialOptions;
use transport::tls::{CA_FILE, CERTIFICATE_FILE, KEY_FILE, TlsFiles};

use crate::errors::raise;

pub fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(raise)
}

/// A job's summary as JSON, and its page as text and as HTML.
pub type Report = (String, String, String);

pub fn report(summary: &impl Serialize, page: &report::Page) -> anyhow::Result<Report> {
    Ok((serde_json::to_string(summary)?, page.text(), page.html()?))
}

#[derive(Deserialize)]
pub struct Tls {
    folder: Option<PathBuf>,
    ca: Option<PathBuf>,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
}

impl From<Tls> for TlsFiles {
    fn from(tls: Tls) -> Self {
        let in_folder = |name| tls.folder.as_ref().map(|folder| folder.join(name));
        Self {
            ca: tls.ca.or(in_folder(CA_FILE)),
            certificate: tls.certificate.or(in_folder(CERTIFICATE_FILE)),
            key: tls.key.or(in_folder(KEY_FILE)),
        }
    }
}

#[derive(Deserialize)]
pub struct Dial {
    tls: Tls,
    insecure_dial: bool,
    wait: Option<f64>,
    timeout: Option<f64>,
}

impl From<Dial> for DialOptions {
    fn from(dial: Dial) -> Self {
        let usual = Self::default();
        let duration = |seconds: Option<f64>| Duration::try_from_secs_f64(seconds?).ok();
        Self {
            tls: dial.tls.into(),
            insecure_dial: dial.insecure_dial,
            wait: duration(dial.wait).unwrap_or(usual.wait),
            timeout: duration(dial.timeout).unwrap_or(usual.timeout),
            ..usual
        }
    }
}
