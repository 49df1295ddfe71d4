//! Keeping other people's text from commanding the terminal.

use std::borrow::Cow;
use std::io::{self, Write};

/// `text` with each character that a terminal would obey written as in JSON, such as `\u001b`.
/// Line ends and tabs stay, and JSON keeps its meaning.
pub fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(is_command) {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let ends_a_line = character == '\r' && characters.peek() == Some(&'\n');
        match is_command(character) && !ends_a_line {
            true => plain += &format!("\\u{:04x}", u32::from(character)),
            false => plain.push(character),
        }
    }
    plain.into()
}

/// Control characters, and the marks that make a line read in another order.
fn is_command(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes the text that is written through it.
pub struct Escaping<W> {
    out: W,
    /// What has come since the last line end, which may stop inside a character.
    unfinished: Vec<u8>,
}

impl<W: Write> Escaping<W> {
    pub fn new(out: W) -> Self {
        let unfinished = Vec::new();
        Self { out, unfinished }
    }

    fn pass_on(&mut self, length: usize) -> io::Result<()> {
        let bytes: Vec<u8> = self.unfinished.drain(..length).collect();
        (self.out).write_all(escaped(&String::from_utf8_lossy(&bytes)).as_bytes())
    }
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unfinished.extend(bytes);
        if let Some(rest) = bytes.iter().rev().position(|&byte| byte == b'\n') {
            self.pass_on(self.unfinished.len() - rest)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on(self.unfinished.len())?;
        self.out.flush()
    }
}
