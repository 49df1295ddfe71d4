//! Writing a file so that a crash or a full disk leaves the earlier one whole.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {problem}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub problem: io::Error,
}

/// Finds out now, without changing anything, whether a file could be written there later.
pub fn check_writable(path: &Path) -> Result<(), WriteError> {
    at(path, open(path).and_then(AtomicWriteFile::discard))
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
    write_with(path, |file| file.write_all(bytes))
}

pub(crate) fn write_with(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<AtomicWriteFile>) -> io::Result<()>,
) -> Result<(), WriteError> {
    let written = open(path).and_then(|file| {
        let mut file = BufWriter::with_capacity(1 << 16, file);
        write(&mut file)?;
        file.into_inner()?.commit()
    });
    at(path, written)
}

fn at(path: &Path, result: io::Result<()>) -> Result<(), WriteError> {
    result.map_err(|problem| WriteError {
        path: path.to_owned(),
        problem,
    })
}

fn open(path: &Path) -> io::Result<AtomicWriteFile> {
    // The new file takes the old one's place, so follow a link, and never replace a device.
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    if names_folder || real.exists() && !real.is_file() {
        return Err(io::Error::other(
            "it is a folder or a device; name an ordinary file",
        ));
    }
    AtomicWriteFile::open(real).map_err(|problem| match problem.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist; create it first"),
        _ => problem,
    })
}
