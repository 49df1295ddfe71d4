//! What every call passes through before it is decoded: the access list, the limits, the records.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use proto::limits;
use tokio::time::timeout;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::{Code, Status};
use tower::ServiceExt;

use super::access::Session;
use super::{Call, Context, Method, Pool, Recorded, Share};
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
    pool: Pool,
    pub context: Arc<Context>,
}

impl Admission {
    pub fn new(routes: Routes, context: Arc<Context>) -> Self {
        Self {
            routes,
            pool: Pool::new(REQUEST_POOL_BYTES, 0),
            context,
        }
    }

    pub async fn answer(
        &self,
        request: Request<Incoming>,
        session: Session,
        within_connection_limit: bool,
    ) -> Response<Body> {
        let Some(method) = Method::at(request.uri().path()) else {
            return self.route(request.map(Body::new)).await;
        };
        let call = Call::new(session, method);
        let response = match within_connection_limit {
            true => self.admit(request, &call).await,
            false => Err(pushback::ask_again(
                Status::unavailable("the server has too many connections; try again shortly"),
                Duration::from_secs(1),
            )),
        };
        let response = response.unwrap_or_else(Status::into_http);
        // A call that fails carries its status in its headers.
        let status = response.headers().get(Status::GRPC_STATUS);
        let code = status.map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes()));
        if response.extensions().get::<Recorded>().is_some() {
            return response;
        }
        match self.context.record(&call, code, Default::default()) {
            Ok(()) => response,
            Err(status) => status.into_http(),
        }
    }

    async fn admit(
        &self,
        mut request: Request<Incoming>,
        call: &Call,
    ) -> Result<Response<Body>, Status> {
        self.context.admit(call)?;
        request.extensions_mut().insert(call.clone());
        if call.method == Method::Teach {
            return Ok(self.route(request.map(Body::new)).await);
        }
        let (head, body) = request.into_parts();
        let share = self.pool.take(CALL_OVERHEAD_BYTES);
        let mut share = share.ok_or_else(pushback::overloaded)?;
        let eviction = share.eviction();
        let received = tokio::select! {
            biased;
            received = timeout(UPLOAD_TIMEOUT, receive(body, &mut share)) => received,
            () = eviction => return Err(pushback::overloaded()),
        };
        let message = received
            .map_err(|_| Status::deadline_exceeded("the request took too long to arrive"))??;
        if !share.settle(&call.caller) {
            return Err(pushback::overloaded());
        }
        let body = Body::new(Full::new(message));
        Ok(self.route(Request::from_parts(head, body)).await)
    }

    async fn route(&self, request: Request<Body>) -> Response<Body> {
        let Ok(response) = self.routes.clone().oneshot(request).await;
        response
    }
}

/// Reads a call's one message. Room is taken for bytes as they arrive, not as they are announced.
async fn receive(mut body: Incoming, share: &mut Share) -> Result<Bytes, Status> {
    let mut message = BytesMut::new();
    let mut whole = None;
    // Answering before the caller has closed its half would reset the stream.
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Status::cancelled("the caller hung up"))?;
        let Some(data) = frame.data_ref() else {
            continue;
        };
        if !share.grow(data.len()) {
            return Err(pushback::overloaded());
        }
        message.extend_from_slice(data);
        if whole.is_none() && message.len() >= PREFIX_BYTES {
            let length = (&message[1..]).get_u32() as usize;
            limits::check("bytes in one message", length, limits::MESSAGE_BYTES)?;
            whole = Some(PREFIX_BYTES + length);
        }
        if whole.is_some_and(|whole| message.len() > whole) {
            return Err(Status::invalid_argument("this call takes one message"));
        }
    }
    match whole == Some(message.len()) {
        true => Ok(message.freeze()),
        false => Err(Status::invalid_argument(
            "the request ends before its message does",
        )),
    }
}
