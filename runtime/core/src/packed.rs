//! A lossless flat encoding, by which a value outlives its arena.
//!
//! This is a stored format: a dataflow's records cross Kafka's internal topics in it, and may be read by a
//! later version. A tag never changes its number or its body.
//!
//! A value is a tag and a body. Numbers are little-endian, lengths are LEB128, and a container's body is its
//! length and its members. Neither direction recurses, so any depth is safe.

use std::slice;

use crate::{Arena, Entry, Timestamp, Value};

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const INT: u8 = 3;
const UINT: u8 = 4;
const FLOAT: u8 = 5;
const NUMBER: u8 = 6;
const STRING: u8 = 7;
const BYTES: u8 = 8;
const TIMESTAMP: u8 = 9;
const ARRAY: u8 = 10;
const OBJECT: u8 = 11;
const DELETED: u8 = 12;
const NOTHING: u8 = 13;

/// The members of a container that are yet to be written.
enum Members<'a> {
    Items(slice::Iter<'a, Value<'a>>),
    Entries(slice::Iter<'a, Entry<'a>>),
}

/// Appends `value`. See [`Value::check_extent`] for one that may be huge.
pub fn write(value: Value, out: &mut Vec<u8>) {
    let mut parents = Vec::new();
    let mut open = write_head(value, out);
    while let Some(members) = &mut open {
        let member = match members {
            Members::Items(items) => items.next().copied(),
            Members::Entries(entries) => entries.next().map(|entry| {
                write_text(entry.key, out);
                entry.value
            }),
        };
        match member.map(|member| write_head(member, out)) {
            Some(Some(children)) => parents.push(std::mem::replace(members, children)),
            Some(None) => {}
            None => open = parents.pop(),
        }
    }
}

/// Writes all of a scalar, or the start of a container.
#[inline]
fn write_head<'a>(value: Value<'a>, out: &mut Vec<u8>) -> Option<Members<'a>> {
    let mut word = |tag, bits: u64| {
        out.push(tag);
        out.extend_from_slice(&bits.to_le_bytes());
    };
    match value {
        Value::Null => out.push(NULL),
        Value::Bool(bool) => out.push(if bool { TRUE } else { FALSE }),
        Value::Deleted => out.push(DELETED),
        Value::Nothing => out.push(NOTHING),
        Value::Int(int) => word(INT, int.cast_unsigned()),
        Value::Uint(uint) => word(UINT, uint),
        Value::Float(float) => word(FLOAT, float.to_bits()),
        Value::Number(text) | Value::String(text) | Value::Bytes(text) => {
            out.push(match value {
                Value::Number(_) => NUMBER,
                Value::String(_) => STRING,
                _ => BYTES,
            });
            write_text(text, out);
        }
        Value::Timestamp(timestamp) => {
            word(TIMESTAMP, timestamp.seconds.cast_unsigned());
            out.extend_from_slice(&timestamp.nanos.to_le_bytes());
            out.extend_from_slice(&timestamp.offset.to_le_bytes());
            write_text(timestamp.abbreviation.as_bytes(), out);
            write_text(timestamp.zone.as_bytes(), out);
        }
        Value::Array(items) => {
            out.push(ARRAY);
            write_length(items.len(), out);
            return Some(Members::Items(items.iter()));
        }
        Value::Object(entries) => {
            out.push(OBJECT);
            write_length(entries.len(), out);
            return Some(Members::Entries(entries.iter()));
        }
    }
    None
}

#[inline]
fn write_length(mut length: usize, out: &mut Vec<u8>) {
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
}

#[inline]
fn write_text(text: &[u8], out: &mut Vec<u8>) {
    write_length(text.len(), out);
    out.extend_from_slice(text);
}

/// The value that [`write()`] wrote, borrowing its text from `packed`. Bytes that end too soon, or have an
/// unknown tag, give null.
pub fn read<'a>(packed: &'a [u8], arena: &'a Arena) -> Value<'a> {
    Reader { rest: packed, arena }.value().unwrap_or(Value::Null)
}

struct Reader<'a> {
    rest: &'a [u8],
    arena: &'a Arena,
}

/// A container whose first `filled` members have been read.
struct Open<'a> {
    members: Slots<'a>,
    filled: usize,
}

enum Slots<'a> {
    Items(&'a mut [Value<'a>]),
    Entries(&'a mut [Entry<'a>]),
}

enum Head<'a> {
    Scalar(Value<'a>),
    Container(Slots<'a>),
}

impl<'a> Open<'a> {
    fn push(&mut self, value: Value<'a>) {
        match &mut self.members {
            Slots::Items(items) => items[self.filled] = value,
            Slots::Entries(entries) => entries[self.filled].value = value,
        }
        self.filled += 1;
    }

    fn close(self) -> Value<'a> {
        match self.members {
            Slots::Items(items) => Value::Array(items),
            Slots::Entries(entries) => Value::Object(entries),
        }
    }
}

