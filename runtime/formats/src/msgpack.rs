//! MessagePack.

use pipesmith_core::{Arena, Entry, Result, Timestamp, Value, bail, error, limits};

const TIMESTAMP_EXTENSION: u8 = 0xff;
const SECONDS_BITS: u32 = 34;

pub fn format_msgpack<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    target.check_extent()?;
    let mut out = Vec::new();
    write(target, &mut out);
    arena.reserve(out.len())?;
    Ok(Value::Bytes(arena.bytes(&out)))
}

fn write(value: Value, out: &mut Vec<u8>) {
    match value {
        Value::Null | Value::Deleted | Value::Nothing => out.push(0xc0),
        Value::Bool(flag) => out.push(0xc2 + u8::from(flag)),
        Value::Int(int) => marked(0xd3, &int.to_be_bytes(), out),
        Value::Uint(uint) => marked(0xcf, &uint.to_be_bytes(), out),
        Value::Float(float) => marked(0xcb, &float.to_be_bytes(), out),
        Value::Number(text) => match value.numeric() {
            Value::Number(_) => write(Value::String(text), out),
            number => write(number, out),
        },
        Value::String(text) => {
            match text.len() {
                length @ ..32 => out.push(0xa0 | length as u8),
                length @ ..256 => marked(0xd9, &[length as u8], out),
                length => long_length(0xda, length, out),
            }
            out.extend_from_slice(text);
        }
        Value::Bytes(bytes) => {
            match bytes.len() {
                length @ ..256 => marked(0xc4, &[length as u8], out),
                length => long_length(0xc5, length, out),
            }
            out.extend_from_slice(bytes);
        }
        Value::Timestamp(time) => write_timestamp(time, out),
        Value::Array(items) => {
            container(0x90, 0xdc, items.len(), out);
            items.iter().for_each(|&item| write(item, out));
        }
        Value::Object(entries) => {
            container(0x80, 0xde, entries.len(), out);
            for entry in entries {
                write(Value::String(entry.key), out);
                write(entry.value, out);
            }
        }
    }
}

fn marked(marker: u8, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(marker);
    out.extend_from_slice(bytes);
}

/// The marker for a 32-bit length always follows the one for 16 bits.
fn long_length(marker: u8, length: usize, out: &mut Vec<u8>) {
    match u16::try_from(length) {
        Ok(length) => marked(marker, &length.to_be_bytes(), out),
        Err(_) => marked(marker + 1, &(length as u32).to_be_bytes(), out),
    }
}

fn container(short_marker: u8, long_marker: u8, length: usize, out: &mut Vec<u8>) {
    if length < 16 { out.push(short_marker | length as u8) } else { long_length(long_marker, length, out) }
}

fn write_timestamp(time: &Timestamp, out: &mut Vec<u8>) {
    let packed = u64::from(time.nanos) << SECONDS_BITS | time.seconds as u64;
    if time.seconds >> SECONDS_BITS != 0 {
        marked(0xc7, &[12, TIMESTAMP_EXTENSION], out);
        out.extend(time.nanos.to_be_bytes().into_iter().chain(time.seconds.to_be_bytes()));
    } else if let Ok(seconds) = u32::try_from(packed) {
        out.push(0xd6);
        marked(TIMESTAMP_EXTENSION, &seconds.to_be_bytes(), out);
    } else {
        out.push(0xd7);
        marked(TIMESTAMP_EXTENSION, &packed.to_be_bytes(), out);
    }
}

pub fn parse_msgpack<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Reader { arena, rest: target.as_text()? }.value(0).map_err(|cause| cause.context("not valid MessagePack"))
}

