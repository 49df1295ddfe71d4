//! Named members, each with its own way in and its own terms.

mod file;
mod mapping;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use table::Schema;
use transport::DialOptions;
use transport::tls::TlsFiles;

use crate::served::{self, Credentials, TOKEN_VARIABLE};
use crate::{Address, Source, SourceError};
pub use file::{FileError, read};
pub use mapping::{Mapped, Mapping, MappingError, Unit};

/// One member of a committee, not yet opened.
#[derive(Debug, Clone)]
pub struct Entry {
    /// What messages and reports call it.
    pub name: String,
    /// Where it is.
    pub address: Address,
    /// These take the place of the files that serve for all members.
    pub tls: TlsFiles,
    /// How its terms follow from ours.
    pub mapping: Mapping,
    credentials: Credentials,
}

impl From<Address> for Entry {
    fn from(address: Address) -> Self {
        Self {
            name: address.to_string(),
            address,
            tls: TlsFiles::default(),
            mapping: Mapping::default(),
            credentials: Credentials::default(),
        }
    }
}

impl Entry {
    /// How to reach this member, given how to reach all.
    pub fn dial(&self, shared: &DialOptions) -> DialOptions {
        let (own, all) = (self.tls.clone(), shared.tls.clone());
        let identity = if own.certificate.is_some() || own.key.is_some() {
            &own
        } else {
            &all
        };
        let (certificate, key) = (identity.certificate.clone(), identity.key.clone());
        let tls = TlsFiles {
            ca: own.ca.or(all.ca),
            certificate,
            key,
        };
        DialOptions {
            tls,
            ..shared.clone()
        }
    }

    /// The files that opening it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let TlsFiles {
            ca,
            certificate,
            key,
        } = &self.tls;
        let tls = [ca, certificate, key].map(Option::as_deref);
        tls.into_iter().chain([self.address.path()]).flatten()
    }

    /// The member, in our terms. Nothing is dialled until the first call.
    pub async fn open(&self, shared: &DialOptions) -> Result<Arc<dyn Source>, SourceError> {
        let source = crate::open_with(&self.address, &self.credentials, &self.dial(shared)).await?;
        Ok(match self.mapping == Mapping::default() {
            true => source,
            false => Arc::new(Mapped::new(&self.name, source, self.mapping.clone())),
        })
    }

    /// Refuses a mapping of columns that our table lacks.
    pub fn check_against(&self, ours: &Schema) -> Result<(), SourceError> {
        self.mapping
            .check_against(ours)
            .map_err(|error| SourceError::Mapping {
                member: self.name.clone(),
                problem: error.to_string(),
            })
    }
}

/// Refuses to send the token that has no name when it could be meant for any of several servers.
pub fn check_tokens(entries: &[Entry]) -> Result<(), SourceError> {
    let secure = entries.iter().filter(|entry| entry.address.uses_tls());
    let served = secure.filter_map(|entry| match &entry.address {
        Address::Served(address) => Some((entry, address)),
        _ => None,
    });
    let servers: HashSet<_> = served.clone().map(|(_, address)| &address.target).collect();
    let mut sharing = served
        .filter(|(entry, address)| served::uses_the_shared_token(address, &entry.credentials));
    match sharing.next() {
        Some((entry, _)) if servers.len() > 1 => Err(SourceError::Unusable {
            address: entry.name.clone(),
            problem: format!(
                "{TOKEN_VARIABLE} is set, but there are {} servers and it is not clear whose token \
                 it is; give each its own with token-env=VARIABLE, and unset it if one needs none",
                servers.len()
            ),
        }),
        _ => Ok(()),
    }
}
