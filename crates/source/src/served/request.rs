//! Rows as tensors, with the types and spellings that pandas would have given the model.

use std::ops::Range;

use serde_json::Value;
use table::{Cell, Column, Field, Kind, Names, Schema, Table};

use super::Problem;
use super::protocol::{Dialect, Metadata, Request, Tensor};
use super::settings::{Layout, Settings};

/// The form of every request to one model, settled from its metadata and its address.
pub struct Form {
    layout: Layout,
    dialect: Dialect,
    /// The tensors that the metadata states, without data.
    stated: Vec<Tensor>,
    /// The columns that the model takes. Empty if nobody has listed them.
    pub schema: Schema,
    unknown: Option<String>,
    output: Option<String>,
}

impl Form {
    pub fn settle(metadata: Metadata, settings: &Settings) -> Result<Self, Problem> {
        let is_column = |tensor: &Tensor| tensor.shape.iter().skip(1).all(|&size| size == 1);
        let stated_layout = match metadata.inputs.as_slice() {
            [] => None,
            [only] if only.shape.len() <= 2 && (only.datatype != "BYTES" || !is_column(only)) => {
                Some(Layout::Matrix)
            }
            several if several.iter().all(is_column) => Some(Layout::Columns),
            _ => return Err(Problem::Inputs),
        };
        let layout = (settings.layout.or(stated_layout)).unwrap_or(Layout::Columns);
        let field = |tensor: &Tensor| match tensor.datatype.as_str() {
            "BYTES" | "BOOL" => Field::categorical(&tensor.name, Names::default()),
            _ => Field::numeric(&tensor.name),
        };
        let named = (metadata.inputs.iter()).filter(|_| stated_layout == Some(Layout::Columns));
        Ok(Self {
            schema: match &settings.columns {
                Some(listed) => listed.clone(),
                None => Schema::new(named.map(field).collect())?,
            },
            stated: if stated_layout == Some(layout) {
                metadata.inputs
            } else {
                Vec::new()
            },
            layout,
            dialect: metadata.dialect,
            unknown: settings.unknown.clone(),
            output: settings.output.clone(),
        })
    }

    pub fn sends_names(&self) -> bool {
        self.layout == Layout::Columns
    }

    /// Exactly the model's columns, in its order and under its names. Categories keep our spelling.
    pub fn arrange(&self, rows: &Table) -> Result<Table, Problem> {
        if self.schema.is_empty() {
            return Ok(rows.clone());
        }
        let partners = self.schema.names().partners_in(rows.schema().names());
        let all_words = |names: &Names| {
            !names.is_empty() && names.iter().all(|name| name.trim().parse::<f64>().is_err())
        };
        let mut wanted = Vec::new();
        for (field, partner) in self.schema.fields().iter().zip(partners) {
            let ours = partner.map(|column| (column, &rows.schema().fields()[column].kind));
            wanted.push(match (&field.kind, ours) {
                (Kind::Categorical(_), Some((column, _))) => {
                    Kind::Categorical(rows.values_as_categories(column))
                }
                (_, Some((_, kind))) if is_boolean(kind) => kind.clone(),
                (_, Some((_, Kind::Date))) => return Err(Problem::NoNumbers(field.name.clone())),
                (_, Some((_, Kind::Categorical(names)))) if all_words(names) => {
                    return Err(Problem::NoNumbers(field.name.clone()));
                }
                (kind, _) => kind.clone(),
            });
        }
        Ok(rows.align(&self.schema.with_kinds(|column, _| wanted[column].clone())))
    }

    /// The tensors for arranged rows, without their data. Types follow from the whole table, so
    /// that no answer depends on its batch.
    pub fn tensors_for(&self, rows: &Table) -> Result<Vec<Tensor>, Problem> {
        let (found, fields) = (rows.schema().len(), rows.schema().fields());
        let tensor = |name: &str, datatype: &str, shape| Tensor {
            name: name.to_owned(),
            datatype: datatype.to_owned(),
            shape,
            data: Vec::new(),
        };
        if self.layout == Layout::Matrix {
            let usual = tensor("input-0", "FP64", vec![]);
            let stated = self.stated.first().unwrap_or(&usual);
            return match stated.shape.last() {
                Some(&wanted @ 1..) if wanted != found as i64 => {
                    Err(Problem::Width { wanted, found })
                }
                _ => Ok(vec![tensor(
                    &stated.name,
                    &stated.datatype,
                    vec![0, found as i64],
                )]),
            };
        }
        let of_column = |(field, column): (&Field, &Column)| match self
            .stated
            .iter()
            .find(|tensor| tensor.name == field.name)
        {
            Some(stated) => tensor(
                &field.name,
                &stated.datatype,
                vec![1; stated.shape.len().max(1)],
            ),
            None => tensor(
                &field.name,
                self.datatype(field, column, rows.rows()),
                vec![1, 1],
            ),
        };
        Ok(fields.iter().zip(rows.columns()).map(of_column).collect())
    }

