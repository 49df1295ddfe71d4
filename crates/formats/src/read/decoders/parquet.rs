//! Parquet, decoded a batch of rows at a time. Rows are numbered from 1, as there is no header.

use std::panic::{AssertUnwindSafe, catch_unwind};

use foldhash::{HashMap, HashSet};
use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescPtr;

use super::arrow_schema;
use crate::read::assemble::{Pass, Request, assemble};
use crate::read::row::{Declared, Origin, Row, Rows};
use crate::read::values::format_duration;
use crate::read::{ColumnNote, ColumnType, MAX_COLUMNS, Note, Problem};
use table::dates;

/// About how many cells are decoded at a time.
const BATCH_CELLS: usize = 1 << 18;
const FORMAT: &str = "Parquet";
const SECONDS_PER_DAY: f64 = 86_400.0;

enum Decoded {
    Number(f64),
    Duration(f64),
    Truth(bool),
    Text(String),
    /// Shares its page, so that a long string costs its length once however often it stands.
    Bytes(ByteArray),
}

/// A column to read.
struct Leaf {
    /// Its position in the file.
    index: usize,
    column: ColumnDescPtr,
    /// How many ticks make a second, if it holds durations.
    duration_ticks: Option<i128>,
    /// Whether pandas held it as categories without an order.
    is_categorical: bool,
}

pub fn read(bytes: Vec<u8>, request: &Request<'_>) -> Result<Pass, Problem> {
    // The library trusts some of the lengths in a file, and panics when they lie.
    catch_unwind(AssertUnwindSafe(|| read_bytes(bytes.into(), request)))
        .unwrap_or_else(|_| Err(Problem::damaged(FORMAT, "its pages are corrupt")))
}

fn read_bytes(bytes: bytes::Bytes, request: &Request<'_>) -> Result<Pass, Problem> {
    let damaged = |cause| Problem::damaged(FORMAT, cause);
    let file = SerializedFileReader::new(bytes).map_err(damaged)?;
    check_pages(file.metadata(), request)?;
    let metadata = file.metadata().file_metadata();
    let mut notes = Vec::new();
    let leaves = leaves(metadata, &mut notes);
    if leaves.len() > MAX_COLUMNS {
        return Err(Problem::TooLarge);
    }
    let origin = Origin::Declared(leaves.iter().map(Leaf::declaration).collect());
    let mut decoder = Decoder {
        file: &file,
        leaves,
        group: 0,
        readers: Vec::new(),
        batch: Vec::new(),
        line: 0,
    };
    let rows = Rows {
        next: &mut |row| decoder.next(row).map_err(damaged),
        origin,
        count: metadata.num_rows().try_into().ok(),
        notes,
    };
    assemble(rows, request)
}

/// Refuses pages that cannot be unpacked, or should not be.
fn check_pages(metadata: &ParquetMetaData, request: &Request<'_>) -> Result<(), Problem> {
    let (mut size, mut cells) = (0_u64, 0_u64);
    for chunk in metadata
        .row_groups()
        .iter()
        .flat_map(|group| group.columns())
    {
        if matches!(
            chunk.compression(),
            Compression::BROTLI(_) | Compression::LZO
        ) {
            return Err(Problem::Unsupported(
                "Parquet compressed with Brotli or LZO rather than Snappy, gzip, LZ4 or zstd",
            ));
        }
        size = size.saturating_add(chunk.uncompressed_size().unsigned_abs());
        cells = cells.saturating_add(chunk.num_values().unsigned_abs());
    }
    request.check_unpacked(size, cells)
}

