//! What a server's services share: its rules for callers, its records, and its state of health.

use std::num::NonZeroU32;
use std::path::Path;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use time::OffsetDateTime;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::access::AccessList;
use super::audit::AuditLog;
use super::metrics::Metrics;
use super::{Call, Caller, ServeError, ServeOptions};
use crate::pushback;

/// The calls that access rules and records apply to. Health and reflection are not among them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Method {
    Describe,
    Classify,
    ClassifyBatch,
    Teach,
    Unknown,
}

impl Method {
    pub(super) fn at(path: &str) -> Option<Self> {
        Some(match path.strip_prefix("/tutelage.")? {
            "v1.Classify/Describe" => Self::Describe,
            "v1.Classify/Classify" => Self::Classify,
            "v1.Classify/ClassifyBatch" => Self::ClassifyBatch,
            "v1.Trainee/Teach" => Self::Teach,
            _ => Self::Unknown,
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Describe => "Describe",
            Self::Classify => "Classify",
            Self::ClassifyBatch => "ClassifyBatch",
            Self::Teach => "Teach",
            Self::Unknown => "unknown",
        }
    }
}

/// A handler that records a call itself puts this among its response's extensions.
#[derive(Debug, Clone, Copy)]
pub struct Recorded;

/// What a call used.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// Rows answered or learned from.
    pub rows: u64,
    /// Rows taken from the caller's budget.
    pub charged: u64,
}

/// What the services of one server share.
pub struct Context {
    /// When our own certificate expires.
    valid_until: Option<OffsetDateTime>,
    access: Option<AccessList>,
    rate: Option<(NonZeroU32, DefaultKeyedRateLimiter<Caller>)>,
    audit: Option<AuditLog>,
    pub(super) metrics: Metrics,
    pub(super) health: HealthReporter,
    stop: CancellationToken,
}

impl Context {
    pub(super) fn new(options: &ServeOptions) -> Result<Self, ServeError> {
        let valid_until = options.tls.identity().map(|own| own.valid_until);
        let limiter = |rate| (rate, RateLimiter::keyed(Quota::per_second(rate)));
        Ok(Self {
            valid_until,
            access: open("access list", options.allow.as_deref(), AccessList::open)?,
            rate: options.rate_limit.map(limiter),
            audit: open("audit log", options.audit_log.as_deref(), AuditLog::open)?,
            metrics: Metrics::new(valid_until.map(OffsetDateTime::unix_timestamp)),
            health: HealthReporter::new(),
            stop: CancellationToken::new(),
        })
    }

    /// Every call is checked as it starts; a stream should check again at each message.
    pub fn admit(&self, call: &Call) -> Result<(), Status> {
        // A connection can outlive the certificates that opened it.
        for (whose, end) in [("caller", call.valid_until), ("server", self.valid_until)] {
            if end.is_some_and(|end| end < OffsetDateTime::now_utc()) {
                let problem = format!("the {whose}'s certificate has expired, and must be renewed");
                return Err(Status::unauthenticated(problem));
            }
        }
        (self.access.as_ref()).map_or(Ok(()), |list| list.admit(&call.caller))
    }

    /// The most rows that the rate limit lets through in one call: a second's worth.
    pub fn largest_burst(&self) -> Option<usize> {
        self.rate.as_ref().map(|(rate, _)| rate.get() as usize)
    }

    /// Counts `rows` against the caller's rate limit.
    pub fn pace(&self, caller: &Caller, rows: usize) -> Result<(), Status> {
        let (Some((rate, limiter)), Some(rows)) = (&self.rate, NonZeroU32::new(rows as u32)) else {
            return Ok(());
        };
        let rule = || format!("the rate limit is {rate} rows a second");
        match limiter.check_key_n(caller, rows) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(later)) => Err(pushback::ask_again(
                Status::resource_exhausted(format!("{}; try again shortly", rule())),
                later.wait_time_from(limiter.clock().now()),
            )),
            Err(_) => Err(Status::invalid_argument(format!(
                "{}; send no more than that in one call",
                rule()
            ))),
        }
    }

    /// Enters a finished call in the metrics and the logs. An answer that the audit log cannot
    /// record must not be given.
    pub fn record(&self, call: &Call, code: Code, usage: Usage) -> Result<(), Status> {
        let recorded = self.record_with(call, code, usage, || Ok(()));
        recorded.inspect_err(|failure| {
            let (outcome, took) = (outcome_name(failure.code()), call.started.elapsed());
            (self.metrics).count(call.method, outcome, Usage::default(), took);
        })
    }

    /// As [`Context::record`], but the call's line in the audit log and `commit` take effect
    /// together or not at all.
    pub fn record_with(
        &self,
        call: &Call,
        code: Code,
        usage: Usage,
        commit: impl FnOnce() -> Result<(), Status>,
    ) -> Result<(), Status> {
        let outcome = outcome_name(code);
        match &self.audit {
            Some(audit) => audit
                .append(call, outcome, usage, commit)
                .map_err(|error| {
                    tracing::error!(%error, "cannot write the audit log");
                    Status::internal("the server cannot write its audit log; tell its operator")
                })??,
            None => commit()?,
        }
        (self.metrics).count(call.method, outcome, usage, call.started.elapsed());
        tracing::debug!(
            caller = call.caller.name(),
            method = call.method.name(),
            outcome,
            rows = usage.rows,
            "call"
        );
        Ok(())
    }

    /// Sets what health checks say of `service`; "" is the whole server.
    pub async fn set_ready(&self, service: &str, ready: bool) {
        if service.is_empty() {
            self.metrics.ready.set(ready.into());
        }
        let status = match ready {
            true => ServingStatus::Serving,
            false => ServingStatus::NotServing,
        };
        self.health.set_service_status(service, status).await;
    }

    /// Tells the server to stop.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    /// Resolves once the server has been told to stop.
    pub async fn stopping(&self) {
        self.stop.cancelled().await;
    }
}

fn open<T>(
    what: &'static str,
    path: Option<&Path>,
    open: fn(&Path) -> std::io::Result<T>,
) -> Result<Option<T>, ServeError> {
    let opened = |path: &Path| {
        open(path).map_err(|problem| ServeError::File {
            what,
            path: path.to_owned(),
            problem,
        })
    };
    path.map(opened).transpose()
}

fn outcome_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Unauthenticated => "UNAUTHENTICATED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        _ => "UNKNOWN",
    }
}
