//! Rows as tensors.

use std::collections::HashMap;

use table::{Cell, Field, Kind, Names, Schema, Table};

use super::settings::Layout;
use super::wire::{Contents, InferRequest, Parameter, Tensor, TensorMetadata, parameter};

/// One way of writing a request.
#[derive(Clone, Copy, PartialEq)]
pub struct Form {
    pub layout: Layout,
    /// Whether values travel as packed bytes rather than typed lists.
    pub raw: bool,
}

/// What a model's metadata says that it takes.
pub enum Inputs {
    Unstated,
    Matrix(TensorMetadata),
    Columns(Vec<TensorMetadata>),
}

impl Inputs {
    pub fn new(mut tensors: Vec<TensorMetadata>) -> Result<Self, String> {
        let is_column =
            |tensor: &TensorMetadata| tensor.shape.iter().skip(1).all(|&size| size == 1);
        match tensors.as_slice() {
            [] => Ok(Self::Unstated),
            [only] if only.shape.len() <= 2 && (only.datatype != "BYTES" || !is_column(only)) => {
                Ok(Self::Matrix(tensors.remove(0)))
            }
            several if several.iter().all(is_column) => Ok(Self::Columns(tensors)),
            _ => Err("the model takes neither one matrix nor one tensor for each column".into()),
        }
    }

    /// The columns, if the metadata names them. It never lists their categories.
    pub fn schema(&self) -> Result<Schema, String> {
        let field = |tensor: &TensorMetadata| match tensor.datatype.as_str() {
            "BYTES" | "BOOL" => Field::categorical(&tensor.name, Names::default()),
            _ => Field::numeric(&tensor.name),
        };
        let fields = match self {
            Self::Columns(tensors) => tensors.iter().map(field).collect(),
            _ => Vec::new(),
        };
        Schema::new(fields).map_err(|error| error.to_string())
    }

    /// The layouts that may suit these rows, the likeliest first.
    pub fn layouts(&self, rows: &Table) -> Vec<Layout> {
        match self {
            Self::Matrix(_) => vec![Layout::Matrix],
            Self::Unstated
                if rows
                    .schema()
                    .fields()
                    .iter()
                    .all(|field| field.kind == Kind::Numeric) =>
            {
                vec![Layout::Matrix, Layout::Columns]
            }
            _ => vec![Layout::Columns],
        }
    }

    /// A request that has its inputs and nothing else.
    pub fn encode(&self, rows: &Table, Form { layout, raw }: Form) -> Result<InferRequest, String> {
        let (mut inputs, parameters): (Vec<Tensor>, _) = match layout {
            Layout::Matrix => (vec![self.matrix(rows)?], HashMap::new()),
            Layout::Columns => {
                let columns = (0..rows.schema().len()).map(|column| self.column(rows, column));
                (columns.collect::<Result<_, _>>()?, content_type("pd"))
            }
        };
        let raw_input_contents = inputs.iter_mut().filter(|_| raw).map(take_raw).collect();
        Ok(InferRequest {
            raw_input_contents,
            inputs,
            parameters,
            ..InferRequest::default()
        })
    }

    fn matrix(&self, rows: &Table) -> Result<Tensor, String> {
        let width = rows.schema().len();
        let (name, datatype, wanted) = match self {
            Self::Matrix(tensor) => (
                &*tensor.name,
                &*tensor.datatype,
                tensor.shape.last().copied(),
            ),
            _ => ("input-0", "FP64", None),
        };
        if let Some(wanted) = wanted.filter(|&wanted| wanted > 0 && wanted != width as i64) {
            return Err(format!(
                "the model takes {wanted} columns, not these {width}; list them in its order, as \
                 in MODEL?columns=A,B"
            ));
        }
        let cells = (0..rows.rows()).flat_map(|row| (0..width).map(move |column| (row, column)));
        tensor(
            name,
            datatype,
            vec![rows.rows() as i64, width as i64],
            rows,
            cells,
        )
    }

