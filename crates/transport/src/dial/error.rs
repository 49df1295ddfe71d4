use std::error::Error;
use std::time::Duration;
use std::{fmt, iter};

pub use table::source::{CallError, Cause};
use tonic::{Code, Status, TimeoutExpired};

use super::Target;
use crate::pushback;

/// One failed attempt.
#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub cause: Cause,
    pub problem: String,
    pub ask_again_in: Option<Duration>,
}

impl Fault {
    pub fn new(cause: Cause, problem: impl Into<String>) -> Self {
        Self {
            cause,
            problem: problem.into(),
            ask_again_in: None,
        }
    }

    pub fn timeout(deadline: Duration) -> Self {
        let problem = format!(
            "no answer within {:.0} s; if the server is only slow, raise --timeout",
            deadline.as_secs_f64()
        );
        Self::new(Cause::Timeout, problem)
    }

    pub fn broken(error: &dyn Error) -> Self {
        let problem = format!("the connection broke ({error}); check that a gRPC server is there");
        Self::new(Cause::Connection, problem)
    }

    pub fn from_status(status: &Status, deadline: Duration) -> Self {
        // Only a status made on this side has a source.
        let sources = || iter::successors(status.source(), |&error| error.source());
        if let Some(fault) = sources().find_map(|error| error.downcast_ref::<Self>()) {
            return fault.clone();
        }
        if status.code() == Code::DeadlineExceeded
            || sources().any(|error| error.is::<TimeoutExpired>())
        {
            return Self::timeout(deadline);
        }
        if let Some(root) = sources().last() {
            return Self::broken(root);
        }
        let ask_again_in = pushback::delay(status);
        let cause = match status.code() {
            _ if ask_again_in.is_some() => Cause::NotReady,
            Code::Unavailable | Code::Cancelled => Cause::Connection,
            Code::PermissionDenied | Code::Unauthenticated => Cause::Permission,
            Code::ResourceExhausted => Cause::Budget,
            Code::InvalidArgument | Code::OutOfRange | Code::NotFound => Cause::Request,
            Code::Aborted => Cause::Busy,
            _ => Cause::Server,
        };
        // Another party wrote the message, and it is bound for a terminal.
        let message = status.message().replace(char::is_control, " ");
        let problem = match status.code() {
            Code::Unimplemented => "the server there does not offer this service; check the port \
                                    and the kind of address"
                .to_owned(),
            code if message.is_empty() => code.description().to_owned(),
            _ => message,
        };
        Self {
            cause,
            problem,
            ask_again_in,
        }
    }

    pub fn at(self, target: &Target) -> CallError {
        CallError {
            address: target.to_string(),
            cause: self.cause,
            problem: self.problem,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

impl Error for Fault {}
