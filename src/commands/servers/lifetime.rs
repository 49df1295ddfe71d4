//! How a server process starts and stops.

use std::io;
use std::sync::Arc;

use agent_server::{Host, HostOptions};
use tokio::runtime::Runtime;
use transport::serve::Context;

use crate::commands::Global;
use crate::options::serve::ServeArgs;
use crate::terminal;

/// Runs `work`, then leaves without waiting for a fit or a DNS lookup that cannot be interrupted.
pub fn block_on(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = Runtime::new()?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome
}

/// Binds, arranges to stop on a signal, and says where the server is.
pub async fn listen(
    options: &HostOptions,
    arguments: &ServeArgs,
    global: Global,
) -> anyhow::Result<Host> {
    let host = Host::bind(options).await?;
    let server = &host.server;
    stop_on_signal(server.context())?;
    if arguments.stop_with_stdin {
        let context = server.context();
        std::thread::spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            context.stop();
        });
    }
    let (address, admin) = (server.address(), server.admin_address());
    let announced = terminal::say(match global.json {
        true => serde_json::json!({"address": address, "admin_address": admin}).to_string(),
        false => format!("Listening on {address}"),
    });
    let admin = admin.map(|admin| admin.to_string());
    tracing::info!(address, admin, "listening");
    if let Err(error) = announced {
        tracing::debug!(%error, "nobody reads standard output");
    }
    Ok(host)
}

fn stop_on_signal(context: Arc<Context>) -> io::Result<()> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ]
    };
    #[cfg(windows)]
    let signals = [tokio::signal::windows::ctrl_c()?];
    for mut signal in signals {
        let context = context.clone();
        tokio::spawn(async move {
            signal.recv().await;
            tracing::info!("stopping");
            context.stop();
        });
    }
    Ok(())
}