struct Reader<'a> {
    arena: &'a Arena,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let taken = usize::try_from(length).ok().and_then(|length| self.rest.split_off(..length));
        taken.ok_or_else(|| error!("it ends too soon"))
    }

    fn uint(&mut self, bytes: u64) -> Result<u64> {
        Ok(self.take(bytes)?.iter().fold(0, |uint, &byte| uint << 8 | u64::from(byte)))
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>> {
        if depth > limits::MAX_JSON_DEPTH {
            bail!("it is nested more than {} levels deep", limits::MAX_JSON_DEPTH);
        }
        self.arena.check()?;
        // Within each family of markers, the size of what follows doubles from one to the next.
        match self.uint(1)? {
            int @ (..=0x7f | 0xe0..) => Ok(Value::Int((int as i8).into())),
            marker @ 0x80..=0x8f => self.object(marker - 0x80, depth),
            marker @ 0x90..=0x9f => self.array(marker - 0x90, depth),
            marker @ 0xa0..=0xbf => self.take(marker - 0xa0).map(Value::String),
            0xc0 => Ok(Value::Null),
            0xc1 => bail!("it holds the reserved byte 0xc1"),
            marker @ 0xc2..=0xc3 => Ok(Value::Bool(marker == 0xc3)),
            marker @ 0xc4..=0xc6 => {
                self.uint(1 << (marker - 0xc4)).and_then(|length| self.take(length)).map(Value::Bytes)
            }
            marker @ 0xc7..=0xc9 => self.uint(1 << (marker - 0xc7)).and_then(|length| self.extension(length)),
            0xca => {
                // Its shortest digits, so that 0.1 doesn't become 0.10000000149.
                let narrow = f32::from_bits(self.uint(4)? as u32);
                Ok(Value::Float(narrow.to_string().parse().unwrap_or(narrow.into())))
            }
            0xcb => self.uint(8).map(f64::from_bits).map(Value::Float),
            marker @ 0xcc..=0xcf => self
                .uint(1 << (marker - 0xcc))
                .map(|uint| uint.try_into().map_or(Value::Uint(uint), Value::Int)),
            marker @ 0xd0..=0xd3 => {
                let bytes = 1 << (marker - 0xd0);
                let spare_bits = 64 - 8 * bytes;
                Ok(Value::Int(((self.uint(bytes)? << spare_bits) as i64) >> spare_bits))
            }
            marker @ 0xd4..=0xd8 => self.extension(1 << (marker - 0xd4)),
            marker @ 0xd9..=0xdb => {
                self.uint(1 << (marker - 0xd9)).and_then(|length| self.take(length)).map(Value::String)
            }
            marker @ 0xdc..=0xdd => {
                self.uint(2 << (marker - 0xdc)).and_then(|length| self.array(length, depth))
            }
            marker @ 0xde..=0xdf => {
                self.uint(2 << (marker - 0xde)).and_then(|length| self.object(length, depth))
            }
        }
    }

    fn array(&mut self, length: u64, depth: usize) -> Result<Value<'a>> {
        let mut items = self.arena.vec(0);
        for _ in 0..length {
            items.push(self.value(depth + 1)?);
        }
        Ok(Value::Array(items.into_bump_slice()))
    }

    fn object(&mut self, length: u64, depth: usize) -> Result<Value<'a>> {
        let mut entries = self.arena.vec(0);
        for _ in 0..length {
            entries.push(Entry::new(self.key(depth + 1)?, self.value(depth + 1)?));
        }
        Ok(self.arena.object(entries))
    }

    /// A scalar becomes its text. A container can't: keys within keys would double their escapes at each level.
    fn key(&mut self, depth: usize) -> Result<&'a [u8]> {
        match self.value(depth)? {
            Value::Array(_) | Value::Object(_) => bail!("a map's key is an array or a map"),
            scalar => scalar.to_text(self.arena),
        }
    }

    fn extension(&mut self, length: u64) -> Result<Value<'a>> {
        let (nanos, seconds) = match (self.uint(1)? as u8, length) {
            (TIMESTAMP_EXTENSION, 4 | 8) => {
                self.uint(length).map(|packed| (packed >> SECONDS_BITS, packed % (1 << SECONDS_BITS)))?
            }
            (TIMESTAMP_EXTENSION, 12) => (self.uint(4)?, self.uint(8)?),
            (kind, _) => bail!("its extension {} is not known", kind as i8),
        };
        if nanos >= 1_000_000_000 {
            bail!("a timestamp's fraction is a second or more");
        }
        Ok(Value::Timestamp(self.arena.alloc(Timestamp::utc(seconds as i64, nanos as u32))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{read, shown};

    #[test]
    fn round_trips_every_kind_and_size() {
        let arena = Arena::new();
        let text =
            format!(r#"{{"a":[-3,1.5,null,true,"{}"],"b":[{}0]}}"#, "x".repeat(70_000), "[],".repeat(20));
        let times = [(5, 0), (5, 7), (-5, 7)].map(|(seconds, nanos)| Timestamp::utc(seconds, nanos));
        for value in [read(&text, &arena), Value::Bytes(&[0; 300])]
            .into_iter()
            .chain(times.iter().map(Value::Timestamp))
        {
            assert_eq!(
                shown(parse_msgpack(&arena, format_msgpack(&arena, value).unwrap())),
                shown(Ok(value))
            );
        }
    }

    #[test]
    fn a_key_may_be_any_scalar_and_nothing_else() {
        let arena = Arena::new();
        let parse = |bytes| shown(parse_msgpack(&arena, Value::Bytes(bytes)));
        assert_eq!(parse(b"\x82\x07\xc0\xc3\xc0"), r#"{"7":null,"true":null}"#);
        let keys_within_keys = arena.bytes(&[&[0x81; 40][..], &[0; 41]].concat());
        assert_eq!(parse(keys_within_keys), "not valid MessagePack: a map's key is an array or a map");
    }

    #[test]
    fn reads_compact_numbers_and_distrusts_lengths() {
        let arena = Arena::new();
        let parse = |bytes| shown(parse_msgpack(&arena, Value::Bytes(bytes)));
        assert_eq!(parse(b"\x94\xff\xd1\xfe\x00\xcc\xc8\xca\x3d\xcc\xcc\xcd"), "[-1,-512,200,0.1]");
        assert_eq!(parse(b"\xdd\xff\xff\xff\xff"), "not valid MessagePack: it ends too soon");
    }
}
