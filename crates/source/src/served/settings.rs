//! What an address says after its question mark: whatever the server cannot tell us.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use table::{Field, Names, Schema};

use super::Problem;
use super::credentials::{Credentials, Secret};
use super::reply::Numbering;

/// How rows become tensors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    /// One tensor of numbers, in which only the order tells the columns apart.
    Matrix,
    /// A tensor for each column, named after it.
    Columns,
}

#[derive(Debug, Default)]
pub struct Settings {
    pub version: String,
    pub columns: Option<Schema>,
    pub classes: Names,
    pub numbering: Numbering,
    pub layout: Option<Layout>,
    pub output: Option<String>,
    /// What stands for unknown text.
    pub unknown: Option<String>,
    pub credentials: Credentials,
}

impl Settings {
    /// Reads `key=value&...`.
    pub fn parse(query: &str) -> Result<Self, Problem> {
        let mut settings = Self::default();
        for setting in query.split('&').filter(|setting| !setting.is_empty()) {
            settings.set(setting)?;
        }
        match settings.classes.first_duplicate() {
            Some(class) => Err(Problem::DuplicateClass(class.to_owned())),
            None => Ok(settings),
        }
    }

    fn set(&mut self, setting: &str) -> Result<(), Problem> {
        let unknown = || Problem::Setting(setting.to_owned());
        let field = |text: &str| match text.strip_suffix(":text") {
            Some(name) => Field::categorical(decode(name), Names::default()),
            None => Field::numeric(decode(text)),
        };
        let header = |text: &str, secret: fn(String) -> Secret| {
            let (name, value) = text.split_once(':').ok_or_else(unknown)?;
            Ok::<_, Problem>((decode(name), secret(decode(value))))
        };
        match setting.split_once('=').ok_or_else(unknown)? {
            ("unknown", text) => self.unknown = Some(decode(text)),
            (_, "") => return Err(unknown()),
            ("version", version) => self.version = decode(version),
            ("output", name) => self.output = Some(decode(name)),
            ("layout", "matrix") => self.layout = Some(Layout::Matrix),
            ("layout", "columns") => self.layout = Some(Layout::Columns),
            ("labels", "index") => self.numbering.may_be_value = false,
            ("labels", "value") => self.numbering.may_be_index = false,
            ("classes", list) => self.classes = list.split(',').map(decode).collect(),
            ("columns", list) => {
                self.columns = Some(Schema::new(list.split(',').map(field).collect())?)
            }
            ("token-env", name) => self.credentials.token = Some(Secret::Variable(decode(name))),
            ("header", text) => self.credentials.headers.push(header(text, Secret::Text)?),
            ("header-env", text) => self
                .credentials
                .headers
                .push(header(text, Secret::Variable)?),
            _ => return Err(unknown()),
        }
        Ok(())
    }
}

pub fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The value of `columns=` that lists `schema`.
pub fn listing(schema: &Schema) -> String {
    const RESERVED: &AsciiSet = &CONTROLS.add(b',').add(b'&').add(b'%').add(b':');
    let entry = |field: &Field| {
        let mark = if field.kind == table::Kind::Numeric {
            ""
        } else {
            ":text"
        };
        format!("{}{mark}", utf8_percent_encode(&field.name, RESERVED))
    };
    Vec::from_iter(schema.fields().iter().map(entry)).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_may_be_escaped() {
        let settings = Settings::parse("columns=a%2Cb,job:text&classes=%3C50K,+").unwrap();
        let columns = settings.columns.unwrap();
        assert_eq!(**columns.names(), ["a,b", "job"]);
        assert_eq!(listing(&columns), "a%2Cb,job:text");
        assert_eq!(*settings.classes, ["<50K", "+"]);
    }

    #[test]
    fn a_misspelt_setting_is_refused() {
        for text in [
            "colums=a",
            "layout=rows",
            "classes=",
            "classes=a,a",
            "columns=a,a",
            "header=a",
        ] {
            assert!(Settings::parse(text).is_err(), "{text}");
        }
    }
}
