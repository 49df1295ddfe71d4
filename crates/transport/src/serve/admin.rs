//! The plaintext port for probes and scrapers. No route leads from here to a model.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::time::timeout;
use tonic::body::Body;
use tonic::service::Routes;
use tower::ServiceExt;

use super::{Context, Listener, Pool};

const CONNECTIONS: usize = 64;
const CONNECTION_LIFETIME: Duration = Duration::from_secs(10);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn serve(listener: Listener, health: Routes, context: Arc<Context>) {
    // No connection here is ever settled, so each new one displaces the oldest.
    let connections = Pool::new(0, CONNECTIONS);
    while let Some((stream, _)) = listener.accept(&context).await {
        let Some(share) = connections.take(1) else {
            continue;
        };
        let (health, context) = (health.clone(), context.clone());
        let service = service_fn(move |request| answer(request, health.clone(), context.clone()));
        tokio::spawn(async move {
            let mut builder = auto::Builder::new(TokioExecutor::new());
            builder.http1().keep_alive(false);
            let connection = builder.serve_connection(TokioIo::new(stream), service);
            tokio::select! {
                _ = timeout(CONNECTION_LIFETIME, connection) => {}
                () = share.eviction() => {}
            }
        });
    }
}

async fn answer(
    request: Request<Incoming>,
    health: Routes,
    context: Arc<Context>,
) -> Result<Response<Body>, Infallible> {
    let is_grpc = (request.headers().get(CONTENT_TYPE))
        .is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"));
    if is_grpc {
        return health.oneshot(request).await;
    }
    let plain = |status, text: &str| page(status, "text/plain", format!("{text}\n"));
    Ok(match request.uri().path() {
        "/healthz" => plain(StatusCode::OK, "alive"),
        "/readyz" if context.metrics.ready.get() == 1 => plain(StatusCode::OK, "ready"),
        "/readyz" => plain(StatusCode::SERVICE_UNAVAILABLE, "not ready"),
        "/metrics" => match context.metrics.render() {
            Ok(metrics) => page(StatusCode::OK, OPEN_METRICS, metrics),
            Err(error) => plain(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()),
        },
        _ => plain(StatusCode::NOT_FOUND, "try /healthz, /readyz or /metrics"),
    })
}

fn page(status: StatusCode, kind: &'static str, text: String) -> Response<Body> {
    let mut response = Response::new(Body::new(text));
    *response.status_mut() = status;
    (response.headers_mut()).insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
