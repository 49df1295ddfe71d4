//! Who is calling, and whether they may.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use tonic::{Request, Status};

/// The name in a caller's certificate. Without TLS everyone is the one caller `anonymous`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Caller(Arc<str>);

impl Caller {
    pub fn named(name: &str) -> Self {
        Self(name.into())
    }

    pub(super) fn anonymous() -> Self {
        Self::named("anonymous")
    }

    pub fn of<T>(request: &Request<T>) -> Self {
        let known = request.extensions().get().cloned();
        known.unwrap_or_else(Self::anonymous)
    }

    pub fn name(&self) -> &str {
        &self.0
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
