//! Reading a column as categories, in order of first appearance.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::store::{Cells, Word, word_in};
use super::text::is_unknown;
use super::{Resolved, letter_case};
use crate::read::ColumnType;
use crate::read::plan::Planned;
use table::{Column, Kind, Names, UNKNOWN};

/// `unknown` lists the user's own markers.
pub fn read(
    column: Cells,
    planned: &Planned,
    unknown: &[String],
    mut remarks: Vec<String>,
) -> Resolved {
    let is_expected = |text: &String| match &planned.expected {
        Some(Kind::Categorical(names)) => names.contains(text),
        _ => false,
    };
    let na_is_a_code = planned.expected.is_none()
        && !planned.lists_values
        && !unknown.iter().any(|marker| marker == "NA")
        && na_is_a_code(&column.words);
    if na_is_a_code {
        let remark = "NA is kept like the other two-letter codes; --unknown NA says otherwise";
        remarks.push(remark.into());
    }
    let mut names: Vec<String> = Vec::new();
    let mut codes_by_key: HashMap<String, u32> = HashMap::default();
    let mut code_of = |text: String| {
        let is_marker = is_unknown(&text)
            && !is_expected(&text)
            && !(na_is_a_code && text == "NA")
            && (text.is_empty() || !planned.lists_values);
        if is_marker || unknown.contains(&text) {
            return UNKNOWN;
        }
        *codes_by_key
            .entry(usual_spelling(&text))
            .or_insert_with_key(|usual| {
                // Predictions are spelled as the file spells its classes.
                names.push(if planned.is_class {
                    text
                } else {
                    usual.clone()
                });
                names.len() as u32 - 1
            })
    };
    let mut word_codes = vec![None; column.words.len()];
    let mut number_codes: HashMap<u64, u32> = HashMap::default();
    let mut words = column.words;
    let code = |&cell: &f64| match word_in(cell) {
        Some(word) => {
            *word_codes[word].get_or_insert_with(|| code_of(std::mem::take(&mut words[word].text)))
        }
        None => *number_codes
            .entry(cell.to_bits())
            .or_insert_with(|| code_of((cell + 0.0).to_string())),
    };
    let mut codes: Vec<u32> = column.cells.iter().map(code).collect();
    let as_spelled = planned.expected.is_some() || planned.stated == Some(ColumnType::Category);
    if !as_spelled && letter_case::unify(&mut names, &mut codes) {
        remarks.push(format!(
            "words that differ only in letter case count as one; --type {}=category keeps them apart",
            planned.name
        ));
    }
    if let Some((earlier, later)) = near_twins(&names).filter(|_| !as_spelled) {
        let row_of = |code| {
            let first = codes.iter().position(|&its| its == code);
            let word = first.and_then(|first| word_in(column.cells[first]));
            word.map_or(column.first_number_line, |word| words[word].first_line)
        };
        remarks.push(format!(
            "the values in rows {} and {} differ only in case, letter width or a full stop, and \
             count as different; correct the file if they are one",
            row_of(earlier),
            row_of(later)
        ));
    }
    Resolved {
        kind: Kind::Categorical(Names::new(names)),
        values: Column::Codes(codes),
        remarks,
    }
}

/// One spelling for what programs write in several ways: `2` and `2.0`, `TRUE` and `True`.
fn usual_spelling(text: &str) -> String {
    if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
        return text.to_ascii_lowercase();
    }
    match text.split_once('.') {
        Some((whole, zeros))
            if whole.parse::<i64>().is_ok()
                && !zeros.is_empty()
                && zeros.bytes().all(|digit| digit == b'0') =>
        {
            whole.to_owned()
        }
        _ => text.to_owned(),
    }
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
fn near_twins(names: &[String]) -> Option<(u32, u32)> {
    const MOST_COMPARED: u32 = 10_000;
    let mut seen = HashMap::default();
    (0..MOST_COMPARED).zip(names).find_map(|(code, name)| {
        let key: String = name.trim_end_matches('.').to_lowercase().nfkc().collect();
        seen.insert(key, code).map(|earlier| (earlier, code))
    })
}
