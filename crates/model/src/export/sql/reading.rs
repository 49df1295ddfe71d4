//! A row's values in the model's terms, whatever types the table's columns have.
//!
//! A value that the model would read but the query cannot leaves the row without an answer.

use std::collections::BTreeMap;

use table::conventions::{Decimal, NO_NUMBER_MARKERS, USUAL_MARKERS};
use table::{Kind, Names};
use unicode_normalization::UnicodeNormalization;

use super::{Dialect, identifier, text, texts};
use crate::Model;
use crate::export::{Exportable, join, lines, widened_thresholds};

/// Keeps a database from copying a subquery's expressions into each place that uses them.
const ONCE: &str = "LIMIT 1 OFFSET 0";
const NUMBER: &str =
    "^[+-]?([0-9]{1,200}([.][0-9]{0,200})?|[.][0-9]{1,200})([eE][+-]?[0-9]{1,3})?$";
const DAY: &str = "(?!0000)[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
const CLOCK: &str = "([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?";
const ZONE: &str = "(Z|UTC|[+-](0[0-9]|1[0-4])(:?[0-5][0-9])?)";

pub struct Reader<'a> {
    model: &'a Model,
    dialect: Dialect,
    widened: Vec<Vec<(f64, f64)>>,
}

/// How one column is read.
struct Reading {
    /// The value, or NULL.
    value: String,
    /// Where the value is NULL, whether the model might not have taken it as unknown.
    doubt: Option<String>,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model, body: Exportable, dialect: Dialect) -> Self {
        let widened = widened_thresholds(model, body);
        Self {
            model,
            dialect,
            widened,
        }
    }

    /// A subquery over the row `given` that gives `answer`, an expression over `known`.
    pub fn around(&self, answer: &str) -> String {
        let (mut cells, mut known, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
        for column in self.model.used_columns() {
            let field = &self.model.schema().fields()[column];
            let name = identifier(&field.name);
            let (given, cell) = (format!("given.{name}"), format!("cell.{name}"));
            let Reading { value, doubt } = match &field.kind {
                Kind::Numeric => self.numeric(&given, &cell, &self.widened[column]),
                Kind::Date => self.unless_marker(&cell, self.date(&cell)),
                Kind::Time => self.unless_marker(&cell, self.time(&cell)),
                Kind::Categorical(names) => self.category(&cell, names),
            };
            cells.push(format!("{} AS {name}", self.tidy(&given, &field.kind)));
            known.push(format!("{value} AS {name}"));
            doubts
                .extend(doubt.map(|doubt| format!("WHEN known.{name} IS NULL AND {doubt} THEN 0")));
        }
        if cells.is_empty() {
            return answer.to_owned();
        }
        let readable = match doubts[..] {
            [] => String::new(),
            _ => format!(
                "\n  WHERE 1 = CASE\n{}\n    ELSE 1 END",
                lines(doubts, 4, "")
            ),
        };
        format!(
            "(WITH\n{}\n  SELECT (SELECT {answer}\n  FROM (SELECT\n{}\n    {ONCE}) AS known{readable})\n  \
             FROM (SELECT\n{}\n    FROM blank {ONCE}) AS cell)",
            lines(self.constants(), 2, ","),
            lines(known, 4, ","),
            lines(cells, 4, ","),
        )
    }

    /// The letters that are trimmed from a cell, and the words that stand for no number or date.
    fn constants(&self) -> [String; 3] {
        let is_blank =
            |letter: &char| letter.is_whitespace() || matches!(letter, '\u{200B}' | '\u{FEFF}');
        let blanks = self.letters(('\u{1}'..='\u{FEFF}').filter(is_blank));
        let own = self.model.conventions().unknown.iter().map(String::as_str);
        let list = |name: &str, words: Vec<&str>| {
            let rows = words.into_iter().map(|word| format!("({})", text(word)));
            format!("{name}(word) AS (VALUES {})", join(rows, ", "))
        };
        [
            format!("blank(letters) AS (SELECT {blanks})"),
            list("markers", USUAL_MARKERS.into_iter().chain(own).collect()),
            list("lower_case_markers", NO_NUMBER_MARKERS.into()),
        ]
    }

    /// A literal of letters that cannot be seen.
    fn letters(&self, letters: impl IntoIterator<Item = char>) -> String {
        let codes = letters.into_iter().map(u32::from);
        match self.dialect {
            Dialect::Sqlite => format!("CHAR({})", join(codes.map(|code| code.to_string()), ", ")),
            Dialect::Postgres => format!(
                "E'{}'",
                join(codes.map(|code| format!("\\u{code:04X}")), "")
            ),
        }
    }

    /// A value as text, without the differences that nobody can see.
    fn tidy(&self, given: &str, kind: &Kind) -> String {
        let mut cell = match (self.dialect, kind) {
            (Dialect::Sqlite, _) => format!("TRIM(CAST({given} AS TEXT), blank.letters)"),
            // JSON spells a date in ISO 8601, whatever the connection's settings.
            (Dialect::Postgres, Kind::Date) => {
                format!("BTRIM(TO_JSONB({given}) #>> '{{}}', blank.letters)")
            }
            (Dialect::Postgres, _) => format!("BTRIM(CAST({given} AS TEXT), blank.letters)"),
        };
        if let Kind::Categorical(names) = kind {
            for (odd, plain) in [("\u{A0}", " "), ("\u{202F}", " "), ("\r\n", "\n")] {
                if names.iter().any(|name| name.contains(plain)) {
                    let [odd, plain] = [odd, plain].map(|letters| self.letters(letters.chars()));
                    cell = format!("REPLACE({cell}, {odd}, {plain})");
                }
            }
        }
        // Letter case and patterns then work alike in both databases, whatever the column's collation.
        match self.dialect {
            Dialect::Sqlite => cell,
            Dialect::Postgres => format!("{cell} COLLATE \"C\""),
        }
    }

    fn unless_marker(&self, cell: &str, value: String) -> Reading {
        let own = &self.model.conventions().unknown;
        Reading {
            value: match own[..] {
                [] => value,
                _ => format!("CASE WHEN {cell} NOT IN {} THEN {value} END", texts(own)),
            },
            doubt: Some(format!(
                "{cell} NOT IN (SELECT word FROM markers) AND LOWER({cell}) NOT IN (SELECT word FROM lower_case_markers)"
            )),
        }
    }

    /// The number that all of a text spells, or NULL.
    fn number(&self, cell: &str) -> String {
        match self.dialect {
            // The comparison converts the text only if it is a number from end to end.
            Dialect::Sqlite => format!(
                "CASE WHEN CAST({cell} AS NUMERIC) = {cell} AND ABS(CAST({cell} AS REAL)) < 1e308 THEN CAST({cell} AS REAL) END"
            ),
            Dialect::Postgres => format!(
                "CASE WHEN {cell} !~ '{NUMBER}' THEN NULL WHEN ABS(CAST({cell} AS NUMERIC)) < 1e-300 \
                 THEN SIGN(CAST({cell} AS NUMERIC)) * 1e-300 \
                 WHEN ABS(CAST({cell} AS NUMERIC)) < 1e308 THEN CAST({cell} AS DOUBLE PRECISION) END"
            ),
        }
    }

    fn numeric(&self, given: &str, cell: &str, widened: &[(f64, f64)]) -> Reading {
        let conventions = self.model.conventions();
        let (is_text, exact, grouped) = match self.dialect {
            // SQLite spells a number with 15 digits only, and has a word for infinity.
            Dialect::Sqlite => (
                format!("TYPEOF({given}) = 'text'"),
                format!("CASE WHEN ABS(1.0 * {given}) < 1e308 THEN 1.0 * {given} END"),
                format!("{cell} GLOB '*[1-9]*.[0-9][0-9][0-9]'"),
            ),
            Dialect::Postgres => (
                format!("JSONB_TYPEOF(TO_JSONB({given})) = 'string'"),
                self.number(cell),
                format!("{cell} ~ '[1-9].*[.][0-9]{{3}}$'"),
            ),
        };
        let mut cases = Vec::new();
        if conventions.decimal == Some(Decimal::Comma) {
            // The point in 1.200 may then group thousands.
            cases.push(format!("WHEN {is_text} AND {grouped} THEN NULL"));
        }
        if self.dialect == Dialect::Sqlite || !widened.is_empty() {
            cases.push(format!("WHEN {is_text} THEN {}", self.number(cell)));
        }
        let narrowed = join(
            widened
                .iter()
                .map(|(wide, own)| format!("WHEN {wide:?} THEN {own:?}")),
            " ",
        );
        let typed = match widened {
            [] => exact,
            _ => format!("CASE {exact} {narrowed} ELSE {exact} END"),
        };
        let number = match cases[..] {
            [] => typed,
            _ => format!("CASE {} ELSE {typed} END", cases.join(" ")),
        };
        let markers = conventions.unknown_numbers();
        let Reading { value, doubt } = self.unless_marker(cell, number.clone());
        if markers.is_empty() {
            return Reading { value, doubt };
        }
        let markers = join(markers.iter().map(|marker| format!("{marker:?}")), ", ");
        Reading {
            value: format!("CASE WHEN {number} NOT IN ({markers}) THEN {number} END"),
            doubt: doubt.map(|doubt| format!("{doubt} AND {number} IS NULL")),
        }
    }

    /// Days since 1970 in UTC, to the second.
    fn date(&self, cell: &str) -> String {
        match self.dialect {
            Dialect::Sqlite => {
                let (day, zone) = (
                    format!("SUBSTR({cell}, 1, 10)"),
                    format!("LTRIM(SUBSTR({cell}, 17), ':.0123456789 ')"),
                );
                format!(
                    "CASE WHEN DATE({day}, '+0 days') = {day} AND (LENGTH({cell}) = 10 OR {cell} GLOB '??????????[T ]??:??*') \
                     AND SUBSTR({cell}, 12, 2) < '24'\n      \
                     THEN STRFTIME('%s', SUBSTR({cell}, 1, CASE WHEN SUBSTR({cell}, 17, 1) = ':' THEN 19 ELSE 16 END) || \
                     CASE WHEN {zone} = 'UTC' THEN ''\n      WHEN LENGTH({zone}) = 3 THEN {zone} || ':00'\n      \
                     WHEN LENGTH({zone}) = 5 THEN SUBSTR({zone}, 1, 3) || ':' || SUBSTR({zone}, 4)\n      \
                     ELSE {zone} END) / 86400.0 END"
                )
            }
            Dialect::Postgres => format!(
                "CASE WHEN {cell} !~ '^{DAY}([T ]{CLOCK} ?{ZONE}?)?$' THEN NULL\n      \
                 WHEN TO_CHAR(CAST(LEFT({cell}, 8) || '01' AS DATE) + (CAST(SUBSTR({cell}, 9, 2) AS INTEGER) - 1), 'MM') \
                 = SUBSTR({cell}, 6, 2)\n      \
                 THEN CAST(EXTRACT(EPOCH FROM CAST(REGEXP_REPLACE({cell}, '[.][0-9]+', '') || \
                 CASE WHEN {cell} ~ ':.*{ZONE}$' THEN '' ELSE ' UTC' END AS TIMESTAMPTZ)) AS DOUBLE PRECISION) / 86400 END"
            ),
        }
    }

    /// The fraction of the day, to the second.
    fn time(&self, cell: &str) -> String {
        match self.dialect {
            Dialect::Sqlite => {
                let padded = format!("CASE WHEN {cell} GLOB '?:*' THEN '0' ELSE '' END || {cell}");
                format!(
                    "CASE WHEN {cell} NOT GLOB '*[^0-9:.]*' AND {padded} GLOB '??:??*' AND {padded} < '24' \
                     THEN STRFTIME('%s', '1970-01-01 ' || SUBSTR({padded}, 1, 8)) / 86400.0 END"
                )
            }
            Dialect::Postgres => format!(
                "CASE WHEN {cell} ~ '^{CLOCK}$' THEN CAST(EXTRACT(EPOCH FROM CAST(SPLIT_PART({cell}, '.', 1) AS TIME)) \
                 AS DOUBLE PRECISION) / 86400 END"
            ),
        }
    }

    /// A category by its exact name, or else by another spelling that only it has.
    fn category(&self, cell: &str, names: &Names) -> Reading {
        if names.is_empty() {
            let value = "CAST(NULL AS TEXT)".to_owned();
            return Reading { value, doubt: None };
        }
        let mut cases = vec![format!(
            "WHEN {cell} IN {} THEN {cell}",
            texts(names.iter())
        )];
        let own = self.model.conventions().unknown.iter().map(String::as_str);
        let markers = USUAL_MARKERS.into_iter().chain(own);
        let lookalikes: Vec<&str> = markers
            .filter(|marker| names.find(marker).is_some())
            .collect();
        if !lookalikes.is_empty() {
            cases.push(format!("WHEN {cell} IN {} THEN NULL", texts(lookalikes)));
        }
        let (words, numbers) = loose_spellings(names);
        let number = self.number(cell);
        if !numbers.is_empty() {
            let each = numbers
                .iter()
                .map(|(key, name)| format!("WHEN {key} THEN {}", text(name)));
            cases.push(format!(
                "WHEN {number} IS NOT NULL THEN CASE {number} {} END",
                join(each, " ")
            ));
        }
        if !words.is_empty() {
            let each = words
                .iter()
                .map(|(key, name)| format!("WHEN {} THEN {}", text(key), text(name)));
            cases.push(format!("ELSE CASE LOWER({cell}) {} END", join(each, " ")));
        }
        Reading {
            value: format!("CASE {} END", cases.join("\n      ")),
            doubt: self.may_be_accented(cell, names),
        }
    }

    /// Whether a text has letters beyond ASCII, and could be a category in a spelling not listed.
    fn may_be_accented(&self, cell: &str, names: &Names) -> Option<String> {
        let is_literal = |letter: char| letter.is_ascii_alphanumeric();
        let pattern = |name: &String| {
            let mut runs = name.split(|letter| !is_literal(letter)).collect::<Vec<_>>();
            runs.dedup_by(|a, b| a.is_empty() && b.is_empty());
            let pattern = if runs == [""] {
                "%".to_owned()
            } else {
                runs.join("%")
            };
            format!(
                "WHEN LOWER({cell}) LIKE {} THEN 1",
                text(&pattern.to_ascii_lowercase())
            )
        };
        let mut patterns: Vec<String> = names
            .iter()
            .filter(|name| !name.is_ascii())
            .map(pattern)
            .collect();
        patterns.sort_unstable();
        patterns.dedup();
        let bytes = match self.dialect {
            Dialect::Sqlite => format!("LENGTH(CAST({cell} AS BLOB))"),
            Dialect::Postgres => format!("OCTET_LENGTH({cell})"),
        };
        (!patterns.is_empty()).then(|| {
            format!(
                "{bytes} > LENGTH({cell}) AND 1 = CASE {} END",
                patterns.join(" ")
            )
        })
    }
}

