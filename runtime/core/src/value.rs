//! The one value type.

use crate::number::Parsed;
use crate::{Arena, Error, Result, json, limits, number, object};

/// An immutable value. Text borrows the message or the arena; containers are slices in the arena.
#[derive(Clone, Copy, Debug)]
// With a whole word for its tag, a value moves in aligned words, and stays in registers more often.
#[repr(u64)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    /// A number from a payload, which keeps its source text until arithmetic needs it.
    Number(&'a [u8]),
    /// Text that, as in Go, may hold invalid UTF-8.
    String(&'a [u8]),
    Bytes(&'a [u8]),
    Timestamp(&'a Timestamp<'a>),
    Array(&'a [Value<'a>]),
    /// Sorted bytewise by key, with no key twice.
    Object(&'a [Entry<'a>]),
    /// The result of `deleted()`.
    Deleted,
    /// The result of an `if` or `match` that took no branch.
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub key: &'a [u8],
    pub value: Value<'a>,
}

/// An instant, with the zone that it is shown in.
#[derive(Clone, Copy, Debug)]
pub struct Timestamp<'a> {
    pub seconds: i64,
    pub nanos: u32,
    /// Seconds east of UTC.
    pub offset: i32,
    /// Such as `CET`; empty where only the offset is known.
    pub abbreviation: &'a str,
    /// The IANA name or `Local`, for calendar arithmetic; empty for a fixed offset.
    pub zone: &'a str,
}

impl<'a> Entry<'a> {
    #[inline]
    pub const fn new(key: &'a [u8], value: Value<'a>) -> Self {
        Self { key, value }
    }
}

impl<'a> Value<'a> {
    #[inline]
    pub const fn str(text: &'a str) -> Self {
        Self::String(text.as_bytes())
    }

