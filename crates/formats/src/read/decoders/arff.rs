//! Weka's attribute-relation format, dense and sparse.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, BufRead};
use std::time::SystemTime;

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime};

use crate::read::assemble::{Pass, Request, assemble};
use crate::read::row::{Declared, Origin, Row, Rows};
use crate::read::{ColumnType, MAX_COLUMNS, Note, Problem};
use table::dates;

struct Attribute {
    name: String,
    kind: Type,
}

enum Type {
    Numeric,
    Text,
    /// With its format in chrono's notation, if it is not ISO 8601.
    Date(Option<String>),
    /// `first` is what a sparse row means by leaving the value out.
    Nominal {
        first: String,
        values: HashSet<String>,
    },
}

/// Whether text that begins with `sample` is ARFF.
pub fn starts(sample: &[u8]) -> bool {
    let mut lines = sample
        .split(|byte| b"\r\n".contains(byte))
        .map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"%"));
    first
        .and_then(|line| line.get(..9))
        .is_some_and(|word| word.eq_ignore_ascii_case(b"@relation"))
}

/// Old Macs end a line with a carriage return alone.
fn split_at_returns(line: io::Result<String>) -> Vec<io::Result<String>> {
    match line {
        Ok(text) if text.contains('\r') => text.split('\r').map(|line| Ok(line.into())).collect(),
        line => vec![line],
    }
}

/// Reads the text from its start.
type Open<'a> = &'a dyn Fn() -> io::Result<Box<dyn BufRead + 'a>>;

pub fn read(open: Open<'_>, notes: Vec<Note>, request: &Request<'_>) -> Result<Pass, Problem> {
    // Sparse rows are short, so a small file can hold far too many cells.
    let (mut count, mut text, mut line) = (0, open()?, Vec::new());
    while text.read_until(b'\n', &mut line)? > 0 {
        count += u64::from(line.trim_ascii_start().starts_with(b"{"));
        line.clear();
    }
    let mut lines = (1..).zip(open()?.lines().flat_map(split_at_returns));
    let mut attributes = Vec::new();
    let mut last_line = 0;
    loop {
        let Some((line, text)) = lines.next() else {
            return Err(Problem::Arff {
                line: last_line,
                what: "the file ends before @data".into(),
            });
        };
        last_line = line;
        let ends = declaration(&mut Tokens(&text?), &mut attributes);
        if ends.map_err(|what| Problem::Arff { line, what })? {
            break;
        }
        if attributes.len() > MAX_COLUMNS {
            return Err(Problem::TooLarge);
        }
    }
    let declared = attributes.iter().map(|attribute| {
        let kind = match attribute.kind {
            Type::Numeric => Declared::As(ColumnType::Number),
            Type::Text => Declared::Text,
            Type::Date(_) => Declared::As(ColumnType::Date),
            Type::Nominal { .. } => Declared::As(ColumnType::Category),
        };
        (attribute.name.clone(), kind)
    });
    let mut next = |row: &mut Row| {
        for (line, text) in lines.by_ref() {
            let text = text?;
            let mut tokens = Tokens(&text);
            if !tokens.at_end() {
                row.start(line);
                instance(&mut tokens, &attributes, row)
                    .map_err(|what| Problem::Arff { line, what })?;
                return Ok(true);
            }
        }
        Ok(false)
    };
    let rows = Rows {
        next: &mut next,
        origin: Origin::Declared(declared.collect()),
        count: Some(count),
        notes,
    };
    assemble(rows, request)
}

/// Reads one line of the header, and says whether it was the last.
fn declaration(tokens: &mut Tokens<'_>, attributes: &mut Vec<Attribute>) -> Result<bool, String> {
    if tokens.at_end() {
        return Ok(false);
    }
    match tokens.word()?.to_lowercase().as_str() {
        "@relation" => Ok(false),
        "@data" => Ok(true),
        "@attribute" => {
            let name = tokens.word()?.into_owned();
            attributes.push(Attribute {
                name,
                kind: kind(tokens)?,
            });
            Ok(false)
        }
        other => Err(format!("expected @attribute or @data, but found {other:?}")),
    }
}

fn kind(tokens: &mut Tokens<'_>) -> Result<Type, String> {
    if tokens.skip('{') {
        let mut values = Vec::new();
        while !tokens.skip('}') {
            values.push(tokens.word()?.into_owned());
            tokens.skip(',');
        }
        let first = values.first().cloned().unwrap_or_default();
        return Ok(Type::Nominal {
            first,
            values: values.into_iter().collect(),
        });
    }
    match tokens.word()?.to_lowercase().as_str() {
        "numeric" | "real" | "integer" => Ok(Type::Numeric),
        "string" => Ok(Type::Text),
        "date" if tokens.at_end() => Ok(Type::Date(None)),
        "date" => Ok(Type::Date(Some(date_format(&tokens.word()?)))),
        other => Err(format!(
            "the type {other:?} cannot be read; use numeric, string, date or a list in braces"
        )),
    }
}

