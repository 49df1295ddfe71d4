//! From bytes, packed or not, to the text of a CSV or ARFF file.

use std::io::{self, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::signature::{self, Format};
use super::{Input, arff, delimited, take};
use crate::read::assemble::{Pass, Request};
use crate::read::{Note, Problem};

const BLOCK: u64 = 1 << 18;

#[derive(Clone, Copy)]
pub enum Packing {
    Gzip,
    Zstd,
}

pub fn read(
    input: Input<'_>,
    packing: Option<Packing>,
    request: &Request<'_>,
) -> Result<Pass, Problem> {
    read_unpacked(input, packing, request).map_err(|problem| match (problem, packing) {
        (Problem::Io(cause), Some(_)) if cause.kind() == io::ErrorKind::FileTooLarge => {
            Problem::TooPacked
        }
        (Problem::Io(cause), Some(_)) => Problem::damaged("an archive", cause),
        (problem, _) => problem,
    })
}

fn read_unpacked(
    input: Input<'_>,
    packing: Option<Packing>,
    request: &Request<'_>,
) -> Result<Pass, Problem> {
    let bytes = || -> io::Result<Box<dyn Read + '_>> {
        let unpacked: Box<dyn Read> = match packing {
            None => return input.stream(),
            Some(Packing::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(input.stream()?)),
            Some(Packing::Zstd) => Box::new(zstd::Decoder::new(input.stream()?)?),
        };
        Ok(Box::new(Limited(unpacked.take(request.most_unpacked))))
    };
    let start = take(&mut bytes()?, signature::LENGTH)?;
    if signature::format_of(&start)? != Format::Text {
        return Err(Problem::Archive("a workbook or another binary file in an"));
    }
    let stated = request.options.encoding.map(|stated| stated.0);
    let encoding = match Encoding::for_bom(&start)
        .map(|(marked, _)| marked)
        .or(stated)
    {
        Some(encoding) => encoding,
        None => guess_encoding(&mut bytes()?)?,
    };
    let text = || {
        let mut decoder = DecodeReaderBytesBuilder::new();
        io::Result::Ok(
            decoder
                .encoding(Some(encoding))
                .bom_override(true)
                .build(bytes()?),
        )
    };
    let sample = take(&mut text()?, BLOCK)?;
    if is_binary(&sample, request.options.delimiter) {
        return Err(Problem::NotText);
    }
    let is_news = encoding != UTF_8 && Some(encoding) != stated;
    let notes = Vec::from_iter(is_news.then(|| Note::Encoding(encoding.name())));
    if arff::starts(&sample) {
        arff::read(&|| Ok(Box::new(BufReader::new(text()?))), notes, request)
    } else {
        delimited::read(&sample, &mut text()?, notes, request)
    }
}

fn guess_encoding(bytes: &mut dyn Read) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow once it has met anything but ASCII, and soon has enough to go on.
    let mut telling_blocks = 0;
    while telling_blocks < 2 {
        let block = take(bytes, BLOCK)?;
        telling_blocks += usize::from(detector.feed(&block, block.is_empty()));
        if block.is_empty() {
            break;
        }
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// Text has no control characters below the tab to speak of. Fixed-width exports pad with NULs,
/// though never between all the letters, as UTF-16 does.
fn is_binary(sample: &[u8], delimiter: Option<u8>) -> bool {
    let sample = &sample[..sample.len().min(4096)];
    let is_control = |&&byte: &&u8| (1..9).contains(&byte) && Some(byte) != delimiter;
    let lone_nuls = sample
        .windows(3)
        .filter(|run| run[0] != 0 && run[1] == 0 && run[2] != 0);
    sample.iter().filter(is_control).count() > 4 + sample.len() / 200
        || lone_nuls.count() * 4 > sample.len()
}

/// Fails at its limit, where [`io::Take`] would end as if the file did.
struct Limited<R>(io::Take<R>);

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.limit() {
            0 => Err(io::ErrorKind::FileTooLarge.into()),
            _ => self.0.read(buffer),
        }
    }
}
