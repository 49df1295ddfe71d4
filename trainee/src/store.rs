//! The trainee's model file, and the earlier ones beside it.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use model::Model;

#[derive(Clone)]
pub(crate) struct Store {
    path: PathBuf,
}

impl Store {
    /// The store, and the model that it holds.
    pub fn open(path: PathBuf) -> Result<(Self, Option<Model>), String> {
        model::check_writable(&path).map_err(|error| error.to_string())?;
        let earlier = path.exists().then(|| Model::load(&path)).transpose();
        let earlier =
            earlier.map_err(|error| format!("{error}; move it away or choose another --out"))?;
        Ok((Self { path }, earlier))
    }

    /// Copies the present file aside and then replaces it, so that a failure or a kill at any
    /// point leaves it whole. Returns where the copy is.
    pub fn save(&self, model: &Model) -> Result<Option<PathBuf>, String> {
        let copy = self.path.exists().then(|| self.copy_aside()).transpose()?;
        if let Err(error) = model.save(&self.path) {
            // The original is still in place, so a copy that cannot be removed does no harm.
            let _ = copy.map(fs::remove_file);
            return Err(error.to_string());
        }
        Ok(copy)
    }

    fn copy_aside(&self) -> Result<PathBuf, String> {
        let bytes = fs::read(&self.path)
            .map_err(|error| format!("cannot read {}: {error}", self.path.display()))?;
        let mut number = 1;
        while self.numbered(number).exists() {
            number += 1;
        }
        let copy = self.numbered(number);
        model::write_atomically(&copy, &bytes).map_err(|error| error.to_string())?;
        Ok(copy)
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
