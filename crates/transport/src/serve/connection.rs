//! The life of one caller's connection.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::access::Session;
use super::admission::Admission;
use super::{Caller, Share};
use crate::socket::{self, Stream};
use crate::tls::Identity;

const STREAMS_PER_CONNECTION: u32 = 128;
/// How long a connection may take over its handshake, and then over its first call.
const OPENING_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a connection past the limit is kept.
const SPARE_LIFETIME: Duration = Duration::from_secs(1);
/// With a reply awaited for as long again, a vanished caller is dropped within half a minute.
const PING_INTERVAL: Duration = Duration::from_secs(15);

pub(super) async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    tls: Option<TlsAcceptor>,
    share: Share,
    admission: Arc<Admission>,
) {
    let context = admission.context.clone();
    let mut eviction = pin!(share.eviction());
    let opened = tokio::select! {
        () = context.stopping() => return,
        () = &mut eviction => {
            context.metrics.refused_connections.inc();
            return;
        }
        opened = timeout(OPENING_TIMEOUT, open(stream, tls)) => opened,
    };
    let (stream, session) = match opened.unwrap_or_else(|elapsed| Err(elapsed.into())) {
        Ok(opened) => opened,
        // Load balancers probe a port by connecting and hanging up.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return,
        Err(error) => {
            context.metrics.refused_connections.inc();
            tracing::warn!(%peer, %error, "refused a connection");
            return;
        }
    };

    let (share, is_settled) = (Mutex::new(share), AtomicBool::new(false));
    let past_the_limit = Notify::new();
    let service = service_fn(|request| {
        let mut share = share.lock().unwrap_or_else(PoisonError::into_inner);
        let within_limit = share.settle(&session.caller);
        is_settled.store(within_limit, Ordering::Relaxed);
        if !within_limit {
            past_the_limit.notify_one();
        }
        let (admission, session) = (admission.clone(), session.clone());
        async move { Ok::<_, Infallible>(admission.answer(request, session, within_limit).await) }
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
    let must_close = async {
        if timeout(OPENING_TIMEOUT, past_the_limit.notified())
            .await
            .is_ok()
        {
            context.metrics.refused_connections.inc();
            sleep(SPARE_LIFETIME).await;
        }
        if is_settled.load(Ordering::Relaxed) {
            std::future::pending().await
        }
    };

    context.metrics.connections.inc();
    tokio::select! {
        _ = connection.as_mut() => {}
        () = eviction => drop(context.metrics.refused_connections.inc()),
        () = must_close => {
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
) -> io::Result<(Box<dyn Stream>, Session)> {
    socket::tune(&stream)?;
    let Some(tls) = tls else {
        return Ok((Box::new(stream), Session::default()));
    };
    let stream = tls.accept(stream).await?;
    let chain = stream.get_ref().1.peer_certificates().unwrap_or_default();
    let mut chain = chain.iter().map(|certificate| Identity::of(certificate));
    let Some(Some(Identity {
        name: Some(name),
        valid_until,
        ..
    })) = chain.next()
    else {
        return Err(io::Error::other("the caller's certificate holds no name"));
    };
    // An intermediate that is out of date already played no part in the handshake.
    let intermediates = chain
        .flatten()
        .filter(|issuer| issuer.date_problem().is_none());
    let ends = intermediates.map(|issuer| issuer.valid_until);
    let session = Session {
        caller: Caller::named(&name),
        valid_until: Some(ends.fold(valid_until, Ord::min)),
    };
    Ok((Box::new(stream), session))
}
