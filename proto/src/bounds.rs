//! Counting what a message holds before it is decoded.
//!
//! Two bytes on the wire can stand for an empty column, which takes a hundred once decoded. So the
//! repeated fields are counted first, in a pass that allocates nothing for them.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use crate::{WireError, limits, v1};

/// A message that we may receive.
pub trait Bounded {
    /// The fields that are repeated, or lead to some that are.
    const FIELDS: &[Field];
}

/// A length-delimited field, by its number in the .proto file.
pub struct Field(u32, Cost, &'static [Field]);

#[derive(Clone, Copy)]
enum Cost {
    Free,
    One(Tally),
    Bytes(Tally),
}

#[derive(Clone, Copy)]
enum Tally {
    Columns,
    Categories,
    DescribedCategories,
    Classes,
    Rows,
    Cells,
    Nested,
}

const TALLIES: [(&str, usize); 7] = [
    ("columns", limits::COLUMNS),
    ("categories in one message", limits::CELLS),
    ("categories", limits::DESCRIBED_CATEGORIES),
    ("classes", limits::CLASSES),
    ("rows in one message", limits::ROWS),
    ("cells in one message", limits::CELLS),
    // No cell may be a list or an object. A few are let through, for an error that names the cell.
    ("bytes of lists and objects", 10_000),
];

const fn each(number: u32, tally: Tally, inner: &'static [Field]) -> Field {
    Field(number, Cost::One(tally), inner)
}

const fn within(number: u32, inner: &'static [Field]) -> Field {
    Field(number, Cost::Free, inner)
}

const ROWS: &[Field] = &[each(2, Tally::Columns, &[each(4, Tally::Categories, &[])])];
const LABELS: &[Field] = &[each(1, Tally::Classes, &[])];
const JSON_VALUE: &[Field] = &[
    Field(5, Cost::Bytes(Tally::Nested), &[]),
    Field(6, Cost::Bytes(Tally::Nested), &[]),
];
const JSON_OBJECT: &[Field] = &[each(1, Tally::Cells, &[within(2, JSON_VALUE)])];
const OPEN: &[Field] = &[
    each(1, Tally::Columns, &[each(3, Tally::Categories, &[])]),
    each(3, Tally::Classes, &[]),
];

impl Bounded for v1::DescribeRequest {
    const FIELDS: &[Field] = &[];
}

impl Bounded for v1::DescribeResponse {
    const FIELDS: &[Field] = &[
        each(
            1,
            Tally::Columns,
            &[each(3, Tally::DescribedCategories, &[])],
        ),
        each(3, Tally::Classes, &[]),
    ];
}

impl Bounded for v1::ClassifyRequest {
    const FIELDS: &[Field] = &[each(1, Tally::Rows, JSON_OBJECT)];
}

impl Bounded for v1::ClassifyResponse {
    const FIELDS: &[Field] = &[each(1, Tally::Rows, &[])];
}

impl Bounded for v1::ClassifyBatchRequest {
    const FIELDS: &[Field] = &[within(1, ROWS)];
}

impl Bounded for v1::ClassifyBatchResponse {
    const FIELDS: &[Field] = &[within(1, LABELS)];
}

impl Bounded for v1::TeachRequest {
    const FIELDS: &[Field] = &[
        within(1, OPEN),
        within(2, &[within(1, ROWS), within(2, LABELS)]),
        within(3, &[within(1, ROWS)]),
    ];
}

impl Bounded for v1::TeachResponse {
    const FIELDS: &[Field] = &[within(3, &[within(1, LABELS)])];
}

/// Refuses an encoded message that is past a limit.
pub(crate) fn check<M: Bounded>(bytes: &[u8]) -> Result<(), WireError> {
    let mut found = [0; TALLIES.len()];
    // The decoder stops at the same malformed byte, and says what is wrong with it.
    let _ = count(bytes, M::FIELDS, &mut found);
    let mut tallies = TALLIES.into_iter().zip(found);
    tallies.try_for_each(|((what, limit), found)| limits::check(what, found, limit))
}

fn count(mut bytes: &[u8], fields: &[Field], found: &mut [usize]) -> Option<()> {
    while !fields.is_empty() && !bytes.is_empty() {
        let (number, wire_type) = decode_key(&mut bytes).ok()?;
        let known = fields.iter().find(|field| field.0 == number);
        let (Some(Field(_, cost, inner)), WireType::LengthDelimited) = (known, wire_type) else {
            skip_field(wire_type, number, &mut bytes, DecodeContext::default()).ok()?;
            continue;
        };
        let length = usize::try_from(decode_varint(&mut bytes).ok()?).ok()?;
        let content;
        (content, bytes) = bytes.split_at_checked(length)?;
        match *cost {
            Cost::Free => {}
            Cost::One(tally) => found[tally as usize] += 1,
            Cost::Bytes(tally) => found[tally as usize] += length,
        }
        count(content, inner, found)?;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use prost_types::{ListValue, Struct, Value, value::Kind};

    use super::*;

    fn refusal<M: Bounded + Message>(message: M) -> String {
        check::<M>(&message.encode_to_vec())
            .unwrap_err()
            .to_string()
    }

    #[test]
    fn every_repeated_field_of_a_request_is_counted() {
        let categories = vec![String::new(); 200_001];
        let column = v1::Values {
            categories,
            ..Default::default()
        };
        let rows = |columns| Some(v1::Rows { count: 1, columns });
        let batch = |columns| v1::ClassifyBatchRequest {
            rows: rows(columns),
            ..Default::default()
        };
        assert!(refusal(batch(vec![Default::default(); 10_001])).contains("10001 columns"));
        assert!(refusal(batch(vec![column.clone(); 2])).contains("400002 categories"));

        let teach = |step| refusal(v1::TeachRequest { step: Some(step) });
        let test = v1::Test {
            rows: rows(vec![column; 2]),
        };
        assert!(teach(v1::teach_request::Step::Test(test)).contains("400002 categories"));
        let labels = Some(v1::Labels {
            classes: vec![String::new(); 10_001],
            codes: vec![],
        });
        let train = v1::Train { rows: None, labels };
        assert!(teach(v1::teach_request::Step::Train(train)).contains("10001 classes"));

        let json = |cases| {
            refusal(v1::ClassifyRequest {
                cases,
                ..Default::default()
            })
        };
        assert!(json(vec![Struct::default(); 10_001]).contains("10001 rows"));
        let values = vec![Value::default(); 6000];
        let kind = Some(Kind::ListValue(ListValue { values }));
        let fields = [("a".to_owned(), Value { kind })].into();
        assert!(json(vec![Struct { fields }]).contains("lists and objects"));
    }
}