    fn column(&self, rows: &Table, column: usize) -> Result<Tensor, String> {
        let field = &rows.schema().fields()[column];
        let stated = match self {
            Self::Columns(tensors) => tensors.iter().find(|tensor| tensor.name == field.name),
            _ => None,
        };
        let is_truth = |names: &Names| {
            !names.is_empty() && names.iter().all(|name| name == "true" || name == "false")
        };
        let datatype = match (stated, &field.kind) {
            (Some(tensor), _) => &tensor.datatype,
            (None, Kind::Numeric) => "FP64",
            // pandas gave the model such a column as booleans, and beside NaN as 1 and 0.
            (None, Kind::Categorical(names)) if is_truth(names) => {
                if (0..rows.rows()).all(|row| rows.column(column).is_known(row)) {
                    "BOOL"
                } else {
                    "FP64"
                }
            }
            (None, _) => "BYTES",
        };
        let mut shape = vec![1; stated.map_or(2, |tensor| tensor.shape.len().max(1))];
        shape[0] = rows.rows() as i64;
        tensor(
            &field.name,
            datatype,
            shape,
            rows,
            (0..rows.rows()).map(|row| (row, column)),
        )
    }
}

/// MLServer and KServe read this to tell how to hand tensors to a model.
fn content_type(name: &str) -> HashMap<String, Parameter> {
    let choice = Some(parameter::Choice::Text(name.to_owned()));
    HashMap::from([("content_type".to_owned(), Parameter { choice })])
}

fn tensor(
    name: &str,
    datatype: &str,
    shape: Vec<i64>,
    rows: &Table,
    cells: impl Iterator<Item = (usize, usize)>,
) -> Result<Tensor, String> {
    let mut contents = Contents::default();
    for (row, column) in cells {
        push(&mut contents, datatype, rows.cell(row, column)).map_err(|what| {
            format!(
                "the column {:?} has {what}, which the model's {datatype} input cannot take",
                rows.schema().names()[column]
            )
        })?;
    }
    Ok(Tensor {
        name: name.to_owned(),
        datatype: datatype.to_owned(),
        shape,
        parameters: if datatype == "BYTES" {
            content_type("str")
        } else {
            HashMap::new()
        },
        contents: Some(contents),
    })
}