impl<'a> Reader<'a> {
    fn value(&mut self) -> Option<Value<'a>> {
        let mut open = match self.head()? {
            Head::Scalar(value) => return Some(value),
            Head::Container(members) => Open { members, filled: 0 },
        };
        let mut parents = self.arena.vec::<Open>(0);
        loop {
            match &mut open.members {
                Slots::Items(items) if open.filled < items.len() => {}
                Slots::Entries(entries) if open.filled < entries.len() => {
                    entries[open.filled].key = self.text()?
                }
                _ => {
                    let value = open.close();
                    let Some(parent) = parents.pop() else { return Some(value) };
                    open = parent;
                    open.push(value);
                    continue;
                }
            }
            match self.head()? {
                Head::Scalar(value) => open.push(value),
                Head::Container(members) => {
                    parents.push(std::mem::replace(&mut open, Open { members, filled: 0 }))
                }
            }
        }
    }

    #[inline]
    fn head(&mut self) -> Option<Head<'a>> {
        let arena = self.arena;
        Some(Head::Scalar(match *self.rest.split_off_first()? {
            NULL => Value::Null,
            FALSE => Value::Bool(false),
            TRUE => Value::Bool(true),
            DELETED => Value::Deleted,
            NOTHING => Value::Nothing,
            INT => Value::Int(i64::from_le_bytes(self.array()?)),
            UINT => Value::Uint(u64::from_le_bytes(self.array()?)),
            FLOAT => Value::Float(f64::from_le_bytes(self.array()?)),
            NUMBER => Value::Number(self.text()?),
            STRING => Value::String(self.text()?),
            BYTES => Value::Bytes(self.text()?),
            TIMESTAMP => Value::Timestamp(arena.alloc(Timestamp {
                seconds: i64::from_le_bytes(self.array()?),
                nanos: u32::from_le_bytes(self.array()?),
                offset: i32::from_le_bytes(self.array()?),
                abbreviation: str::from_utf8(self.text()?).ok()?,
                zone: str::from_utf8(self.text()?).ok()?,
            })),
            ARRAY => return Some(Head::Container(Slots::Items(arena.filled(self.length()?, Value::Null)))),
            OBJECT => {
                let entries = arena.filled(self.length()?, Entry::new(b"", Value::Null));
                return Some(Head::Container(Slots::Entries(entries)));
            }
            _ => return None,
        }))
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }

    /// A count of bytes or of members, neither of which can exceed the bytes that are left.
    #[inline]
    fn length(&mut self) -> Option<usize> {
        let mut length = 0;
        for shift in (0..usize::BITS).step_by(7) {
            let byte = *self.rest.split_off_first()?;
            length |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return (length <= self.rest.len()).then_some(length);
            }
        }
        None
    }

    #[inline]
    fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.rest.split_off(..length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_every_type() {
        let timestamp =
            Timestamp { seconds: -5, nanos: 6, offset: 3600, abbreviation: "CET", zone: "Europe/Oslo" };
        let value = Value::Array(&[
            Value::Object(&[Entry::new(b"", Value::Array(&[])), Entry::new(b"\xff", Value::Bool(true))]),
            Value::Int(-1),
            Value::Uint(u64::MAX),
            Value::Float(f64::NAN),
            Value::Number(b"1.0"),
            Value::String(&[b'x'; 300]),
            Value::Bytes(b"\0"),
            Value::Timestamp(&timestamp),
            Value::Deleted,
            Value::Nothing,
        ]);
        let (arena, mut bytes) = (Arena::new(), Vec::new());
        write(value, &mut bytes);
        assert_eq!(format!("{:?}", read(&bytes, &arena)), format!("{value:?}"));
        assert!((0..bytes.len()).all(|len| matches!(read(&bytes[..len], &arena), Value::Null)));
    }

    #[test]
    fn the_stored_bytes_never_change() {
        let timestamp = Timestamp { seconds: 1, nanos: 2, offset: 3, abbreviation: "A", zone: "Z" };
        let cases: [(Value, &[u8]); _] = [
            (Value::Null, b"\x00"),
            (Value::Bool(false), b"\x01"),
            (Value::Bool(true), b"\x02"),
            (Value::Int(-2), b"\x03\xfe\xff\xff\xff\xff\xff\xff\xff"),
            (Value::Uint(2), b"\x04\x02\0\0\0\0\0\0\0"),
            (Value::Float(2.0), b"\x05\0\0\0\0\0\0\0\x40"),
            (Value::Number(b"1.0"), b"\x06\x031.0"),
            (Value::String(b"s"), b"\x07\x01s"),
            (Value::Bytes(b""), b"\x08\x00"),
            (Value::Timestamp(&timestamp), b"\x09\x01\0\0\0\0\0\0\0\x02\0\0\0\x03\0\0\0\x01A\x01Z"),
            (Value::Array(&[Value::Null; 130]), &[&b"\x0a\x82\x01"[..], &[0; 130]].concat()),
            (Value::Object(&[Entry::new(b"k", Value::Null)]), b"\x0b\x01\x01k\x00"),
            (Value::Deleted, b"\x0c"),
            (Value::Nothing, b"\x0d"),
        ];
        for (value, expected) in cases {
            let mut bytes = Vec::new();
            write(value, &mut bytes);
            assert_eq!(bytes, expected, "{value:?}");
        }
    }

    #[test]
    fn any_depth_is_packed_and_compared() {
        let (arena, mut bytes) = (Arena::new(), Vec::new());
        let deep = (0..100_000).fold(Value::Int(1), |inner, _| arena.array([inner]));
        write(deep, &mut bytes);
        assert!(read(&bytes, &arena).equals(deep));
    }
}
