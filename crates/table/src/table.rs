use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::{Field, Kind, Names, Schema, TableError, UNKNOWN, dates};

/// The values of one column.
#[derive(Debug, Clone)]
pub enum Column {
    /// Finite numbers, or NaN where unknown.
    Numbers(Vec<f64>),
    /// Positions in the field's categories, or [`UNKNOWN`].
    Codes(Vec<u32>),
}

impl Column {
    /// `rows` unknown values of the given kind.
    pub fn unknown(kind: &Kind, rows: usize) -> Self {
        match kind {
            Kind::Numeric | Kind::Date | Kind::Time => Self::Numbers(vec![f64::NAN; rows]),
            Kind::Categorical(_) => Self::Codes(vec![UNKNOWN; rows]),
        }
    }

    /// Whether the row has a value.
    pub fn is_known(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => !numbers[row].is_nan(),
            Self::Codes(codes) => codes[row] != UNKNOWN,
        }
    }

    /// Bits that are equal exactly when two values of this column are, unknowns included.
    pub fn key(&self, row: usize) -> u64 {
        match self {
            Self::Numbers(numbers) if numbers[row].is_nan() => u64::MAX,
            Self::Numbers(numbers) => (numbers[row] + 0.0).to_bits(),
            Self::Codes(codes) => u64::from(codes[row]),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Codes(codes) => codes.len(),
        }
    }

    fn take(&self, rows: impl Iterator<Item = usize>) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(rows.map(|row| numbers[row]).collect()),
            Self::Codes(codes) => Self::Codes(rows.map(|row| codes[row]).collect()),
        }
    }

    fn check(&self, field: &Field, rows: usize) -> Result<(), TableError> {
        match (self, &field.kind) {
            (Self::Codes(codes), Kind::Categorical(names)) => {
                check_codes(&field.name, codes, names, rows)
            }
            (Self::Numbers(numbers), Kind::Numeric | Kind::Date | Kind::Time) => {
                check_length(&field.name, numbers.len(), rows)?;
                match first_where(numbers, f64::is_infinite) {
                    Some(index) => Err(TableError::Infinite {
                        column: field.name.clone(),
                        row: index + 1,
                    }),
                    None => Ok(()),
                }
            }
            _ => Err(TableError::WrongKind(field.name.clone())),
        }
    }
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && (0..self.len()).all(|row| self.key(row) == other.key(row))
    }
}

/// For a test that seldom holds. The first pass has no early exit, so it runs on whole vectors.
fn first_where<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> Option<usize> {
    let any = values.iter().fold(false, |any, &value| any | test(value));
    any.then(|| values.iter().position(|&value| test(value)))?
}

fn check_length(column: &str, found: usize, expected: usize) -> Result<(), TableError> {
    if found == expected {
        return Ok(());
    }
    Err(TableError::Length {
        column: column.to_owned(),
        expected,
        found,
    })
}

pub(crate) fn check_codes(
    column: &str,
    codes: &[u32],
    names: &Names,
    rows: usize,
) -> Result<(), TableError> {
    check_length(column, codes.len(), rows)?;
    let count = names.len();
    match first_where(codes, |code| code != UNKNOWN && code as usize >= count) {
        Some(index) => Err(TableError::BadCode {
            column: column.to_owned(),
            row: index + 1,
        }),
        None => Ok(()),
    }
}

/// One value as people read it. Unknown displays as nothing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    /// No value.
    Unknown,
    /// A finite number.
    Number(f64),
    /// Days since 1970-01-01.
    Date(f64),
    /// A time of day, as a fraction of the day.
    Time(f64),
    /// A category's name.
    Category(&'a str),
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Unknown => Ok(()),
            Self::Number(number) => number.fmt(f),
            Self::Date(days) => f.write_str(&dates::format(days)),
            Self::Time(fraction) => f.write_str(&dates::format_time(fraction)),
            Self::Category(name) => f.write_str(name),
        }
    }
}

/// Rows without classes, stored by column. Clones share the columns.
///
/// Methods that take row or column positions index like slices: positions come from this table,
/// never from a file or the wire.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    pub(crate) schema: Schema,
    pub(crate) columns: Vec<Arc<Column>>,
    pub(crate) rows: usize,
}

