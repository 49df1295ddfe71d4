//! Telling a word typed in several letter cases from codes in which the case matters.

use foldhash::HashMap;

use table::UNKNOWN;
use table::recode;

/// Shorter names are codes, such as the genotypes `Aa` and `aa`.
const LEAST_LETTERS: usize = 3;
const SHORT_WORDS: [&str; 3] = ["no", "y", "n"];

/// Gives each word its commonest spelling, or the earliest of equals. Returns whether any changed.
pub fn unify(names: &mut Vec<String>, codes: &mut Vec<u32>) -> bool {
    let mut spellings: HashMap<String, Vec<usize>> = HashMap::default();
    for (code, name) in names.iter().enumerate() {
        spellings.entry(name.to_lowercase()).or_default().push(code);
    }
    spellings.retain(|word, codes| {
        let letters = word.chars().filter(|letter| letter.is_alphabetic()).count();
        codes.len() > 1
            && (letters >= LEAST_LETTERS || SHORT_WORDS.contains(&word.as_str()))
            && codes.iter().all(|&code| is_usual(&names[code]))
    });
    if spellings.is_empty() {
        return false;
    }
    let mut counts = vec![0_usize; names.len()];
    for &code in codes.iter().filter(|&&code| code != UNKNOWN) {
        counts[code as usize] += 1;
    }
    let (mut unified, mut new_codes) = (Vec::new(), vec![UNKNOWN; names.len()]);
    for (code, name) in names.iter().enumerate() {
        if new_codes[code] == UNKNOWN {
            let alone = [code];
            let twins = spellings
                .get(&name.to_lowercase())
                .map_or(&alone[..], Vec::as_slice);
            twins
                .iter()
                .for_each(|&twin| new_codes[twin] = unified.len() as u32);
            let commonest = twins.iter().rev().max_by_key(|&&twin| counts[twin]);
            unified.push(names[*commonest.unwrap_or(&code)].clone());
        }
    }
    (*names, *codes) = (unified, recode(codes, &new_codes, UNKNOWN));
    true
}

/// Whether each word is in small letters, in capitals, or capitalised, unlike `AaBb`.
fn is_usual(name: &str) -> bool {
    name.split(|letter: char| !letter.is_alphabetic())
        .all(|word| {
            !word.chars().skip(1).any(char::is_uppercase) || !word.chars().any(char::is_lowercase)
        })
}
