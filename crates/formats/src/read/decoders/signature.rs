//! Telling a file's format by its first bytes.

use crate::read::Problem;

/// How many bytes are enough to tell.
pub const LENGTH: u64 = 512;

#[derive(PartialEq)]
pub enum Format {
    Parquet,
    /// An xlsx or OpenDocument workbook, or any other zip archive.
    Zip,
    /// An xls workbook, or an xlsx workbook with a password.
    OldExcel,
    Gzip,
    Zstd,
    Text,
}

/// Each signature, where it stands, and what has it.
const ARCHIVES: [(&[u8], usize, &str); 6] = [
    (b"\xFD7zXZ\0", 0, "an xz"),
    (b"1AY&SY", 4, "a bzip2"),
    (b"7z\xBC\xAF\x27\x1C", 0, "a 7z"),
    (b"Rar!\x1A\x07", 0, "a RAR"),
    (b"\x04\x22\x4D\x18", 0, "an LZ4"),
    (b"ustar", 257, "a tar"),
];
const FOREIGN: [(&[u8], usize, &str); 29] = [
    (b"$FL2", 0, "an SPSS file"),
    (b"$FL3", 0, "an SPSS file"),
    (b"<stata_dta>", 0, "a Stata file"),
    (b"\x72\x02\x01\0", 0, "a Stata file"),
    (b"\x73\x02\x01\0", 0, "a Stata file"),
    (b"\xC2\xEA\x81\x60\xB3\x14\x11\xCF", 12, "a SAS file"),
    (b"HEADER RECORD*******", 0, "a SAS transport file"),
    (b"RDX2\n", 0, "an R data file"),
    (b"RDX3\n", 0, "an R data file"),
    (b"X\n\0\0\0", 0, "an R data file"),
    (b"ARROW1\0", 0, "a Feather or Arrow file"),
    (b"FEA1\0", 0, "a Feather file"),
    (b"\xFF\xFF\xFF\xFF", 0, "an Arrow stream"),
    (b"\x80\x04\x95", 0, "a Python pickle"),
    (b"\x80\x05\x95", 0, "a Python pickle"),
    (b"\x93NUMPY", 0, "a NumPy array"),
    (b"\x89HDF\r\n", 0, "an HDF5 file"),
    (b"MATLAB 5.0 MAT", 0, "a MATLAB file"),
    (b"Obj\x01", 0, "an Avro file"),
    (b"SQLite format 3\0", 0, "an SQLite database"),
    (b"Standard Jet DB", 4, "an Access database"),
    (b"Standard ACE DB", 4, "an Access database"),
    (b"%PDF-", 0, "a PDF document"),
    (b"<?xml", 0, "XML"),
    (b"<!DOCTYPE", 0, "HTML"),
    (b"<!doctype", 0, "HTML"),
    (b"<html", 0, "HTML"),
    (b"<table ", 0, "HTML"),
    (b"<table>", 0, "HTML"),
];

/// Refuses, by name, a format that is known but not read.
pub fn format_of(start: &[u8]) -> Result<Format, Problem> {
    let find = |list: &[(&[u8], usize, &'static str)]| {
        let stands =
            |bytes: &[u8], at: usize| start.get(at..).is_some_and(|rest| rest.starts_with(bytes));
        list.iter()
            .find_map(|&(bytes, at, name)| stands(bytes, at).then_some(name))
    };
    if let Some(name) = find(&ARCHIVES) {
        return Err(Problem::Archive(name));
    } else if let Some(name) = find(&FOREIGN) {
        return Err(Problem::Unsupported(name));
    }
    Ok(match start {
        [b'P', b'A', b'R', b'1', ..] => Format::Parquet,
        [b'P', b'K', 3, 4, ..] => Format::Zip,
        [0xD0, 0xCF, 0x11, 0xE0, ..] => Format::OldExcel,
        [0x1F, 0x8B, ..] => Format::Gzip,
        [0x28, 0xB5, 0x2F, 0xFD, ..] => Format::Zstd,
        [b'{', b'"' | b'\r' | b'\n', ..] | [b'[', b'{' | b'\r' | b'\n', ..] => {
            return Err(Problem::Unsupported("JSON"));
        }
        _ => Format::Text,
    })
}
