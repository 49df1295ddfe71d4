//! Telling the formats apart by their contents, and turning each into rows.

mod arff;
mod delimited;
mod parquet;
mod xlsx;

use std::io::{self, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Loaded, Problem, ReadOptions};

const BLOCK: u64 = 1 << 18;

pub fn read(mut file: impl Read + Seek, options: &ReadOptions) -> Result<Loaded, Problem> {
    let magic = take(&mut file, 4)?;
    file.rewind()?;
    match magic.as_slice() {
        b"PAR1" => parquet::read(file, options),
        b"PK\x03\x04" => xlsx::read(BufReader::new(file), options),
        b"\xD0\xCF\x11\xE0" => Err(Problem::Unsupported(
            "an .xls workbook or one with a password; save it as plain .xlsx or as CSV",
        )),
        [0x1F, 0x8B, ..] => Err(Problem::Unsupported(
            "a gzip archive; unpack it, or pipe it through zcat and give - as the file",
        )),
        [b'{', b'"' | b'\n', ..] | [b'[', b'{' | b'\n', ..] => Err(Problem::Unsupported(
            "JSON; give a table as CSV, TSV, xlsx, ARFF or Parquet",
        )),
        _ => {
            let mut text = decode(file)?;
            let sample = take(&mut text, BLOCK)?;
            let text = sample.as_slice().chain(text);
            if arff::starts(&sample) {
                arff::read(BufReader::new(text), options)
            } else {
                delimited::read(&sample, text, options)
            }
        }
    }
}

fn decode(mut file: impl Read + Seek) -> io::Result<impl Read> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow once it has met anything but ASCII, and soon has enough to go on.
    let mut telling_blocks = 0;
    while telling_blocks < 2 {
        let block = take(&mut file, BLOCK)?;
        telling_blocks += usize::from(detector.feed(&block, block.is_empty()));
        if block.is_empty() {
            break;
        }
    }
    file.rewind()?;
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(Some(detector.guess(None, Utf8Detection::Allow)))
        .bom_override(true)
        .build(file))
}

fn take(from: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count as usize);
    from.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}
