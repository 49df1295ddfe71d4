//! Parquet, decoded a batch of rows at a time. Rows are numbered from 1, as there is no header.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::read::assemble::assemble;
use crate::read::row::{Origin, Row};
use crate::read::{Loaded, MAX_CELLS, Problem, ReadOptions};
use table::dates;

const BATCH: usize = 1024;
const FORMAT: &str = "Parquet";

enum Decoded {
    Number(f64),
    Text(String),
}

pub fn read(mut file: impl Read, options: &ReadOptions) -> Result<Loaded, Problem> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    // The library trusts some of the lengths in a file, and panics when they lie.
    catch_unwind(AssertUnwindSafe(|| read_bytes(bytes.into(), options)))
        .unwrap_or_else(|_| Err(Problem::damaged(FORMAT, "its pages are corrupt")))
}

fn read_bytes(bytes: bytes::Bytes, options: &ReadOptions) -> Result<Loaded, Problem> {
    let damaged = |cause| Problem::damaged(FORMAT, cause);
    let file = SerializedFileReader::new(bytes).map_err(damaged)?;
    let metadata = file.metadata().file_metadata();
    let all = metadata
        .schema_descr()
        .columns()
        .iter()
        .cloned()
        .enumerate();
    let (columns, lists): (Vec<_>, Vec<_>) =
        all.partition(|(_, column)| column.max_rep_level() == 0);
    if metadata.num_rows().saturating_mul(columns.len() as i64) > MAX_CELLS as i64 {
        return Err(Problem::TooLarge);
    }
    let skipped = |(_, column): &(usize, ColumnDescPtr)| {
        format!(
            "Skipped the column {:?}, which holds lists.",
            column.path().string()
        )
    };
    let notes = lists.iter().map(skipped).collect();
    let declared = columns
        .iter()
        .map(|(_, column)| (name(column), None))
        .collect();
    let mut rows = Rows {
        file: &file,
        columns,
        group: 0,
        readers: Vec::new(),
        batch: Vec::new(),
        line: 0,
    };
    let mut next = |row: &mut Row| rows.next(row).map_err(damaged);
    assemble(&mut next, Origin::Declared(declared), options, notes)
}

/// pandas stores its index as a last column, which must not pass for the class.
fn name(column: &ColumnDescriptor) -> String {
    let name = column.path().string();
    if name.starts_with("__index_level_") {
        String::new()
    } else {
        name
    }
}

struct Rows<'a> {
    file: &'a dyn FileReader,
    columns: Vec<(usize, ColumnDescPtr)>,
    /// The next row group to open.
    group: usize,
    readers: Vec<ColumnReader>,
    batch: Vec<std::vec::IntoIter<Decoded>>,
    line: u64,
}

impl Rows<'_> {
    fn next(&mut self, row: &mut Row) -> Result<bool, ParquetError> {
        while self.batch_is_spent() {
            let readers = self.readers.iter_mut().zip(&self.columns);
            self.batch = readers
                .map(|(reader, (_, column))| Ok(decode(reader, column)?.into_iter()))
                .collect::<Result<_, ParquetError>>()?;
            if self.batch_is_spent() {
                if self.group == self.file.num_row_groups() {
                    return Ok(false);
                }
                let group = self.file.get_row_group(self.group)?;
                let readers = self
                    .columns
                    .iter()
                    .map(|(index, _)| group.get_column_reader(*index));
                self.readers = readers.collect::<Result<_, _>>()?;
                self.group += 1;
            }
        }
        self.line += 1;
        row.start(self.line);
        for values in &mut self.batch {
            match values.next() {
                Some(Decoded::Number(number)) => row.push_number(number),
                Some(Decoded::Text(text)) => row.push_text(&text),
                None => return Err(ParquetError::General("columns differ in length".into())),
            }
        }
        Ok(true)
    }

    fn batch_is_spent(&self) -> bool {
        self.batch.iter().all(|values| values.len() == 0)
    }
}

