//! What every call passes through before it is decoded: the access list, the limits, the records.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes, BytesMut};
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use proto::limits;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::{Code, Status};
use tower::ServiceExt;

use super::{Caller, Context, Method};
use crate::pushback;

/// The bytes of requests that may be in the server at once. Calls beyond it are shed.
const REQUEST_POOL_BYTES: usize = 32 << 20;
/// What even an empty call is taken to hold, which bounds the number of calls at 4,096.
const CALL_OVERHEAD_BYTES: usize = 8 << 10;
/// A flag byte and a length stand before each gRPC message.
const PREFIX_BYTES: usize = 5;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Admission {
    routes: Routes,
    pool: Semaphore,
    pub context: Arc<Context>,
}

impl Admission {
    pub fn new(routes: Routes, context: Arc<Context>) -> Self {
        Self {
            routes,
            pool: Semaphore::new(REQUEST_POOL_BYTES),
            context,
        }
    }

    pub async fn answer(
        &self,
        request: Request<Incoming>,
        caller: Caller,
        within_connection_limit: bool,
    ) -> Response<Body> {
        let Some(method) = Method::at(request.uri().path()) else {
            return self.route(request.map(Body::new)).await;
        };
        let started = Instant::now();
        let response = match within_connection_limit {
            true => self.admit(request, method, &caller).await,
            false => Err(pushback::ask_again(
                Status::unavailable("the server has too many connections; try again shortly"),
                Duration::from_secs(1),
            )),
        };
        let response = response.unwrap_or_else(Status::into_http);
        // A call that fails carries its status in its headers.
        let status = response.headers().get(Status::GRPC_STATUS);
        let code = status.map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes()));
        if method == Method::Teach && code == Code::Ok {
            // The lesson has only begun. The trainee records it when it ends.
            return response;
        }
        let usage = response.extensions().get().copied().unwrap_or_default();
        match self.context.record(&caller, method, code, usage, started) {
            Ok(()) => response,
            Err(status) => status.into_http(),
        }
    }

    async fn admit(
        &self,
        mut request: Request<Incoming>,
        method: Method,
        caller: &Caller,
    ) -> Result<Response<Body>, Status> {
        self.context.admit(caller)?;
        request.extensions_mut().insert(caller.clone());
        if method == Method::Teach {
            return Ok(self.route(request.map(Body::new)).await);
        }
        let (head, body) = request.into_parts();
        let (message, _room) = timeout(UPLOAD_TIMEOUT, self.receive(body))
            .await
            .map_err(|_| Status::deadline_exceeded("the request took too long to arrive"))??;
        let body = Body::new(Full::new(message));
        Ok(self.route(Request::from_parts(head, body)).await)
    }

    /// Reads a call's one message, taking room for all of it as soon as its length is known.
    async fn receive(&self, mut body: Incoming) -> Result<(Bytes, SemaphorePermit<'_>), Status> {
        let mut message = BytesMut::new();
        read_until(&mut body, &mut message, PREFIX_BYTES).await?;
        let length = (&message[1..]).get_u32() as usize;
        limits::check("bytes in one message", length, limits::MESSAGE_BYTES)?;
        let room = (self.pool).try_acquire_many((length + CALL_OVERHEAD_BYTES) as u32);
        let room = room.map_err(|_| pushback::overloaded())?;
        let whole = PREFIX_BYTES + length;
        message.reserve(whole.saturating_sub(message.len()));
        read_until(&mut body, &mut message, whole).await?;
        // Answering before the caller has closed its half would reset the stream.
        if message.len() > whole || read_until(&mut body, &mut message, whole + 1).await.is_ok() {
            return Err(Status::invalid_argument("this call takes one message"));
        }
        Ok((message.freeze(), room))
    }

    async fn route(&self, request: Request<Body>) -> Response<Body> {
        let Ok(response) = self.routes.clone().oneshot(request).await;
        response
    }
}

async fn read_until(
    body: &mut Incoming,
    bytes: &mut BytesMut,
    length: usize,
) -> Result<(), CutShort> {
    while bytes.len() < length {
        let frame = body.frame().await.ok_or(CutShort::Ended)?;
        let frame = frame.map_err(|_| CutShort::Broken)?;
        if let Some(data) = frame.data_ref() {
            bytes.extend_from_slice(data);
        }
    }
    Ok(())
}

/// Cheaper to make than a status, since every call reads to the end of its body.
enum CutShort {
    Ended,
    Broken,
}

impl From<CutShort> for Status {
    fn from(cut: CutShort) -> Self {
        match cut {
            CutShort::Ended => Self::invalid_argument("the request ends before its message does"),
            CutShort::Broken => Self::cancelled("the caller hung up"),
        }
    }
}
