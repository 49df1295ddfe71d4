//! How to listen.

use std::io;
use std::path::PathBuf;

use agent_server::HostOptions;
use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use transport::serve::ServeOptions;

use super::dial::TlsArgs;
use crate::terminal::Escaping;

/// Options that both servers take.
#[derive(Args, Clone)]
#[command(next_help_heading = "Serving")]
pub struct ServeArgs {
    /// Allow listening beyond loopback without mutual TLS
    #[arg(long, env = "TUTELAGE_INSECURE_LISTEN", value_parser = BoolishValueParser::new())]
    insecure_listen: bool,
    /// The certificate names that may call, one on each line; edits apply at once
    #[arg(long, value_name = "FILE", env = "TUTELAGE_ALLOW")]
    allow: Option<PathBuf>,
    /// The most rows that each caller may ever ask about
    #[arg(long, value_name = "ROWS", env = "TUTELAGE_BUDGET", requires = "state")]
    budget: Option<u64>,
    /// A folder for the budget's ledger and the audit log
    #[arg(long, value_name = "DIR", env = "TUTELAGE_STATE")]
    state: Option<PathBuf>,
    /// Add a line of JSON to this file for each call, with no cell values
    #[arg(long, value_name = "FILE", env = "TUTELAGE_AUDIT_LOG")]
    audit_log: Option<PathBuf>,
    /// The most rows that each caller may have classified in a second
    #[arg(long, value_name = "ROWS", env = "TUTELAGE_RATE_LIMIT")]
    rate_limit: Option<std::num::NonZeroU32>,
    /// The most connections open at once
    #[arg(long, value_name = "COUNT", env = "TUTELAGE_MAX_CONNECTIONS", default_value_t = 512, value_parser = clap::value_parser!(u16).range(1..))]
    max_connections: u16,
    /// A plaintext port for /healthz, /readyz, /metrics and gRPC health alone
    #[arg(long, value_name = "HOST:PORT", env = "TUTELAGE_ADMIN_LISTEN")]
    admin_listen: Option<String>,
    /// How to write logs
    #[arg(
        long,
        value_name = "FORMAT",
        env = "TUTELAGE_LOG_FORMAT",
        default_value = "text"
    )]
    log_format: LogFormat,
    /// error, warn, info, or debug for a line on every call
    #[arg(
        long,
        value_name = "LEVEL",
        env = "TUTELAGE_LOG_LEVEL",
        default_value = "info"
    )]
    log_level: Level,
    /// Stop when standard input closes, so as never to outlive the parent process
    #[arg(long, hide = true)]
    pub stop_with_stdin: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl ServeArgs {
    /// The files that these options name, for a server to add its own to and check.
    pub fn files(&self, tls: &TlsArgs) -> model::Files {
        let files = model::Files::default().reads(tls.paths());
        let files = files.reads(&self.allow).appends_to(&self.audit_log);
        files.keeps_state_in(&self.state)
    }

    pub fn options(&self, listen: &str, tls: &TlsArgs) -> HostOptions {
        let serve = ServeOptions {
            listen: listen.to_owned(),
            admin_listen: self.admin_listen.clone(),
            tls: tls.files(),
            insecure_listen: self.insecure_listen,
            allow: self.allow.clone(),
            rate_limit: self.rate_limit,
            audit_log: self.audit_log.clone(),
            max_connections: self.max_connections,
        };
        HostOptions {
            serve,
            state: self.state.clone(),
            budget: self.budget,
        }
    }

    /// Only our own crates are heard: at their finer levels, others print the bytes on the wire.
    pub fn start_logging(&self) {
        let filter = Targets::new().with_target("tutelage", self.log_level);
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(|| Escaping::new(io::stderr()))
            .with_target(false)
            .log_internal_errors(false);
        let lines = match self.log_format {
            LogFormat::Text => lines.with_ansi(false).boxed(),
            LogFormat::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry()
            .with(lines)
            .with(filter)
            .init();
    }
}