fn decode(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
) -> Result<Vec<Decoded>, ParquetError> {
    use ColumnReader::*;
    match reader {
        BoolColumnReader(reader) => batch(reader, column, |&truth| {
            Decoded::Text(if truth { "True" } else { "False" }.into())
        }),
        Int32ColumnReader(reader) => {
            batch(reader, column, |&value| match column.converted_type() {
                ConvertedType::UINT_32 => integer((value as u32).into(), column),
                _ => integer(value.into(), column),
            })
        }
        Int64ColumnReader(reader) => {
            batch(reader, column, |&value| match column.converted_type() {
                ConvertedType::UINT_64 => integer((value as u64).into(), column),
                _ => integer(value.into(), column),
            })
        }
        Int96ColumnReader(reader) => {
            batch(reader, column, |value| moment(value.to_seconds().into(), 1))
        }
        // Through its shortest spelling, 0.1 in single precision becomes the 0.1 of a CSV file.
        FloatColumnReader(reader) => batch(reader, column, |value| number(&value.to_string())),
        DoubleColumnReader(reader) => batch(reader, column, |&value| Decoded::Number(value)),
        ByteArrayColumnReader(reader) => {
            batch(reader, column, |value| binary(value.data(), column))
        }
        FixedLenByteArrayColumnReader(reader) => {
            batch(reader, column, |value| binary(value.data(), column))
        }
    }
}

fn batch<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    convert: impl Fn(&T::T) -> Decoded,
) -> Result<Vec<Decoded>, ParquetError> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    let (rows, _, _) = reader.read_records(BATCH, Some(&mut levels), None, &mut values)?;
    let mut values = values.iter().map(convert);
    let present = |row| {
        levels
            .get(row)
            .is_none_or(|&level| level == column.max_def_level())
    };
    let value = |row| present(row).then(|| values.next()).flatten();
    Ok((0..rows)
        .map(value)
        .map(|value| value.unwrap_or(Decoded::Number(f64::NAN)))
        .collect())
}

fn integer(value: i128, column: &ColumnDescriptor) -> Decoded {
    const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
    match (column.converted_type(), column.logical_type_ref()) {
        (ConvertedType::DECIMAL, _) => number(&format!("{value}e-{}", column.type_scale())),
        (ConvertedType::DATE, _) => Decoded::Text(dates::format(value as f64)),
        (ConvertedType::TIMESTAMP_MILLIS, _) => moment(value, 1_000),
        (ConvertedType::TIMESTAMP_MICROS, _) => moment(value, 1_000_000),
        (_, Some(LogicalType::Timestamp(timestamp))) => match timestamp.unit {
            TimeUnit::MILLIS => moment(value, 1_000),
            TimeUnit::MICROS => moment(value, 1_000_000),
            TimeUnit::NANOS => moment(value, 1_000_000_000),
        },
        _ if value.unsigned_abs() > EXACT => Decoded::Text(value.to_string()),
        _ => Decoded::Number(value as f64),
    }
}

fn binary(bytes: &[u8], column: &ColumnDescriptor) -> Decoded {
    match (column.converted_type(), column.logical_type_ref(), bytes) {
        (ConvertedType::DECIMAL, _, [first, rest @ ..]) if rest.len() < 16 => {
            let append = |value: i128, &byte: &u8| value << 8 | i128::from(byte);
            integer(rest.iter().fold((*first as i8).into(), append), column)
        }
        (_, Some(LogicalType::Float16), &[low, high]) => {
            number(&half::f16::from_le_bytes([low, high]).to_string())
        }
        _ => Decoded::Text(match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        }),
    }
}

fn number(text: &str) -> Decoded {
    Decoded::Number(text.parse().unwrap_or(f64::NAN))
}

fn moment(ticks: i128, per_second: i128) -> Decoded {
    Decoded::Text(dates::format(
        ticks.div_euclid(per_second) as f64 / 86_400.0,
    ))
}
