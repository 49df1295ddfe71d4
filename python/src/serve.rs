//! A member that answers in the background.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use agent_server::{Host, HostOptions, Knowledge};
use jobs::{JobError, Session};
use pyo3::prelude::*;
use serde::Deserialize;
use transport::serve::{Context, ServeOptions};

use crate::background::TICK;
use crate::errors::raise;
use crate::options::{self, Tls};
use crate::sources::PySource;

#[derive(Deserialize)]
struct Options {
    listen: String,
    admin_listen: Option<String>,
    tls: Tls,
    insecure_listen: bool,
    allow: Option<PathBuf>,
    budget: Option<u64>,
    state: Option<PathBuf>,
    audit_log: Option<PathBuf>,
    rate_limit: Option<NonZeroU32>,
    max_connections: u16,
}

impl From<Options> for HostOptions {
    fn from(options: Options) -> Self {
        Self {
            serve: ServeOptions {
                listen: options.listen,
                admin_listen: options.admin_listen,
                tls: options.tls.into(),
                insecure_listen: options.insecure_listen,
                allow: options.allow,
                rate_limit: options.rate_limit,
                audit_log: options.audit_log,
                max_connections: options.max_connections,
            },
            state: options.state,
            budget: options.budget,
        }
    }
}

#[pyclass(frozen, module = "tutelage._native")]
pub struct Server {
    #[pyo3(get)]
    address: String,
    context: Arc<Context>,
    thread: Mutex<Option<JoinHandle<anyhow::Result<()>>>>,
}

#[pymethods]
impl Server {
    #[new]
    fn new(py: Python<'_>, source: PySource, options: &str) -> PyResult<Self> {
        let options = options::parse::<Options>(options)?.into();
        py.detach(|| start(&source, &options)).map_err(raise)
    }

    fn stop(&self, py: Python<'_>) -> PyResult<()> {
        self.context.stop();
        self.wait(py)
    }

    /// Returns once the server has stopped, or raises what stopped it.
    fn wait(&self, py: Python<'_>) -> PyResult<()> {
        loop {
            {
                let mut thread = self.thread.lock().unwrap_or_else(PoisonError::into_inner);
                if thread.as_ref().is_none_or(JoinHandle::is_finished) {
                    let ended = thread.take().and_then(|thread| thread.join().ok());
                    return ended.unwrap_or(Ok(())).map_err(raise);
                }
            }
            py.detach(|| thread::sleep(TICK));
            py.check_signals()?;
        }
    }
}

fn start(source: &PySource, options: &HostOptions) -> anyhow::Result<Server> {
    let ServeOptions {
        tls,
        allow,
        audit_log,
        ..
    } = &options.serve;
    let inputs = [&tls.ca, &tls.certificate, &tls.key, allow].map(Option::as_deref);
    let files = model::Files::default()
        .reads(inputs.into_iter().flatten())
        .reads(source.path());
    files
        .appends_to(audit_log)
        .keeps_state_in(&options.state)
        .check_apart()?;

    let session = Session::new(Default::default());
    let source = source.open(&session)?.source;
    session.wait(source.describe())?;
    let host = session.wait(async { Ok::<_, JobError>(Host::bind(options).await) })??;
    let (address, context) = (host.server.address(), host.server.context());
    let serving = agent_server::run(host, Knowledge::Source(source));
    let serve = move || Ok(session.wait(async { Ok::<_, JobError>(serving.await) })??);
    let thread = Mutex::new(Some(thread::Builder::new().spawn(serve)?));
    Ok(Server {
        address,
        context,
        thread,
    })
}
