//! The trainee's model file, and the earlier ones beside it.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use model::{Model, WriteError};

use crate::TraineeError;

#[derive(Clone)]
pub(crate) struct Store {
    path: PathBuf,
}

impl Store {
    /// The store, and the model that it holds.
    pub fn open(path: PathBuf) -> Result<(Self, Option<Model>), TraineeError> {
        model::check_writable(&path)?;
        let earlier = path.exists().then(|| Model::load(&path)).transpose()?;
        Ok((Self { path }, earlier))
    }

    /// Copies the present file aside and then replaces it, so that a failure or a kill at any
    /// point leaves it whole. Returns where the copy is.
    pub fn save(&self, model: &Model) -> Result<Option<PathBuf>, WriteError> {
        let copy = self.path.exists().then(|| self.copy_aside()).transpose()?;
        if let Err(error) = model.save(&self.path) {
            // The original is still in place, so a copy that cannot be removed does no harm.
            let _ = copy.map(fs::remove_file);
            return Err(error);
        }
        Ok(copy)
    }

    fn copy_aside(&self) -> Result<PathBuf, WriteError> {
        let mut number = 1;
        while self.numbered(number).exists() {
            number += 1;
        }
        let path = self.numbered(number);
        match fs::read(&self.path) {
            Ok(bytes) => model::write_atomically(&path, &bytes).map(|()| path),
            Err(problem) => Err(WriteError { path, problem }),
        }
    }

    /// `model.json` gives `model.1.json`, `model.2.json` and so on.
    fn numbered(&self, number: u32) -> PathBuf {
        let mut ending = OsString::from(number.to_string());
        if let Some(extension) = self.path.extension() {
            ending.push(".");
            ending.push(extension);
        }
        self.path.with_extension(ending)
    }
}
