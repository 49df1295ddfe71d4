//! The life of one caller's connection.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::Caller;
use super::admission::Admission;
use crate::socket::{self, Stream};
use crate::tls::Identity;

const STREAMS_PER_CONNECTION: u32 = 128;
/// How long a connection may hold a seat before its handshake, and then before its first call.
const OPENING_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a connection past the limit is kept.
const SPARE_LIFETIME: Duration = Duration::from_secs(1);
/// With a reply awaited for as long again, a vanished caller is dropped within half a minute.
const PING_INTERVAL: Duration = Duration::from_secs(15);

pub(super) async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    tls: Option<TlsAcceptor>,
    within_limit: bool,
    admission: Arc<Admission>,
) {
    let context = admission.context.clone();
    let patience = match within_limit {
        true => OPENING_TIMEOUT,
        false => SPARE_LIFETIME,
    };
    let opened = tokio::select! {
        () = context.stopping() => return,
        opened = timeout(patience, open(stream, tls)) => opened,
    };
    let (stream, caller) = match opened.unwrap_or_else(|elapsed| Err(elapsed.into())) {
        Ok(opened) => opened,
        // Load balancers probe a port by connecting and hanging up.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return,
        Err(error) => {
            context.metrics.refused_connections.inc();
            tracing::warn!(%peer, %error, "refused a connection");
            return;
        }
    };

    let has_called = AtomicBool::new(false);
    let service = service_fn(|request| {
        has_called.store(true, Ordering::Relaxed);
        let (admission, caller) = (admission.clone(), caller.clone());
        async move { Ok::<_, Infallible>(admission.answer(request, caller, within_limit).await) }
    });
    let mut connection = pin!(
        http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            .keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_INTERVAL)
            .auto_date_header(false)
            .serve_connection(TokioIo::new(stream), service)
    );
    let loses_its_seat = async {
        sleep(patience).await;
        if within_limit && has_called.load(Ordering::Relaxed) {
            std::future::pending().await
        }
    };

    context.metrics.connections.inc();
    tokio::select! {
        _ = connection.as_mut() => {}
        () = loses_its_seat => {
            connection.as_mut().graceful_shutdown();
            let _ = timeout(SPARE_LIFETIME, connection).await;
        }
        () = context.stopping() => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
    context.metrics.connections.dec();
}

async fn open(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
) -> io::Result<(Box<dyn Stream>, Caller)> {
    socket::tune(&stream)?;
    let Some(tls) = tls else {
        return Ok((Box::new(stream), Caller::anonymous()));
    };
    let stream = tls.accept(stream).await?;
    let chain = stream.get_ref().1.peer_certificates().unwrap_or_default();
    let name = chain.first().and_then(|leaf| Identity::of(leaf)?.name);
    let name = name.ok_or_else(|| io::Error::other("the caller's certificate holds no name"))?;
    Ok((Box::new(stream), Caller::named(&name)))
}
