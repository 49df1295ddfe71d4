//! Writing files so that nothing is lost: not to a crash or a full disk, nor to a slip of the hand.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Why a file could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {problem}", path.display())]
pub struct WriteError {
    /// The file, as it was named.
    pub path: PathBuf,
    /// What stood in the way.
    pub problem: io::Error,
}

/// Why the files of a run cannot be used together.
#[derive(Debug, thiserror::Error)]
pub enum FilesError {
    /// This output is also an input.
    #[error("writing {} would replace one of the inputs; choose another place", .0.display())]
    ReplacesInput(PathBuf),
    /// This output is also another.
    #[error("{} is named for two outputs; give each its own file", .0.display())]
    NamedTwice(PathBuf),
    /// This output is a database, or the place of one.
    #[error("writing {} would replace a database; choose another place", .0.display())]
    ReplacesDatabase(PathBuf),
    /// An output cannot be written at all.
    #[error(transparent)]
    Unwritable(#[from] WriteError),
}

/// Every file that one run touches, so that a wrong path is found before any work is spent.
///
/// Each method takes any number of paths, so an `Option` will do.
#[derive(Debug, Clone, Default)]
pub struct Files {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    logs: Vec<PathBuf>,
    state_folders: Vec<PathBuf>,
}

impl Files {
    /// Adds files that the run reads. `-` is standard input.
    pub fn reads(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let real = |path: PathBuf| match path == Path::new("-") {
            true => PathBuf::from("/dev/stdin"),
            false => path,
        };
        self.inputs.extend(owned(paths).map(real));
        self
    }

    /// Adds files that the run makes or replaces.
    pub fn writes(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.outputs.extend(owned(paths));
        self
    }

    /// Adds logs that the run appends to. These may be devices.
    pub fn appends_to(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.logs.extend(owned(paths));
        self
    }

    /// Adds folders in which the run keeps `.sqlite` databases, even if it has yet to make them.
    pub fn keeps_state_in(mut self, folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.state_folders.extend(owned(folders));
        self
    }

    /// Refuses an output that would harm another file of the run, by whatever link or detour it
    /// is named, or that cannot be written. Changes nothing.
    pub fn check(&self) -> Result<(), FilesError> {
        self.check_apart()?;
        Ok(self
            .outputs
            .iter()
            .try_for_each(|path| check_writable(path))?)
    }

    /// As [`Files::check`], for a run that has yet to make its outputs' folders.
    pub fn check_apart(&self) -> Result<(), FilesError> {
        let inputs: Vec<Place> = self.inputs.iter().map(|path| Place::of(path)).collect();
        let state: Vec<Place> = self
            .state_folders
            .iter()
            .map(|path| Place::of(path))
            .collect();
        let mut taken: Vec<Place> = Vec::new();
        for path in self.outputs.iter().chain(&self.logs) {
            let place = Place::of(path);
            let holds = |folder: &Place| folder.path.starts_with(&place.path);
            if inputs.iter().any(|input| input.is(&place)) {
                return Err(FilesError::ReplacesInput(path.clone()));
            } else if taken.iter().any(|output| output.is(&place)) || state.iter().any(holds) {
                return Err(FilesError::NamedTwice(path.clone()));
            } else if place.is_database(&state) {
                return Err(FilesError::ReplacesDatabase(path.clone()));
            }
            taken.push(place);
        }
        Ok(())
    }
}

fn owned(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> impl Iterator<Item = PathBuf> {
    paths.into_iter().map(|path| path.as_ref().to_owned())
}

/// Where a path leads, whether or not a file is there yet.
struct Place {
    /// Absolute, and without links or `..`.
    path: PathBuf,
    /// The device and inode of an ordinary file, which its hard links share.
    file: Option<(u64, u64)>,
    /// Whether the way led through a stream that is open already, as `/dev/stdout` does.
    is_stream: bool,
}

impl Place {
    fn of(path: &Path) -> Self {
        let mut place = Self {
            path: std::env::current_dir().unwrap_or_default(),
            file: file_number(path),
            is_stream: false,
        };
        // As many links as Linux follows.
        place.walk(path, &mut 40);
        place
    }

    fn walk(&mut self, path: &Path, links_left: &mut u32) {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(self.path.pop()),
                step => self.path.push(step),
            }
            let among_streams = self.path.starts_with("/proc") || self.path.starts_with("/dev");
            self.is_stream |= among_streams && self.path.ends_with("fd");
            if let Some(target) = fs::read_link(&self.path).ok().filter(|_| *links_left > 0) {
                *links_left -= 1;
                self.path.pop();
                self.walk(&target, links_left);
            }
        }
    }

    fn is(&self, other: &Place) -> bool {
        // One terminal or socket may well be both standard input and a log.
        let same_path = self.path == other.path && !self.is_stream;
        same_path || self.file.is_some() && self.file == other.file
    }

    fn is_database(&self, state_folders: &[Place]) -> bool {
        const START: &[u8; 16] = b"SQLite format 3\0";
        let starts_as_one = |path: &Path| {
            let mut start = [0; START.len()];
            let read = |mut file: File| file.read_exact(&mut start).is_ok();
            path.is_file() && File::open(path).is_ok_and(read) && start == *START
        };
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        // SQLite keeps its latest changes in a file beside the database.
        let mut main_names = ["", "-wal", "-shm", "-journal"]
            .into_iter()
            .filter_map(|ending| name.strip_suffix(ending));
        let is_state = |folder: &Place| self.path.parent() == Some(&folder.path);
        main_names.any(|name| {
            name.ends_with(".sqlite") && state_folders.iter().any(is_state)
                || starts_as_one(&self.path.with_file_name(name))
        })
    }
}

#[cfg(unix)]
fn file_number(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn file_number(_: &Path) -> Option<(u64, u64)> {
    None
}

/// Finds out now, without changing anything, whether a file could be written there later.
pub fn check_writable(path: &Path) -> Result<(), WriteError> {
    at(path, open(path).and_then(AtomicWriteFile::discard))
}

/// Makes or replaces a file. A crash or a full disk leaves the earlier one whole.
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

/// The new file takes the old one's place, so a link is followed, and only an ordinary file that
/// nobody is printing to is replaced.
fn open(path: &Path) -> io::Result<AtomicWriteFile> {
    let place = Place::of(path);
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let is_other = fs::symlink_metadata(&place.path).is_ok_and(|found| !found.is_file());
    if names_folder || is_other || place.is_stream {
        return Err(io::Error::other(
            "it is a folder, a device or a stream; name an ordinary file",
        ));
    }
    let is_here = |stream| place.file.is_some() && place.file == file_number(Path::new(stream));
    if ["/dev/stdout", "/dev/stderr"].into_iter().any(is_here) {
        return Err(io::Error::other(
            "what this program prints is going there; name another file",
        ));
    }
    AtomicWriteFile::open(place.path).map_err(|problem| match problem.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist; create it first"),
        _ => problem,
    })
}
