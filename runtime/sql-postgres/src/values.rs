//! Arguments and columns as text, with the types that lib/pq gives them.

use std::fmt::Write;

use bytes::BytesMut;
use pipesmith_core::{Arena, Value};
use pipesmith_sql::{Argument, float, time};
use postgres_protocol::{IsNull, Oid};

const BOOL: Oid = 16;
pub const BYTEA: Oid = 17;
const INT8: Oid = 20;
const INT2: Oid = 21;
const INT4: Oid = 23;
const FLOAT4: Oid = 700;
const FLOAT8: Oid = 701;
const DATE: Oid = 1082;
const TIME: Oid = 1083;
const TIMESTAMP: Oid = 1114;
const TIMESTAMPTZ: Oid = 1184;
const TIMETZ: Oid = 1266;

/// Whether a `bytea` would not take it as text, byte for byte. Only then must the server be asked for types.
pub fn differs_as_bytea(argument: &Argument) -> bool {
    let (Argument::Text(bytes) | Argument::Bytes(bytes)) = argument else { return false };
    !str::from_utf8(bytes).is_ok_and(|text| !text.contains(['\\', '\0']))
}

pub fn write(argument: &Argument, out: &mut BytesMut) -> IsNull {
    // Writing to a buffer can't fail.
    let _ = match argument {
        Argument::Null => return IsNull::Yes,
        Argument::Bool(bool) => write!(out, "{bool}"),
        Argument::Int(int) => write!(out, "{int}"),
        Argument::Uint(uint) => write!(out, "{uint}"),
        Argument::Float(float) => write!(out, "{float}"),
        Argument::Time(time) if time.offset == 0 => write!(out, "{}Z", time.wall_clock()),
        Argument::Time(time) => write!(out, "{}{}", time.wall_clock(), time.offset(":")),
        Argument::Number(bytes) | Argument::Text(bytes) | Argument::Bytes(bytes) => {
            out.extend_from_slice(bytes);
            Ok(())
        }
    };
    IsNull::No
}

pub fn read<'a>(text: &'a [u8], ty: Oid, arena: &'a Arena) -> Value<'a> {
    let digits = || str::from_utf8(text).unwrap_or_default();
    let typed = match ty {
        BOOL => Some(Value::Bool(text == b"t")),
        BYTEA => bytea(text).map(|bytes| arena.string(&bytes)),
        INT2 | INT4 | INT8 => digits().parse().ok().map(Value::Int),
        FLOAT4 | FLOAT8 => digits().parse().ok().map(float),
        DATE | TIMESTAMP | TIMESTAMPTZ => Some(time::value(text, arena)),
        TIME | TIMETZ => {
            time::parse(&[b"0000-01-01 ", text].concat()).map(|time| Value::Timestamp(arena.alloc(time)))
        }
        _ => None,
    };
    typed.unwrap_or(Value::String(text))
}

/// Either form that `bytea_output` chooses.
fn bytea(mut text: &[u8]) -> Option<Vec<u8>> {
    let byte = |digits: &[u8], radix| u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    if let Some(hexadecimal) = text.strip_prefix(b"\\x") {
        return hexadecimal.chunks(2).map(|pair| byte(pair, 16)).collect();
    }
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (next, length) = match text {
            [] => return Some(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', octal @ ..] => (byte(octal.get(..3)?, 8)?, 4),
            [plain, ..] => (*plain, 1),
        };
        bytes.push(next);
        text = &text[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_bytea_are_read() {
        for text in [r"\x615c00ff", r"a\\\000\377"] {
            assert_eq!(bytea(text.as_bytes()).unwrap(), b"a\\\0\xff");
        }
    }
}
