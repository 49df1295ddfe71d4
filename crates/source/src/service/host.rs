//! A bound port with its state: what a member and a trainee both stand on.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use transport::serve::{ServeError, ServeOptions, Server};

use super::{ClassifyService, Ledger, LedgerError};

const AUDIT_FILE: &str = "audit.jsonl";

/// How to listen, and what each caller may ask.
#[derive(Debug, Clone, Default)]
pub struct HostOptions {
    /// The port, TLS, the access list and the limits.
    pub serve: ServeOptions,
    /// A folder for the ledger and, unless it is given another place, the audit log.
    pub state: Option<PathBuf>,
    /// The most rows that each caller may ever ask about. It needs `state`.
    pub budget: Option<u64>,
}

/// Why a host cannot start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum HostError {
    #[error("a budget needs a state folder, in which it outlasts a restart")]
    BudgetWithoutState,
    #[error("cannot make the state folder {}: {problem}", path.display())]
    State { path: PathBuf, problem: io::Error },
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    #[error(transparent)]
    Serve(#[from] ServeError),
}

/// A server that is bound and not yet answering, and the Classify service that it will offer.
pub struct Host {
    /// It has the address, and the context by which to stop it.
    pub server: Server,
    /// It says "still fitting" until it is given a source.
    pub classify: Arc<ClassifyService>,
}

impl Host {
    /// Opens the state, checks every option, and binds.
    pub async fn bind(options: &HostOptions) -> Result<Self, HostError> {
        let mut serve = options.serve.clone();
        if let Some(path) = &options.state {
            let failed = |problem| HostError::State {
                path: path.clone(),
                problem,
            };
            fs::create_dir_all(path).map_err(failed)?;
            serve.audit_log.get_or_insert(path.join(AUDIT_FILE));
        }
        let ledger = match (options.budget, &options.state) {
            (None, _) => None,
            (Some(budget), Some(state)) => Some(Ledger::open(state, budget)?),
            (Some(_), None) => return Err(HostError::BudgetWithoutState),
        };
        let server = Server::bind(&serve).await?;
        let classify = ClassifyService::new(server.context(), ledger).await;
        Ok(Self { server, classify })
    }
}
