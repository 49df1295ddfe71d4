//! Damaged files must give a table or a message. `FUZZ_ROUNDS` makes the run longer.

use rand::RngExt;
use rand::seq::IndexedRandom;
use table::random::{Random, seeded};
use tutelage_formats::read::{self, ReadOptions};

use crate::arff;

const PIECES: [&str; 32] = [
    "{",
    "}",
    "'",
    "\"",
    "\\",
    ",",
    ";",
    "%",
    "?",
    "\n",
    "\r",
    " ",
    "\t",
    "\0",
    "é",
    "５",
    "-",
    "+",
    ":",
    ".",
    "/",
    "T",
    "1e999",
    "99999999999999999999",
    "@data\n",
    "@attribute ",
    " date ",
    ", \"",
    "Total",
    "2024-02-29 23:59:60+23:59",
    "\u{1}end\u{1}",
    "\u{FEFF}",
];

fn damage(text: &str, random: &mut Random) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.random_range(1..6) {
        let start = random.random_range(0..=bytes.len());
        let end = bytes.len().min(start + random.random_range(0..12));
        match random.random_range(0..10) {
            0 => bytes.truncate(start),
            1 => bytes.insert(start, random.random()),
            2 | 3 => drop(bytes.drain(start..end)),
            4 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
            _ => drop(bytes.splice(start..start, PIECES.choose(random).unwrap().bytes())),
        }
    }
    bytes
}

fn survives(text: &str) {
    let rounds: u64 = std::env::var("FUZZ_ROUNDS").map_or(3_000, |rounds| rounds.parse().unwrap());
    let options = ReadOptions {
        echo: true,
        ..ReadOptions::default()
    };
    let mut accepted = 0;
    for round in 0..rounds {
        let bytes = damage(text, &mut seeded(0, round));
        let read = || {
            let loaded =
                read::from_bytes("fuzz", &bytes, &options).map_err(|error| error.to_string())?;
            let data = loaded.dataset().map_err(|error| error.to_string())?;
            assert!(
                !loaded
                    .echo()
                    .unwrap()
                    .line(loaded.table().rows() - 1)
                    .is_empty()
            );
            tutelage_formats::write::csv(&data, std::io::sink()).map_err(|error| error.to_string())
        };
        let outcome = std::panic::catch_unwind(read);
        let outcome =
            outcome.unwrap_or_else(|_| panic!("on {:?}", String::from_utf8_lossy(&bytes)));
        accepted += u64::from(outcome.is_ok());
    }
    // Otherwise the damage never reaches past the first check, or never matters.
    assert!(
        (rounds / 50..rounds).contains(&accepted),
        "{accepted} accepted"
    );
}

#[test]
fn damaged_arff() {
    survives(&format!("{}{}{}", arff::HEADER, arff::DENSE, arff::SPARSE));
}

#[test]
fn damaged_csv() {
    survives(
        "Report\n\nid;when;sum;kind;class\n1;31.01.2024 10:30;1.200,5 €;\"a;b\";yes\n2;1 Feb 2024;(3);NA;no\nTotal;;4;;\n",
    );
}