impl Table {
    /// Checks that each column has `rows` values of the kind that the schema gives it.
    pub fn new(schema: Schema, columns: Vec<Column>, rows: usize) -> Result<Self, TableError> {
        if columns.len() != schema.len() {
            return Err(TableError::ColumnCount {
                expected: schema.len(),
                found: columns.len(),
            });
        }
        for (column, field) in columns.iter().zip(schema.fields()) {
            column.check(field, rows)?;
        }
        Ok(Self {
            schema,
            columns: columns.into_iter().map(Arc::new).collect(),
            rows,
        })
    }

    /// A table of no rows.
    pub fn empty(schema: &Schema) -> Self {
        let no_values = |field: &Field| Arc::new(Column::unknown(&field.kind, 0));
        Self {
            schema: schema.clone(),
            columns: schema.fields().iter().map(no_values).collect(),
            rows: 0,
        }
    }

    /// The columns' names and kinds.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The values of one column.
    pub fn column(&self, column: usize) -> &Column {
        &self.columns[column]
    }

    /// Every column's values, in the schema's order.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &Column> + Clone {
        self.columns.iter().map(Arc::as_ref)
    }

    /// One value as people read it.
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        match (self.column(column), &self.schema.fields()[column].kind) {
            (Column::Codes(codes), Kind::Categorical(names)) => {
                names.name(codes[row]).map_or(Cell::Unknown, Cell::Category)
            }
            (Column::Numbers(days), Kind::Date) if !days[row].is_nan() => Cell::Date(days[row]),
            (Column::Numbers(times), Kind::Time) if !times[row].is_nan() => Cell::Time(times[row]),
            (Column::Numbers(numbers), _) if !numbers[row].is_nan() => Cell::Number(numbers[row]),
            _ => Cell::Unknown,
        }
    }

    /// Equal exactly when two rows under this schema are, unknowns included.
    pub fn row_key(&self, row: usize) -> Vec<u64> {
        self.columns().map(|column| column.key(row)).collect()
    }

    /// The given rows, in the given order.
    pub fn take(&self, rows: &[usize]) -> Self {
        self.gather(rows.iter().copied())
    }

    /// A run of neighbouring rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        if rows == (0..self.rows) {
            return self.clone();
        }
        self.gather(rows)
    }

    /// The columns whose position passes `keep`, in their order.
    pub fn select(&self, keep: impl Fn(usize) -> bool) -> Self {
        let (fields, columns) = (0..self.schema.len())
            .filter(|&column| keep(column))
            .map(|column| {
                (
                    self.schema.fields()[column].clone(),
                    self.columns[column].clone(),
                )
            })
            .unzip();
        Self {
            schema: Schema::of_distinct(fields),
            columns,
            rows: self.rows,
        }
    }

    /// Adds the rows of `other`, aligned to this table's schema.
    pub fn append(&mut self, other: &Table) {
        let other = other.align(&self.schema);
        for (column, more) in self.columns.iter_mut().zip(other.columns()) {
            match (Arc::make_mut(column), more) {
                (Column::Numbers(numbers), Column::Numbers(more)) => numbers.extend(more),
                (Column::Codes(codes), Column::Codes(more)) => codes.extend(more),
                // Aligned columns are of one kind.
                _ => {}
            }
        }
        self.rows += other.rows;
    }

    /// The same rows with only the categories that occur, in the order of [`Names::sorted`].
    pub fn compacted(&self) -> Self {
        let mut columns = self.columns.clone();
        let schema = self.schema.with_kinds(|column, field| {
            let (Column::Codes(codes), Some(names)) = (self.column(column), field.categories())
            else {
                return field.kind.clone();
            };
            let (names, codes) = names.compacted(codes);
            columns[column] = Arc::new(Column::Codes(codes));
            Kind::Categorical(names)
        });
        Self {
            schema,
            columns,
            rows: self.rows,
        }
    }

    fn gather(&self, rows: impl ExactSizeIterator<Item = usize> + Clone) -> Self {
        let taken = |column: &Column| Arc::new(column.take(rows.clone()));
        Self {
            schema: self.schema.clone(),
            columns: self.columns().map(taken).collect(),
            rows: rows.len(),
        }
    }
}
