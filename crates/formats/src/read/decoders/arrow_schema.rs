//! The units of a Parquet file's durations.
//!
//! Parquet has no type for them. pandas, Polars and Arrow store bare ticks, and name the unit only
//! in an Arrow schema among the file's metadata: a FlatBuffer, in Base64, of which this reads the
//! few fields that are needed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// The key of the schema in a Parquet file's metadata.
pub const KEY: &str = "ARROW:schema";

/// The name of each column of durations, and how many of its ticks make a second.
pub fn durations(encoded: &str) -> Option<Vec<(String, i128)>> {
    // Field numbers and tags from Arrow's Message.fbs and Schema.fbs.
    const MESSAGE_HEADER: usize = 2;
    const SCHEMA_FIELDS: usize = 1;
    const FIELD_NAME: usize = 0;
    const FIELD_TYPE_TAG: usize = 2;
    const FIELD_TYPE: usize = 3;
    const DURATION_TAG: u8 = 18;
    const DURATION_UNIT: usize = 0;
    const MILLISECONDS: u8 = 1;

    let framed = STANDARD.decode(encoded).ok()?;
    // A marker, which old writers lack, and a length come first.
    let buffer = Buffer(
        framed
            .strip_prefix(&[0xFF; 4])
            .unwrap_or(&framed)
            .get(4..)?,
    );
    let schema = buffer.child(buffer.follow(0)?, MESSAGE_HEADER)?;
    let list = buffer.child(schema, SCHEMA_FIELDS)?;
    let mut durations = Vec::new();
    for index in 1..=buffer.length(list)? {
        let field = buffer.follow(list + 4 * index)?;
        if buffer.byte(field, FIELD_TYPE_TAG) == Some(DURATION_TAG) {
            let unit = buffer.byte(buffer.child(field, FIELD_TYPE)?, DURATION_UNIT);
            let name = buffer.string(buffer.child(field, FIELD_NAME)?)?;
            let ticks = 1000_i128.pow(unit.unwrap_or(MILLISECONDS).min(3).into());
            durations.push((name.to_owned(), ticks));
        }
    }
    Some(durations)
}

/// A FlatBuffer. Tables, lists and strings are known by their positions in it.
struct Buffer<'a>(&'a [u8]);

impl Buffer<'_> {
    fn bytes<const COUNT: usize>(&self, at: usize) -> Option<[u8; COUNT]> {
        self.0.get(at..)?.first_chunk().copied()
    }

    fn length(&self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(self.bytes(at)?) as usize)
    }

    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(self.length(at)?)
    }

    /// Where a table keeps a field; `None` if it has the default value.
    fn field(&self, table: usize, number: usize) -> Option<usize> {
        let back = i32::from_le_bytes(self.bytes(table)?);
        let offsets = table.checked_add_signed(-(back as isize))?;
        let short = |at| Some(usize::from(u16::from_le_bytes(self.bytes(at)?)));
        let entry = 4 + 2 * number;
        let offset =
            short(offsets + entry).filter(|_| short(offsets).is_some_and(|size| entry < size))?;
        (offset > 0).then_some(table + offset)
    }

    fn child(&self, table: usize, number: usize) -> Option<usize> {
        self.follow(self.field(table, number)?)
    }

    fn byte(&self, table: usize, number: usize) -> Option<u8> {
        self.0.get(self.field(table, number)?).copied()
    }

    fn string(&self, at: usize) -> Option<&str> {
        let length = self.length(at).filter(|&length| length <= 1024)?;
        str::from_utf8(self.0.get(at + 4..)?.get(..length)?).ok()
    }
}
