//! The client end of the teaching stream.
//!
//! Every example sent is kept, so that a lesson whose stream is cut, or whose trainee restarts,
//! is repeated on a new stream without the teaching loop knowing.

use std::time::Duration;

use proto::limits;
use proto::v1::teach_request::Step as Asked;
use proto::v1::teach_response::Step as Answer;
use proto::v1::{self, TeachRequest, TeachResponse, trainee_client::TraineeClient};
use table::{Dataset, Labels, Names, Schema, Table};
use tokio::sync::{Mutex, mpsc};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Request, Status, Streaming};
use transport::{Attempt, CallError, DialOptions, Peer};

use crate::{Address, SourceError};

/// Leaves room in a message for the labels.
const ROWS_BYTES: usize = limits::MESSAGE_BYTES * 3 / 4;
/// An answer may need a fit, so its deadline is the usual one plus these.
const TIME_PER_FIT: Duration = Duration::from_secs(20);
const TIME_PER_ROW: Duration = Duration::from_millis(5);
const LONGEST_LESSON: Duration = Duration::from_secs(24 * 3600);

/// Refuses a table that is too wide to describe to another party, before anything is fitted to it.
pub fn check_width(schema: &Schema) -> Result<(), proto::WireError> {
    limits::check("columns", schema.len(), limits::COLUMNS)
}

/// A lesson in progress. Dropping it abandons the lesson.
pub struct RemoteTrainee {
    peer: Peer,
    schema: Schema,
    classes: Names,
    /// The Open and every Train.
    transcript: Vec<Asked>,
    examples: usize,
    stream: Mutex<Option<Stream>>,
}

impl RemoteTrainee {
    /// Starts a lesson. `schema` must list every category that its examples will use.
    pub async fn open(
        address: &Address,
        dial: &DialOptions,
        schema: &Schema,
        target: &str,
        classes: &Names,
    ) -> Result<Self, SourceError> {
        let Address::Grpc(server) = address else {
            return Err(SourceError::Unusable {
                address: address.to_string(),
                problem: "a trainee is at HOST:PORT or https://HOST:PORT".to_owned(),
            });
        };
        let open = v1::Open {
            columns: proto::encode_schema(schema),
            target: target.to_owned(),
            classes: classes.to_vec(),
            // Not from the seed: two trainers with one seed are still two lessons.
            lesson_id: format!("{:032x}", rand::random::<u128>()),
        };
        let trainee = Self {
            peer: Peer::new(server, dial)?,
            schema: schema.clone(),
            classes: classes.clone(),
            transcript: vec![Asked::Open(open)],
            examples: 0,
            stream: Mutex::default(),
        };
        trainee.ask(&[], Duration::ZERO).await?;
        Ok(trainee)
    }

    /// Adds examples to those sent before. It does not wait: a refusal shows at the next call.
    pub async fn train(&mut self, examples: &Dataset) -> Result<(), SourceError> {
        self.classes = self.classes.union(examples.classes());
        self.examples += examples.rows();
        let mut codes = examples.codes();
        for rows in self.chunks(examples.table()) {
            let (these, rest) = codes.split_at(rows.count as usize);
            codes = rest;
            let train = Asked::Train(v1::Train {
                rows: Some(rows),
                labels: Some(proto::encode_labels(examples.classes(), these)),
            });
            if let Some(stream) = self.stream.get_mut() {
                stream.send(&train);
            }
            self.transcript.push(train);
        }
        Ok(())
    }

    /// The trainee's answers, from every example so far. There must have been at least one.
    pub async fn test(&mut self, questions: &Table) -> Result<Labels, SourceError> {
        let chunks = self.chunks(questions);
        let counts: Vec<usize> = chunks.iter().map(|rows| rows.count as usize).collect();
        let test = |rows| Asked::Test(v1::Test { rows: Some(rows) });
        let tests: Vec<Asked> = chunks.into_iter().map(test).collect();
        let answers = self.ask(&tests, self.time_for(questions.rows())).await?;
        let mut codes = Vec::with_capacity(questions.rows());
        for (answer, count) in answers.into_iter().zip(counts) {
            let Answer::Tested(tested) = answer else {
                return Err(self.faulty("it did not answer Test with Tested"));
            };
            let answered = proto::decode_labels(tested.labels, count)
                .and_then(|labels| proto::codes_among(&labels, &self.classes));
            codes.extend(answered.map_err(|error| self.faulty(error))?);
        }
        let classes = self.classes.clone();
        Ok(Labels { classes, codes })
    }

