//! The Teach stream around a lesson.

use std::sync::Arc;
use std::time::Duration;

use model::Model;
use proto::v1::teach_request::Step as Asked;
use proto::v1::teach_response::Step as Answer;
use proto::v1::{self, TeachRequest, TeachResponse, trainee_server};
use source::LocalModel;
use source::service::ClassifyService;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Request, Response, Status, Streaming};
use transport::pushback;
use transport::serve::{Call, Context, Pool, Recorded, Share, Usage};

use crate::Trainee;
use crate::lesson::Lesson;
use crate::turn::{LessonId, Turns};

/// Streams open at once: one in its lesson, and others yet to be told that the trainee is busy.
const STREAMS: usize = 16;
const OPEN_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_LESSON: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct TraineeService {
    shared: Arc<Shared>,
    streams: Pool,
}

struct Shared {
    trainee: Trainee,
    classify: Arc<ClassifyService>,
    context: Arc<Context>,
    turns: Turns,
    /// A fit cannot be stopped, so one whose lesson was cut holds this until it is done.
    worker: Arc<Semaphore>,
}

impl TraineeService {
    pub fn new(trainee: Trainee, classify: Arc<ClassifyService>, context: Arc<Context>) -> Self {
        Self {
            shared: Arc::new(Shared {
                trainee,
                classify,
                context,
                turns: Turns::default(),
                worker: Arc::new(Semaphore::new(1)),
            }),
            streams: Pool::new(STREAMS, 0),
        }
    }
}

#[tonic::async_trait]
impl trainee_server::Trainee for TraineeService {
    type TeachStream = ReceiverStream<Result<TeachResponse, Status>>;

    async fn teach(
        &self,
        request: Request<Streaming<TeachRequest>>,
    ) -> Result<Response<Self::TeachStream>, Status> {
        let share = self.streams.take(1).ok_or_else(pushback::overloaded)?;
        let (answers, outgoing) = mpsc::channel(4);
        let stream = Stream {
            call: Call::of(&request),
            share,
            requests: request.into_inner(),
            answers,
            rows: 0,
        };
        let shared = self.shared.clone();
        tokio::spawn(async move { stream.run(&shared).await });
        let mut response = Response::new(ReceiverStream::new(outgoing));
        // The lesson has only begun. It is recorded when it ends.
        response.extensions_mut().insert(Recorded);
        Ok(response)
    }
}

struct Stream {
    call: Call,
    share: Share,
    requests: Streaming<TeachRequest>,
    answers: mpsc::Sender<Result<TeachResponse, Status>>,
    /// Examples and questions so far.
    rows: u64,
}

impl Stream {
    async fn run(mut self, shared: &Shared) {
        let outcome = self.teach(shared).await;
        let code = outcome.as_ref().err().map_or(Code::Ok, Status::code);
        if code != Code::Ok {
            tracing::warn!(caller = self.call.caller.name(), ?code, "lesson dropped");
        }
        let usage = Usage {
            rows: self.rows,
            charged: 0,
        };
        let recorded = (shared.context).record(&self.call, code, usage);
        // The trainee is free by now, so a trainer that starts on hearing this is not told "busy".
        let last = outcome.and(recorded).map(|()| TeachResponse {
            step: Some(Answer::Finished(v1::Finished {})),
        });
        let _ = timeout(OPEN_TIMEOUT, self.answers.send(last)).await;
    }

    async fn teach(&mut self, shared: &Shared) -> Result<(), Status> {
        let eviction = self.share.eviction();
        let first = tokio::select! {
            first = self.next(OPEN_TIMEOUT, shared) => first?,
            () = eviction => return Err(pushback::overloaded()),
        };
        if !self.share.settle(&self.call.caller) {
            return Err(pushback::overloaded());
        }
        let Asked::Open(open) = first else {
            return Err(out_of_order("a lesson starts with Open"));
        };
        let id = LessonId {
            caller: self.call.caller.clone(),
            id: open.lesson_id.clone(),
        };
        let lesson = Lesson::open(open, shared.trainee.learner, shared.trainee.settings.seed)?;
        let mut turn = shared.turns.take(&id).await?;
        tracing::info!(caller = self.call.caller.name(), "lesson opened");
        let answers = self.answers.clone();
        let model = tokio::select! {
            model = self.learn(lesson, shared) => model?,
            () = answers.closed() => return Err(abandoned()),
            () = turn.replaced.cancelled() => {
                return Err(Status::cancelled("the lesson has moved to another stream"));
            }
            () = shared.context.stopping() => return Err(stopping()),
            () = sleep(LONGEST_LESSON) => {
                return Err(Status::deadline_exceeded("a lesson may last 24 hours at most"));
            }
        };
        // A trainer that missed Finished repeats the lesson, whose model is already kept.
        if !turn
            .last_finished
            .as_ref()
            .is_some_and(|last| id.repeats(last))
        {
            shared.keep(model).await?;
            *turn.last_finished = Some(id);
        }
        Ok(())
    }

