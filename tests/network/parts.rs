//! What the tests in this folder share.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use proto::v1::classify_client::ClassifyClient;
use proto::v1::{ClassifyBatchRequest, Rows};
use source::{Source, SourceError};
use table::Dataset;
use tonic::transport::{Channel, Endpoint};
use transport::tls::TlsFiles;
use transport::{Cause, DialOptions};

use crate::support::{Scratch, Server, data, run};

pub fn read(path: &str) -> Dataset {
    let loaded = formats::read::from_path(path.as_ref(), &Default::default());
    loaded.unwrap().dataset().unwrap()
}

pub fn car() -> Dataset {
    read(&data("car.csv"))
}

/// A LID member for Car, with further options.
pub fn car_member(options: &[&str]) -> Server {
    car_member_on("127.0.0.1:0", options)
}

pub fn car_member_on(listen: &str, options: &[&str]) -> Server {
    let car = data("car.csv");
    let command = ["agent-server", "--data", &car, "--learner", "lid"];
    let server = Server::start_on(listen, &[&command, options].concat());
    server.wait_for_log("ready");
    server
}

pub fn channel(server: &Server) -> Channel {
    let endpoint = Endpoint::from_shared(format!("http://{}", server.address));
    endpoint.unwrap().connect_lazy()
}

/// A client with no retries, chunks or checks.
pub fn bare_client(server: &Server) -> ClassifyClient<Channel> {
    ClassifyClient::new(channel(server))
}

pub fn rows_of(dataset: &Dataset, rows: std::ops::Range<usize>) -> Rows {
    proto::encode_rows(dataset.table(), rows, usize::MAX)
}

pub fn batch(rows: Rows, request_id: &str) -> ClassifyBatchRequest {
    ClassifyBatchRequest {
        rows: Some(rows),
        request_id: request_id.to_owned(),
        ..Default::default()
    }
}

pub async fn open(address: &str, dial: &DialOptions) -> Arc<dyn Source> {
    source::open(&address.parse().unwrap(), dial).await.unwrap()
}

pub fn waiting(wait: f64, timeout: f64) -> DialOptions {
    DialOptions {
        wait: Duration::from_secs_f64(wait),
        timeout: Duration::from_secs_f64(timeout),
        ..DialOptions::default()
    }
}

#[track_caller]
pub fn cause<T: std::fmt::Debug>(outcome: Result<T, SourceError>) -> Cause {
    match outcome {
        Err(SourceError::Call(error)) => error.cause,
        other => panic!("expected a failed call, not {other:?}"),
    }
}

/// The whole reply to a GET on the server's admin port.
pub fn get(server: &Server, path: &str) -> String {
    let mut stream = TcpStream::connect(server.admin_address.as_ref().unwrap()).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

/// A CA made by `tutelage certs`.
pub struct Ca(pub Scratch);

impl Ca {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        run(&["certs", "ca", "--out", &scratch.path("ca")]).ok();
        Self(scratch)
    }

    /// The folder of a new certificate for this machine.
    pub fn issue(&self, name: &str) -> String {
        self.issue_for(name, "localhost,127.0.0.1,::1")
    }

    pub fn issue_for(&self, name: &str, hosts: &str) -> String {
        let (ca, out) = (self.0.path("ca"), self.0.path(name));
        run(&[
            "certs", "issue", name, "--ca", &ca, "--host", hosts, "--out", &out,
        ])
        .ok();
        out
    }

    pub fn dial_as(&self, name: &str) -> DialOptions {
        let folder = self.issue(name);
        let file = |name| Some(format!("{folder}/{name}").into());
        DialOptions {
            tls: TlsFiles {
                ca: file("ca.crt"),
                certificate: file("tls.crt"),
                key: file("tls.key"),
            },
            ..DialOptions::default()
        }
    }
}
