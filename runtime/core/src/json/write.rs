//! Writes values as JSON.

use super::quote::quote;
use crate::{Entry, Result, Timestamp, Value, bail, limits, number};

#[derive(Clone, Copy, Debug, Default)]
pub struct Style<'a> {
    /// Escapes `<`, `>` and `&`.
    pub escape_html: bool,
    /// Puts each member on a line of its own, after this once for each level.
    pub indent: Option<&'a [u8]>,
}

/// Appends `value` as a payload: compact, with `<`, `>` and `&` left alone. A failure appends nothing.
#[inline]
pub fn write(value: Value, out: &mut Vec<u8>) -> Result<()> {
    write_faithfully(value, out).map(drop)
}

/// As [`write()`], and tells whether parsing the text gives a value that behaves as `value` does.
pub fn write_faithfully(value: Value, out: &mut Vec<u8>) -> Result<bool> {
    Writer::run(value, Style::default(), out)
}

pub fn write_styled(value: Value, style: Style, out: &mut Vec<u8>) -> Result<()> {
    Writer::run(value, style, out).map(drop)
}

/// Appends `text` in quotes, as [`write()`] does.
#[inline]
pub fn write_string(text: &[u8], out: &mut Vec<u8>) {
    quote(text, false, out);
}

struct Writer<'w> {
    out: &'w mut Vec<u8>,
    style: Style<'w>,
    /// Values share their parts, so the text of a small one can be enormous. `out` may not grow past this.
    limit: usize,
    depth: usize,
    faithful: bool,
}

impl Writer<'_> {
    #[inline(always)]
    fn run(value: Value, style: Style, out: &mut Vec<u8>) -> Result<bool> {
        let start = out.len();
        let limit = start.saturating_add(limits::max_working_bytes());
        let mut writer = Writer { out, style, limit, depth: 0, faithful: true };
        writer.value(&value).inspect_err(|_| writer.out.truncate(start))?;
        Ok(writer.faithful)
    }

    #[inline(always)]
    fn value(&mut self, value: &Value) -> Result<()> {
        match *value {
            Value::String(text) => self.string(text),
            Value::Number(text) => self.out.extend_from_slice(text),
            Value::Object(entries) => return self.object(entries),
            Value::Array(items) => return self.array(items),
            Value::Null | Value::Deleted | Value::Nothing => self.out.extend_from_slice(b"null"),
            Value::Bool(true) => self.out.extend_from_slice(b"true"),
            Value::Bool(false) => self.out.extend_from_slice(b"false"),
            Value::Int(int) => number::write_int(int, self.unfaithful()),
            Value::Float(float) => return self.float(float),
            Value::Uint(uint) => number::write_uint(uint, self.unfaithful()),
            Value::Bytes(bytes) => write_base64(bytes, self.unfaithful()),
            Value::Timestamp(timestamp) => write_timestamp(timestamp, self.unfaithful()),
        }
        Ok(())
    }

    /// The output, for a value that would be read back as another type.
    fn unfaithful(&mut self) -> &mut Vec<u8> {
        self.faithful = false;
        self.out
    }

    #[inline(always)]
    fn string(&mut self, text: &[u8]) {
        self.faithful &= quote(text, self.style.escape_html, self.out);
    }

    fn float(&mut self, float: f64) -> Result<()> {
        if !float.is_finite() {
            bail!("JSON cannot hold NaN or an infinite number");
        }
        // A whole number is read back as an integer, and `string()` shows those outside the range differently.
        self.faithful &= number::PLAIN_POSITIONAL.contains(&float.abs()) && float != f64::from(float as i32);
        number::write_json_float(float, self.out);
        Ok(())
    }

    fn array(&mut self, items: &[Value]) -> Result<()> {
        self.open(b'[')?;
        for item in items {
            self.new_line();
            self.value(item)?;
            self.end_member()?;
        }
        self.close(b']', items.is_empty());
        Ok(())
    }

    fn object(&mut self, entries: &[Entry]) -> Result<()> {
        self.open(b'{')?;
        for entry in entries {
            self.new_line();
            self.string(entry.key);
            self.out.push(b':');
            if self.style.indent.is_some() {
                self.out.push(b' ');
            }
            self.value(&entry.value)?;
            self.end_member()?;
        }
        self.close(b'}', entries.is_empty());
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, bracket: u8) -> Result<()> {
        self.depth += 1;
        // Deeper text can be written, but not parsed again.
        self.faithful &= self.depth <= limits::MAX_JSON_DEPTH;
        if self.depth > limits::MAX_VALUE_DEPTH {
            return Err(limits::too_deep());
        }
        self.out.push(bracket);
        self.check_size()
    }

    #[inline(always)]
    fn end_member(&mut self) -> Result<()> {
        self.out.push(b',');
        self.check_size()
    }

    #[inline(always)]
    fn check_size(&self) -> Result<()> {
        if self.out.len() > self.limit { Err(limits::too_big()) } else { Ok(()) }
    }

    #[inline(always)]
    fn close(&mut self, bracket: u8, is_empty: bool) {
        self.depth -= 1;
        if !is_empty {
            // The last member takes no comma.
            self.out.pop();
            self.new_line();
        }
        self.out.push(bracket);
    }

    #[inline(always)]
    fn new_line(&mut self) {
        if let Some(indent) = self.style.indent {
            write_indentation(indent, self.depth, self.out);
        }
    }
}

#[inline(never)]
fn write_indentation(indent: &[u8], depth: usize, out: &mut Vec<u8>) {
    out.push(b'\n');
    (0..depth).for_each(|_| out.extend_from_slice(indent));
}

fn write_timestamp(timestamp: &Timestamp, out: &mut Vec<u8>) {
    out.push(b'"');
    timestamp.write_rfc3339(out);
    out.push(b'"');
}

fn write_base64(bytes: &[u8], out: &mut Vec<u8>) {
    const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    out.push(b'"');
    for group in bytes.chunks(3) {
        let bits =
            group.iter().zip([16, 8, 0]).fold(0, |bits, (&byte, shift)| bits | usize::from(byte) << shift);
        let digit = |index| if index <= group.len() { ALPHABET[bits >> (18 - 6 * index) & 63] } else { b'=' };
        out.extend_from_slice(&[0, 1, 2, 3].map(digit));
    }
    out.push(b'"');
}
