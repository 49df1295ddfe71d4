//! Telling the formats apart by their contents, and turning each into rows.

mod arff;
mod arrow_schema;
mod delimited;
mod parquet;
mod signature;
mod text;
mod workbook;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};

use super::Problem;
use super::assemble::{Pass, Request};
use signature::Format;
use text::Packing;

/// A file that can be read more than once.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    File(&'a File),
    Bytes(&'a [u8]),
}

impl<'a> Input<'a> {
    pub fn size(self) -> io::Result<u64> {
        match self {
            Self::File(file) => Ok(file.metadata()?.len()),
            Self::Bytes(bytes) => Ok(bytes.len() as u64),
        }
    }

    /// Reads from the start. Any earlier stream must be done with.
    fn stream(self) -> io::Result<Box<dyn Read + 'a>> {
        match self {
            Self::File(mut file) => file.rewind().map(|()| Box::new(file) as _),
            Self::Bytes(bytes) => Ok(Box::new(bytes)),
        }
    }

    fn bytes(self) -> io::Result<Cow<'a, [u8]>> {
        match self {
            Self::File(_) => Ok(take(&mut self.stream()?, self.size()?)?.into()),
            Self::Bytes(bytes) => Ok(bytes.into()),
        }
    }
}

pub fn read(input: Input<'_>, request: &Request<'_>) -> Result<Pass, Problem> {
    match signature::format_of(&take(&mut input.stream()?, signature::LENGTH)?)? {
        Format::Parquet => parquet::read(input.bytes()?.into_owned(), request),
        Format::Zip => workbook::read_zipped(&input.bytes()?, request),
        Format::OldExcel => workbook::read_xls(&input.bytes()?, request),
        Format::Gzip => text::read(input, Some(Packing::Gzip), request),
        Format::Zstd => text::read(input, Some(Packing::Zstd), request),
        Format::Text => text::read(input, None, request),
    }
}

fn take(from: &mut dyn Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count as usize);
    from.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}
