//! Who is calling, and whether they may.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;
use std::{fs, io};

use time::OffsetDateTime;
use tonic::{Request, Status};

use super::Method;

/// The name in a caller's certificate. Without TLS everyone is the one caller `anonymous`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Caller(Option<Arc<str>>);

impl Caller {
    pub(super) fn named(name: &str) -> Self {
        Self(Some(name.into()))
    }

    pub(super) fn is_anonymous(&self) -> bool {
        self.0.is_none()
    }

    /// The name that access lists, budgets and audit logs use.
    pub fn name(&self) -> &str {
        self.0.as_deref().unwrap_or("anonymous")
    }
}

/// What a connection's handshake established.
#[derive(Debug, Clone, Default)]
pub(super) struct Session {
    pub caller: Caller,
    /// When the first of the caller's certificates expires.
    pub valid_until: Option<OffsetDateTime>,
}

/// One call: who makes it, to which method, and since when.
#[derive(Debug, Clone)]
pub struct Call {
    /// Who is calling.
    pub caller: Caller,
    pub(super) method: Method,
    pub(super) started: Instant,
    pub(super) valid_until: Option<OffsetDateTime>,
}

impl Call {
    pub(super) fn new(session: Session, method: Method) -> Self {
        Self {
            caller: session.caller,
            method,
            started: Instant::now(),
            valid_until: session.valid_until,
        }
    }

    /// The call that brought a request to a [`Server`](super::Server).
    pub fn of<T>(request: &Request<T>) -> Self {
        let known = request.extensions().get().cloned();
        known.unwrap_or_else(|| Self::new(Session::default(), Method::Unknown))
    }
}

/// A file with one name on each line. It is read for every call, so an edit applies at once.
pub(super) struct AccessList(PathBuf);

impl AccessList {
    pub fn open(path: &Path) -> io::Result<Self> {
        fs::read_to_string(path)?;
        Ok(Self(path.to_owned()))
    }

    pub fn admit(&self, caller: &Caller) -> Result<(), Status> {
        let names = fs::read_to_string(&self.0).unwrap_or_else(|error| {
            let path = self.0.display();
            tracing::error!(%path, %error, "cannot read the access list, so nobody may call");
            String::new()
        });
        let mut names = (names.trim_start_matches('\u{feff}').lines())
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        if names.any(|name| name == caller.name()) {
            return Ok(());
        }
        Err(Status::permission_denied(format!(
            "{:?} has no permission to call this server; ask its operator to add that name to \
             the access list",
            caller.name()
        )))
    }
}
