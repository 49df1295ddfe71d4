//! Saving and loading. `stored` has the layout.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Model;
use super::stored::{FORMAT, Header, StoredModel, VERSION};
use crate::WriteError;
use crate::atomic::write_with;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read the model {}: {problem}", path.display())]
    Unreadable { path: PathBuf, problem: io::Error },
    #[error("{} is not a Tutelage model file; `tutelage fit` makes one from a table", path.display())]
    NotAModel { path: PathBuf },
    #[error(
        "{} is a model file of version {version}, newer than the version {VERSION} that this program reads; upgrade Tutelage",
        path.display()
    )]
    Newer { path: PathBuf, version: u64 },
    #[error("the model file {} is damaged: {problem}; restore it from a copy or make it again", path.display())]
    Damaged { path: PathBuf, problem: String },
}

impl Model {
    /// Replaces the file only once the new one is whole and on disk.
    pub fn save(&self, path: &Path) -> Result<(), WriteError> {
        write_with(path, |file| self.write(file))
    }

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
        let _ = self.write(&mut bytes);
        bytes
    }

    /// `path` is what errors call the file.
    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self, LoadError> {
        let path = path.to_owned();
        let problem = match serde_json::from_slice::<StoredModel>(bytes) {
            Ok(stored) if stored.format == FORMAT && stored.version == VERSION => {
                match stored.into_model() {
                    Ok(model) => return Ok(model),
                    Err(problem) => problem.to_string(),
                }
            }
            Ok(stored) => format!("there is no version {}", stored.version),
            Err(problem) => problem.to_string(),
        };
        // A newer layout need not parse as this one, so the header is read by itself.
        Err(match serde_json::from_slice::<Header>(bytes) {
            Ok(Header { format, version }) if format == FORMAT && version > VERSION => {
                LoadError::Newer { path, version }
            }
            Ok(header) if header.format == FORMAT => LoadError::Damaged { path, problem },
            Err(_) if claims_format(bytes) => LoadError::Damaged { path, problem },
            _ => LoadError::NotAModel { path },
        })
    }

    /// The SHA-256 of the model's file, in hexadecimal.
    pub fn fingerprint(&self) -> String {
        let hash = || {
            let mut hasher = Sha256::new();
            let _ = self.write(&mut BufWriter::new(&mut hasher));
            format!("{:x}", hasher.finalize())
        };
        self.fingerprint.get_or_init(hash).clone()
    }

    fn write(&self, writer: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *writer, &StoredModel::of(self))?;
        writer.write_all(b"\n")
    }
}

fn claims_format(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(&bytes[..bytes.len().min(100)]).contains(FORMAT)
}