    /// The type that `read_csv` gives such a column.
    fn datatype(&self, field: &Field, column: &Column, rows: usize) -> &'static str {
        let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < 1e15;
        match (&field.kind, column) {
            (Kind::Numeric, Column::Numbers(numbers)) if numbers.iter().all(is_whole) => "INT64",
            (Kind::Numeric, _) => "FP64",
            (kind, _) if !is_boolean(kind) => "BYTES",
            _ if (0..rows).all(|row| column.is_known(row)) => "BOOL",
            _ if self.dialect.has_null_text => "BYTES",
            _ => "FP64",
        }
    }

    /// A request about `batch`, and how many rows it holds. Those may be a few more: pandas takes
    /// a column with no known value for numbers, so a row that has one is sent along.
    pub fn request(
        &self,
        tensors: &[Tensor],
        rows: &Table,
        batch: Range<usize>,
    ) -> Result<(Request, usize), Problem> {
        let mut sent: Vec<usize> = batch.collect();
        for (tensor, column) in tensors.iter().zip(rows.columns()) {
            let is_text = self.dialect.has_null_text && tensor.datatype == "BYTES";
            if is_text && !sent.iter().any(|&row| column.is_known(row)) {
                sent.extend((0..rows.rows()).find(|&row| column.is_known(row)));
            }
        }
        let mut inputs = tensors.to_vec();
        for (position, tensor) in inputs.iter_mut().enumerate() {
            let columns = match self.layout {
                Layout::Matrix => 0..rows.schema().len(),
                Layout::Columns => position..position + 1,
            };
            let fields = &rows.schema().fields()[columns.clone()];
            // A model that states a text input gets text, whatever the words.
            let as_truth =
                self.stated.is_empty() && fields.iter().all(|field| is_boolean(&field.kind));
            tensor.shape[0] = sent.len() as i64;
            for &row in &sent {
                for (column, field) in columns.clone().zip(fields) {
                    let value =
                        self.value(rows.cell(row, column), field, &tensor.datatype, as_truth);
                    tensor.data.push(value?);
                }
            }
        }
        let (layout, dialect, output) = (self.layout, self.dialect, self.output.clone());
        Ok((
            Request {
                layout,
                dialect,
                inputs,
                output,
            },
            sent.len(),
        ))
    }

    fn value(
        &self,
        cell: Cell<'_>,
        field: &Field,
        datatype: &str,
        as_truth: bool,
    ) -> Result<Value, Problem> {
        if datatype != "BYTES" {
            return number(cell, datatype).map_err(|what| Problem::Value {
                column: field.name.clone(),
                what,
                datatype: datatype.to_owned(),
            });
        }
        match (cell, &self.unknown) {
            (Cell::Category(word), _) if as_truth => Ok(truth(word).into()),
            (Cell::Unknown, Some(marker)) => Ok(marker.as_str().into()),
            (Cell::Unknown, None) if self.dialect.has_null_text => Ok(Value::Null),
            (Cell::Unknown, None) => Err(Problem::UnknownText(field.name.clone())),
            _ => Ok(cell.to_string().into()),
        }
    }
}

fn truth(word: &str) -> Option<bool> {
    word.to_ascii_lowercase().parse().ok()
}

fn is_boolean(kind: &Kind) -> bool {
    matches!(kind, Kind::Categorical(names)
        if !names.is_empty() && names.iter().all(|name| truth(name).is_some()))
}

/// The cell as a value that `datatype` holds exactly, or what stands in the way.
fn number(cell: Cell<'_>, datatype: &str) -> Result<Value, &'static str> {
    let number = match cell {
        Cell::Unknown => f64::NAN,
        Cell::Number(number) => number,
        Cell::Category(word) => (truth(word).map(f64::from))
            .or_else(|| word.trim().parse().ok())
            .ok_or("words")?,
        _ => return Err("dates or times"),
    };
    let whole = |low: f64, high: f64| match number.fract() {
        0.0 if (low..high).contains(&number) => Ok(number),
        0.0 => Err("numbers out of range"),
        _ if number.is_nan() => Err("unknown values"),
        _ => Err("fractions"),
    };
    let family = datatype.trim_end_matches(char::is_numeric);
    let span = 2_f64.powi(datatype[family.len()..].parse().unwrap_or(0));
    match datatype {
        "FP32" | "FP64" => Ok(number.into()),
        "BOOL" => Ok((whole(0.0, 2.0)? == 1.0).into()),
        "INT8" | "INT16" | "INT32" | "INT64" => Ok((whole(-span / 2.0, span / 2.0)? as i64).into()),
        "UINT8" | "UINT16" | "UINT32" | "UINT64" => Ok((whole(0.0, span)? as u64).into()),
        _ => Err("values"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use table::UNKNOWN;

    use super::*;

    #[test]
    fn a_value_fits_its_type_exactly_or_is_refused() {
        assert_eq!(number(Cell::Number(-2.0), "INT16"), Ok(json!(-2)));
        assert_eq!(number(Cell::Category("TRUE"), "BOOL"), Ok(json!(true)));
        assert_eq!(number(Cell::Unknown, "FP32"), Ok(Value::Null));
        assert_eq!(
            number(Cell::Number(128.0), "INT8"),
            Err("numbers out of range")
        );
        assert_eq!(number(Cell::Number(0.5), "INT64"), Err("fractions"));
        assert_eq!(number(Cell::Unknown, "UINT8"), Err("unknown values"));
    }

    #[test]
    fn unknown_text_is_a_null_a_stated_marker_or_a_refusal() {
        let schema = Schema::new(vec![Field::categorical("job", Names::from_iter(["2.0"]))]);
        let rows = Table::new(schema.unwrap(), vec![Column::Codes(vec![UNKNOWN, 0])], 2).unwrap();
        let first_row = |server, query| {
            let metadata = Metadata {
                dialect: Dialect::of(server, "1.7.1"),
                ..Metadata::default()
            };
            let form = Form::settle(metadata, &Settings::parse(query)?)?;
            let (request, _) = form.request(&form.tensors_for(&rows)?, &rows, 0..1)?;
            Ok::<_, Problem>(request.inputs[0].as_text().unwrap())
        };
        let (content_type, texts) = first_row("mlserver", "").unwrap();
        assert_eq!(
            (content_type, texts.join(" ").as_str()),
            ("pd_json", "NaN \"2.0\"")
        );
        assert_eq!(first_row("triton", "unknown=?").unwrap().1, ["?"]);
        std::assert_matches!(first_row("triton", ""), Err(Problem::UnknownText(_)));
    }
}