/// Translates the usual letters of a Java date pattern.
fn date_format(pattern: &str) -> String {
    const LETTERS: [(&str, &str); 14] = [
        ("yyyy", "%Y"),
        ("yy", "%y"),
        ("MMMM", "%B"),
        ("MMM", "%b"),
        ("MM", "%m"),
        ("M", "%m"),
        ("dd", "%d"),
        ("d", "%d"),
        ("HH", "%H"),
        ("mm", "%M"),
        ("ss", "%S"),
        ("SSS", "%3f"),
        ("'", ""),
        ("%", "%%"),
    ];
    let (mut format, mut rest) = (String::new(), pattern);
    while let Some(first) = rest.chars().next() {
        let same = &rest[..first.len_utf8()];
        let known = LETTERS.iter().find(|(java, _)| rest.starts_with(java));
        let (java, chrono) = known.copied().unwrap_or((same, same));
        format.push_str(chrono);
        rest = &rest[java.len()..];
    }
    format
}

fn instance(
    tokens: &mut Tokens<'_>,
    attributes: &[Attribute],
    row: &mut Row,
) -> Result<(), String> {
    let count = attributes.len();
    if tokens.skip('{') {
        while !tokens.skip('}') {
            let index = tokens.word()?;
            let column = index
                .parse()
                .ok()
                .filter(|column| (row.len()..count).contains(column));
            let column = column.ok_or_else(|| {
                format!("{index:?} is not a rising attribute index below {count}")
            })?;
            attributes[row.len()..column]
                .iter()
                .for_each(|left_out| left_out.push_zero(row));
            attributes[column].push(tokens.value()?.as_deref(), row)?;
            tokens.skip(',');
        }
        attributes[row.len()..]
            .iter()
            .for_each(|left_out| left_out.push_zero(row));
    } else {
        for attribute in attributes {
            if tokens.at_end() {
                return Err(format!(
                    "there are {} values for {count} attributes",
                    row.len()
                ));
            }
            attribute.push(tokens.value()?.as_deref(), row)?;
            tokens.skip(',');
        }
    }
    tokens.skip(',');
    match (tokens.at_end(), tokens.skip('{')) {
        (true, _) => Ok(()),
        (_, true) => Err("rows cannot have weights; remove the last pair of braces".into()),
        _ => Err(format!(
            "there are more values than the {count} attributes; quote any value with a space"
        )),
    }
}

impl Attribute {
    fn push(&self, value: Option<&str>, row: &mut Row) -> Result<(), String> {
        let Some(value) = value else {
            row.push_text("");
            return Ok(());
        };
        let misfit = |what| format!("{value:?} is not {what} of the attribute {:?}", self.name);
        match &self.kind {
            Type::Nominal { values, .. } if !values.contains(value) => {
                return Err(misfit("among the declared values"));
            }
            Type::Date(Some(format)) => {
                let midnight = |_| {
                    NaiveDate::parse_from_str(value, format).map(|day| day.and_time(NaiveTime::MIN))
                };
                let moment = NaiveDateTime::parse_from_str(value, format).or_else(midnight);
                let mut moment = moment.map_err(|_| misfit("a date in the format"))?;
                if format.contains("%y") {
                    moment = in_javas_century(moment);
                }
                row.push_text(&dates::format(dates::to_days(moment)));
            }
            _ => row.push_text(value),
        }
        Ok(())
    }

    fn push_zero(&self, row: &mut Row) {
        row.push_text(match &self.kind {
            Type::Numeric => "0",
            Type::Text => "",
            Type::Date(_) => "1970-01-01",
            Type::Nominal { first, .. } => first,
        });
    }
}

/// Weka puts a two-digit year between 80 years ago and 20 years ahead, as Java does.
fn in_javas_century(moment: NaiveDateTime) -> NaiveDateTime {
    const CENTURY: Months = Months::new(1200);
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let now = DateTime::from_timestamp(since_1970.as_secs() as i64, 0).unwrap_or_default();
    let moved = match moment.year() - now.year() {
        20.. => moment.checked_sub_months(CENTURY),
        ..-80 => moment.checked_add_months(CENTURY),
        _ => None,
    };
    moved.unwrap_or(moment)
}

/// What is left of a line.
struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    fn at_end(&mut self) -> bool {
        self.0 = self.0.trim_start();
        self.0.is_empty() || self.0.starts_with('%')
    }

    fn skip(&mut self, mark: char) -> bool {
        let rest = self.0.trim_start().strip_prefix(mark);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    /// `None` for a question mark, unless it is quoted.
    fn value(&mut self) -> Result<Option<Cow<'a, str>>, String> {
        let is_bare = self.0.trim_start().starts_with('?');
        Ok(Some(self.word()?).filter(|word| !(is_bare && word == "?")))
    }

    fn word(&mut self) -> Result<Cow<'a, str>, String> {
        if let Some(quote) = ['\'', '"'].into_iter().find(|&quote| self.skip(quote)) {
            return self.quoted(quote).map(Cow::Owned);
        }
        let text = self.0.trim_start();
        let ends = |letter: char| letter.is_whitespace() || matches!(letter, ',' | '{' | '}' | '%');
        let (word, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        self.0 = rest;
        match word {
            "" => Err(
                "a name, a value or a closing brace is missing; write ? for an unknown value"
                    .into(),
            ),
            _ => Ok(Cow::Borrowed(word)),
        }
    }

    fn quoted(&mut self, quote: char) -> Result<String, String> {
        let (mut word, mut letters) = (String::new(), self.0.chars());
        while let Some(letter) = letters.next() {
            match letter {
                _ if letter == quote => {
                    self.0 = letters.as_str();
                    return Ok(word);
                }
                '\\' => word.extend(letters.next().map(|escaped| match escaped {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                })),
                _ => word.push(letter),
            }
        }
        Err("a quote is never closed".into())
    }
}
