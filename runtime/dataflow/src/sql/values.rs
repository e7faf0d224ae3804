//! Cells and column types on their way into and out of SQLite.

use rusqlite::ToSql;
use rusqlite::types::{Assign, ValueRef};

use crate::state::{Cell, ColumnType};

/// A `u64` that SQLite's integers can't hold goes in as this many digits of text. That keeps it
/// exact and in order: text sorts after every number.
const WIDE_DIGITS: usize = 20;

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Each column's type is SQLite's, for the affinity, and then ours, which comes back with a result.
pub fn create_table<'a>(table: &str, columns: impl Iterator<Item = (&'a str, Option<ColumnType>)>) -> String {
    let define = |(name, ty): (&str, Option<ColumnType>)| {
        let Some(ty) = ty else { return quoted(name) };
        let affinity = match ty {
            ColumnType::String => "TEXT",
            ColumnType::F32 | ColumnType::F64 => "REAL",
            _ => "INT",
        };
        format!("{} {affinity}_{}", quoted(name), ty.name())
    };
    format!("CREATE TABLE {table} ({})", columns.map(define).collect::<Vec<_>>().join(", "))
}

pub fn declared_type(definition: &str) -> Option<ColumnType> {
    ColumnType::named(definition.split_once('_')?.1)
}

fn parse_wide(text: &str) -> Option<u64> {
    text.parse().ok().filter(|&number| text.len() == WIDE_DIGITS && i64::try_from(number).is_err())
}

fn write_wide(number: u64) -> String {
    format!("{number:0WIDE_DIGITS$}")
}

/// The text that [`from_sql`] took for a wide `u64`. From an expression, it may as well be a string.
pub fn wide_as_text(cell: &Cell) -> Option<Cell> {
    let Cell::Unsigned(number) = *cell else { return None };
    Some(Cell::String(write_wide(number).into()))
}

impl ToSql for Cell {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Bool(value) => value.to_sql(place),
            Self::Unsigned(value) => match i64::try_from(*value) {
                Ok(value) => value.to_sql(place),
                Err(_) => write_wide(*value).to_sql(place),
            },
            Self::Signed(value) => value.to_sql(place),
            Self::F32(value) => value.to_sql(place),
            Self::F64(value) => value.to_sql(place),
            Self::String(value) => value.to_sql(place),
        }
    }
}

/// `declared` is the type of a plain column, and `None` for an expression.
pub fn from_sql(value: ValueRef, declared: Option<ColumnType>) -> Option<Cell> {
    Some(match (value, declared) {
        (ValueRef::Null, _) => return None,
        (ValueRef::Integer(value), Some(ColumnType::Bool)) => Cell::Bool(value != 0),
        (ValueRef::Integer(value), _) => Cell::Signed(value),
        (ValueRef::Real(value), Some(ColumnType::F32)) => Cell::F32(value as f32),
        (ValueRef::Real(value), _) => Cell::F64(value),
        (ValueRef::Text(_) | ValueRef::Blob(_), _) => {
            let text = String::from_utf8_lossy(value.as_bytes().ok()?);
            match parse_wide(&text).filter(|_| declared != Some(ColumnType::String)) {
                Some(number) => Cell::Unsigned(number),
                None => Cell::String(text.into()),
            }
        }
    })
}