/// The columns that hold one value in each row. pandas stores its index last, where it would pass
/// for the class, so that comes first, as in the CSV of the same frame.
fn leaves(metadata: &FileMetaData, notes: &mut Vec<Note>) -> Vec<Leaf> {
    let entry = |key: &str| {
        let mut entries = metadata.key_value_metadata()?.iter();
        entries.find(|entry| entry.key == key)?.value.as_deref()
    };
    let durations = entry(arrow_schema::KEY).and_then(arrow_schema::durations);
    let durations: HashMap<String, i128> = durations.into_iter().flatten().collect();
    let pandas = entry("pandas").and_then(|json| serde_json::from_str(json).ok());
    let pandas: serde_json::Value = pandas.unwrap_or_default();
    let index = pandas["index_columns"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let described = pandas["columns"].as_array().into_iter().flatten();
    let categorical: HashSet<&str> = described
        .filter(|column| {
            column["pandas_type"] == "categorical" && column["metadata"]["ordered"] != true
        })
        .filter_map(|column| column["field_name"].as_str())
        .collect();
    let mut leaves = Vec::new();
    for (index, column) in metadata
        .schema_descr()
        .columns()
        .iter()
        .cloned()
        .enumerate()
    {
        let name = column.path().string();
        let duration_ticks = durations.get(&name).copied();
        let is_categorical = categorical.contains(name.as_str());
        if column.max_rep_level() > 0 {
            notes.push(Note::Column(name, ColumnNote::Lists));
            continue;
        }
        notes.extend(duration_ticks.map(|_| Note::Column(name, ColumnNote::Durations)));
        leaves.push(Leaf {
            index,
            column,
            duration_ticks,
            is_categorical,
        });
    }
    leaves.sort_by_cached_key(|leaf| !index.contains(&leaf.column.path().string().into()));
    leaves
}

impl Leaf {
    fn declaration(&self) -> (String, Declared) {
        let name =
            Some(self.column.path().string()).filter(|name| !name.starts_with("__index_level_"));
        let is_text = self.column.physical_type() == Type::BYTE_ARRAY
            && self.column.converted_type() != ConvertedType::DECIMAL;
        let declared = if is_text {
            Declared::Text
        } else if self.is_categorical {
            Declared::As(ColumnType::Category)
        } else {
            Declared::Nothing
        };
        (name.unwrap_or_default(), declared)
    }

    fn decode(&self, reader: &mut ColumnReader, rows: usize) -> Result<Vec<Decoded>, ParquetError> {
        use ColumnReader::*;
        let is_unsigned = matches!(
            self.column.converted_type(),
            ConvertedType::UINT_32 | ConvertedType::UINT_64
        );
        match reader {
            BoolColumnReader(reader) => self.batch(reader, rows, Decoded::Truth),
            Int32ColumnReader(reader) => self.batch(reader, rows, |value| {
                self.integer(if is_unsigned {
                    (value as u32).into()
                } else {
                    value.into()
                })
            }),
            Int64ColumnReader(reader) => self.batch(reader, rows, |value| {
                self.integer(if is_unsigned {
                    (value as u64).into()
                } else {
                    value.into()
                })
            }),
            Int96ColumnReader(reader) => {
                self.batch(reader, rows, |value| moment(value.to_seconds().into(), 1))
            }
            // Through its shortest spelling, 0.1 in single precision becomes the 0.1 of a CSV file.
            FloatColumnReader(reader) => {
                self.batch(reader, rows, |value| number(&value.to_string()))
            }
            DoubleColumnReader(reader) => self.batch(reader, rows, Decoded::Number),
            ByteArrayColumnReader(reader) => self.batch(reader, rows, |value| self.binary(value)),
            FixedLenByteArrayColumnReader(reader) => {
                self.batch(reader, rows, |value| self.binary(value.into()))
            }
        }
    }

    fn batch<T: DataType>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        convert: impl Fn(T::T) -> Decoded,
    ) -> Result<Vec<Decoded>, ParquetError> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let (rows, _, _) = reader.read_records(rows, Some(&mut levels), None, &mut values)?;
        let mut values = values.into_iter().map(convert);
        let present = |row| {
            levels
                .get(row)
                .is_none_or(|&level| level == self.column.max_def_level())
        };
        let value = |row| present(row).then(|| values.next()).flatten();
        let or_unknown = |value: Option<Decoded>| value.unwrap_or(Decoded::Number(f64::NAN));
        Ok((0..rows).map(value).map(or_unknown).collect())
    }

    fn integer(&self, value: i128) -> Decoded {
        const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => 1_000_000_000,
        };
        // Some writers store durations as times, so these may pass 24 hours.
        let time = |ticks| Decoded::Text(format_duration(days(value, ticks)));
        if let Some(ticks) = self.duration_ticks {
            return Decoded::Duration(days(value, ticks));
        }
        match (self.column.converted_type(), self.column.logical_type_ref()) {
            (ConvertedType::DECIMAL, _) if self.column.type_scale() != 0 => {
                number(&format!("{value}e-{}", self.column.type_scale()))
            }
            (ConvertedType::DATE, _) => Decoded::Text(dates::format(value as f64)),
            (ConvertedType::TIMESTAMP_MILLIS, _) => moment(value, 1_000),
            (ConvertedType::TIMESTAMP_MICROS, _) => moment(value, 1_000_000),
            (ConvertedType::TIME_MILLIS, _) => time(1_000),
            (ConvertedType::TIME_MICROS, _) => time(1_000_000),
            (_, Some(LogicalType::Timestamp(stamp))) => moment(value, per_second(&stamp.unit)),
            (_, Some(LogicalType::Time(clock))) => time(per_second(&clock.unit)),
            _ if value.unsigned_abs() > EXACT => Decoded::Text(value.to_string()),
            _ => Decoded::Number(value as f64),
        }
    }

    fn binary(&self, value: ByteArray) -> Decoded {
        match (
            self.column.converted_type(),
            self.column.logical_type_ref(),
            value.data(),
        ) {
            (ConvertedType::DECIMAL, _, [first, rest @ ..]) if rest.len() < 16 => {
                let append = |value: i128, &byte: &u8| value << 8 | i128::from(byte);
                self.integer(rest.iter().fold((*first as i8).into(), append))
            }
            (_, Some(LogicalType::Float16), &[low, high]) => {
                number(&half::f16::from_le_bytes([low, high]).to_string())
            }
            _ => Decoded::Bytes(value),
        }
    }
}

