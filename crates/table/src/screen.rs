//! The identifier screen: columns that must not be learned from, described or sent.
//!
//! It goes by a column's name and by the looks of its values, however the table arrived.

use std::collections::HashSet;
use std::fmt;

use rayon::prelude::*;
use serde::{Serialize, Serializer};

use crate::{Column, Kind, Names, Table, UNKNOWN};

/// Last words of a name that point at a person or a record.
const PERSONAL: &str = "id identifier uid uuid guid mrn nhs nhi npi nino ssn bsn pesel cpf dni \
    aadhaar iban imei passport tel phone telephone email mail name surname forename firstname \
    lastname username";
/// Last words that do so over text, but over numbers only if those are long or hardly repeat.
const SERIAL: &str = "# no nr num number key rowid account address mobile";
/// Last words that do so over text, and over numbers that hardly repeat.
const PEOPLE: &str = "customer client employee patient person student user contact";
/// Last words that do so only over numbers that hardly repeat.
const RECORDS: &str = "accession barcode case chart code encounter invoice member participant \
    policy record ref reference respondent serial subject ticket";
/// Whole names that do so. As last words they name measurements too: a body mass index.
const POSITIONS: &str = "index idx row";
/// Words that name a quantity or a moment, whose values may well be long and all different.
const QUANTITIES: &str = "amount amt area assets balance budget bytes capital cost count created \
    date debt distance duration earnings epoch fee gdp gross income limit load loan payment \
    population price profit revenue salary sales size sum time timestamp total ts turnover \
    updated value views volume wage worth";
/// Things that are measured, though a table may list each value once and in order.
const STEPS: &str = "year month week day hour time age step";
/// More values than this are no set of levels.
const MANY: usize = 20;
/// Fewer values than this may all differ by chance.
const TELLING: usize = 10;

/// A column that is left out of learning, and never sent or described.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SetAside {
    /// The column's name.
    pub column: String,
    /// What it looks like.
    pub reason: Reason,
}

/// Why a column is set aside.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    /// It tells people or records apart.
    Identifier,
    /// Most of its values are e-mail addresses.
    Email,
    /// Most of its values are sentences.
    FreeText,
    /// It has no name, as when pandas or R save their row names.
    Unnamed,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identifier => "an identifier",
            Self::Email => "e-mail addresses",
            Self::FreeText => "free text",
            Self::Unnamed => "it has no name",
        })
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The table without the columns that fail the screen, and those columns. Any named in `keep`
/// stays, whatever it looks like.
pub fn apply(table: &Table, keep: &[String]) -> (Table, Vec<SetAside>) {
    let names = table.schema().names();
    let kept: HashSet<u32> = keep.iter().filter_map(|name| names.find(name)).collect();
    let judge = |column: usize| match kept.contains(&(column as u32)) {
        true => None,
        false => reason(table, column),
    };
    let reasons: Vec<_> = (0..names.len()).into_par_iter().map(judge).collect();
    let set_aside = names.iter().zip(&reasons).filter_map(|(name, &reason)| {
        let (reason, column) = (reason?, name.clone());
        Some(SetAside { column, reason })
    });
    let passed = table.select(|column| reasons[column].is_none());
    (passed, set_aside.collect())
}

/// What a name alone tells, for a column whose values could not be read.
pub fn reason_by_name(name: &str) -> Option<Reason> {
    match is_unnamed(name) {
        true => Some(Reason::Unnamed),
        false => Name::new(name)
            .ends_in(PERSONAL)
            .then_some(Reason::Identifier),
    }
}

/// Whether over nine in ten of some values are different.
pub fn hardly_repeats(distinct: usize, values: usize) -> bool {
    distinct * 10 > values * 9
}

fn reason(table: &Table, column: usize) -> Option<Reason> {
    let field = &table.schema().fields()[column];
    if is_unnamed(&field.name) {
        return Some(Reason::Unnamed);
    }
    let name = Name::new(&field.name);
    match (&field.kind, table.column(column)) {
        (Kind::Categorical(names), Column::Codes(codes)) => text_reason(&name, names, codes),
        (Kind::Numeric, Column::Numbers(numbers)) => {
            // x and x1 are how people name a coordinate.
            let may_count_rows =
                table.schema().len() > 1 && field.name.len() > 2 && !name.ends_in(STEPS);
            (is_numeric_identifier(&name, numbers) || may_count_rows && counts_rows(numbers))
                .then_some(Reason::Identifier)
        }
        _ => None,
    }
}

fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: ")
}

fn text_reason(name: &Name, categories: &Names, codes: &[u32]) -> Option<Reason> {
    let (mut occurs, mut known) = (vec![false; categories.len()], 0);
    for &code in codes.iter().filter(|&&code| code != UNKNOWN) {
        occurs[code as usize] = true;
        known += 1;
    }
    let values = || categories.iter().zip(&occurs).filter(|(_, used)| **used);
    let distinct = values().count();
    let most = |test: fn(&str) -> bool| values().filter(|(v, _)| test(v)).count() * 2 > distinct;
    let varied = distinct * 2 > known;
    let named_so = name.ends_in(PERSONAL) || name.ends_in(SERIAL) || name.ends_in(PEOPLE);
    if most(is_email) {
        Some(Reason::Email)
    } else if (varied || distinct > 5 * MANY) && most(is_sentence) {
        Some(Reason::FreeText)
    } else if most(is_phone_number)
        || named_so && (distinct > MANY || varied && distinct > 2)
        || known >= TELLING && hardly_repeats(distinct, known)
        || distinct > MANY && distinct * 3 > known * 2
    {
        Some(Reason::Identifier)
    } else {
        None
    }
}

fn is_numeric_identifier(name: &Name, numbers: &[f64]) -> bool {
    /// No count is this long, whatever its column is called.
    const CODE: f64 = 1e15;
    const LONG: f64 = 1e5;
    let known = || numbers.iter().copied().filter(|number| !number.is_nan());
    // Casting is much quicker than `fract`, and every float past the cast's range is whole.
    if !known().all(|number| number >= 0.0 && (number >= CODE || number as u64 as f64 == number)) {
        return false;
    }
    let (count, least) = (known().count(), known().fold(f64::MAX, f64::min));
    let distinct = || known().map(f64::to_bits).collect::<HashSet<_>>().len();
    let personal = name.ends_in(PERSONAL);
    if least >= CODE || (personal || name.ends_in(SERIAL)) && (least >= LONG || !name.is_rate()) {
        let distinct = distinct();
        return distinct > MANY && (personal || least >= LONG)
            || count > 2 && hardly_repeats(distinct, count);
    }
    count >= TELLING
        && !name.is_quantity()
        && (name.ends_in(PEOPLE) || name.ends_in(RECORDS) || look_issued(known()))
        && hardly_repeats(distinct(), count)
}

/// Whether whole numbers look issued rather than measured. Issued numbers have a fixed width of
/// seven digits or more and are not rounded; measurements that large vary in width, or end in 0.
fn look_issued(numbers: impl Iterator<Item = f64> + Clone) -> bool {
    let numbers = numbers.map(|number| number as u64);
    let width = |number: u64| number.checked_ilog10().unwrap_or(0) + 1;
    let widest = numbers.clone().max().map_or(0, width);
    let share = |test: &dyn Fn(u64) -> bool| {
        let passing = numbers.clone().filter(|&number| test(number)).count();
        passing as f64 / numbers.clone().count() as f64
    };
    let is_date = |digits: u64| {
        (1900..2100).contains(&(digits / 10_000))
            && (1..=12).contains(&(digits / 100 % 100))
            && (1..=31).contains(&(digits % 100))
    };
    // In seconds or in milliseconds, from 2004 to 2039.
    let is_unix_time = |ticks: u64| {
        let years = 1_100_000_000..2_200_000_000;
        years.contains(&ticks) || years.contains(&(ticks / 1000))
    };
    widest >= 7
        && share(&|number| width(number) == widest) >= 0.8
        && share(&|number| number % 10 == 0) < 0.5
        && share(&is_date) < 1.0
        && share(&is_unix_time) < 1.0
}

fn counts_rows(numbers: &[f64]) -> bool {
    let steps = |pair: &[f64]| pair[0].fract() == 0.0 && pair[1] == pair[0] + 1.0;
    numbers.len() >= MANY && numbers.windows(2).all(steps)
}

fn is_email(text: &str) -> bool {
    let is_address = |(user, host): (&str, &str)| !user.is_empty() && host.contains('.');
    !text.contains(' ') && text.split_once('@').is_some_and(is_address)
}

fn is_sentence(text: &str) -> bool {
    text.split_whitespace().nth(3).is_some()
}

fn is_phone_number(text: &str) -> bool {
    let fits = |byte: u8| byte.is_ascii_digit() || b"+()- ".contains(&byte);
    text.starts_with(['+', '(', '0'])
        && text.bytes().all(fits)
        && text.bytes().filter(u8::is_ascii_digit).count() >= 9
}

