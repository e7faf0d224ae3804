//! The types and values of a row's columns.

use std::fmt;

use pipesmith_core::json;
use pipesmith_topics::wire::{self, Input};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    String,
}

/// One column of one row. Integers of every width share a variant.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    F32(f32),
    F64(f64),
    String(Box<str>),
}

/// A Rust type that a column can have.
pub trait ColumnValue: Sized {
    const TYPE: ColumnType;

    /// The cell's value, if this type can hold it.
    fn from_cell(cell: &Cell) -> Option<Self>;

    fn to_cell(&self) -> Cell;
}

impl ColumnType {
    const NAMES: [(Self, &str); 12] = [
        (Self::Bool, "bool"),
        (Self::U8, "u8"),
        (Self::U16, "u16"),
        (Self::U32, "u32"),
        (Self::U64, "u64"),
        (Self::I8, "i8"),
        (Self::I16, "i16"),
        (Self::I32, "i32"),
        (Self::I64, "i64"),
        (Self::F32, "f32"),
        (Self::F64, "f64"),
        (Self::String, "string"),
    ];

    /// As in a dataflow file.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|known| known.1 == name).map(|known| known.0)
    }

    /// What a new row holds.
    pub(crate) fn empty(self) -> Cell {
        match self {
            Self::Bool => Cell::Bool(false),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Cell::Unsigned(0),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Cell::Signed(0),
            Self::F32 => Cell::F32(0.0),
            Self::F64 => Cell::F64(0.0),
            Self::String => Cell::String(Box::default()),
        }
    }

    pub(crate) fn decode(self, input: &mut Input) -> Option<Cell> {
        Some(match self.empty() {
            Cell::Bool(_) => Cell::Bool(input.unsigned()? != 0),
            Cell::Unsigned(_) => Cell::Unsigned(input.unsigned()?),
            Cell::Signed(_) => Cell::Signed(input.signed()?),
            Cell::F32(_) => Cell::F32(f32::from_bits(input.unsigned()?.try_into().ok()?)),
            Cell::F64(_) => Cell::F64(f64::from_bits(input.unsigned()?)),
            Cell::String(_) => Cell::String(input.text()?.into()),
        })
    }
}

impl Cell {
    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Bool(value) => wire::put_unsigned(out, (*value).into()),
            Self::Unsigned(value) => wire::put_unsigned(out, *value),
            Self::Signed(value) => wire::put_signed(out, *value),
            Self::F32(value) => wire::put_unsigned(out, value.to_bits().into()),
            Self::F64(value) => wire::put_unsigned(out, value.to_bits()),
            Self::String(value) => wire::put_bytes(out, value.as_bytes()),
        }
    }

    pub(crate) fn write_json(&self, out: &mut Vec<u8>) {
        match self {
            Self::String(text) => json::write_string(text.as_bytes(), out),
            _ if f64::from_cell(self).is_some_and(|float| !float.is_finite()) => {
                out.extend_from_slice(b"null")
            }
            _ => out.extend_from_slice(self.to_string().as_bytes()),
        }
    }

    fn integer(&self) -> Option<i128> {
        match *self {
            Self::Unsigned(value) => Some(value.into()),
            Self::Signed(value) => Some(value.into()),
            _ => None,
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Signed(value) => value.fmt(f),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::String(value) => value.fmt(f),
        }
    }
}

macro_rules! column_values {
    ($($ty:ty: $name:ident, $variant:ident, $read:expr;)+) => {$(
        impl ColumnValue for $ty {
            const TYPE: ColumnType = ColumnType::$name;

            fn from_cell(cell: &Cell) -> Option<Self> {
                $read(cell)
            }

            fn to_cell(&self) -> Cell {
                Cell::$variant(self.to_owned().into())
            }
        }
    )+};
}

column_values! {
    bool: Bool, Bool, boolean;
    u8: U8, Unsigned, integer;
    u16: U16, Unsigned, integer;
    u32: U32, Unsigned, integer;
    u64: U64, Unsigned, integer;
    i8: I8, Signed, integer;
    i16: I16, Signed, integer;
    i32: I32, Signed, integer;
    i64: I64, Signed, integer;
    f32: F32, F32, |cell| float(cell).map(|float| float as f32);
    f64: F64, F64, float;
    String: String, String, string;
}

/// SQL has no booleans, so a comparison gives 0 or 1.
fn boolean(cell: &Cell) -> Option<bool> {
    match *cell {
        Cell::Bool(value) => Some(value),
        Cell::Signed(value @ (0 | 1)) => Some(value == 1),
        _ => None,
    }
}

fn integer<T: TryFrom<i128>>(cell: &Cell) -> Option<T> {
    cell.integer()?.try_into().ok()
}

fn float(cell: &Cell) -> Option<f64> {
    match *cell {
        Cell::F32(value) => Some(value.into()),
        Cell::F64(value) => Some(value),
        _ => cell.integer().map(|value| value as f64),
    }
}

fn string(cell: &Cell) -> Option<String> {
    if let Cell::String(text) = cell { Some(text.to_string()) } else { None }
}
