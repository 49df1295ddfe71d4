//! Seeded fuzzing of the wire-table decoders. `FUZZ_ROUNDS` sets a longer run.

#![allow(clippy::unwrap_used)]

use prost::Message;
use prost_types::value::Kind as Json;
use prost_types::{Struct, Value};
use rand::RngExt;
use rand::seq::IndexedRandom;
use table::random::{Random, seeded};
use table::{Cell, Column, Field, Kind, Names, Schema, Table, UNKNOWN};
use tutelage_proto::v1;

const WORDS: [&str; 9] = [
    "a",
    "A",
    " a",
    "2",
    "2.0",
    "1e999",
    "2024-03-01",
    "é\u{0}",
    "NaN",
];
const NUMBERS: [f64; 7] = [
    0.0,
    -0.0,
    2.0,
    19_783.5,
    f64::MAX,
    f64::MIN_POSITIVE,
    f64::NAN,
];

fn rounds() -> impl Iterator<Item = Random> {
    let count = std::env::var("FUZZ_ROUNDS").map_or(3000, |text| text.parse().unwrap());
    (0..count).map(|round| seeded(0, round))
}

fn any_table(random: &mut Random) -> Table {
    let rows = random.random_range(0..6);
    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    for name in &WORDS[..random.random_range(1..5)] {
        let categories: Names = WORDS.sample(random, 3).copied().collect();
        let kinds = [Kind::Numeric, Kind::Date, Kind::Categorical(categories)];
        let kind = kinds.choose(random).unwrap().clone();
        columns.push(match kind {
            Kind::Categorical(_) => Column::Codes(draw(&[0, 1, 2, UNKNOWN], rows, random)),
            _ => Column::Numbers(draw(&NUMBERS, rows, random)),
        });
        let name = (*name).to_owned();
        fields.push(Field { name, kind });
    }
    Table::new(Schema::new(fields).unwrap(), columns, rows).unwrap()
}

fn draw<T: Copy>(values: &[T], count: usize, random: &mut Random) -> Vec<T> {
    (0..count)
        .map(|_| *values.choose(random).unwrap())
        .collect()
}

fn cells(table: &Table) -> Vec<Cell<'_>> {
    let row = |row| (0..table.schema().len()).map(move |column| table.cell(row, column));
    (0..table.rows()).flat_map(row).collect()
}

fn rows_of(table: &Table) -> v1::Rows {
    tutelage_proto::encode_rows(table, 0..table.rows(), usize::MAX)
}

fn cases_of(table: &Table) -> Vec<Struct> {
    let value = |cell: Cell| Value {
        kind: Some(match cell {
            Cell::Unknown => Json::NullValue(0),
            Cell::Number(number) => Json::NumberValue(number),
            Cell::Date(_) | Cell::Time(_) | Cell::Category(_) => {
                Json::StringValue(cell.to_string())
            }
        }),
    };
    let case = |row| {
        let names = table.schema().names().iter().enumerate();
        let fields = names.map(|(column, name)| (name.clone(), value(table.cell(row, column))));
        Struct {
            fields: fields.collect(),
        }
    };
    (0..table.rows()).map(case).collect()
}

/// The message with a few bytes changed, or as it was if they no longer decode.
fn damaged<M: Message + Default>(message: M, random: &mut Random) -> M {
    let mut bytes = message.encode_to_vec();
    for _ in 0..random.random_range(0..4) {
        if !bytes.is_empty() {
            let (at, edge) = (random.random_range(0..bytes.len()), random.random());
            bytes[at] = *[0, 1, 2, 3, 0x7f, 0xf0, 0xff, edge].choose(random).unwrap();
        }
    }
    M::decode(&bytes[..]).unwrap_or(message)
}

#[test]
fn a_table_comes_back_as_it_was_sent_with_or_without_a_schema() {
    for mut random in rounds() {
        let table = any_table(&mut random);
        let schema =
            tutelage_proto::decode_schema(tutelage_proto::encode_schema(table.schema())).unwrap();
        assert_eq!(
            tutelage_proto::decode_rows(Some(rows_of(&table)), &schema).unwrap(),
            table
        );
        let unlisted =
            tutelage_proto::decode_rows(Some(rows_of(&table)), &Schema::new(vec![]).unwrap());
        assert_eq!(cells(&unlisted.unwrap()), cells(&table));
    }
}

#[test]
fn both_calls_read_the_same_table() {
    for mut random in rounds() {
        let table = any_table(&mut random);
        // The largest number is no date that text can spell.
        let table = table.select(|column| table.schema().fields()[column].kind != Kind::Date);
        let from_cases = tutelage_proto::decode_cases(cases_of(&table), table.schema());
        assert_eq!(from_cases.unwrap(), table);
    }
}

#[test]
fn damaged_messages_give_an_error_or_a_table_that_is_safe_to_use() {
    let (mut accepted, mut refused) = (0, 0);
    for mut random in rounds() {
        let (table, other) = (any_table(&mut random), any_table(&mut random));
        let describe = v1::DescribeResponse {
            columns: tutelage_proto::encode_schema(other.schema()),
            ..Default::default()
        };
        let foreign = tutelage_proto::decode_schema(damaged(describe, &mut random).columns);
        let cases = v1::ClassifyRequest {
            cases: cases_of(&table),
            ..Default::default()
        };
        let (rows, cases) = (
            damaged(rows_of(&table), &mut random),
            damaged(cases, &mut random),
        );
        let schemas = [
            Ok(table.schema().clone()),
            Ok(Schema::new(vec![]).unwrap()),
            foreign,
        ];
        for schema in schemas.iter().flatten() {
            let from_rows = tutelage_proto::decode_rows(Some(rows.clone()), schema);
            for decoded in [
                from_rows,
                tutelage_proto::decode_cases(cases.cases.clone(), schema),
            ] {
                let Ok(decoded) = decoded else {
                    refused += 1;
                    continue;
                };
                accepted += 1;
                assert!(cells(&decoded).len() <= tutelage_proto::limits::CELLS);
                assert_eq!(decoded.align(other.schema()).rows(), decoded.rows());
                assert_eq!(rows_of(&decoded).count as usize, decoded.rows());
            }
        }
        let labels = tutelage_proto::encode_labels(&Names::from_iter(WORDS), &[0, 3, UNKNOWN]);
        if let Ok(labels) = tutelage_proto::decode_labels(Some(damaged(labels, &mut random)), 3) {
            let is_sound = |row| labels.codes[row] == UNKNOWN || labels.name(row).is_some();
            assert!((0..3).all(is_sound));
        }
    }
    assert!(
        accepted > 1000 && refused > 1000,
        "{accepted} accepted, {refused} refused"
    );
}
