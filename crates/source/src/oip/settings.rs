//! What an address says after the host: the model, and whatever the protocol cannot tell us.

use percent_encoding::percent_decode_str;
use table::{Field, Names, Schema};

/// How rows become tensors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    /// One tensor of numbers, in which only the order tells the columns apart.
    Matrix,
    /// A tensor for each column, named after it.
    Columns,
}

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    pub model: String,
    pub version: String,
    pub columns: Option<Schema>,
    pub classes: Names,
    pub layout: Option<Layout>,
    pub output: Option<String>,
    /// The environment variable that holds the token, if it is not the usual one.
    pub token_variable: Option<String>,
}

impl Settings {
    /// Reads `MODEL?key=value&...`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (model, query) = text.split_once('?').unwrap_or((text, ""));
        let mut settings = Self {
            model: decode(model.trim_end_matches('/')),
            ..Self::default()
        };
        let field = |text: &str| match text.strip_suffix(":text") {
            Some(name) => Field::categorical(decode(name), Names::default()),
            None => Field::numeric(decode(text)),
        };
        for setting in query.split('&').filter(|setting| !setting.is_empty()) {
            match setting
                .split_once('=')
                .filter(|(_, value)| !value.is_empty())
            {
                Some(("version", version)) => settings.version = decode(version),
                Some(("output", name)) => settings.output = Some(decode(name)),
                Some(("token-env", name)) => settings.token_variable = Some(decode(name)),
                Some(("layout", "matrix")) => settings.layout = Some(Layout::Matrix),
                Some(("layout", "columns")) => settings.layout = Some(Layout::Columns),
                Some(("classes", list)) => settings.classes = list.split(',').map(decode).collect(),
                Some(("columns", list)) => {
                    let schema = Schema::new(list.split(',').map(field).collect());
                    settings.columns = Some(schema.map_err(|error| error.to_string())?);
                }
                _ => {
                    return Err(format!(
                        "{setting:?} is no setting; there are columns=A,B:text, classes=A,B, \
                         layout=matrix, layout=columns, output=NAME, version=VERSION and token-env=VARIABLE"
                    ));
                }
            }
        }
        match settings.classes.first_duplicate() {
            Some(class) => Err(format!("the class {class:?} is listed twice")),
            None => Ok(settings),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_may_be_escaped() {
        let settings = Settings::parse("m?columns=a%2Cb,job:text&classes=%3C50K,+").unwrap();
        let fields = vec![
            Field::numeric("a,b"),
            Field::categorical("job", Names::default()),
        ];
        assert_eq!(settings.columns, Schema::new(fields).ok());
        assert_eq!(*settings.classes, ["<50K", "+"]);
    }

    #[test]
    fn a_misspelt_setting_is_refused() {
        for text in [
            "m?colums=a",
            "m?layout=rows",
            "m?classes=",
            "m?classes=a,a",
            "m?columns=a,a",
        ] {
            assert!(Settings::parse(text).is_err(), "{text}");
        }
    }
}
