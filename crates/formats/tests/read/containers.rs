//! Encodings, archives and formats that are not read.

use std::io::Write;

use tutelage_formats::read::{Encoding, Note, ReadOptions};

use crate::{assert_refused, first_column, load, load_with};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_guessed_encoding_is_named_and_a_stated_one_holds() {
    let stated = |name| ReadOptions {
        encoding: Encoding::named(name),
        ..ReadOptions::default()
    };
    let pounds = b"band,class\n\xA3low,a\nhigh,b\n";
    std::assert_matches!(load(pounds).notes(), [Note::Encoding(_)]);
    let loaded = load_with(pounds, &stated("windows-1252"));
    assert_eq!(
        (&*first_column(&loaded), loaded.notes()),
        ("category: £low|high", &[][..])
    );

    let unmarked: Vec<u8> = "x,class\nä,a\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_refused(&unmarked, &["neither text"]);
    assert_eq!(
        first_column(&load_with(unmarked, &stated("utf-16le"))),
        "category: ä"
    );
    assert_eq!(load("x,class\nä,a\no,b\n").notes(), []);
}

#[test]
fn packed_text_is_read() {
    let text = b"x,class\n1,a\n2,b\n";
    for packed in [gzip(text), zstd::encode_all(&text[..], 1).unwrap()] {
        assert_eq!(first_column(&load(&packed)), "number: 1|2");
        assert_refused(&packed[..packed.len() - 5], &["archive"]);
    }
}

#[test]
fn a_file_that_unpacks_without_end_is_refused() {
    let frame = zstd::encode_all(&vec![b'a'; 1 << 22][..], 1).unwrap();
    assert_refused(frame.repeat(1_000), &["200 times its size"]);
    let attributes = (0..20_000).map(|column| format!("@attribute a{column} numeric\n"));
    let sparse = format!(
        "@relation r\n{}@data\n{}",
        String::from_iter(attributes),
        "{}\n".repeat(60_000)
    );
    assert_refused(sparse, &["past the limit"]);
}

#[test]
fn other_formats_are_named() {
    assert_refused(b"$FL2@(#) SPSS DATA FILE", &["SPSS"]);
    assert_refused(b"ARROW1\0\0", &["Feather"]);
    assert_refused(b"\xFD7zXZ\0\0", &["xz", "unpack"]);
    assert_refused(gzip(b"X\n\0\0\0\x03"), &["R data"]);
    assert_refused(
        Vec::from_iter((0..=255).cycle().take(2_000)),
        &["neither text"],
    );
}
