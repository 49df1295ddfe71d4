use std::time::Duration;

use proto::v1::classify_server::{Classify, ClassifyServer};
use proto::v1::*;
use tokio::sync::oneshot;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

/// What is wrong with a [`FakeMember`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flaw {
    TooFewLabels,
    UndescribedClass,
    ChangedFingerprint,
    /// It describes itself and answers pings, but never classifies.
    Hangs,
    /// Its errors hold a command for the terminal.
    Escapes,
    /// It takes this long over each row.
    Slow(Duration),
    /// It says that it is still fitting for this long.
    Fitting(Duration),
}

/// A member for Car that calls every row `unacc`, served from the test's own process.
pub struct FakeMember {
    pub address: String,
    _stop: oneshot::Sender<()>,
}

impl FakeMember {
    pub fn start(flaw: Flaw) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let (stop, stopped) = oneshot::channel::<()>();
        let serve = async move {
            let incoming = TcpIncoming::from(tokio::net::TcpListener::from_std(listener).unwrap());
            let service = ClassifyServer::new(Flawed(flaw, std::time::Instant::now()));
            tokio::spawn(
                tonic::transport::Server::builder().serve_with_incoming(service, incoming),
            );
            let _ = stopped.await;
        };
        std::thread::spawn(move || tokio::runtime::Runtime::new().unwrap().block_on(serve));
        Self {
            address,
            _stop: stop,
        }
    }
}

struct Flawed(Flaw, std::time::Instant);

#[tonic::async_trait]
impl Classify for Flawed {
    async fn describe(
        &self,
        _: Request<DescribeRequest>,
    ) -> Result<Response<DescribeResponse>, Status> {
        if matches!(self.0, Flaw::Fitting(time) if self.1.elapsed() < time) {
            let fitting = Status::unavailable("still fitting");
            return Err(transport::pushback::ask_again(
                fitting,
                Duration::from_millis(50),
            ));
        }
        let car = formats::read::from_path(super::data("car.csv").as_ref(), &Default::default());
        let car = car.unwrap().dataset().unwrap();
        Ok(Response::new(DescribeResponse {
            columns: proto::encode_schema(car.table().schema()),
            target: car.target().to_owned(),
            classes: car.classes().to_vec(),
            fingerprint: "first".to_owned(),
            ..Default::default()
        }))
    }

    async fn classify(
        &self,
        _: Request<ClassifyRequest>,
    ) -> Result<Response<ClassifyResponse>, Status> {
        Err(Status::unimplemented(""))
    }

    async fn classify_batch(
        &self,
        request: Request<ClassifyBatchRequest>,
    ) -> Result<Response<ClassifyBatchResponse>, Status> {
        let mut count = request.into_inner().rows.unwrap().count;
        let (mut class, mut fingerprint) = ("unacc", "first");
        match self.0 {
            Flaw::TooFewLabels => count -= 1,
            Flaw::UndescribedClass => class = "splendid",
            Flaw::ChangedFingerprint => fingerprint = "second",
            Flaw::Hangs => std::future::pending().await,
            Flaw::Escapes => return Err(Status::internal("\u{1b}[2J\u{9b}2J")),
            Flaw::Slow(per_row) => tokio::time::sleep(per_row * count).await,
            Flaw::Fitting(_) => {}
        }
        Ok(Response::new(ClassifyBatchResponse {
            labels: Some(Labels {
                classes: vec![class.to_owned()],
                codes: vec![1; count as usize],
            }),
            fingerprint: fingerprint.to_owned(),
        }))
    }
}
