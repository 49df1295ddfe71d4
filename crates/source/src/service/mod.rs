//! The Classify service over any source. Only labels and the description leave it.

mod host;
mod ledger;

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use prost::Message;
use proto::limits;
pub use proto::v1::classify_server::SERVICE_NAME;
use proto::v1::classify_server::{Classify, ClassifyServer};
use proto::{WireError, v1};
use sha2::{Digest, Sha256};
use table::{Labels, Schema, Table};
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use tonic::service::Routes;
use tonic::{Code, Request, Response, Status};
use transport::serve::{Call, Context, Pool, Recorded, Usage};
use transport::{Cause, pushback};

use crate::{Description, Labelling, Source, SourceError};
pub use host::{Host, HostError, HostOptions};
pub use ledger::LedgerError;
use ledger::{Bill, Ledger};

/// The cells of the tables that may be waiting or being classified: 64 MB. More are shed.
const CELLS_IN_HAND: usize = 8_000_000;
/// Calls that the source is asked at once, for each core.
const TURNS_PER_CORE: usize = 4;
/// How long a call waits for its turn, or for a model to be fitted, before it is turned away.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
enum State {
    Fitting,
    Empty(&'static str),
    Serving(Arc<Served>),
}

struct Served {
    source: Arc<dyn Source>,
    description: Description,
}

/// Answers Describe, Classify and ClassifyBatch from a source, within each caller's budget.
pub struct ClassifyService {
    state: watch::Sender<State>,
    ledger: Option<Ledger>,
    context: Arc<Context>,
    cells: Pool,
    turns: Semaphore,
}

impl ClassifyService {
    async fn new(context: Arc<Context>, ledger: Option<Ledger>) -> Arc<Self> {
        context.set_ready(SERVICE_NAME, false).await;
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Arc::new(Self {
            state: watch::Sender::new(State::Fitting),
            ledger,
            context,
            cells: Pool::new(CELLS_IN_HAND, 0),
            turns: Semaphore::new(cores * TURNS_PER_CORE),
        })
    }

    /// The routes to give to the server.
    pub fn routes(self: &Arc<Self>) -> Routes {
        Routes::new(ClassifyServer::from_arc(self.clone()))
    }

    /// Answers from `source` from now on.
    pub async fn serve(&self, source: Arc<dyn Source>) -> Result<Description, SourceError> {
        let description = source.describe().await?;
        self.state.send_replace(State::Serving(Arc::new(Served {
            source,
            description: description.clone(),
        })));
        self.context.set_ready(SERVICE_NAME, true).await;
        Ok(description)
    }

    /// Tells callers why there is no model, instead of having them wait for one.
    pub fn refuse(&self, reason: &'static str) {
        self.state.send_replace(State::Empty(reason));
    }

    async fn served(&self) -> Result<Arc<Served>, Status> {
        if matches!(*self.state.borrow(), State::Fitting) {
            let _ = timeout(QUEUE_TIMEOUT, self.state.subscribe().changed()).await;
        }
        match self.state.borrow().clone() {
            State::Serving(served) => Ok(served),
            State::Empty(reason) => Err(Status::failed_precondition(reason)),
            State::Fitting => Err(pushback::ask_again(
                Status::unavailable("the server is still fitting its model"),
                Duration::from_millis(100),
            )),
        }
    }

    /// The one path of both calls, which differ only in how rows and labels are written.
    async fn answer<Answer>(
        &self,
        request: Request<impl Question>,
        encode: impl FnOnce(Labels, &Description) -> Answer,
    ) -> Result<Response<Answer>, Status> {
        let call = Call::of(&request);
        let served = self.served().await?;
        let description = &served.description;
        let (asked, metered) = (request.into_inner(), self.ledger.is_some());
        let receipt = (metered && !asked.id().is_empty()).then(|| {
            let digest = Sha256::new_with_prefix(&description.fingerprint);
            digest.chain_update(asked.encode_to_vec()).finalize().into()
        });
        let labelling = match (asked.is_balanced(), description.gives_balanced_labels) {
            (false, _) => Labelling::Usual,
            (true, true) => Labelling::Balanced,
            (true, false) => {
                return Err(Status::invalid_argument(
                    "this model gives no balanced labels, as Describe says",
                ));
            }
        };
        let rows_to_follow = asked.rows_to_follow();
        let table = asked.into_table(&description.schema)?;
        self.context.pace(&call.caller, table.rows())?;
        let bill = Bill {
            call,
            rows: table.rows() as u64,
            rows_to_follow,
            receipt,
        };

        let mut room = self.cells.take(table.rows() * table.schema().len());
        if !room
            .as_mut()
            .is_some_and(|room| room.settle(&bill.call.caller))
        {
            return Err(pushback::overloaded());
        }
        let _turn = (timeout(QUEUE_TIMEOUT, self.turns.acquire()).await)
            .map_err(|_| pushback::overloaded())?;
        if let Some(ledger) = &self.ledger {
            ledger.quote(bill.clone()).await?;
        }
        let labels = served
            .source
            .classify(&table, labelling)
            .await
            .map_err(withheld)?;
        // Charging comes last, so that a failed call is free and no label leaves unpaid.
        match &self.ledger {
            Some(ledger) => ledger.charge(bill, self.context.clone()).await?,
            None => {
                let usage = Usage {
                    rows: bill.rows,
                    charged: 0,
                };
                self.context
                    .record_with(&bill.call, Code::Ok, usage, || Ok(()))?;
            }
        }
        let mut response = Response::new(encode(labels, description));
        response.extensions_mut().insert(Recorded);
        Ok(response)
    }
}

/// A request of either call.
trait Question: Message {
    fn id(&self) -> &str;
    fn is_balanced(&self) -> bool;
    fn rows_to_follow(&self) -> u64;
    fn into_table(self, schema: &Schema) -> Result<Table, WireError>;
}

impl Question for v1::ClassifyRequest {
    fn id(&self) -> &str {
        &self.request_id
    }

