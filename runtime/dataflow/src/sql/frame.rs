//! The result of a query, behind SDF's frame and cursor API.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::values;
use crate::state::{Cell, ColumnType, ColumnValue};

/// What a frame that came from no state is called in its own `sql`.
const UNNAMED: &str = "self";

/// A state as a whole: what its accessor gives where there is no current key.
#[derive(Clone, Debug)]
pub struct StateFrame {
    name: String,
}

pub fn frame(state: &str) -> StateFrame {
    StateFrame { name: super::table_name(state) }
}

impl StateFrame {
    pub fn name(&self) -> String {
        self.name.clone()
    }

    pub fn sql(&self, query: &str) -> Result<LazyDf> {
        super::sql(query)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnSchema {
    pub name: String,
    pub index: u8,
    /// For an expression, the widest type of its kind.
    pub schema: ColumnType,
    is_expression: bool,
}

impl ColumnSchema {
    pub(super) fn declared(&self) -> Option<ColumnType> {
        (!self.is_expression).then_some(self.schema)
    }
}

/// The rows that a query gave. Later writes to the state don't change them.
#[derive(Clone, Debug)]
pub struct LazyDf {
    name: String,
    columns: Vec<ColumnSchema>,
    rows: Arc<[Vec<Option<Cell>>]>,
}

impl LazyDf {
    pub(super) fn new(
        name: Option<String>,
        columns: Vec<(String, Option<ColumnType>)>,
        rows: Arc<[Vec<Option<Cell>>]>,
    ) -> Result<Self> {
        let describe = |(at, (name, declared)): (usize, (String, Option<ColumnType>))| {
            let index = at.try_into().ok().context("a result can have at most 256 columns")?;
            let schema = declared.unwrap_or_else(|| match rows.iter().find_map(|row| row[at].as_ref()) {
                Some(Cell::F64(_)) => ColumnType::F64,
                Some(Cell::String(_)) => ColumnType::String,
                _ => ColumnType::I64,
            });
            Ok(ColumnSchema { name, index, schema, is_expression: declared.is_none() })
        };
        let columns = columns.into_iter().enumerate().map(describe).collect::<Result<_>>()?;
        Ok(Self { name: name.unwrap_or_else(|| UNNAMED.to_owned()), columns, rows })
    }

    pub(crate) fn columns(&self) -> &[ColumnSchema] {
        &self.columns
    }

    pub(crate) fn cells(&self) -> &[Vec<Option<Cell>>] {
        &self.rows
    }

    /// The table that the query read, which is what this frame is called in its own `sql`.
    pub fn name(&self) -> String {
        self.name.clone()
    }

    /// How many rows and columns it has.
    pub fn shape(&self) -> (u64, u64) {
        (self.rows.len() as u64, self.columns.len() as u64)
    }

    pub fn col(&self, name: &str) -> Result<ColumnSchema> {
        self.columns.iter().find(|column| column.name == name).cloned().with_context(|| {
            let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
            format!("the result has no column {name}, only {}", names.join(", "))
        })
    }

    pub fn key(&self) -> Result<ColumnSchema> {
        self.col("_key")
    }

    pub fn schema(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<ColumnSchema>> {
        names.into_iter().map(|name| self.col(name.as_ref())).collect()
    }

    pub fn rows(&self) -> Result<Rows> {
        Ok(Rows { rows: Arc::clone(&self.rows), position: (-1).into() })
    }

    /// Queries these rows, under the frame's [`name`](Self::name).
    pub fn sql(&self, query: &str) -> Result<Self> {
        super::run(query, Some(self))
    }

    /// Keeps these columns, in this order.
    pub fn select(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let kept = self.schema(names)?;
        let pick =
            |row: &Vec<Option<Cell>>| kept.iter().map(|it| row[usize::from(it.index)].clone()).collect();
        let columns = kept.iter().map(|column| (column.name.clone(), column.declared())).collect();
        Self::new(Some(self.name()), columns, self.rows.iter().map(pick).collect())
    }

    /// Keeps the first rows.
    pub fn head(&self, count: u64) -> Result<Self> {
        let rows = self.rows.iter().take(count.try_into().unwrap_or(usize::MAX)).cloned().collect();
        Ok(Self { rows, ..self.clone() })
    }
}

/// A cursor, which starts before the first row. It moves through `&self`, as SDF's does.
#[derive(Clone, Debug)]
pub struct Rows {
    rows: Arc<[Vec<Option<Cell>>]>,
    position: std::cell::Cell<i64>,
}

macro_rules! getters {
    ($($name:ident: $ty:ty),+) => {$(
        pub fn $name(&self, column: &ColumnSchema) -> Result<$ty> {
            self.get(column)
        }
    )+};
}

impl Rows {
    /// Moves to the next row, and says whether there is one.
    pub fn next(&self) -> bool {
        self.skip(1)
    }

    /// Moves by this many rows, and says whether it is on one.
    pub fn skip(&self, rows: i64) -> bool {
        self.position.update(|position| position.saturating_add(rows).clamp(-1, self.rows.len() as i64));
        self.row().is_some()
    }

    /// Whether it is past the last row.
    pub fn end(&self) -> bool {
        self.index() >= self.rows.len() as i64
    }

    pub fn index(&self) -> i64 {
        self.position.get()
    }

    /// The cell at a column's [`index`](ColumnSchema::index).
    pub fn value(&self, column: u8) -> Result<Cell> {
        self.cell(column)?.cloned().with_context(|| format!("column {column} is null"))
    }

    getters! {
        str: String, bool: bool, f32: f32, f64: f64,
        i8: i8, i16: i16, i32: i32, i64: i64, u8: u8, u16: u16, u32: u32, u64: u64
    }

    fn row(&self) -> Option<&Vec<Option<Cell>>> {
        self.rows.get(usize::try_from(self.index()).ok()?)
    }

    fn cell(&self, column: u8) -> Result<Option<&Cell>> {
        let row = self.row().context("the cursor is on no row: call next() first, and check its answer")?;
        Ok(row
            .get(usize::from(column))
            .with_context(|| format!("the result has no column {column}"))?
            .as_ref())
    }

    fn get<T: ColumnValue>(&self, column: &ColumnSchema) -> Result<T> {
        let (name, wanted) = (&column.name, T::TYPE.name());
        if let Some(declared) = column.declared().filter(|declared| *declared != T::TYPE) {
            bail!("the column {name} is {}, and was read as {wanted}", declared.name());
        }
        let cell = self.cell(column.index)?.with_context(|| format!("the column {name} is null"))?;
        let value = T::from_cell(cell).or_else(|| T::from_cell(&values::wide_as_text(cell)?));
        value.with_context(|| format!("the column {name} holds {cell}, which is no {wanted}"))
    }
}
