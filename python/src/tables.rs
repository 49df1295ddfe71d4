//! Tables and labels, to and from the buffers of NumPy arrays.

use std::sync::LazyLock;

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use table::{
    Column, Dataset, Field, Kind, Labels, Names, Schema, Table, UNKNOWN, conventions, dates,
};

use crate::errors::{InputError, raise};

/// A column's name, kind, values and categories.
type PyColumn<Values> = (String, String, Values, Vec<String>);

#[pyclass(frozen, name = "Table", module = "tutelage._native")]
pub struct PyTable(pub Table);

#[pymethods]
impl PyTable {
    #[new]
    fn new(
        py: Python<'_>,
        columns: Vec<PyColumn<Bound<'_, PyAny>>>,
        rows: usize,
    ) -> PyResult<Self> {
        let mut fields = Vec::new();
        let mut values = Vec::new();
        for (name, kind, buffer, categories) in columns {
            let kind = match kind.as_str() {
                "category" => Kind::Categorical(Names::new(categories)),
                "date" => Kind::Date,
                "time" => Kind::Time,
                _ => Kind::Numeric,
            };
            values.push(match kind {
                Kind::Categorical(_) => Column::Codes(PyBuffer::get(&buffer)?.to_vec(py)?),
                _ => Column::Numbers(numbers(&buffer)?),
            });
            fields.push(Field { name, kind });
        }
        let table = py.detach(|| {
            values.iter_mut().for_each(forget_infinities);
            Table::new(Schema::new(fields)?, values, rows)
        });
        table.map(Self).map_err(raise)
    }

    #[getter]
    fn rows(&self) -> usize {
        self.0.rows()
    }

    #[getter]
    fn names(&self) -> Vec<String> {
        self.0.schema().names().to_vec()
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Vec<PyColumn<Bound<'py, PyBytes>>>> {
        let column = |(field, column): (&Field, &Column)| {
            let values = match column {
                Column::Numbers(numbers) => to_bytes(py, numbers, f64::to_ne_bytes)?,
                Column::Codes(codes) => to_bytes(py, codes, u32::to_ne_bytes)?,
            };
            let categories = field.categories().map(|names| names.to_vec());
            let kind = kind_name(&field.kind).to_owned();
            Ok((
                field.name.clone(),
                kind,
                values,
                categories.unwrap_or_default(),
            ))
        };
        let fields = self.0.schema().fields().iter();
        fields.zip(self.0.columns()).map(column).collect()
    }

    /// As a file of these rows would have been read: with the categories that occur, sorted, and
    /// without the identifiers, which are listed with their reasons.
    fn screened(&self, py: Python<'_>, keep: Vec<String>) -> (Self, Vec<(String, String)>) {
        let (table, set_aside) = py.detach(|| table::screen::apply(&self.0.compacted(), &keep));
        let reasons = set_aside
            .into_iter()
            .map(|aside| (aside.column, aside.reason.to_string()));
        (Self(table), reasons.collect())
    }

    fn select(&self, names: Vec<String>) -> Self {
        let ours = self.0.schema().names();
        Self(self.0.select(|column| names.contains(&ours[column])))
    }
}

/// For each wanted column, its position among `names`.
#[pyfunction]
pub fn partners(wanted: Vec<String>, names: Vec<String>) -> Vec<Option<usize>> {
    Names::new(wanted).partners_in(&Names::new(names))
}

/// Each text as a number, date or time, and the first that is none and does not mean "unknown".
#[pyfunction]
pub fn read_values(texts: Vec<String>, kind: &str) -> (Vec<f64>, Option<String>) {
    let read = |text: &String| match (kind, text.trim()) {
        (_, text) if conventions::USUAL_MARKERS.contains(&text) => Some(f64::NAN),
        ("date", text) => dates::parse(text),
        ("time", text) => dates::parse_time(text),
        (_, text) => Names::loose_key(text).parse().ok(),
    };
    let values = texts.iter().map(|text| read(text).unwrap_or(f64::NAN));
    (
        values.collect(),
        texts.iter().find(|text| read(text).is_none()).cloned(),
    )
}

pub fn kind_name(kind: &Kind) -> &'static str {
    match kind {
        Kind::Numeric => "number",
        Kind::Date => "date",
        Kind::Time => "time",
        Kind::Categorical(_) => "category",
    }
}

/// Reads the names of some classes and a code for each of `rows` rows. The classes come out sorted.
pub fn labels(pair: &Bound<'_, PyAny>, rows: usize) -> PyResult<Labels> {
    let (names, codes): (Vec<String>, PyBuffer<u32>) = pair.extract()?;
    let (classes, codes) = (Names::new(names), codes.to_vec(pair.py())?);
    let is_class = |&code: &u32| code == UNKNOWN || classes.name(code).is_some();
    if codes.len() != rows || !codes.iter().all(is_class) {
        return Err(InputError::new_err("there must be one class for each row"));
    }
    Ok(Labels { classes, codes }.compacted())
}

/// Labelled rows as the package's `fit` functions take them.
pub fn arguments_of<'py>(
    py: Python<'py>,
    data: &Dataset,
) -> PyResult<(PyTable, Vec<String>, Bound<'py, PyBytes>)> {
    let codes = to_bytes(py, data.codes(), u32::to_ne_bytes)?;
    Ok((
        PyTable(data.table().clone()),
        data.classes().to_vec(),
        codes,
    ))
}

pub fn to_bytes<'py, T: Copy, const WIDTH: usize>(
    py: Python<'py>,
    values: &[T],
    bytes_of: impl Fn(T) -> [u8; WIDTH],
) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, values.len() * WIDTH, |bytes| {
        for (bytes, &value) in bytes.as_chunks_mut().0.iter_mut().zip(values) {
            *bytes = bytes_of(value);
        }
        Ok(())
    })
}

fn numbers(buffer: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    let py = buffer.py();
    if let Ok(wide) = PyBuffer::<f64>::get(buffer) {
        return wide.to_vec(py);
    }
    let narrow = PyBuffer::<f32>::get(buffer)?.to_vec(py)?;
    Ok(py.detach(|| widened(&narrow)))
}

/// As in a file, infinity is unknown.
fn forget_infinities(column: &mut Column) {
    if let Column::Numbers(numbers) = column {
        for number in numbers {
            *number = if number.is_finite() {
                *number
            } else {
                f64::NAN
            };
        }
    }
}

/// The short decimal that each float32 stands for, if it has one: 0.1, and not 0.10000000149, which
/// would lie on the other side of a threshold at 0.1.
fn widened(numbers: &[f32]) -> Vec<f64> {
    /// For each exponent, the finest power of ten whose steps float32 still tells apart.
    static SCALES: LazyLock<[f64; 256]> = LazyLock::new(|| {
        std::array::from_fn(|exponent| {
            let digits = (150.0 - exponent as f64) * std::f64::consts::LOG10_2;
            10_f64.powi(digits.clamp(0.0, 22.0) as i32)
        })
    });
    /// Adding and subtracting this rounds to a whole number, without a call to the C library.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let scales = &*SCALES;
    let widen = |&number: &f32| {
        let scale = scales[usize::from((number.to_bits() >> 23) as u8)];
        let decimal = (f64::from(number) * scale + ROUNDER - ROUNDER) / scale;
        if decimal as f32 == number {
            decimal
        } else {
            number.into()
        }
    };
    numbers.iter().map(widen).collect()
}
