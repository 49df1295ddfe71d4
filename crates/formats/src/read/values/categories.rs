//! Reading a column as categories. Each keeps a spelling that the file gave it.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::store::{Cells, Word};
use super::text::{is_spreadsheet_error, is_unknown, is_unknown_to_pandas};
use super::{Context, Resolved};
use crate::read::plan::Planned;
use crate::read::{ColumnNote, ColumnType};
use table::{Column, Kind, Names, UNKNOWN, recode};

pub fn read(
    column: Cells,
    planned: &Planned,
    context: &Context<'_>,
    note: Option<ColumnNote>,
) -> Resolved {
    let mut notes: Vec<ColumnNote> = note.into_iter().collect();
    let (words, cells) = column.into_words();
    let verbatim = context.options.verbatim && !planned.is_class;
    let infers = !verbatim && planned.expected.is_none() && !planned.takes_markers_as_values();
    let na_is_a_code = infers && !context.is_own_marker("NA") && na_is_a_code(&words);
    notes.extend(na_is_a_code.then_some(ColumnNote::NaIsACode));
    let is_marker = |text: &str| match &planned.expected {
        _ if text.is_empty() || context.is_own_marker(text) => true,
        Some(Kind::Categorical(listed)) if is_unknown(text) && listed.iter().any(|n| n == text) => {
            false
        }
        _ if planned.takes_markers_as_values() => is_spreadsheet_error(text),
        _ if verbatim => is_unknown_to_pandas(text),
        _ => is_unknown(text) && !(na_is_a_code && text == "NA"),
    };
    // A model's columns are joined by matching its own names, which may tell more apart.
    let joins = !verbatim && (planned.is_class || planned.expected.is_none());
    let joining = Joining {
        whole_numbers: joins && !planned.is_declared_text,
        letter_cases: joins && planned.stated != Some(ColumnType::Category),
        case_matters: mixed_case_words(&words),
    };
    let spelling = |word: usize| match verbatim {
        true => &*words[word].raw,
        false => words[word].text.as_str(),
    };

    let (mut groups, mut markers) = (Groups::default(), Vec::new());
    let mut code_of = |word: usize| {
        let text = spelling(word);
        if is_marker(text) || words[word].text.is_empty() {
            markers.push((words[word].text.clone(), words[word].count));
            return UNKNOWN;
        }
        groups.add(joining.key(text), word)
    };
    let codes: Vec<u32> = (0..words.len()).map(&mut code_of).collect();

    let mut names: Vec<&str> = groups.firsts.iter().map(|&word| spelling(word)).collect();
    let mut cases_joined = false;
    for (&code, members) in &groups.shared {
        let counted = members
            .iter()
            .map(|&word| (spelling(word), words[word].count));
        let name = commonest(counted);
        let differs =
            |&word: &usize| without_point_zero(spelling(word)) != without_point_zero(name);
        cases_joined |= members.iter().any(differs);
        names[code as usize] = name;
    }
    notes.extend(cases_joined.then_some(ColumnNote::CasesJoined));
    if let Some((earlier, later)) = near_twins(&names).filter(|_| joining.letter_cases) {
        let line = |code: usize| words[groups.firsts[code]].first_line;
        notes.push(ColumnNote::NearTwins(line(earlier), line(later)));
    }
    Resolved {
        kind: Kind::Categorical(Names::from_iter(names)),
        values: Column::Codes(recode(&cells, &codes, UNKNOWN)),
        notes,
        markers,
        passes_screen: false,
    }
}

/// Which different spellings count as one category.
struct Joining {
    /// `2` and `2.0`.
    whole_numbers: bool,
    /// `high`, `High` and `HIGH`.
    letter_cases: bool,
    /// In small letters, the words that the column also has in a form such as `AaBb`.
    case_matters: HashSet<String>,
}

impl Joining {
    /// What the spellings of one category have in common.
    fn key<'a>(&self, text: &'a str) -> Cow<'a, str> {
        // Shorter words are codes, such as the genotypes `Aa` and `aa`.
        let is_word = || {
            text.chars().filter(|letter| letter.is_alphabetic()).count() >= 3
                || ["no", "y", "n"]
                    .iter()
                    .any(|word| word.eq_ignore_ascii_case(text))
        };
        if self.letter_cases && text.chars().any(char::is_uppercase) && is_word() {
            let small = text.to_lowercase();
            if !self.case_matters.contains(&small) {
                return small.into();
            }
        }
        match self.whole_numbers {
            true => without_point_zero(text).into(),
            false => text.into(),
        }
    }
}

/// Words, grouped into categories.
#[derive(Default)]
struct Groups<'a> {
    codes: HashMap<Cow<'a, str>, u32>,
    /// The first word of each category.
    firsts: Vec<usize>,
    /// All the words of each category that has several.
    shared: HashMap<u32, Vec<usize>>,
}

impl<'a> Groups<'a> {
    fn add(&mut self, key: Cow<'a, str>, word: usize) -> u32 {
        let next = self.firsts.len() as u32;
        let code = *self.codes.entry(key).or_insert(next);
        match self.firsts.get(code as usize) {
            Some(&first) => self.shared.entry(code).or_insert(vec![first]).push(word),
            None => self.firsts.push(word),
        }
        code
    }
}

/// Among equals the shortest wins, and then the one in small letters: never the earliest.
fn commonest<'a>(spellings: impl Iterator<Item = (&'a str, usize)>) -> &'a str {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for (spelling, count) in spellings {
        *counts.entry(spelling).or_default() += count;
    }
    let rank = |&(spelling, count): &(&'a str, usize)| (count, Reverse(spelling.len()), spelling);
    counts
        .into_iter()
        .max_by_key(rank)
        .map_or("", |best| best.0)
}

/// `2` for `2.0`, which is how pandas writes a whole number beside an unknown one.
pub fn without_point_zero(text: &str) -> &str {
    let whole = text.strip_suffix(".0");
    whole
        .filter(|whole| whole.parse::<i64>().is_ok())
        .unwrap_or(text)
}

fn mixed_case_words(words: &[Word]) -> HashSet<String> {
    let is_mixed = |part: &str| {
        part.chars().skip(1).any(char::is_uppercase) && part.chars().any(char::is_lowercase)
    };
    let has_mixed = |word: &&Word| word.text.split(|c: char| !c.is_alphabetic()).any(is_mixed);
    let mixed = words.iter().filter(has_mixed);
    mixed.map(|word| word.text.to_lowercase()).collect()
}

/// Among codes such as EU and AS, NA is North America or Namibia.
fn na_is_a_code(words: &[Word]) -> bool {
    let is_code = |word: &Word| {
        word.text.len() == 2 && word.text.bytes().all(|letter| letter.is_ascii_uppercase())
    };
    let known = || words.iter().filter(|word| !is_unknown(&word.text));
    words.iter().any(|word| word.text == "NA") && known().all(is_code) && known().count() >= 2
}

/// The first two categories that may be one mistyped. They may also be real, as `Aa` and `aa` are.
fn near_twins(names: &[&str]) -> Option<(usize, usize)> {
    const MOST_COMPARED: usize = 10_000;
    let mut seen = HashMap::default();
    (0..MOST_COMPARED).zip(names).find_map(|(code, name)| {
        let key: String = name.trim_end_matches('.').to_lowercase().nfkc().collect();
        seen.insert(key, code).map(|earlier| (earlier, code))
    })
}