struct Decoder<'a> {
    file: &'a dyn FileReader,
    leaves: Vec<Leaf>,
    /// The next row group to open.
    group: usize,
    readers: Vec<ColumnReader>,
    batch: Vec<std::vec::IntoIter<Decoded>>,
    line: u64,
}

impl Decoder<'_> {
    fn next(&mut self, row: &mut Row) -> Result<bool, ParquetError> {
        while self.batch_is_spent() {
            let rows = (BATCH_CELLS / self.leaves.len().max(1)).clamp(16, 1024);
            let readers = self.readers.iter_mut().zip(&self.leaves);
            self.batch = readers
                .map(|(reader, leaf)| Ok(leaf.decode(reader, rows)?.into_iter()))
                .collect::<Result<_, ParquetError>>()?;
            if self.batch_is_spent() {
                if self.group == self.file.num_row_groups() {
                    return Ok(false);
                }
                let group = self.file.get_row_group(self.group)?;
                let readers = self
                    .leaves
                    .iter()
                    .map(|leaf| group.get_column_reader(leaf.index));
                self.readers = readers.collect::<Result<_, _>>()?;
                self.group += 1;
            }
        }
        self.line += 1;
        row.start(self.line);
        for values in &mut self.batch {
            match values.next() {
                Some(Decoded::Number(number)) => row.push_number(number),
                Some(Decoded::Duration(days)) => row.push_duration(days),
                Some(Decoded::Truth(truth)) => row.push_truth(truth),
                Some(Decoded::Text(text)) => row.push_text(&text),
                Some(Decoded::Bytes(bytes)) => match str::from_utf8(bytes.data()) {
                    Ok(text) => row.push_text(text),
                    Err(_) => row.push_text(&bytes.data().escape_ascii().to_string()),
                },
                None => return Err(ParquetError::General("columns differ in length".into())),
            }
        }
        Ok(true)
    }

    fn batch_is_spent(&self) -> bool {
        self.batch.iter().all(|values| values.len() == 0)
    }
}

fn number(text: &str) -> Decoded {
    Decoded::Number(text.parse().unwrap_or(f64::NAN))
}

fn moment(ticks: i128, per_second: i128) -> Decoded {
    Decoded::Text(dates::format(
        ticks.div_euclid(per_second) as f64 / SECONDS_PER_DAY,
    ))
}

/// Whole seconds are converted apart, so that one length gives one number in every unit.
fn days(ticks: i128, per_second: i128) -> f64 {
    let fraction = (ticks % per_second) as f64 / per_second as f64;
    ((ticks / per_second) as f64 + fraction) / SECONDS_PER_DAY
}