    /// Answers each message up to the Finish.
    async fn learn(&mut self, mut lesson: Lesson, shared: &Shared) -> Result<Arc<Model>, Status> {
        let patience = shared.trainee.settings.idle_timeout;
        let mut answer = Answer::Opened(v1::Opened {});
        loop {
            let sent = self.answers.send(Ok(TeachResponse { step: Some(answer) }));
            let sent = timeout(patience, sent).await.map_err(|_| idle(patience))?;
            sent.map_err(|_| abandoned())?;
            (lesson, answer) = match self.next(patience, shared).await? {
                Asked::Open(_) => return Err(out_of_order("the lesson is already open")),
                Asked::Train(train) => {
                    self.count(train.rows.as_ref());
                    let step = |lesson: &mut Lesson| Ok(lesson.train(train)?);
                    let (lesson, ()) = shared.work(lesson, step).await?;
                    (lesson, Answer::Trained(v1::Trained {}))
                }
                Asked::Test(test) => {
                    self.count(test.rows.as_ref());
                    let (lesson, labels) = shared.work(lesson, |lesson| lesson.test(test)).await?;
                    let labels = Some(labels);
                    (lesson, Answer::Tested(v1::Tested { labels }))
                }
                Asked::Finish(_) => {
                    tracing::info!(examples = lesson.examples(), "lesson finished");
                    let own = shared.trainee.own.clone();
                    let finish = move |lesson: &mut Lesson| lesson.finish(own.as_deref());
                    return Ok(shared.work(lesson, finish).await?.1);
                }
            };
        }
    }

    async fn next(&mut self, patience: Duration, shared: &Shared) -> Result<Asked, Status> {
        let request = tokio::select! {
            request = timeout(patience, self.requests.message()) => request,
            () = shared.context.stopping() => return Err(stopping()),
        };
        let request = request
            .map_err(|_| idle(patience))??
            .ok_or_else(abandoned)?;
        shared.context.admit(&self.call)?;
        let empty = || Status::invalid_argument("a message must hold open, train, test or finish");
        request.step.ok_or_else(empty)
    }

    fn count(&mut self, rows: Option<&v1::Rows>) {
        self.rows += rows.map_or(0, |rows| u64::from(rows.count));
    }
}

impl Shared {
    /// Runs one step of a lesson away from the async threads.
    async fn work<T: Send + 'static>(
        &self,
        mut lesson: Lesson,
        step: impl FnOnce(&mut Lesson) -> Result<T, Status> + Send + 'static,
    ) -> Result<(Lesson, T), Status> {
        let permit = self.worker.clone().acquire_owned().await;
        let done = spawn_blocking(move || {
            let _permit = permit;
            step(&mut lesson).map(|result| (lesson, result))
        });
        done.await.map_err(|_| failed("the learner failed"))?
    }

    async fn keep(&self, model: Arc<Model>) -> Result<(), Status> {
        let (store, saved) = (self.trainee.store.clone(), model.clone());
        let earlier = spawn_blocking(move || store.save(&saved)).await;
        let earlier = earlier.map_err(failed)?.map_err(|error| {
            tracing::error!(%error, "cannot save the model");
            failed(format!("the trainee cannot save its model: {error}"))
        })?;
        let earlier = earlier.map(|path| path.display().to_string());
        tracing::info!(earlier, "model saved");
        let source = Arc::new(LocalModel::new(model));
        self.classify.serve(source).await.map(drop).map_err(failed)
    }
}

fn out_of_order(rule: &str) -> Status {
    Status::failed_precondition(format!("out of order: {rule}"))
}

fn abandoned() -> Status {
    Status::cancelled("the stream ended before Finish, so nothing was kept")
}

fn stopping() -> Status {
    Status::unavailable("the trainee is stopping")
}

fn idle(patience: Duration) -> Status {
    Status::unavailable(format!(
        "the lesson was dropped after {} s of silence",
        patience.as_secs_f64()
    ))
}

fn failed(problem: impl ToString) -> Status {
    Status::internal(problem.to_string())
}