    fn is_balanced(&self) -> bool {
        self.balanced
    }

    fn rows_to_follow(&self) -> u64 {
        0
    }

    fn into_table(self, schema: &Schema) -> Result<Table, WireError> {
        proto::decode_cases(self.cases, schema)
    }
}

impl Question for v1::ClassifyBatchRequest {
    fn id(&self) -> &str {
        &self.request_id
    }

    fn is_balanced(&self) -> bool {
        self.balanced
    }

    fn rows_to_follow(&self) -> u64 {
        self.rows_to_follow
    }

    fn into_table(self, schema: &Schema) -> Result<Table, WireError> {
        proto::decode_rows(self.rows, schema)
    }
}

/// What a model behind this server says when it fails may quote its data or the caller's cells,
/// so neither the caller nor the log gets those words.
fn withheld(error: SourceError) -> Status {
    match &error {
        SourceError::Call(call) if call.cause.is_passing() => {
            tracing::warn!(%error, "the source cannot be reached");
            Status::unavailable("the model behind this server cannot be reached")
        }
        SourceError::UnstatedOrder { .. } => {
            tracing::error!(
                "the model ignores the names of columns; list them in its address, as in ?columns=A,B"
            );
            Status::failed_precondition(
                "the model behind this server takes columns by position, and its operator has not \
                 stated their order",
            )
        }
        SourceError::Changed { .. } => {
            tracing::error!("the source has changed its model; restart to serve the new one");
            Status::failed_precondition("the model behind this server has changed")
        }
        _ => {
            let cause = match &error {
                SourceError::Call(call) => call.cause,
                _ => Cause::Server,
            };
            tracing::error!(cause = cause.name(), "the source failed a call");
            Status::internal(
                "the model behind this server failed on these rows; check that they hold every \
                 column that it needs, or ask the operator to try it on such rows",
            )
        }
    }
}

#[async_trait]
impl Classify for ClassifyService {
    async fn describe(
        &self,
        request: Request<v1::DescribeRequest>,
    ) -> Result<Response<v1::DescribeResponse>, Status> {
        let served = self.served().await?;
        let description = &served.description;
        let max_rows = limits::rows_for(description.schema.len());
        let max_rows = max_rows.min(self.context.largest_burst().unwrap_or(max_rows));
        Ok(Response::new(v1::DescribeResponse {
            budget_left: match &self.ledger {
                Some(ledger) => Some(ledger.left(Call::of(&request).caller).await?),
                None => None,
            },
            columns: proto::encode_schema(&description.schema),
            target: description.target.clone(),
            classes: description.classes.to_vec(),
            fingerprint: description.fingerprint.clone(),
            gives_balanced_labels: description.gives_balanced_labels,
            foreign: description.foreign,
            limits: Some(v1::Limits {
                max_rows: max_rows as u32,
                max_message_bytes: limits::MESSAGE_BYTES as u32,
            }),
        }))
    }

    async fn classify(
        &self,
        request: Request<v1::ClassifyRequest>,
    ) -> Result<Response<v1::ClassifyResponse>, Status> {
        let encode = |labels: Labels, _: &Description| {
            let name = |row| labels.name(row).unwrap_or_default().to_owned();
            v1::ClassifyResponse {
                labels: (0..labels.codes.len()).map(name).collect(),
            }
        };
        self.answer(request, encode).await
    }

    async fn classify_batch(
        &self,
        request: Request<v1::ClassifyBatchRequest>,
    ) -> Result<Response<v1::ClassifyBatchResponse>, Status> {
        let encode = |labels: Labels, description: &Description| v1::ClassifyBatchResponse {
            labels: Some(proto::encode_labels(&labels.classes, &labels.codes)),
            fingerprint: description.fingerprint.clone(),
        };
        self.answer(request, encode).await
    }
}