/// A column's name as words in small letters. `customer_id`, `customerId`, `customerid` and
/// `ID customer` all end in `id`.
struct Name(Vec<String>);

impl Name {
    fn new(name: &str) -> Self {
        let (mut spaced, mut before) = (String::new(), ' ');
        for letter in name.chars() {
            if before.is_lowercase() && letter.is_uppercase() {
                spaced.push(' ');
            }
            let is_part = letter.is_alphanumeric() || letter == '#';
            spaced.push(if is_part { letter } else { ' ' });
            before = letter;
        }
        let spaced = spaced.to_lowercase();
        let mut words: Vec<&str> = spaced.split_whitespace().collect();
        let last = words.last().copied().unwrap_or_default();
        let joined = ["id", "no", "nr", "num", "number"].into_iter().find(|end| {
            let is_owner = |stem| [PERSONAL, PEOPLE, RECORDS].iter().any(|l| lists(l, stem));
            last.strip_suffix(end).is_some_and(is_owner)
        });
        match words[..] {
            [only] if lists(POSITIONS, only) => words.push("key"),
            ["id", _] => words.reverse(),
            _ if last.ends_with("nummer") => words.push("number"),
            _ => words.extend(joined),
        }
        Self(words.into_iter().map(str::to_owned).collect())
    }

    fn ends_in(&self, list: &str) -> bool {
        self.0.last().is_some_and(|word| lists(list, word))
    }

    /// Such as "minutes on phone" or "visits per patient".
    fn is_rate(&self) -> bool {
        matches!(&self.0[..], [_, .., before, last] if lists("on per", before) && last != "id")
    }

    fn is_quantity(&self) -> bool {
        self.is_rate() || self.0.iter().any(|word| lists(QUANTITIES, word))
    }
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Field, Schema};

    fn is_set_aside(name: &str, number: impl Fn(u64) -> u64) -> bool {
        let schema = Schema::new(vec![Field::numeric(name)]).unwrap();
        let numbers = (0..40).map(|row| number(row * 7919 % 1009) as f64);
        let table = Table::new(schema, vec![Column::Numbers(numbers.collect())], 40).unwrap();
        assert!(apply(&table, &[name.to_owned()]).1.is_empty());
        let (passed, set_aside) = apply(&table, &[]);
        assert_eq!(passed.schema().len() + set_aside.len(), 1);
        !set_aside.is_empty()
    }

    #[test]
    fn numbers_that_name_a_record_are_set_aside_however_short() {
        for name in [
            "MRN",
            "nhs",
            "Patient",
            "chart",
            "patientid",
            "ID_visit",
            "Kundennummer",
        ] {
            assert!(is_set_aside(name, |draw| 5000 + draw), "{name}");
        }
        for name in ["paid", "visits per patient", "volcano", "weight"] {
            assert!(!is_set_aside(name, |draw| 5000 + draw), "{name}");
        }
        assert!(!is_set_aside("chart", |draw| draw % 7));
    }

    #[test]
    fn long_numbers_of_one_width_are_set_aside_under_any_name() {
        assert!(is_set_aside("hospnum", |draw| 4_000_000_000 + draw * 104_729));
        assert!(is_set_aside("x", |draw| 2_000_003 + draw * 13));
    }

    #[test]
    fn large_measurements_stay() {
        assert!(!is_set_aside("sale price", |draw| 2_000_003 + draw * 13));
        assert!(!is_set_aside("rbc", |draw| 4_000_000 + draw * 1000));
        assert!(!is_set_aside("platelets", |draw| 150_001 + draw * 293));
        assert!(!is_set_aside("inhabitants", |draw| draw.pow(3) + 1));
        assert!(!is_set_aside("signup", |draw| 1_700_000_001 + draw * 7919));
        let birthday = |draw| (1930 + draw % 71) * 10_000 + (1 + draw % 12) * 100 + 1 + draw % 28;
        assert!(!is_set_aside("born", birthday));
    }

    #[test]
    fn only_the_categories_that_occur_count() {
        let listed: Names = (0..50).map(|code| format!("ward {code}")).collect();
        let schema = Schema::new(vec![Field::categorical("ward", listed)]).unwrap();
        let codes = Column::Codes((0..30).map(|row| row % 3).collect());
        assert_eq!(
            apply(&Table::new(schema, vec![codes], 30).unwrap(), &[]).1,
            []
        );
    }
}
