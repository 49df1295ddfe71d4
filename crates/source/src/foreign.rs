//! Model files of other libraries. They are recognised here, and loaded by the Python package.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::{Source, SourceError};

/// How much of a file is enough to recognise it.
const OPENING_BYTES: u64 = 4096;

/// Loads another library's model.
pub type Loader = fn(ForeignFormat, &Path) -> Result<Arc<dyn Source>, SourceError>;

static LOADER: OnceLock<Loader> = OnceLock::new();

/// Lets [`open`](crate::open) take such models from now on. The first loader stays.
pub fn set_loader(loader: Loader) {
    LOADER.get_or_init(|| loader);
}

/// `is_named` says whether the user wrote the format in the address.
pub(crate) fn open(
    format: ForeignFormat,
    path: &Path,
    is_named: bool,
) -> Result<Arc<dyn Source>, SourceError> {
    let (what, extra) = format.description_and_extra();
    let named = format!("{}:{}", format.prefix(), path.display());
    let caution = match format.runs_code() {
        true => " if you trust it, since loading it runs its code",
        false => "",
    };
    let advice = match LOADER.get() {
        Some(load) if is_named || !format.runs_code() => return load(format, path),
        Some(_) => format!("write it as {named}{caution}"),
        None => format!(
            "that needs Python. Install Tutelage's Python package with its [{extra}] extra, and \
             give its `tutelage` command {named}{caution}; or serve the model and give its address"
        ),
    };
    Err(SourceError::File(format!(
        "{} is {what}; {advice}",
        path.display()
    )))
}

/// The library that wrote a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ForeignFormat {
    /// A pickle or joblib file. Loading one runs the code in it.
    Pickle,
    /// XGBoost's JSON or UBJSON.
    XgBoost,
    /// LightGBM's text.
    LightGbm,
    /// An ONNX graph.
    Onnx,
    /// A folder with an `MLmodel` file. Most hold a pickle.
    MlFlow,
}

impl ForeignFormat {
    /// The word before the colon in an address such as `pickle:model.joblib`.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Pickle => "pickle",
            Self::XgBoost => "xgboost",
            Self::LightGbm => "lightgbm",
            Self::Onnx => "onnx",
            Self::MlFlow => "mlflow",
        }
    }

    pub(crate) fn with_prefix(prefix: &str) -> Option<Self> {
        let all = [
            Self::Pickle,
            Self::XgBoost,
            Self::LightGbm,
            Self::Onnx,
            Self::MlFlow,
        ];
        let named = all.into_iter().find(|format| format.prefix() == prefix);
        named.or((prefix == "joblib").then_some(Self::Pickle))
    }

    /// Whether loading it runs code, so that the user must name the format.
    pub fn runs_code(self) -> bool {
        matches!(self, Self::Pickle | Self::MlFlow)
    }

    /// The format at `path`, by its content or else its extension. Nothing in it is run.
    pub fn of(path: &Path) -> Option<Self> {
        if path.join("MLmodel").is_file() {
            return Some(Self::MlFlow);
        }
        // Reading a pipe would use up its opening.
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        let mut opening = Vec::new();
        file.take(OPENING_BYTES).read_to_end(&mut opening).ok()?;
        Self::recognise(&opening, path.extension().and_then(|end| end.to_str()))
    }

    fn recognise(opening: &[u8], extension: Option<&str>) -> Option<Self> {
        let text = String::from_utf8_lossy(opening);
        if let Some(object) = text.trim_start().strip_prefix('{') {
            // The first key, after JSON's quote or UBJSON's length.
            let key = object.trim_start_matches(|c: char| c == 'L' || !c.is_ascii_alphabetic());
            let is_xgboost = key.starts_with("learner") && text.contains("feature_names")
                || key.starts_with("Config");
            return is_xgboost.then_some(Self::XgBoost);
        }
        match (opening, extension) {
            ([0x80, 2..=5, ..], _) => Some(Self::Pickle),
            ([b'b', b'i', b'n', b'f', ..], _) => Some(Self::XgBoost),
            _ if text.starts_with("tree") && text.contains("version=v") => Some(Self::LightGbm),
            // The format's version, and then the name of the program that wrote it or a later field.
            ([0x08, 1..=30, 0x12 | 0x1a | 0x22 | 0x28 | 0x32 | 0x3a, ..], _) => Some(Self::Onnx),
            // joblib can compress with zlib, gzip, bzip2 or xz.
            ([0x78, 0x01 | 0x5e | 0x9c | 0xda, ..], _) => Some(Self::Pickle),
            (_, Some("joblib" | "pkl" | "pickle")) => Some(Self::Pickle),
            (_, Some("onnx")) => Some(Self::Onnx),
            _ => None,
        }
    }

    fn description_and_extra(self) -> (&'static str, &'static str) {
        match self {
            Self::Pickle => ("a pickle or joblib file", "sklearn"),
            Self::XgBoost => ("an XGBoost model", "xgboost"),
            Self::LightGbm => ("a LightGBM model", "lightgbm"),
            Self::Onnx => ("an ONNX model", "onnx"),
            Self::MlFlow => ("an MLflow model", "mlflow"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ForeignFormat::*;

    #[test]
    fn formats_are_told_by_their_opening() {
        let cases: [(&[u8], _); 8] = [
            (b"\x80\x04\x95", Some(Pickle)),
            (b"\x78\x5e\xed", Some(Pickle)),
            (
                br#"{"learner":{"attributes":{},"feature_names":[]"#,
                Some(XgBoost),
            ),
            (
                b"{L\0\0\0\0\0\0\0\x07learner{L\0feature_names",
                Some(XgBoost),
            ),
            (b"tree\nversion=v4\n", Some(LightGbm)),
            (b"\x08\x0a\x12\x08skl2onnx", Some(Onnx)),
            (br#"{"format":"tutelage","learner":"feature_names"}"#, None),
            (b"tree,height\noak,3\n", None),
        ];
        for (opening, format) in cases {
            assert_eq!(ForeignFormat::recognise(opening, Some("bin")), format);
        }
    }
}
