//! Writing tables as CSV that [`crate::read`] reads back unchanged.

use std::io::{self, Write};

use crate::{Dataset, Table};

/// Writes the rows with their class as the last column.
pub fn csv(data: &Dataset, out: impl Write) -> io::Result<()> {
    write(data.table(), Some(data), out)
}

/// Writes rows that have no class.
pub fn csv_rows(table: &Table, out: impl Write) -> io::Result<()> {
    write(table, None, out)
}

fn write(table: &Table, data: Option<&Dataset>, out: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let names = table.schema().names().iter().map(String::as_str);
    writer.write_record(names.chain(data.map(Dataset::target)))?;
    for row in 0..table.rows() {
        for column in 0..table.schema().len() {
            writer.write_field(table.cell(row, column).to_string())?;
        }
        writer.write_record(data.and_then(|data| data.labels().name(row)))?;
    }
    writer.flush()
}