    /// Ends the lesson. Once this returns, the trainee has stored its model.
    pub async fn finish(self) -> Result<(), SourceError> {
        let finish = [Asked::Finish(v1::Finish {})];
        match self.ask(&finish, self.time_for(0)).await?[..] {
            [Answer::Finished(_)] => Ok(()),
            _ => Err(self.faulty("it did not answer Finish with Finished")),
        }
    }

    /// Sends `steps` and returns their answers, repeating the lesson first if need be.
    async fn ask(&self, steps: &[Asked], extra: Duration) -> Result<Vec<Answer>, CallError> {
        let exchange = |attempt: Attempt| async move {
            // Only an exchange that succeeds puts the stream back.
            let mut slot = self.stream.lock().await;
            let mut stream = match slot.take() {
                Some(stream) => stream,
                None => Stream::open(attempt, &self.transcript).await?,
            };
            let answers = stream.exchange(steps).await?;
            *slot = Some(stream);
            Ok(answers)
        };
        self.peer.call(extra, exchange).await
    }

    fn chunks(&self, table: &Table) -> Vec<v1::Rows> {
        let table = table.align(&self.schema);
        let size = limits::rows_for(self.schema.len());
        let (mut chunks, mut start) = (Vec::new(), 0);
        while start < table.rows() {
            let end = table.rows().min(start + size);
            let rows = proto::encode_rows(&table, start..end, ROWS_BYTES);
            start += rows.count as usize;
            chunks.push(rows);
        }
        chunks
    }

    fn time_for(&self, questions: usize) -> Duration {
        TIME_PER_FIT + TIME_PER_ROW.mul_f64((self.examples + questions) as f64)
    }

    fn faulty(&self, problem: impl ToString) -> SourceError {
        SourceError::BadReply {
            address: self.peer.target().to_string(),
            problem: problem.to_string(),
        }
    }
}

struct Stream {
    /// Unbounded, so that sending never waits on answers that are not being read.
    requests: mpsc::UnboundedSender<TeachRequest>,
    answers: Streaming<TeachResponse>,
    unanswered: usize,
}

impl Stream {
    async fn open(attempt: Attempt, transcript: &[Asked]) -> Result<Self, Status> {
        let (requests, outgoing) = mpsc::unbounded_channel();
        // Some servers send no headers until their first answer, so the first message goes ahead.
        transcript.iter().for_each(|step| enqueue(&requests, step));
        let mut request = Request::new(UnboundedReceiverStream::new(outgoing));
        request.set_timeout(LONGEST_LESSON);
        let response = TraineeClient::new(attempt.channel).teach(request).await?;
        Ok(Self {
            requests,
            answers: response.into_inner(),
            unanswered: transcript.len(),
        })
    }

    fn send(&mut self, step: &Asked) {
        enqueue(&self.requests, step);
        self.unanswered += 1;
    }

    async fn exchange(&mut self, steps: &[Asked]) -> Result<Vec<Answer>, Status> {
        let earlier = self.unanswered;
        steps.iter().for_each(|step| self.send(step));
        let mut answers = Vec::new();
        for _ in 0..std::mem::take(&mut self.unanswered) {
            let answer = self.answers.message().await?.and_then(|answer| answer.step);
            let missing = || Status::internal("the trainee left a message without an answer");
            answers.push(answer.ok_or_else(missing)?);
        }
        Ok(answers.split_off(earlier))
    }
}

fn enqueue(requests: &mpsc::UnboundedSender<TeachRequest>, step: &Asked) {
    let step = Some(step.clone());
    // If the stream has ended, reading its answers will say why.
    let _ = requests.send(TeachRequest { step });
}
