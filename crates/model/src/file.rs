//! Saving and loading. `stored` has the layout.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use digest_io::IoWrapper;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::Model;
use super::stored::{Damage, FORMAT, Header, StoredModel, VERSION, Version1};
use crate::WriteError;
use crate::atomic::write_with;

/// Why a model file cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The system cannot read the file.
    #[error("cannot read the model {}: {problem}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        problem: io::Error,
    },
    /// The file is of some other kind.
    #[error("{} is not a Tutelage model file; `tutelage fit` makes one from a table", path.display())]
    NotAModel {
        /// The file.
        path: PathBuf,
    },
    /// A later release wrote the file.
    #[error(
        "{} is a model file of version {version}, newer than the version {VERSION} that this program reads; upgrade Tutelage",
        path.display()
    )]
    Newer {
        /// The file.
        path: PathBuf,
        /// Its version.
        version: u64,
    },
    /// The file is cut short, or its parts do not fit together.
    #[error("the model file {} is damaged: {problem}; restore it from a copy or make it again", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong in it.
        problem: String,
    },
}

impl Model {
    /// Replaces the file only once the new one is whole and on disk.
    pub fn save(&self, path: &Path) -> Result<(), WriteError> {
        write_with(path, |file| write(&StoredModel::of(self), file))
    }

    /// Opens a file of this version or an earlier one.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let bytes = std::fs::read(path).map_err(|problem| LoadError::Unreadable {
            path: path.to_owned(),
            problem,
        })?;
        Self::from_bytes(path, &bytes)
    }

    /// The contents of the model's file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        // Neither memory nor the stored types can refuse to be written.
        let _ = write(&StoredModel::of(self), &mut bytes);
        bytes
    }

    /// `path` is what errors call the file.
    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self, LoadError> {
        let path = path.to_owned();
        let damage = match serde_json::from_slice::<StoredModel>(bytes) {
            Ok(stored) if stored.format == FORMAT && stored.version == VERSION => {
                return stored.into_model().map_err(|damage| damaged(path, damage));
            }
            Ok(stored) => Damage::Version(stored.version),
            Err(problem) => problem.into(),
        };
        // Another version need not parse as this one, so the header is read by itself.
        match serde_json::from_slice::<Header>(bytes) {
            Ok(Header { format, version }) if format == FORMAT => match version {
                1 => migrate(bytes).map_err(|damage| damaged(path, damage)),
                _ if version > VERSION => Err(LoadError::Newer { path, version }),
                _ => Err(damaged(path, damage)),
            },
            Err(problem) if claims_format(bytes) => Err(damaged(path, problem.into())),
            _ => Err(LoadError::NotAModel { path }),
        }
    }

    /// The SHA-256 of the model's file, in hexadecimal.
    pub fn fingerprint(&self) -> String {
        // The summary may use the thread pool, which must not be entered while others wait here.
        self.summary();
        let hash = || fingerprint_of(&StoredModel::of(self));
        self.fingerprint.get_or_init(hash).clone()
    }
}

fn migrate(bytes: &[u8]) -> Result<Model, Damage> {
    serde_json::from_slice::<Version1>(bytes)?.into_model()
}

fn damaged(path: PathBuf, damage: Damage) -> LoadError {
    let problem = damage.to_string();
    LoadError::Damaged { path, problem }
}

pub(crate) fn fingerprint_of(stored: &impl Serialize) -> String {
    let mut hasher = IoWrapper(Sha256::new());
    let _ = write(stored, &mut BufWriter::new(&mut hasher));
    hex::encode(hasher.0.finalize())
}

fn write(stored: &impl Serialize, writer: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut *writer, stored)?;
    writer.write_all(b"\n")
}

fn claims_format(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(&bytes[..bytes.len().min(100)]).contains(FORMAT)
}
