use std::error::Error;
use std::time::Duration;
use std::{fmt, iter};

pub use table::source::{CallError, Cause, Remedy};
use tonic::{Code, Status, TimeoutExpired};

use super::Target;
use crate::pushback::{self, Pushback};

/// How much of another party's message is repeated.
const QUOTED_BYTES: usize = 1500;

/// One failed attempt.
#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub cause: Cause,
    pub problem: String,
    pub remedy: Option<Remedy>,
    pub ask_again_in: Option<Duration>,
}

impl Fault {
    pub fn new(cause: Cause, problem: impl Into<String>) -> Self {
        Self {
            cause,
            problem: problem.into(),
            remedy: None,
            ask_again_in: None,
        }
    }

    /// A fault in another party's words, kept to one line of bounded length.
    pub fn quoting(cause: Cause, words: &str) -> Self {
        let words = &words[..words.floor_char_boundary(QUOTED_BYTES)];
        Self::new(cause, Vec::from_iter(words.split_whitespace()).join(" "))
    }

    pub fn cured_by(self, remedy: Remedy) -> Self {
        let remedy = Some(remedy);
        Self { remedy, ..self }
    }

    pub fn timeout(deadline: Duration) -> Self {
        let problem = format!("no answer within {:.0} s", deadline.as_secs_f64());
        Self::new(Cause::Timeout, problem).cured_by(Remedy::Timeout)
    }

    pub fn broken(error: &dyn Error) -> Self {
        let problem = format!("the connection broke ({error}); check the kind of server there");
        Self::new(Cause::Connection, problem)
    }

    pub fn from_status(status: &Status, deadline: Duration) -> Self {
        // Only a status made on this side has a source.
        let sources = || iter::successors(status.source(), |&error| error.source());
        if let Some(fault) = sources().find_map(|error| error.downcast_ref::<Self>()) {
            return fault.clone();
        }
        let pushback = pushback::of(status);
        let may_retry = !matches!(pushback, Pushback::Never);
        if status.code() == Code::DeadlineExceeded && may_retry
            || sources().any(|error| error.is::<TimeoutExpired>())
        {
            return Self::timeout(deadline);
        }
        if let Some(root) = sources().last() {
            return Self::broken(root);
        }
        let ask_again_in = match pushback {
            Pushback::After(delay) => Some(delay),
            Pushback::Unstated | Pushback::Never => None,
        };
        let cause = match status.code() {
            _ if ask_again_in.is_some() => Cause::NotReady,
            Code::Unavailable | Code::Cancelled if may_retry => Cause::Connection,
            Code::PermissionDenied | Code::Unauthenticated => Cause::Permission,
            Code::ResourceExhausted => Cause::Budget,
            Code::InvalidArgument | Code::OutOfRange | Code::NotFound => Cause::Request,
            Code::Aborted => Cause::Busy,
            _ => Cause::Server,
        };
        let problem = match status.code() {
            Code::Unimplemented => {
                "the server there does not offer this service; check the port and the kind of \
                 address"
            }
            code if status.message().is_empty() => code.description(),
            _ => status.message(),
        };
        Self {
            ask_again_in,
            ..Self::quoting(cause, problem)
        }
    }

    pub fn at(self, target: &Target) -> CallError {
        CallError {
            address: target.to_string(),
            cause: self.cause,
            problem: self.problem,
            remedy: self.remedy,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

impl Error for Fault {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_or_unreadable_pushback_forbids_a_retry() {
        let is_retried = |code, delay: &str| {
            let mut status = Status::new(code, "no");
            (status.metadata_mut()).insert("grpc-retry-pushback-ms", delay.parse().unwrap());
            let fault = Fault::from_status(&status, Duration::ZERO);
            fault.cause.is_passing()
        };
        for code in [Code::Unavailable, Code::Cancelled, Code::DeadlineExceeded] {
            assert!(is_retried(code, "5"));
            assert!(!is_retried(code, "-1") && !is_retried(code, "soon"));
        }
    }
}
