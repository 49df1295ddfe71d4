//! The committee file: TOML with one `[[member]]` for each member.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use table::Names;
use transport::tls::TlsFiles;

use super::{Entry, Mapping, MappingError, Unit};
use crate::served::{Credentials, Secret};
use crate::{Address, AddressError};

/// A committee file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    problem: Box<Problem>,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("{}", .0.to_string().trim_end())]
    Toml(#[from] toml::de::Error),
    #[error("it lists no member; give each a [[member]] with a name and an address")]
    Empty,
    #[error("two members are named {0:?}")]
    SameName(String),
    #[error("the address of {0}: {1}")]
    Address(String, AddressError),
    #[error("{0}: {1}")]
    Mapping(String, MappingError),
    #[error(
        "{0}: tokens and headers are for served models; a Tutelage member knows its callers by their certificates"
    )]
    NeedlessCredentials(String),
    #[error("{0}: TLS files need an address that starts with https:// or oips://")]
    NeedlessTls(String),
    #[error("{0}: give token-env or token-file, not both")]
    TwoTokens(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    member: Vec<Member>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Member {
    name: Option<String>,
    address: String,
    tls: Option<PathBuf>,
    tls_ca: Option<PathBuf>,
    tls_cert: Option<PathBuf>,
    tls_key: Option<PathBuf>,
    token_env: Option<String>,
    token_file: Option<PathBuf>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    #[serde(default)]
    headers_env: BTreeMap<String, String>,
    #[serde(default)]
    columns: BTreeMap<String, String>,
    #[serde(default)]
    values: BTreeMap<String, BTreeMap<String, Word>>,
    #[serde(default)]
    units: BTreeMap<String, Conversion>,
    #[serde(default)]
    classes: BTreeMap<String, Words>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text, a number, true or false")]
enum Word {
    Text(String),
    Whole(i64),
    Number(f64),
    Truth(bool),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected one of the member's classes, or a list of them"
)]
enum Words {
    One(Word),
    Several(Vec<Word>),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a factor, such as 12, or a table, such as { times = 1.8, plus = 32 }"
)]
enum Conversion {
    Factor(f64),
    Linear {
        times: Option<f64>,
        plus: Option<f64>,
    },
}

/// Reads a committee file. Paths in it start from its own folder.
pub fn read(path: &Path) -> Result<Vec<Entry>, FileError> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let entries = fs::read_to_string(path)
        .map_err(Problem::from)
        .and_then(|text| parse(&text, folder));
    entries.map_err(|problem| FileError {
        path: path.to_owned(),
        problem: problem.into(),
    })
}

fn parse(text: &str, folder: &Path) -> Result<Vec<Entry>, Problem> {
    let members = toml::from_str::<File>(text)?.member.into_iter();
    let entries: Vec<Entry> = members
        .map(|member| member.entry(folder))
        .collect::<Result<_, _>>()?;
    let names: Names = entries.iter().map(|entry| &entry.name).collect();
    match names.first_duplicate() {
        Some(name) => Err(Problem::SameName(name.to_owned())),
        None if entries.is_empty() => Err(Problem::Empty),
        None => Ok(entries),
    }
}

impl Member {
    fn entry(self, folder: &Path) -> Result<Entry, Problem> {
        let name = self
            .name
            .filter(|name| !name.trim().is_empty())
            .unwrap_or(self.address.clone());
        let address = Address::parse_in(&self.address, folder)
            .map_err(|error| Problem::Address(name.clone(), error))?;
        let place = |path: Option<PathBuf>| path.map(|path| folder.join(path));
        let tls = TlsFiles {
            ca: place(self.tls_ca),
            certificate: place(self.tls_cert),
            key: place(self.tls_key),
        };
        let tls = tls.or_in(place(self.tls).as_deref());
        let plain = self
            .headers
            .into_iter()
            .map(|(name, text)| (name, Secret::Text(text)));
        let secret = self
            .headers_env
            .into_iter()
            .map(|(name, from)| (name, Secret::Variable(from)));
        let credentials = Credentials {
            token: match (self.token_env, place(self.token_file)) {
                (Some(_), Some(_)) => return Err(Problem::TwoTokens(name)),
                (variable, file) => variable.map(Secret::Variable).or(file.map(Secret::File)),
            },
            headers: plain.chain(secret).collect(),
        };
        if !credentials.is_empty() && !matches!(address, Address::Served(_)) {
            return Err(Problem::NeedlessCredentials(name));
        }
        if tls != TlsFiles::default() && !address.uses_tls() {
            return Err(Problem::NeedlessTls(name));
        }
        let mapping = Mapping {
            columns: self.columns,
            values: each(self.values, |spellings| each(spellings, Word::text)),
            units: each(self.units, Conversion::unit),
            classes: each(self.classes, Words::texts),
        };
        mapping
            .check()
            .map_err(|error| Problem::Mapping(name.clone(), error))?;
        Ok(Entry {
            name,
            address,
            tls,
            mapping,
            credentials,
        })
    }
}

fn each<T, U>(map: BTreeMap<String, T>, convert: impl Fn(T) -> U) -> BTreeMap<String, U> {
    map.into_iter()
        .map(|(key, value)| (key, convert(value)))
        .collect()
}

impl Word {
    fn text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Whole(number) => number.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Truth(truth) => truth.to_string(),
        }
    }
}

impl Words {
    fn texts(self) -> Vec<String> {
        match self {
            Self::One(word) => vec![word.text()],
            Self::Several(words) => words.into_iter().map(Word::text).collect(),
        }
    }
}

impl Conversion {
    fn unit(self) -> Unit {
        let (times, plus) = match self {
            Self::Factor(times) => (Some(times), None),
            Self::Linear { times, plus } => (times, plus),
        };
        Unit {
            times: times.unwrap_or(1.0),
            plus: plus.unwrap_or(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_start_from_the_file_and_values_may_be_numbers() {
        let text = "\u{feff}[[member]]\r\nname = 'North'\naddress = 'https://north:1'\ntls = 'tls'\n\
                    classes = { yes = [1, 2], no = false }\nunits = { age = 12, heat = { plus = 273 } }\n\
                    [[member]]\naddress = 'south.json'";
        let [north, south] = &parse(text, Path::new("partners")).unwrap()[..] else {
            unreachable!()
        };
        assert_eq!(north.tls.key, Some("partners/tls/tls.key".into()));
        assert_eq!(north.mapping.classes["yes"], ["1", "2"]);
        assert_eq!(
            north.mapping.units["age"],
            Unit {
                times: 12.0,
                plus: 0.0
            }
        );
        assert_eq!(
            north.mapping.units["heat"],
            Unit {
                times: 1.0,
                plus: 273.0
            }
        );
        assert_eq!(south.address, Address::File("partners/south.json".into()));
    }

    #[test]
    fn each_slip_is_named() {
        for (lines, complaint) in [
            ("colums = {}", "line 3"),
            ("units = { age = 'months' }", "expected a factor"),
            ("units = { age = { tmes = 12 } }", "expected a factor"),
            ("units = { age = 0 }", "zero"),
            ("classes = { a = 'x', b = 'x' }", "two meanings"),
            ("token-env = 'T'", "served models"),
            ("tls = 'tls'", "https://"),
            ("[[member]]\naddress = 'a:1'", "two members"),
        ] {
            let text = format!("[[member]]\naddress = 'a:1'\n{lines}");
            let problem = parse(&text, Path::new("")).unwrap_err().to_string();
            assert!(problem.contains(complaint), "{problem}");
        }
    }
}