/// The protocol has no null: an unknown number goes as NaN, and unknown text as empty.
fn push(contents: &mut Contents, datatype: &str, cell: Cell<'_>) -> Result<(), &'static str> {
    if datatype == "BYTES" {
        contents.strings.push(cell.to_string().into_bytes());
        return Ok(());
    }
    let number = match cell {
        Cell::Unknown => f64::NAN,
        Cell::Number(number) => number,
        Cell::Date(_) => return Err("dates"),
        Cell::Time(_) => return Err("times of day"),
        Cell::Category("true") => 1.0,
        Cell::Category("false") => 0.0,
        Cell::Category(name) => name.parse().map_err(|_| "words")?,
    };
    let within = |low: f64, high: f64| match number.fract() {
        0.0 if (low..=high).contains(&number) => Ok(number),
        0.0 => Err("numbers out of range"),
        _ if number.is_nan() => Err("unknown values"),
        _ => Err("fractions"),
    };
    let signed = |bits| within(-2_f64.powi(bits - 1), 2_f64.powi(bits - 1) - 1.0);
    let unsigned = |bits| within(0.0, 2_f64.powi(bits) - 1.0);
    match datatype {
        "FP64" => contents.doubles.push(number),
        "FP32" => contents.floats.push(number as f32),
        "BOOL" => contents.bools.push(unsigned(1)? != 0.0),
        "INT8" => contents.ints.push(signed(8)? as i32),
        "INT16" => contents.ints.push(signed(16)? as i32),
        "INT32" => contents.ints.push(signed(32)? as i32),
        "INT64" => contents.longs.push(signed(64)? as i64),
        "UINT8" => contents.unsigned_ints.push(unsigned(8)? as u32),
        "UINT16" => contents.unsigned_ints.push(unsigned(16)? as u32),
        "UINT32" => contents.unsigned_ints.push(unsigned(32)? as u32),
        "UINT64" => contents.unsigned_longs.push(unsigned(64)? as u64),
        _ => return Err("values"),
    }
    Ok(())
}

/// Moves a tensor's values out of its typed list.
fn take_raw(tensor: &mut Tensor) -> Vec<u8> {
    let contents = tensor.contents.take().unwrap_or_default();
    let bits = tensor
        .datatype
        .trim_start_matches(char::is_alphabetic)
        .parse()
        .unwrap_or(8_usize);
    let integers = (contents.ints.into_iter().map(i128::from))
        .chain(contents.longs.into_iter().map(i128::from))
        .chain(contents.unsigned_ints.into_iter().map(i128::from))
        .chain(contents.unsigned_longs.into_iter().map(i128::from))
        .chain(contents.bools.into_iter().map(i128::from));
    let mut raw: Vec<u8> = integers
        .flat_map(|number| number.to_le_bytes().into_iter().take(bits / 8))
        .collect();
    raw.extend(contents.floats.into_iter().flat_map(f32::to_le_bytes));
    raw.extend(contents.doubles.into_iter().flat_map(f64::to_le_bytes));
    for text in contents.strings {
        raw.extend((text.len() as u32).to_le_bytes());
        raw.extend(text);
    }
    raw
}

/// Exactly the model's columns, in its order and under its names. Categories keep our spelling.
pub fn arrange(rows: &Table, schema: &Schema) -> Result<Table, String> {
    if schema.is_empty() {
        return Ok(rows.clone());
    }
    let partners = schema.names().partners_in(rows.schema().names());
    for (field, partner) in schema.fields().iter().zip(&partners) {
        let all_words = |names: &Names| {
            !names.is_empty() && names.iter().all(|name| name.parse::<f64>().is_err())
        };
        let ours = partner.map(|column| &rows.schema().fields()[column]);
        if field.kind == Kind::Numeric
            && ours.is_some_and(|ours| {
                ours.kind == Kind::Date || ours.categories().is_some_and(all_words)
            })
        {
            return Err(format!(
                "the column {0:?} holds no numbers; if the model takes it as text, list it as {0}:text",
                field.name
            ));
        }
    }
    Ok(rows.align(
        &schema.with_kinds(|column, field| match (&field.kind, partners[column]) {
            (Kind::Categorical(_), Some(ours)) => {
                Kind::Categorical(rows.values_as_categories(ours))
            }
            (kind, _) => kind.clone(),
        }),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn raw(datatype: &str, cell: Cell<'_>) -> Result<Vec<u8>, &'static str> {
        let mut contents = Contents::default();
        push(&mut contents, datatype, cell)?;
        Ok(take_raw(&mut Tensor {
            datatype: datatype.into(),
            contents: Some(contents),
            ..Tensor::default()
        }))
    }

    #[test]
    fn a_value_is_packed_exactly_or_refused() {
        assert_eq!(raw("INT16", Cell::Number(-2.0)), Ok(vec![0xFE, 0xFF]));
        assert_eq!(raw("BOOL", Cell::Category("true")), Ok(vec![1]));
        assert_eq!(
            raw("BYTES", Cell::Number(4.0)),
            Ok(b"\x01\0\0\x004".to_vec())
        );
        assert_eq!(
            raw("INT8", Cell::Number(128.0)),
            Err("numbers out of range")
        );
        assert_eq!(raw("INT64", Cell::Number(0.5)), Err("fractions"));
        assert_eq!(raw("INT64", Cell::Unknown), Err("unknown values"));
    }
}