    /// As Bloblang's `type()` gives it.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::Uint(_) | Self::Float(_) | Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Timestamp(_) => "timestamp",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
            Self::Deleted => "delete",
            Self::Nothing => "nothing",
        }
    }

    /// An object's value for `key`.
    #[inline]
    pub fn get(self, key: &[u8]) -> Option<Self> {
        match self {
            Self::Object(entries) => object::get(entries, key),
            _ => None,
        }
    }

    /// Turns number text into an `Int` if it is one, else a `Float`. Text beyond a float's range stays as it is.
    #[inline(always)]
    pub fn numeric(self) -> Self {
        match self {
            Self::Number(text) => match number::parse_json(text) {
                Some(Parsed::Int(int)) => Self::Int(int),
                Some(Parsed::Float(bits)) => Self::Float(f64::from_bits(bits)),
                None => Self::Number(text),
            },
            _ => self,
        }
    }

    /// The content of a string or of bytes.
    #[inline]
    pub fn as_text(self) -> Result<&'a [u8]> {
        match self {
            Self::String(text) | Self::Bytes(text) => Ok(text),
            _ => Err(Error::wrong_type("string", self)),
        }
    }

    /// Any number, with its fraction dropped.
    #[inline]
    pub fn as_int(self) -> Result<i64> {
        match self.numeric() {
            Self::Int(int) => Ok(int),
            Self::Uint(uint) => Ok(uint.cast_signed()),
            Self::Float(float) => Ok(float as i64),
            _ => Err(self.not_a_number()),
        }
    }

    /// Any number.
    #[inline]
    pub fn as_float(self) -> Result<f64> {
        match self.numeric() {
            Self::Int(0) if matches!(self, Self::Number([b'-', ..])) => Ok(-0.0),
            Self::Int(int) => Ok(int as f64),
            Self::Uint(uint) => Ok(uint as f64),
            Self::Float(float) => Ok(float),
            _ => Err(self.not_a_number()),
        }
    }

    #[cold]
    fn not_a_number(self) -> Error {
        match self {
            Self::Number(_) => Error::new("the number is beyond the range of a 64-bit float"),
            _ => Error::wrong_type("number", self),
        }
    }

    /// A bool, or whether a number is other than zero.
    #[inline]
    pub fn as_bool(self) -> Result<bool> {
        self.truth().ok_or_else(|| Error::wrong_type("bool", self))
    }

    #[inline]
    pub(crate) fn truth(self) -> Option<bool> {
        match self.numeric() {
            Self::Bool(bool) => Some(bool),
            Self::Int(int) => Some(int != 0),
            Self::Uint(uint) => Some(uint != 0),
            Self::Float(float) => Some(float != 0.0),
            Self::Number(_) => Some(true),
            _ => None,
        }
    }

    #[inline]
    pub fn as_array(self) -> Result<&'a [Value<'a>]> {
        match self {
            Self::Array(items) => Ok(items),
            _ => Err(Error::wrong_type("array", self)),
        }
    }

    #[inline]
    pub fn as_object(self) -> Result<&'a [Entry<'a>]> {
        match self {
            Self::Object(entries) => Ok(entries),
            _ => Err(Error::wrong_type("object", self)),
        }
    }

    /// The text of a string or of bytes, or a timestamp in RFC 3339.
    pub fn spelled(self, arena: &'a Arena) -> Result<&'a [u8]> {
        if matches!(self, Self::Timestamp(_)) { self.to_text(arena) } else { self.as_text() }
    }

    /// As Bloblang's `string()` gives it.
    #[inline]
    pub fn to_text(self, arena: &'a Arena) -> Result<&'a [u8]> {
        match self {
            Self::String(text) | Self::Bytes(text) | Self::Number(text) => Ok(text),
            Self::Int(int) => Ok(arena.bytes(itoa::Buffer::new().format(int).as_bytes())),
            _ => {
                let mut text = Vec::with_capacity(64);
                self.write_text(&mut text)?;
                arena.reserve(text.len())?;
                Ok(arena.bytes(&text))
            }
        }
    }

    /// Appends what [`Value::to_text`] gives.
    pub fn write_text(self, out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::String(text) | Self::Bytes(text) => out.extend_from_slice(text),
            Self::Float(float) => number::write_plain_float(float, out),
            Self::Timestamp(timestamp) => timestamp.write_rfc3339(out),
            _ => json::write_styled(self, json::Style { escape_html: true, indent: None }, out)?,
        }
        Ok(())
    }

    /// Fails if a full copy would be too deep or too big. Values share their parts, so a small one can stand for
    /// an enormous tree: call this before packing or recursing over one that a mapping built.
    #[inline]
    pub fn check_extent(&self) -> Result<()> {
        self.measure(limits::MAX_VALUE_DEPTH, limits::max_working_bytes()).map(drop)
    }

    /// What is left of `budget` after counting this value's bytes.
    #[inline(always)]
    fn measure(&self, depth: usize, budget: usize) -> Result<usize> {
        match *self {
            Self::Array(_) | Self::Object(_) => self.measure_members(depth, budget),
            Self::String(text) | Self::Bytes(text) | Self::Number(text) => spend(budget, text.len()),
            _ => Ok(budget),
        }
    }

    fn measure_members(&self, depth: usize, budget: usize) -> Result<usize> {
        let depth = depth.checked_sub(1).ok_or_else(limits::too_deep)?;
        match *self {
            Self::Array(items) => items
                .iter()
                .try_fold(spend(budget, size_of_val(items))?, |budget, item| item.measure(depth, budget)),
            Self::Object(entries) => {
                entries.iter().try_fold(spend(budget, size_of_val(entries))?, |budget, entry| {
                    entry.value.measure(depth, spend(budget, entry.key.len())?)
                })
            }
            _ => Ok(budget),
        }
    }
}

#[inline]
fn spend(budget: usize, bytes: usize) -> Result<usize> {
    budget.checked_sub(bytes).ok_or_else(limits::too_big)
}
