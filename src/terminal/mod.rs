//! What people see: results on stdout, progress and notes on stderr.
//!
//! Names and messages come from files and from other parties, so all of it is escaped here.

mod escape;
mod progress;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

pub use escape::Escaping;
use escape::escaped;
pub use progress::Progress;

/// Prints a result. Unlike `println!`, it survives a closed pipe.
pub fn say(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", escaped(&text.to_string()))
}

/// Standard output for a table or a program, which a pipe or a file must get unchanged.
pub fn data_out() -> Box<dyn Write> {
    let out = io::stdout().lock();
    match out.is_terminal() {
        true => Box::new(Escaping::new(out)),
        false => Box::new(out),
    }
}

/// Prints a remark that is no part of the result.
pub fn note(text: impl Display) {
    // A closed stderr must not stop the work.
    let _ = writeln!(io::stderr(), "{}", escaped(&text.to_string()));
}

/// Prints a summary as the one object that `--json` promises.
pub fn say_json(summary: &impl Serialize) -> anyhow::Result<()> {
    Ok(say(serde_json::to_string_pretty(summary)?)?)
}

/// Lays out rows under a header: names in the first column, figures right-aligned in the others.
pub fn grid(header: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header)
        .add_rows(rows);
    for column in table.column_iter_mut().skip(1) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.trim_fmt()
}