/// The category behind each other spelling: words as SQL's `LOWER` leaves them, and numbers.
fn loose_spellings(names: &Names) -> (BTreeMap<String, &str>, BTreeMap<String, &str>) {
    let (mut words, mut numbers) = (BTreeMap::new(), BTreeMap::new());
    // Names that differ only in case are found exactly or not at all.
    for name in names
        .iter()
        .filter(|name| names.find(&format!(" {name}")).is_some())
    {
        let (name, key) = (name.as_str(), Names::loose_key(name));
        if key.parse().is_ok_and(|number: f64| number.abs() < 1e15) {
            let truth = [("1", "true"), ("0", "false")]
                .into_iter()
                .find(|pair| pair.0 == key);
            words.extend(truth.map(|(_, word)| (word.to_owned(), name)));
            numbers.insert(key, name);
            continue;
        }
        // A spreadsheet is kept from running a name by an apostrophe before it.
        let guarded = name
            .starts_with(['=', '+', '-', '@'])
            .then(|| format!("'{name}"));
        let cases = [name.to_owned(), name.to_lowercase(), name.to_uppercase()];
        let cases = cases
            .into_iter()
            .filter(|spelling| Names::loose_key(spelling) == key);
        for spelling in cases.chain(guarded) {
            let decomposed: String = spelling.nfd().collect();
            words.extend([spelling, decomposed].map(|word| (word.to_ascii_lowercase(), name)));
        }
    }
    (words, numbers)
}
